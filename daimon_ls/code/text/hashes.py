"""The short hashes that stand for source text in pins and in the index."""

import hashlib
import re
import zlib
from collections.abc import Iterable

from daimon_ls.code.text.lines import comparable, split_lines, to_bytes, unify_newlines

_QUOTES = bytes.maketrans(b"'", b'"')
_PUNCTUATION = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_NOT_NAME = _PUNCTUATION.replace(b"_", b"")
_ONLY_NAMES = bytes.maketrans(_NOT_NAME, b" " * len(_NOT_NAME))
_HUMP = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")
# Matches identifiers, but not names such as GitHub, macOS and gRPC that occur in prose too.
SURELY_CODE = re.compile(r"_|^[a-z]{2,}\d*[A-Z][a-z]")
_COMMENT = re.compile(r"\s*(?://|/\*|\*/|[#*](?: |$)|-- )")
_SUBSTANTIAL = 10  # letters and digits


def digest(data: bytes, digits: int) -> str:
    return hashlib.sha256(data).hexdigest()[:digits]


def normal_lines(text: str) -> list[bytes]:
    """Return the lines without spaces, quote style, or a final comma or semicolon."""
    bare = to_bytes(unify_newlines(text).removeprefix("\ufeff")).translate(_QUOTES, b" \t\f\v")
    return [line.rstrip(b",;") or line for line in bare.split(b"\n")]


def exact_hash(text: str, start: int, end: int) -> str:
    """Hash those lines as they are written, since even a space can change what code does."""
    lines = split_lines(comparable(text))[max(start, 1) - 1 : end]
    return digest(to_bytes("\n".join(lines).strip("\n")), 8)


def line_hash(line: bytes) -> int:
    return zlib.crc32(line) & 0xFFFFFF


def is_substantial(line: bytes) -> bool:
    """Tell whether a normalised line has more content than `}`, `else:` or `return nil`."""
    return len(line.translate(None, _PUNCTUATION)) >= _SUBSTANTIAL


def words_in(text: str) -> Iterable[str]:
    """Yield each distinct word of the text."""
    return map(bytes.decode, set(to_bytes(text).translate(_ONLY_NAMES).split()))


def code_words(text: str) -> set[str]:
    """Return the words of the text that look like identifiers."""
    return set(filter(is_code_shaped, words_in(text)))


def uses(text: str, word: str) -> bool:
    """Tell whether the word occurs on a line that is not just a comment."""
    if word not in text:
        return False
    whole = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
    lines = (line for line in split_lines(text) if word in line)
    return any(whole.search(line) and not is_comment(line) for line in lines)


def is_comment(line: str) -> bool:
    return _COMMENT.match(line) is not None


def word_hash(word: str) -> int:
    return zlib.crc32(to_bytes(word))


def is_code_shaped(name: str) -> bool:
    """Tell whether a name is snake_case, camelCase or PascalCase, and so not a word of prose."""
    if "_" in name:
        return bool(name.strip("_"))
    return not name.islower() and _HUMP.search(name) is not None
