"""Reads front matter line by line, since Cursor's own form of it is not valid YAML."""

import re

_KEY = re.compile(r"([A-Za-z][\w -]{0,40}?)[ \t]*[:=](.*)")
_COMMENT = re.compile(r"(?:^|\s)#(?:\s.*)?$")
_FOLDED = re.compile(r"[>|][+-]?")
_CLOSING = {"---": ("---", "..."), "+++": ("+++",)}
_MOST_LINES = 1500


def split(lines: list[str]) -> tuple[dict[str, str], int]:
    """Return the fields, and the number of lines that the front matter takes.

    A key is in lower case, without `-`, `_` or spaces. Each item of a list is on a line of its own.
    """
    start = next((at for at, line in enumerate(lines) if line.strip()), 0)
    closing = _CLOSING.get(lines[start].strip(), ())
    ends = (
        at for at in range(start + 1, len(lines))[:_MOST_LINES] if lines[at].rstrip() in closing
    )
    if not closing or (end := next(ends, None)) is None:
        return {}, 0
    fields: dict[str, str] = {}
    key, margin = "", None
    for line in lines[start + 1 : end]:
        text = line.strip()
        if not text or text[0] == "#":
            continue
        indent = len(line) - len(line.lstrip())
        margin = indent if margin is None else margin
        if indent <= margin and (found := _KEY.fullmatch(text)):
            key = re.sub(r"[-_ ]", "", found[1].lower())
            value = _without_comment(found[2].strip())
            fields[key] = "" if _FOLDED.fullmatch(value) else value
        elif key:
            fields[key] = f"{fields[key]}\n{_without_comment(text.removeprefix('- '))}".strip()
    if not fields and any(line.strip() for line in lines[start + 1 : end]):
        return {}, 0  # text between two horizontal rules
    return {
        key: "" if value in ("null", "~", "[]") else value for key, value in fields.items()
    }, end + 1


def scalar(value: str) -> str:
    """Return a field's value on one line, without the quotes around it."""
    value = " ".join(value.split())
    return value[1:-1] if value[:1] in ("'", '"') and value.endswith(value[0]) else value


def _without_comment(value: str) -> str:
    is_quoted = value[:1] in ("'", '"') and value.endswith(value[0])
    return value if is_quoted else _COMMENT.sub("", value).strip()
