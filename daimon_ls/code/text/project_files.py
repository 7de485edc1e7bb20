"""Which files are a project's own: not ignored, vendored or generated."""

import functools
import os
import re
from collections import deque
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from daimon_ls.code.text.lines import is_inside, read_text, split_lines
from daimon_ls.code.text.local_git import LocalGit

MAX_FILES = 200_000
MAX_WALKED_ENTRIES = 20_000

_FOREIGN_FOLDERS = frozenset(
    {"node_modules", "bower_components", "vendor", "vendored", "_vendor", "third_party"}
    | {"third-party", "thirdparty", "3rdparty", "site-packages", "Pods", "dist", "__pycache__"}
    | {"generated", "__generated__", "__snapshots__", ".venv", ".tox", ".yarn", "bundled"}
)
# These are skipped only outside git, where nothing says whether they hold build output.
_LIKELY_OUTPUT = frozenset({"build", "target", "out", "obj", "venv", "Library", "AppData"})
_GENERATED_ENDINGS = (
    *(".min.js", ".min.css", ".map", ".lock", "-lock.json", "-lock.yaml", "go.sum", ".snap"),
    *(".pb.go", ".pb.cc", ".pb.h", "_pb2.py", "_pb2.pyi", "_pb2_grpc.py", ".g.cs", ".Designer.cs"),
)
_LINGUIST = re.compile(r"\slinguist-(?:generated|vendored)(?:=true)?(?:\s|$)")

_Matcher = Callable[[str], bool | None]


def project_files(root: Path) -> list[str]:
    """List the project's own files, by asking git or else by walking the folder."""
    paths = LocalGit(root).files() or _walk(root)
    attributes = split_lines(read_text(root, ".gitattributes") or "")
    is_marked_foreign = _matcher([line.split()[0] for line in attributes if _LINGUIST.search(line)])
    own = (path for path in paths if is_own(path) and not is_marked_foreign(path))
    return list(dict.fromkeys(own))[:MAX_FILES]


def every_file(root: Path, dot_names: Collection[str] = ()) -> list[str]:
    """List, in order, all files that are not ignored. It may hold some that were just deleted.

    Outside git, a name that starts with a dot counts as ignored, unless it is in `dot_names`.
    """
    return sorted(LocalGit(root).files() or _walk(root, dot_names))


def is_own(path: str) -> bool:
    """Tell whether a path looks like the project's own, and not vendored or generated."""
    folder, slash, name = path.rpartition("/")
    return (
        (not slash or _is_own_folder(folder))
        and is_inside(name)
        and path.isprintable()  # not so when the name is not UTF-8
        and not name.endswith(_GENERATED_ENDINGS)
    )


@functools.lru_cache(maxsize=4096)
def _is_own_folder(folder: str) -> bool:
    return is_inside(folder) and _FOREIGN_FOLDERS.isdisjoint(folder.split("/"))


def _walk(root: Path, dot_names: Collection[str] = ()) -> Iterator[str]:
    """Yield the files breadth first, up to a limit, since the folder may be a home directory."""
    pending: deque[tuple[str, list[tuple[str, _Matcher]]]] = deque([("", [])])
    budget = MAX_WALKED_ENTRIES
    while pending and budget > 0:
        folder, rules = pending.popleft()
        entries = _entries(root / folder, budget)
        budget -= len(entries)
        if folder and any(name == ".git" for name, _ in entries):  # a project of its own
            continue
        if (".gitignore", False) in entries:
            patterns = split_lines(read_text(root, f"{folder}.gitignore") or "")
            rules = [(folder, _matcher(patterns)), *rules]
        for name, is_folder in entries:
            path = f"{folder}{name}/" if is_folder else f"{folder}{name}"
            results = (matches(path.removeprefix(base)) for base, matches in rules)
            is_hidden = name.startswith(".") and name not in dot_names
            if is_hidden or next((v for v in results if v is not None), False):
                continue
            if not is_folder:
                yield path
            elif name not in _FOREIGN_FOLDERS and name not in _LIKELY_OUTPUT:
                pending.append((path, rules))


def _entries(folder: Path, limit: int) -> list[tuple[str, bool]]:
    try:
        with os.scandir(folder) as entries:
            first = zip(range(limit), entries, strict=False)
            return sorted((entry.name, entry.is_dir(follow_symlinks=False)) for _, entry in first)
    except OSError:
        return []


def _matcher(patterns: list[str]) -> _Matcher:
    """Return a function that says if gitignore patterns ignore a path, or None if none match."""
    if not patterns:
        return lambda _: None
    from pathspec import GitIgnoreSpec

    def is_valid(pattern: str) -> bool:
        try:
            GitIgnoreSpec.from_lines([pattern])
        except (ValueError, re.error):
            return False
        return True

    spec = GitIgnoreSpec.from_lines(filter(is_valid, patterns))
    return lambda path: spec.check_file(path).include
