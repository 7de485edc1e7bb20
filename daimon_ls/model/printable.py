"""Makes untrusted text safe to print."""

import re
from typing import Any

_CONTROL = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]"  # these drive terminals
# Unicode's default-ignorable characters, and its marks for annotations. A screen shows none of
# them, though some reorder the text around them, and a model reads them all.
_INVISIBLE = (
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3"
    "\U0001d173-\U0001d17a\U000e0000-\U000e0fff]+"
)
_RIGHT_TO_LEFT = "[\u0590-\u061b\u061d-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U0001e800-\U0001efff]"
_JOINER = "[\u034f\u200b-\u200d\u2060]"
_TAGS = {code: code + 0xE0000 for code in range(128)}
_FLAGS = "|".join(f"{region}\x7f".translate(_TAGS) for region in ("gbeng", "gbsct", "gbwls"))
# The uses that ordinary writing has for them. Each must account for a whole run.
_ORDINARY_USES = (
    f"(?<=\U0001f3f4)(?:{_FLAGS})",  # the flags of England, Scotland and Wales
    "(?<=[0-9#*])\ufe0f(?=\u20e3)",  # a keycap
    "(?<=[\u00a9\u00ae\u203c-\u3299\U0001f000-\U0001faff])[\ufe0e\ufe0f]{1,2}\u200d?",  # emoji
    "(?<=[\u2200-\u2aff\u1000-\u109f\u3000-\u9fff\uff01-\uff1f])[\ufe00-\ufe02]",  # a variant
    "(?<=[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff])[\U000e0100-\U000e011f]",  # of a kanji
    "(?<=[\u1800-\u18aa])[\u180b-\u180f\u200d]{1,2}",  # Mongolian letter forms
    f"(?<=[^\x00-\u036f]){_JOINER}{{1,2}}",  # Persian, Indic scripts, Thai and joined emoji
    f"{_JOINER}(?=[\u0590-\u1cff])",  # such as a Persian suffix on a Latin word
    r"(?<=[^\W\d])\u00ad(?=[^\W\d])",  # a soft hyphen
    r"(?<=f)\u200c(?=[fil])",  # a ligature that German spelling forbids
)
_DIRECTION_MARK = f"{_JOINER}?[\u061c\u200e\u200f]{{1,2}}{_JOINER}?"


def _escaped(match: re.Match[str]) -> str:
    return ascii(match[0])[1:-1]


def revealed(text: str) -> str:
    """Return the text with its invisible characters shown, but for those that spelling needs."""
    if text.isascii() or not re.search(_INVISIBLE, text):
        return text
    marks = [_DIRECTION_MARK] if re.search(_RIGHT_TO_LEFT, text) else []
    ordinary = re.compile("|".join([*marks, *_ORDINARY_USES]))

    def shown(run: re.Match[str]) -> str:
        use = ordinary.match(text, run.start())
        if use and use.end() == run.end():
            return run[0]
        if len(run[0]) <= 2 and max(run[0]) <= "\uffff":
            return _escaped(run)
        # Escapes would still spell the hidden words for a model, and for no person.
        return f"[{plural(len(run[0]), 'invisible character')}]"

    return re.sub(_INVISIBLE, shown, text)


def revealed_json(value: Any, keep: tuple[str, ...] = ()) -> Any:
    """Apply `revealed` to every string of a JSON value, except under the keys in `keep`."""
    if isinstance(value, str):
        return revealed(value)
    if isinstance(value, list | tuple):
        return [revealed_json(element, keep) for element in value]
    if isinstance(value, dict):
        return {
            revealed_json(key): member if key in keep else revealed_json(member, keep)
            for key, member in value.items()
        }
    return value


def visible(text: str) -> str:
    """Show control characters, as in `\\x1b`, and invisible ones. Newlines and tabs stay."""
    if not text.isprintable():
        text = re.sub(_CONTROL, _escaped, text.replace("\r\n", "\n"))
    return revealed(text)


def message_line(text: str) -> str:
    """Return visible text that keeps its spacing, but in which no name can start a new line."""
    return visible(text).replace("\n", " ")


def for_a_log(text: str) -> str:
    """Break up what a CI runner would obey: `::` at a line's start, and `##[` or `##vso[` in it.

    A runner's comparison may skip invisible characters, so those between the marks are dropped.
    """
    gap = f"(?:{_INVISIBLE}+)?"
    text = re.sub(rf"(?m)^([^\S\n]*){gap}:{gap}:", r"\1\\::", text)
    return re.sub(rf"#{gap}#{gap}(?=\w*\[)", "## ", text)


def encodable(text: str) -> str:
    """Replace each lone surrogate, which a file name or an editor's text may hold, with `?`."""
    return text.encode(errors="replace").decode()


def one_line(text: str, width: int | None = None) -> str:
    line = " ".join(visible(text).split())
    return line if width is None or len(line) <= width else line[: width - 1].rstrip() + "…"


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
