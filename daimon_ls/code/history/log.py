"""The newest commits of a checkout and of its other branches. Each is read from git once."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import filterfalse
from pathlib import Path
from typing import Any, NamedTuple

from daimon_ls.code.catalog.buffers import SourceText
from daimon_ls.code.catalog.file_names import is_prose
from daimon_ls.code.text import project_files
from daimon_ls.code.text.hashes import is_comment
from daimon_ls.code.text.lines import split_lines
from daimon_ls.code.text.local_git import PATCH, LocalGit, Patch, PathChange, blob_id, patches
from daimon_ls.model.keys import digest
from daimon_ls.system.sqlite import Cache

MOST_COMMITS = 3000  # of this checkout, and as many again of all branches
_MOST_CHANGES = 1000  # a larger commit is an import or a reformatting, and its lines are not read
_BATCH = 100
_SCHEMA = "CREATE TABLE facts (name TEXT PRIMARY KEY, body);"
_CACHE_VERSION = "1"
_CHANGE = re.compile(r":\d+ \d+ (\w+) (\w+) (?:R\d+\0([^\0]+)|[A-Z])\0([^\0]+)\0")
_NAME = re.compile(r"[^\W\d]\w{2,79}")

Removed = dict[str, list[str]]  # words, and the old paths of the files that lost them


class LoggedCommit(NamedTuple):
    id: str
    parents: list[str]
    written: int  # its author's date, which a rebase keeps
    author: str
    email: str
    changes: list[PathChange]  # none for a merge or a first commit


def removed_words(changed: Iterable[Patch]) -> Removed:
    """Return the words that occur less often after the patches, with the files that lost them."""
    balance: Counter[str] = Counter()
    losers = defaultdict(list)
    for patch in changed:
        if not (is_prose(patch.old_path) or is_prose(patch.path)):
            lost = Counter(_names_in(patch.removed))
            lost.subtract(_names_in(patch.added))
            balance.update(lost)
            for word in +lost if project_files.is_own(patch.old_path) else ():
                losers[word].append(patch.old_path)
    return {word: paths for word, paths in losers.items() if balance[word] > 0}


def _names_in(lines: list[str]) -> list[str]:
    return _NAME.findall("\n".join(filterfalse(is_comment, lines)))


def whole_patch(change: PathChange, before: SourceText | None, after: SourceText | None) -> Patch:
    """Return a patch that removes every old line of a file and adds every new one."""
    old, new = (split_lines(source.text) if source else [] for source in (before, after))
    return Patch(change.old_path, change.path, old, new)


class LogCache:
    """The disk cache of what was read from git, as JSON values by name."""

    def __init__(self, root: Path, cache_dir: Path) -> None:
        path = cache_dir / f"history-{digest(str(root))}.sqlite"
        self._cache = Cache(path, _SCHEMA, _CACHE_VERSION)

    def close(self) -> None:
        self._cache.close()

    def get(self, names: Iterable[str]) -> dict[str, Any]:
        query = "SELECT name, body FROM json_each(?) CROSS JOIN facts ON name = value"
        wanted = json.dumps(list(names))
        self._cache.follow_replacement()
        found = self._cache.run(lambda: self._cache.all(query, (wanted,)))
        return {name: json.loads(body) for name, body in found}

    def put(self, values: dict[str, Any]) -> None:
        def write() -> None:
            with self._cache.transaction() as db:
                rows = ((name, json.dumps(body)) for name, body in values.items())
                db.executemany("REPLACE INTO facts VALUES (?, ?)", rows)
                prune = "DELETE FROM facts WHERE rowid < (SELECT max(rowid) FROM facts) - ?"
                db.execute(prune, (10 * MOST_COMMITS,))

        self._cache.run(write)


class Log:
    def __init__(self, git: LocalGit, cache: LogCache, refs: str) -> None:
        """Load the commits. `refs` is the output of `git show-ref --head`."""
        self._git, self.cache, self.refs = git, cache, refs
        self._removed: dict[str, Removed] = {}
        stored = cache.get(["log"]).get("log", {"refs": None, "commits": []})
        if stored["refs"] != digest(refs):
            stored = self._read({row[0]: row for row in stored["commits"]})
        self.commits = {  # newest first
            row[0]: LoggedCommit._make((*row[:-1], list(map(PathChange._make, row[-1]))))
            for row in stored["commits"]
        }
        self.here: dict[str, None] = dict.fromkeys(stored["here"])  # in this checkout's history
        self.branches: dict[str, str] = stored["branches"]  # a branch for each other commit
        self._is_whole: bool = stored["whole"]
        self.after = lru_cache(256)(self._after)

    def _read(self, known: dict[str, Any]) -> dict[str, Any]:
        """List the commits with git, describe the new ones, and cache the result."""

        def listed(*revisions: str) -> dict[str, str]:
            found = self._git.ask("log", f"-{MOST_COMMITS}", "--format=%H %S", *revisions, "--")
            return dict(line.partition(" ")[::2] for line in found.splitlines())

        here, branches = listed("HEAD"), listed("--branches", "--remotes", "--not", "HEAD")
        new = [name for name in (*here, *branches) if name not in known]
        # Renames that are not exact need the files, which a partial clone may lack.
        known |= self._describe(new, "-M") or self._describe(new, "-M100%")
        is_shallow = self._git.ask("rev-parse", "--is-shallow-repository").startswith("true")
        stored: dict[str, Any] = {
            "refs": digest(self.refs),
            "here": [name for name in here if name in known],
            "branches": {n: re.sub("^refs/[a-z]+/", "", ref) for n, ref in branches.items()},
            "whole": not is_shallow and len(here) < MOST_COMMITS,
            "commits": [known[name] for name in (*here, *branches) if name in known],
        }
        if here and len(stored["commits"]) == len(here) + len(branches) and not is_shallow:
            self.cache.put({"log": stored})  # a shallow clone can deepen under the same refs
        return stored

    def _show(self, commits: list[str], *options: str) -> Iterator[str]:
        """Yield the output of `git log` for each of the commits."""
        command = "log", "--no-walk=unsorted", "--stdin", *options, "--"
        found = self._git.ask(*command, lines=commits) if commits else ""
        return iter(re.split("(?:^|(?<=[\0\n]))\x01", found)[1:])

    def _describe(self, commits: list[str], renames: str) -> dict[str, Any]:
        """Return each commit's parents, date, author and changes, in the form that is cached."""
        header = "--format=%x01%H%x00%P%x00%at%x00%aN%x00%aE"
        described = {}
        for entry in self._show(commits, header, "-z", "--raw", "--no-abbrev", renames):
            name, parents, written, author, email, raw = f"{entry}\0\0\0\0\0".split("\0", 5)
            changes = [
                (moved or path, path if blob_id(new) else "", blob_id(old), blob_id(new))
                for old, new, moved, path in _CHANGE.findall(raw)
            ]
            when = int(written) if written.isdigit() else 0
            described[name] = [name, parents.split(), when, author, email, changes]
        return described

    def _after(self, commit: str | None, when: float) -> list[LoggedCommit]:
        """Return this checkout's commits that `commit` lacks, or go by date if it is unknown."""
        if commit not in self.commits:
            return [c for name in self.here if (c := self.commits[name]).written >= int(when)]
        known, pending = set(), [commit]
        while pending:
            if (name := pending.pop()) not in known and name in self.commits:
                known.add(name)
                pending += self.commits[name].parents
        return [self.commits[name] for name in self.here if name not in known]

    @cached_property
    def by_identity(self) -> list[list[LoggedCommit]]:
        """Return the commits, grouped by their author's name and address."""
        found = defaultdict(list)
        for commit in self.commits.values():
            found[commit.author, commit.email].append(commit)
        return list(found.values())

    def begins_after(self, when: float) -> bool:
        """Tell whether the commits of that time are cut off, as in a shallow clone."""
        return not self._is_whole and all(
            self.commits[name].written >= int(when) for name in self.here
        )

    @cached_property
    def touching(self) -> dict[str, list[tuple[LoggedCommit, PathChange]]]:
        """Return the changes by old and new path, this checkout's first and then newest first."""
        found = defaultdict(list)
        for commit in self.commits.values():
            for change in commit.changes:
                for path in {change.old_path, change.path} - {""}:
                    found[path].append((commit, change))
        return dict(found)

    def removed(self, commits: Iterable[LoggedCommit]) -> list[tuple[LoggedCommit, Removed]]:
        """Return each commit with the words that it removed. Very large commits are left out."""
        wanted = [commit for commit in commits if 0 < len(commit.changes) <= _MOST_CHANGES]
        if missing := [commit.id for commit in wanted if commit.id not in self._removed]:
            self._removed |= self.cache.get(missing)
            missing = [name for name in missing if name not in self._removed]
        for first in range(0, len(missing), _BATCH):
            batch = missing[first : first + _BATCH]
            shown = self._show(batch, "--format=%x01%H", *PATCH, "-M")
            found = {entry.partition("\n")[0]: removed_words(patches(entry)) for entry in shown}
            self._removed |= {name: found.get(name, {}) for name in batch}
            self.cache.put(found)
        return [(commit, self._removed[commit.id]) for commit in wanted]
