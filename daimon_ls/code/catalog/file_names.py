"""Finds files by the names that people call them."""

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Protocol

from daimon_ls.code.syntax.languages import grammar_for
from daimon_ls.model.formats.work import path_hash

Phrase = tuple[str, ...]

_NAME_WORDS = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_TEST = re.compile(
    r"(?:^|/)(?:tests?|specs?|__tests__|testdata|fixtures?|examples?|samples?|bench(?:es|marks?)?)/"
    r"|(?:^|/)(?:test_|spec_|conftest\.)|[._-](?:tests?|spec)[./]|[a-z.]Tests?[./]"
)
_PROSE = re.compile(
    r"\.(?:md|mdx|markdown|rst|txt|adoc|rdoc|html|po|\d)$|(?:^|/)(?:[A-Z_-]+|ChangeLog)$|^docs?/"
)
_FOLDER_MODULES = frozenset({"index", "mod", "__init__", "lib", "main"})
_SHORTEST_WORD = 3  # "v if" and "to do" turn up by chance


def is_test(path: str) -> bool:
    """Tell whether a file is a test, an example or a benchmark."""
    return _TEST.search(path) is not None


def is_prose(path: str) -> bool:
    return _PROSE.search(path) is not None


def is_source(path: str) -> bool:
    return grammar_for(path) is not None


def base_name(path: str) -> str:
    return path.rpartition("/")[2]


def stem(path: str) -> str:
    name = base_name(path)
    return name.rpartition(".")[0] or name


def module_name(path: str) -> str:
    """Return a file's stem, or its folder's name for `index.ts`, `mod.rs` and the like."""
    folders = [folder for folder in path.split("/")[:-1] if folder != "src"]
    return folders[-1] if folders and stem(path) in _FOLDER_MODULES else stem(path)


def is_named_after(path: str, name: str) -> bool:
    """Tell whether a file is named after something, as `retry_policy.rb` is after `RetryPolicy`."""
    return _letters(module_name(path)) == _letters(name)


def _letters(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


def phrase_of(path: str) -> Phrase:
    """Return the words that name a file in prose, such as "retry policy" for RetryPolicy.java."""
    name = base_name(path)
    if name.isalpha() and name.istitle() and name.endswith("file"):  # Makefile, Dockerfile
        return (name.lower(),)
    words = tuple(word.lower() for word in _NAME_WORDS.findall(stem(path)))
    is_distinctive = len(words) > 1 and min(map(len, words)) >= _SHORTEST_WORD
    return words if is_distinctive and is_source(path) and not is_test(path) else ()


def _first_word(path: str) -> str:
    """Return the first word of the file's phrase, if its name starts with that, or else nothing."""
    word = "".join(phrase_of(path)[:1])
    return (
        word if base_name(path).lstrip("_.-+$[").lower().startswith(word[:_SHORTEST_WORD]) else ""
    )


# What a file can be looked up by. The catalog has a column for each.
KEYS: dict[str, Callable[[str], str]] = {
    "base": base_name,
    "stem": stem,
    "word": _first_word,
    "hash": path_hash,
}


class StoredPaths(Protocol):
    def paths(self) -> list[str]: ...
    def paths_with(self, key: str, value: str) -> list[str]: ...
    def first_words(self) -> set[str]: ...


class FileNames:
    """Paths that can be searched by file name, stem or phrase. `stored` are never all loaded."""

    def __init__(self, paths: Iterable[str], stored: StoredPaths | None = None) -> None:
        self._given, self._stored = list(paths), stored
        self._given_by = functools.cache(self._group_given)
        self._with = functools.cache(self._look_up)
        self._phrases = functools.cache(self._find_phrases)

    @functools.cached_property
    def paths(self) -> list[str]:
        return sorted({*self._given, *(self._stored.paths() if self._stored else ())})

    def _group_given(self, key: str) -> dict[str, list[str]]:
        found: dict[str, list[str]] = defaultdict(list)
        for path in self._given:
            found[KEYS[key](path)].append(path)
        return found

    def _look_up(self, key: str, value: str) -> list[str]:
        stored = self._stored.paths_with(key, value) if self._stored else ()
        return sorted({*stored, *self._given_by(key).get(value, ())})

    def with_hash(self, hashed: str) -> str | None:
        return max(self._with("hash", hashed), default=None)

    def ending_with(self, written: str) -> list[str]:
        """Return the files that a name, a partial path or an absolute path may mean."""
        written = written.removeprefix("./")
        named = self._with("base", base_name(written))
        if written in named and ("/" in written or not is_source(written)):
            return [written]
        inside = [path for path in named if f"/{path}".endswith(f"/{written}")]
        return inside or [path for path in named if "/" in path and written.endswith(f"/{path}")]

    def with_stem(self, name: str) -> list[str]:
        """Return the files with that stem, except documents."""
        return [path for path in self._with("stem", name) if not is_prose(path)]

    def spelled_by(self, words: list[str]) -> list[str]:
        """Return the files whose phrase occurs in these lower-case words."""
        return [
            path
            for at, word in enumerate(words)
            if word in self._first_words
            for phrase, path in self._phrases(word)
            if tuple(words[at : at + len(phrase)]) == phrase
        ]

    @functools.cached_property
    def _first_words(self) -> set[str]:
        return {*self._given_by("word"), *(self._stored.first_words() if self._stored else ())}

    def _find_phrases(self, word: str) -> list[tuple[Phrase, str]]:
        """Return the phrases that begin with that word and name only one file, with the file."""
        owners = defaultdict(list)
        for path in self._with("word", word):
            owners[phrase_of(path)].append(path)
        return [(phrase, paths[0]) for phrase, paths in owners.items() if len(paths) == 1]
