"""The names by which records refer to each other: a path, a file's name or a number."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

Links = list[tuple[str, str]]  # each link's text and target

_DATE = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}")
_REFERENCE = re.compile(
    r"§(?P<link>\d+)§|(?<![\w#./-])(?P<name>\d{3,}-[a-z][\w.-]+|[\w-]+\.(?:md|rst|adoc)"
    r"|(?:(?:adr|decision|record) ?|(?:[a-z]+[-_]){1,3})#?\d{1,5}(?!\d)|\d{1,5}(?![\w-]))"
)
_NUMBER = re.compile(r"((?:[a-z]++[-_ ]*+){0,4}?)#?(\d{1,5})(?!\d|-\d\d-\d\d)")
_BETWEEN_REFERENCES = re.compile(r"(?:[\W_]|and|adrs?|the|records?|decisions?)*")
_ENDING = re.compile(r"(?:/_?(?:readme|index))?\.(?:md|markdown|mdx|rst|adoc|asciidoc|txt|html)$")


def stem(path: str) -> str:
    """Return a record's file name, or that of its own folder, in lower case without its ending."""
    return posixpath.basename(_ENDING.sub("", path.lower()))


def numbers_in(name: str) -> list[str]:
    """Return the names, such as `#7`, of a record whose file name or title starts with a number."""
    if not (found := _NUMBER.match(name.lower()[:60])):
        return []
    prefix = re.sub(r"adr|decision|record|[-_ ]", "", found[1])
    return list(dict.fromkeys([f"{prefix}#{int(found[2])}", f"#{int(found[2])}"]))


def references(
    path: str, text: str, links: Links, *, only_listed: bool = False
) -> Iterator[list[str]]:
    """Yield, for each record that the text refers to, its possible names, the most exact first.

    The text is in lower case, with `§0§` for the first link. `only_listed` stops at other words.
    """
    text, end = _DATE.sub("", text), 0
    for found in _REFERENCE.finditer(text):
        if only_listed and not _BETWEEN_REFERENCES.fullmatch(text, end, found.start()):
            return
        end = found.end()
        if name := found["name"]:
            is_plain_number = name.isdigit() and name[0] != "0"
            if not is_plain_number or re.fullmatch(r"\W*(?:by\W*)?", text[: found.start()]):
                yield [stem(name.rstrip(".")), *numbers_in(name)]
            continue
        words, target = links[int(found["link"])]
        target = unquote(re.split(r'[#?]| "', target)[0]).rstrip("/")
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
        # A number in a web address may be that of an issue, or of another project's record.
        numbers = [] if "://" in target else numbers_in(stem(target)) or numbers_in(words)
        yield [f"/{beside}", stem(target), *numbers]
