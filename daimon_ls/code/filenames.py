"""Finds files by the names that people call them."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable

from daimon_ls.code.grammars import grammar_for

Phrase = tuple[str, ...]

_WORDS = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_PROSE_WORDS = re.compile(r"[^\W_]+")
_TEST = re.compile(
    r"(?:^|/)(?:tests?|specs?|__tests__|testdata|fixtures?|examples?|samples?|bench(?:es|marks?)?)/"
    r"|(?:^|/)(?:test_|spec_|conftest\.)|[._-](?:tests?|spec)[./]|[a-z]Tests?[./]"
)
_FOLDER_MODULES = frozenset({"index", "mod", "__init__", "lib", "main"})


def is_test(path: str) -> bool:
    """Tests, examples and benchmarks: code that uses the product's names, and reuses them."""
    return _TEST.search(path) is not None


def is_source(path: str) -> bool:
    return grammar_for(path) is not None


def base_name(path: str) -> str:
    return path.rpartition("/")[2]


def stem(path: str) -> str:
    name = base_name(path)
    return name.rpartition(".")[0] or name


def module_name(path: str) -> str:
    """A file's stem, or its folder's name for `index.ts`, `mod.rs` and the like."""
    folders = [folder for folder in path.split("/")[:-1] if folder != "src"]
    return folders[-1] if folders and stem(path) in _FOLDER_MODULES else stem(path)


def phrase_of(path: str) -> Phrase:
    """The words of prose that spell this file's name: "retry policy" for RetryPolicy.java."""
    words = tuple(word.lower() for word in _WORDS.findall(module_name(path)))
    return words if len(words) > 1 and is_source(path) and not is_test(path) else ()


class FileNames:
    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = sorted(paths)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in self.paths:
            self._by_name[base_name(path)].append(path)

    def ending_with(self, written: str) -> list[str]:
        """The files that a name, a partial path or an absolute path may mean."""
        named = self._by_name.get(base_name(written), [])
        if written in named and "/" in written:
            return [written]
        inside = [path for path in named if f"/{path}".endswith(f"/{written}")]
        return inside or [path for path in named if "/" in path and written.endswith(f"/{path}")]

    def spelled_in(self, text: str) -> list[str]:
        words = _PROSE_WORDS.findall(text.lower())
        found = []
        for at, word in enumerate(words):
            for phrase, path in self._phrases.get(word, ()):
                if tuple(words[at : at + len(phrase)]) == phrase:
                    found.append(path)
        return found

    @functools.cached_property
    def _phrases(self) -> dict[str, list[tuple[Phrase, str]]]:
        owners = defaultdict(list)
        for path in self.paths:
            owners[phrase_of(path)].append(path)
        by_first_word = defaultdict(list)
        for phrase, paths in owners.items():
            if phrase and len(paths) == 1:
                by_first_word[phrase[0]].append((phrase, paths[0]))
        return by_first_word
