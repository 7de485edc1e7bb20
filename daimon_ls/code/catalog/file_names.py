"""Finds files by the names that people call them."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable

from daimon_ls.code.syntax.languages import grammar_for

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


class FileNames:
    """A set of paths that can be searched by file name, stem or phrase."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = sorted(paths)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in self.paths:
            self._by_name[path.rpartition("/")[2]].append(path)
        self._phrases = functools.cache(self._find_phrases)

    def ending_with(self, written: str) -> list[str]:
        """Return the files that a name, a partial path or an absolute path may mean."""
        written = written.removeprefix("./")
        named = self._by_name.get(base_name(written), [])
        if written in named and ("/" in written or not is_source(written)):
            return [written]
        inside = [path for path in named if f"/{path}".endswith(f"/{written}")]
        return inside or [path for path in named if "/" in path and written.endswith(f"/{path}")]

    def with_stem(self, name: str) -> list[str]:
        """Return the files with that stem, except documents."""
        return [path for path in self._by_stem.get(name, ()) if not is_prose(path)]

    def spelled_by(self, words: list[str]) -> list[str]:
        """Return the files whose phrase occurs in these lower-case words."""
        return [
            path
            for at, word in enumerate(words)
            if word[:_SHORTEST_WORD] in self._by_initials
            for phrase, path in self._phrases(word[:_SHORTEST_WORD]).get(word, ())
            if tuple(words[at : at + len(phrase)]) == phrase
        ]

    @functools.cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = defaultdict(list)
        for path in self.paths:
            found[stem(path)].append(path)
        return found

    @functools.cached_property
    def _by_initials(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = defaultdict(list)
        for name, paths in self._by_name.items():
            found[name.lstrip("_.-+$[")[:_SHORTEST_WORD].lower()] += paths
        return found

    def _find_phrases(self, initials: str) -> dict[str, list[tuple[Phrase, str]]]:
        """Return the unique phrases that begin with those letters, grouped by their first word."""
        owners = defaultdict(list)
        for path in self._by_initials[initials]:
            owners[phrase_of(path)].append(path)
        by_first_word = defaultdict(list)
        for phrase, paths in owners.items():
            if phrase and len(paths) == 1:
                by_first_word[phrase[0]].append((phrase, paths[0]))
        return by_first_word
