"""Replace secrets with visible markers, in time linear in the text.

The rules are our own: detect-secrets takes 0.25 s to import, and quadratic time on long lines.
"""

import functools
import unicodedata
from collections import Counter
from typing import Any

from daimon_ls.model.redaction import assignments, credentials, encoded, pem, tokens
from daimon_ls.model.redaction.finding import MARKER_START, Finder, Secret

__all__ = ["redact", "redact_json"]

# In the order of the specification, which decides the marker where two rules apply.
_FINDERS: tuple[Finder, ...] = (
    pem.find,
    tokens.find,
    credentials.find_in_headers,
    assignments.find,
    credentials.find_in_logins,
)
# A marker can uncover a secret glued to it. Only crafted text does so round after round.
_MOST_ROUNDS = 6
_MOST_ENCODINGS = 3  # a URL inside a URL is encoded once more each time
_UNNAMED = "api-key"
_RECURRING_CHARS = 24  # keys, dates and names come again in every checkpoint, so they are cached


def redact(text: str, counts: Counter[str] | None = None) -> str:
    """Return the text with its secrets replaced, or the very same string if it has none."""
    if len(text) <= _RECURRING_CHARS and _is_clean(text):
        return text
    kinds: list[str] = []
    marked = _mark_secrets(text, kinds)
    if not kinds:
        return text
    for _ in range(_MOST_ROUNDS):
        known = len(kinds)
        marked = _mark_secrets(marked, kinds)
        if len(kinds) == known:
            break
    else:
        marked, kinds = _marker(_UNNAMED), [_UNNAMED]
    if counts is not None:
        counts.update(kinds)
    return marked


def redact_json(value: Any, counts: Counter[str] | None = None) -> Any:
    """Redact every string of a JSON value, keys included."""
    if isinstance(value, str):
        return redact(value, counts)
    if isinstance(value, list):
        return [redact_json(element, counts) for element in value]
    if isinstance(value, dict):
        return {redact(key, counts): _redact_member(key, v, counts) for key, v in value.items()}
    return value


def _redact_member(key: str, value: Any, counts: Counter[str] | None) -> Any:
    """Redact an object's value, also when only its key shows that it is a secret."""
    value = redact_json(value, counts)
    if isinstance(value, str) and assignments.is_secret_member(key, value):
        if counts is not None:
            counts[_UNNAMED] += 1
        return _marker(_UNNAMED)
    return value


@functools.lru_cache(maxsize=4096)
def _is_clean(text: str) -> bool:
    kinds: list[str] = []
    _mark_secrets(text, kinds)
    return not kinds


def _mark_secrets(text: str, kinds: list[str]) -> str:
    """Replace secrets with markers in one pass, and append the kind of each to `kinds`."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
    lower = _lower_keeping_offsets(text)
    for find in (*_FINDERS, _find_encoded):
        if not (findings := find(text, lower)):
            continue
        pieces, done = [], 0
        for start, end, kind in sorted(findings, key=lambda finding: finding.start):
            if start >= done:
                pieces += [text[done:start], _marker(kind)]
                kinds.append(kind)
            done = max(done, end)
        text = "".join(pieces) + text[done:]
        lower = _lower_keeping_offsets(text)
    return text


def _find_encoded(text: str, lower: str, depth: int = _MOST_ENCODINGS) -> list[Secret]:
    """Apply every rule to the percent-decoded text, and return positions in the original."""
    if "%" not in text or not depth or not (decoding := encoded.decode(text)):
        return []
    plain, offsets = decoding
    lower = _lower_keeping_offsets(plain)
    findings = [finding for find in _FINDERS for finding in find(plain, lower)]
    findings += _find_encoded(plain, lower, depth - 1)
    return [Secret(offsets[start], offsets[end], kind) for start, end, kind in findings]


def _lower_keeping_offsets(text: str) -> str:
    """Return the text in lower case with the same offsets. Only İ would become two letters."""
    return text.replace("İ", "i").lower()


def _marker(kind: str) -> str:
    return f"{MARKER_START}{kind}]"
