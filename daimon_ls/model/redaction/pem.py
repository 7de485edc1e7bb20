"""Finds PEM blocks, up to their END line or to the end of the text if they are cut short."""

from daimon_ls.model.redaction import words
from daimon_ls.model.redaction.finding import Secret, compiled

_LABEL = r"[A-Z0-9 ]{1,64}-----"
_NEAR_CHARS = 160  # a body starts within this, even after a comment or a language's quoting
_LINE_BREAK = r"[ \t\"'+,]*+(?:[\r\n]|\\+[rn])(?:[\s\"'+,>#*]|\\+[rn])*+"
_BASE64 = r"[A-Za-z0-9+/=]"
_BODY_START = (
    rf"(?:{_LINE_BREAK}|\s*+)(?:MI[A-Z]|b3Bl|(?:Proc-Type|Version|Comment|Hash): )"
    rf"|(?:{_LINE_BREAK}|\s*+){_BASE64}{{4,}}+(?<!and)(?:{_LINE_BREAK})-----END"
)


def find(text: str, lower: str) -> list[Secret]:
    if "-----BEGIN " not in text:
        return []
    findings, position = [], 0
    while begin := compiled(f"-----BEGIN {_LABEL}").search(text, position):
        position = begin.end()
        if _starts_a_body(text[position : position + _NEAR_CHARS]):
            end = compiled(f"-----END {_LABEL}").search(text, position)
            position = end.end() if end else len(text)
            findings.append(Secret(begin.start(), position, "pem"))
    return findings


def _starts_a_body(after: str) -> bool:
    """Tell whether the text after a BEGIN line is encoded data, and not prose about it."""
    if compiled(_BODY_START).match(after):
        return True
    # On a line of its own a little base64 is enough; in a sentence it takes more.
    first = compiled(rf"{_LINE_BREAK}({_BASE64}{{4,}})|\s*+({_BASE64}{{8,}})").match(after)
    if first and _is_encoded(first[1] or first[2]):
        return True
    lines = compiled(rf"{_BASE64}{{40,}}").findall(after)
    return any(line != line.lower() and _is_encoded(line) for line in lines)


def _is_encoded(run: str) -> bool:
    return not words.reads_as_words(run) or not compiled("(?i)[aeiouy]").search(run)
