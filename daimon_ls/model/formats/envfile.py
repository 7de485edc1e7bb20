"""The `KEY=VALUE` lines of the env file. No message quotes a value: it may be an API key."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_LINE_END = r"\r\n|\r|\n"
_ASSIGNMENT = r"(?i)(?P<prefix>(?:export|set)\s+|\$env:)?(?P<name>DAIMON_\w+)\s*=(?P<value>.*)"
_MENTION = r"(?i)(?<![\w${%])DAIMON_\w*"
# As a shell, PowerShell or cmd writes one. A name such as Ke$ha or A$AP holds none.
_VARIABLE = r"(?<!\w)\$[A-Za-z_]|\$(?:[{(]|[A-Z_]{3})|`.+`|%[A-Za-z_]\w+%"
_QUOTES = {'"': '"', "'": "'", "“": "”", "‘": "’"}


class Assignment(NamedTuple):
    value: str
    line: int
    quirk: str | None  # how daimon would misread the line


class BadLine(NamedTuple):
    name: str  # of the setting that the line seems to be about
    cause: str
    line: int


def holds_variable(value: str) -> bool:
    """Return whether the value holds a variable or a command that only a shell would expand."""
    return bool(re.search(_VARIABLE, value))


def _assignment(line: str) -> re.Match[str] | None:
    return re.fullmatch(_ASSIGNMENT, line.strip())


def _value(raw: str) -> tuple[str | None, bool]:
    """Return the value, or None for an unclosed quote, and whether a comment follows it."""
    stripped = raw.strip()
    if closing := _QUOTES.get(stripped[:1]):
        end = re.search(rf"{closing}\s*+(?:$|(#))", stripped[1:])
        return (stripped[1 : 1 + end.start()].strip(), bool(end[1])) if end else (None, False)
    comment = re.search(r"\s#", raw)
    return (raw[: comment.start()] if comment else raw).strip(), bool(comment)


def parse(text: str) -> tuple[dict[str, Assignment], list[BadLine]]:
    """Return the last entry of each DAIMON_ name, and the faulty lines with their causes."""
    entries: dict[str, Assignment] = {}
    faults = []
    for number, line in enumerate(re.split(_LINE_END, text), 1):
        match = _assignment(line)
        if not match:
            code = re.split(r"(?:^|\s)#|^\s*(?:;|//)", line, maxsplit=1)[0]
            for mention in re.findall(_MENTION, code):
                faults.append(BadLine(mention.upper(), "expected NAME=VALUE", number))
            continue
        name = match["name"].upper()
        value, commented = _value(match["value"])
        if value is None:
            faults.append(BadLine(name, f"{name} has an unclosed quote", number))
        elif "\ufffd" in value or "\0" in value:
            faults.append(BadLine(name, f"{name} is not UTF-8 text; save it as UTF-8", number))
        elif second := re.search(r"[\s;,](DAIMON_\w+)=", value):
            faults.append(BadLine(second[1], "each setting needs a line of its own", number))
        else:
            entries[name] = Assignment(value, number, _quirk(match, commented))
    return entries, faults


def _quirk(match: re.Match[str], commented: bool) -> str | None:
    if commented:
        return "has a comment that daimon takes for part of the value; give it its own line"
    if not match["name"].isupper() or (match["prefix"] or "export").strip() != "export":
        return "is not seen by daimon; write NAME=VALUE, with the name in capitals"
    return None


def likely_meant(name: str, known: Iterable[str]) -> str | None:
    """Return the setting that a name nearly spells. daimon has many others, so it must be close."""
    import difflib

    short = [candidate.removeprefix("DAIMON_") for candidate in known]
    typed = name.removeprefix("DAIMON_")[:64]
    swapped = [candidate for candidate in short if sorted(candidate) == sorted(typed)]
    close = swapped or difflib.get_close_matches(typed, short, n=1, cutoff=0.82)
    return f"DAIMON_{close[0]}" if close else None


def with_setting(text: str, name: str, value: str) -> str:
    """Return the file's text with that setting changed or added, keeping its line ends."""
    parts = re.split(f"({_LINE_END})", text)
    newline = parts[1] if len(parts) > 1 else "\n"
    found = False
    for index in range(0, len(parts), 2):
        match = _assignment(parts[index])
        if match and match["name"].upper() == name:
            exported = (match["prefix"] or "").startswith("export")
            parts[index] = f"{'export ' if exported else ''}{name}={value}"
            found = True
    if not found:
        parts.append(f"{newline if parts[-1] else ''}{name}={value}{newline}")
    return "".join(parts)
