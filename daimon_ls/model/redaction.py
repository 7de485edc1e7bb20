"""Replace secrets of a known shape with visible markers, in time linear in the text."""

import re
import unicodedata
from collections import Counter
from typing import Any, NamedTuple


class _Shape(NamedTuple):
    kind: str
    hints: tuple[str, ...]  # lower-case; the pattern is tried only when one occurs
    pattern: str  # the group `secret` is replaced, and a match without it is left alone


def _token(kind: str, hints: str, body: str) -> _Shape:
    return _Shape(kind, tuple(hints.split()), rf"(?<![A-Za-z0-9])(?P<secret>{body})")


_SECRET_NAME = r"(?:api[_ -]?key|secret(?:[_-]?(?:access[_-]?)?key)?|token|password|passwd)"
_UNMARKED = r"(?!\[redacted:)"
_PEM_LABEL = r"[A-Z0-9 ]{1,64}-----"
_SHAPES = (
    _Shape(
        "pem",
        ("-----begin",),
        rf"(?s)(?P<secret>-----BEGIN {_PEM_LABEL}(?:.*?-----END {_PEM_LABEL}|.*))",
    ),
    _token("aws-key", "akia asia", r"(?:AKIA|ASIA)[0-9A-Z]{16,}"),
    _token("stripe-key", "k_live_ k_test_ whsec_", r"(?:[srp]k_(?:live|test)|whsec)_[^\W_]{8,}"),
    _token("github-token", "ghp_ gho_ ghu_ ghs_ ghr_ _pat_", r"(?:gh[pousr]|github_pat)_\w{20,}"),
    _token("gitlab-token", "glpat- gldt- glrt- glptt-", r"gl(?:pat|dt|rt|ptt)-[\w-]{16,}"),
    _token("slack-token", "xox xapp-", r"(?:xox[a-z]|xapp)-[A-Za-z0-9-]{10,}"),
    _token("google-key", "aiza ya29. gocspx-", r"AIza[\w-]{30,}|(?:ya29\.|GOCSPX-)[\w-]{20,}"),
    _token("anthropic-key", "sk-ant-", r"sk-ant-[\w-]{20,}"),
    _token("openai-key", "sk-", r"sk-[\w-]{20,}"),
    # The second branch consumes a false start, which would otherwise be scanned again and again.
    _Shape("jwt", ("eyj",), r"(?P<secret>eyJ[\w-]++\.[\w-]{4,}+\.[\w-]*+)|eyJ[\w-]*+"),
    _token("npm-token", "npm_", r"npm_[A-Za-z0-9]{30,}"),
    _token("pypi-token", "pypi-age", r"pypi-AgE[\w-]{30,}"),
    _token("huggingface-token", "hf_", r"hf_[A-Za-z0-9]{30,}"),
    _token("sendgrid-key", "sg.", r"SG\.[\w-]{20,64}\.[\w-]{20,}"),
    _token("digitalocean-token", "_v1_", r"do[opr]_v1_[A-Za-z0-9]{40,}"),
    _token("shopify-token", "shp", r"shp(?:at|ca|pa|ss)_[A-Za-z0-9]{32,}"),
    _token("docker-token", "dckr_", r"dckr_[po]at_[\w-]{20,}"),
    _token("vault-token", "hvs. hvb.", r"hv[sb]\.[\w-]{24,}"),
    _token("age-key", "age-secret-", r"AGE-SECRET-KEY-1[A-Z0-9]{40,}"),
    _token("slack-webhook", "hooks.slack.", r"hooks\.slack\.com/services/[\w/]{20,}"),
    _token(
        "bearer",
        "bearer authorization",
        r"(?i:authorization\s*+:\s*+(?:bearer|basic|token)|bearer)\s++[\w.~+/=-]{16,}",
    ),
    _Shape(
        "api-key",
        ("key", "secret", "token", "passw"),
        rf"""(?i){_SECRET_NAME}["']?\s*+[=:]\s*+(?P<secret>["']?+{_UNMARKED}[^\s"']{{8,}})""",
    ),
    _Shape(
        "credential-url",
        ("://",),
        rf"://[^\s:/\[]*+:{_UNMARKED}(?P<secret>[^\s/]+|(?!\d*/)[^\s@]{{1,256}})@",
    ),
)
_HINTS = tuple(hint for shape in _SHAPES for hint in shape.hints)
# Every shape holds one of these, so most prose is cleared by a few substring checks.
_SIGNS = ("-", "_", ":", "=", "akia", "asia", "aiza", "bearer", "eyj", "sg.", "ya29.", "hv", "/")


def _holds_any(text: str, parts: tuple[str, ...]) -> bool:
    for part in parts:  # noqa: SIM110  (twice as fast as any(), on the path of every note)
        if part in text:
            return True
    return False


def _replace(shape: _Shape, text: str, found: Counter[str]) -> str:
    def mark(match: re.Match[str]) -> str:
        if match["secret"] is None:
            return match[0]
        found[shape.kind] += 1
        before = text[match.start() : match.start("secret")]
        return f"{before}[redacted:{shape.kind}]{text[match.end('secret') : match.end()]}"

    return re.sub(shape.pattern, mark, text, flags=re.ASCII)


def redact(text: str, counts: Counter[str] | None = None) -> str:
    """The text without secrets, or exactly as given when it holds none."""
    folded = text if text.isascii() else unicodedata.normalize("NFKC", text)
    lower = folded.lower()
    if not (_holds_any(lower, _SIGNS) and _holds_any(lower, _HINTS)):
        return text
    found: Counter[str] = Counter()
    for shape in _SHAPES:
        if _holds_any(lower, shape.hints):
            folded = _replace(shape, folded, found)
    if counts is not None:
        counts.update(found)
    return folded if found else text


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
    """`{"password": "…"}` is an assignment too, though neither string shows it alone."""
    value = redact_json(value, counts)
    is_secret = isinstance(value, str) and len(value) >= 8 and "[redacted:" not in value
    if is_secret and re.search(rf"(?i){_SECRET_NAME}$", key):
        if counts is not None:
            counts["api-key"] += 1
        return "[redacted:api-key]"
    return value
