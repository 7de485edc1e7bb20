"""Which grammar and queries read a file. tree-sitter is imported when one is first needed."""

from __future__ import annotations

import functools
import importlib
import re
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Language, Query


class Grammar(NamedTuple):
    module: str
    queries: tuple[str, ...]
    entry: str = "language"


_QUERIES = Path(__file__).with_name("queries")
_C = Grammar("c", ("c",))
_CPP = Grammar("cpp", ("c", "cpp"))
_EXTENSIONS = {
    "py pyi pyw": Grammar("python", ("python",)),
    "js jsx mjs cjs": Grammar("javascript", ("javascript", "ecmascript")),
    "ts mts cts": Grammar("typescript", ("typescript", "ecmascript"), "language_typescript"),
    "tsx": Grammar("typescript", ("typescript", "ecmascript"), "language_tsx"),
    "go": Grammar("go", ("go",)),
    "rs": Grammar("rust", ("rust",)),
    "java": Grammar("java", ("java",)),
    "c h": _C,
    "cc cpp cxx c++ hh hpp hxx h++ ipp inl": _CPP,
    "cs": Grammar("c_sharp", ("c_sharp",)),
    "rb rake gemspec ru": Grammar("ruby", ("ruby",)),
    "kt kts": Grammar("kotlin", ("kotlin",)),
    "swift": Grammar("swift", ("swift",)),
    "php": Grammar("php", ("php",), "language_php"),
    "sh bash": Grammar("bash", ("bash",)),
}
_BY_EXTENSION = {name: found for names, found in _EXTENSIONS.items() for name in names.split()}
_CPP_HEADER = re.compile(r"[\r\n][ \t]*(?:namespace\b|template ?<|class \w|public:)")


def grammar_for(path: str, text: str = "") -> Grammar | None:
    _, dot, extension = path.rpartition(".")
    if extension == "h" and _CPP_HEADER.search(f"\n{text}"):
        return _CPP
    return _BY_EXTENSION.get(extension.lower()) if dot else None


@functools.cache
def checksum() -> int:
    """Return a number that changes with the table of languages and with any query."""
    queries = b"".join(path.read_bytes() for path in sorted(_QUERIES.iterdir()))
    return zlib.crc32(repr(_EXTENSIONS).encode() + queries)


@functools.cache
def load(grammar: Grammar) -> tuple[Language, Query]:
    from tree_sitter import Language, Query

    wheel = importlib.import_module(f"tree_sitter_{grammar.module}")
    language = Language(getattr(wheel, grammar.entry)())
    source = "".join((_QUERIES / f"{name}.scm").read_text("utf-8") for name in grammar.queries)
    return language, Query(language, source)
