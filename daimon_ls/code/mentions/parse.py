"""The names and paths in a note's text. Nothing here depends on a project."""

import re
import string
from typing import NamedTuple

from daimon_ls.code.text.hashes import is_code_shaped

# A text's shape, for testing it with substring searches, which are far faster than a pattern.
_SHAPE = bytes.maketrans(
    (string.ascii_lowercase + string.ascii_uppercase + string.digits + "`(/\\#:").encode()
    + bytes(range(128, 256)),
    b"a" * 26 + b"A" * 26 + b"a" * 10 + b"______" + b"a" * 128,
)
_URL = re.compile(r"\w://|\w@\w")
_LINE_FRAGMENT = r"#L\d[-L\d]*"
_TOKEN = re.compile(r"(`?)(\.?[\w$]+(?:(?:[./\\#-]|::|->|/\.|\(\)\.)[\w$]+)*)([?!]?[`(]?)", re.A)
# These scripts put no space between a word and a name.
_UNSPACED = "[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+"
_SEPARATOR = re.compile(r"(?:\(\))?\.|::|#|->")
_IDENTIFIER = re.compile(r"[\w$]+")
# Web frameworks name files after routes: `app/(shop)/[id]/page.tsx`, `cart/+page.server.ts`.
_ROUTE_CHARACTERS = frozenset("[(+@")
_SEGMENT = r"(?:[\w$.+@-]|\[\[?[\w.=-]+\]\]?)++"
_ROUTE = rf"(?<![\w$.-])(?:(?:\([\w.-]+\))?(?:{_SEGMENT})?/)*+{_SEGMENT}"
_IN_A_ROUTE = r"(?:(?:^|/)[\[(+]|/@|\]/).*\w\]*\.[a-z]{1,6}$"
_FILE_NAME = re.compile(r"[\w\]]\.[a-z]{1,6}$")
_MAX_LENGTH = 300


class Mention(NamedTuple):
    """A name or path in a note. Only the project can tell a file's name from a dotted name."""

    written: str
    parts: tuple[str, ...]  # of a name such as A.b, A::b or A#b; none for a path
    marked: bool  # in backticks, or followed by a bracket


def find_mentions(text: str) -> list[Mention]:
    shape = text.encode("utf-8", "replace").translate(_SHAPE)
    find = shape.find
    if find(b"_") == find(b"aA") == find(b".a") == find(b".A") == find(b"AAa") == find(b">") == -1:
        return []
    token = _TOKEN
    if not text.isascii():
        text, token = re.sub(_UNSPACED, " ", text), re.compile(_TOKEN.pattern)  # without re.A
    found: list[Mention] = []
    for word in text.split():
        if word.isalpha() and (word.islower() or word.istitle()):
            continue
        if len(word) > _MAX_LENGTH or ((":" in word or "@" in word) and _URL.search(word)):
            continue
        if "#L" in word:
            word = re.sub(_LINE_FRAGMENT, "", word)
        if route := _route_in(word):
            found.append(Mention(route, (), False))
            continue
        for opening, written, closing in token.findall(word):
            marked = closing[-1:] == "(" or bool(opening and closing[-1:] == "`")
            if marked and closing == "(" and f"{written}(s)" in word:
                marked = False  # "file(s)"
            _add(found, written, marked)
    return found


def _route_in(word: str) -> str | None:
    """Return the path in a word that names a web framework's route file, if any."""
    if "." not in word or _ROUTE_CHARACTERS.isdisjoint(word):
        return None
    paths = (path.rstrip(".") for path in re.findall(_ROUTE, word))
    return next((path for path in paths if re.search(_IN_A_ROUTE, path)), None)


def _add(found: list[Mention], written: str, marked: bool) -> None:
    """Add the mentions that one token holds to `found`."""
    if written.isidentifier():
        if marked or is_code_shaped(written):
            found.append(Mention(written, (written,), marked))
    elif "/" in written or "\\" in written or "-" in written.replace("->", ""):
        written = written.replace("\\", "/")
        if "/" in written or "." in written or marked:
            found.append(Mention(written, (), marked))
        if "." not in written:  # "read_all/write_all", "RetryPolicy-based"
            names = filter(is_code_shaped, _IDENTIFIER.findall(written))
            found += [Mention(name, (name,), False) for name in names]
    elif not written[0].isdigit() or written[-1].isalpha():
        parts = tuple(filter(None, _SEPARATOR.split(written)))
        if len(written) > 3 or marked or written[-2:] in (".c", ".h"):  # not "e.g"
            found.append(Mention(written, parts, marked))


def things_named(mention: Mention) -> list[str]:
    """Return the file and identifiers that a mention may name. Only a file's name has a dot."""
    written, parts, marked = mention
    names = [part for part in parts if is_code_shaped(part)]
    is_member = len(parts) > 1 and parts[-2][:1].isupper()
    if parts and parts[-1] not in names and ((marked and len(parts) == 1) or is_member):
        names.append(parts[-1])
    names = [name for name in names if len(name) > 2]
    return [written, *names] if _FILE_NAME.search(written) else names


def mention_keys(text: str) -> set[str]:
    """Return the index keys under which a note is filed.

    A name or a file's name is its own key. A plain word that is only part of a dotted name gets a
    dot: `Queue.push` gives `.Queue` and `.push`.
    """
    keys = set()
    for written, parts, marked in find_mentions(text):
        if not parts:
            folder, _, name = written.rpartition("/")
            keys.add(member_key(name) if folder and "." not in name else name)
            continue
        keys.add(written)
        if written != parts[0]:
            keys.update(parts if marked else filter(is_code_shaped, parts))
            keys.update(map(member_key, parts[-2:]))
    return keys


def member_key(name: str) -> str:
    """Return the index key of a name that is part of a dotted name."""
    return name if is_code_shaped(name) else f".{name}"


def name_at(line_text: str, column: int) -> tuple[str, int, int] | None:
    """Return the identifier at a code-point column, with its start and exclusive end."""
    for match in _IDENTIFIER.finditer(line_text):
        if match.end() > column:
            is_name = match.start() <= column and not match[0][0].isdigit()
            return (match[0], *match.span()) if is_name else None
    return None


def hover_keys(name: str) -> set[str]:
    """Return the index keys of the notes that name this identifier."""
    bare = name.lstrip("_$")
    return {name, bare} if is_code_shaped(bare) and not name.endswith("__") else {name}
