"""A checkout's history at one point in time. Everything here may run git."""

from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from daimon_ls.code.catalog.buffers import SourceText
from daimon_ls.code.catalog.file_names import FileNames
from daimon_ls.code.history.log import Log, LoggedCommit, Removed, removed_words, whole_patch
from daimon_ls.code.text.lines import read_text
from daimon_ls.code.text.local_git import CheckoutStatus, LocalGit, PathChange
from daimon_ls.model.formats.work import path_hash
from daimon_ls.model.notes import Note, Work, WorkedFile
from daimon_ls.model.people import folder_keys

_MOST_UNCOMMITTED = 200  # files whose lines are compared


@lru_cache(4096)
def _keys_of(*names: str) -> frozenset[str]:
    return frozenset(key for name in names for key in folder_keys(name))


class Moment(NamedTuple):
    """When a note was stated or last confirmed, and by whom."""

    when: float
    author: str
    own: bool
    work: Work | None  # as recorded

    @property
    def commit(self) -> str | None:
        return self.work.commit if self.work else None

    def worked_on(self, path: str, *, uncommitted: bool = False) -> bool:
        """Tell whether the file was in progress, or with `uncommitted`, not yet committed."""
        key, files = path_hash(path), self.work.files if self.work else ()
        return any(file.key == key and (file.uncommitted or not uncommitted) for file in files)


def when_stated(note: Note) -> Moment:
    return Moment(note.first_seen, note.author, note.own, note.work)


def when_last_true(note: Note, uncommitted: str | None = None) -> Moment:
    """Return when the note last held. The file `uncommitted` may have had changes then."""
    if not note.confirmations:
        return when_stated(note)
    last = note.confirmations[-1]
    files = (WorkedFile(path_hash(uncommitted), True),) if uncommitted else ()
    return Moment(last.when, last.author, False, Work(last.commit, None, files))


class Past:
    """A checkout's commits and uncommitted changes, with the versions of its files."""

    def __init__(self, root: Path, git: LocalGit, log: Log, status: CheckoutStatus) -> None:
        self.root, self.git, self.log, self.status = root, git, log, status
        # What is not committed yet is the newest step of history.
        self.uncommitted = LoggedCommit("", [], 2**62, "", "", status.changes)
        self._texts = lru_cache(32)(self._text)

    def _text(self, name: str, path: str) -> SourceText | None:
        text = self.git.text(name) if name else read_text(self.root, path)
        return None if text is None else SourceText(path, text)

    def before(self, change: PathChange) -> SourceText | None:
        """Return the file's text before the change, if it had any."""
        return self._texts(change.old_blob, change.old_path) if change.old_blob else None

    def after(self, change: PathChange) -> SourceText | None:
        """Return the file's text after the change, if it has any."""
        return self._texts(change.blob, change.path) if change.path else None

    def at(self, commit: str, path: str) -> SourceText | None:
        """Return the file's text in that commit, if it has any."""
        return self._texts(f"{commit}:{path}", path)

    def is_by(self, commit: LoggedCommit, author: str, own: bool) -> bool:
        """Tell whether the note's author wrote the commit. `own` says that this is the user."""
        is_mine = own and commit.email == self.git.config.get("user.email")
        names = commit.author, commit.email, commit.email.partition("@")[0]
        return is_mine or not _keys_of(author).isdisjoint(_keys_of(*names))

    def commits_by(self, author: str, own: bool) -> list[LoggedCommit]:
        return [
            c for same in self.log.by_identity if self.is_by(same[0], author, own) for c in same
        ]

    def was_here(self, moment: Moment) -> bool:
        """Tell whether the user wrote the note on this branch, so its code was here too."""
        if not (moment.own and moment.work and moment.work.branch == self.status.branch):
            return False
        commit = moment.commit
        return commit is None or commit in self.log.here or self.git.has_commit(commit)

    def since(self, moment: Moment) -> list[LoggedCommit]:
        """Return the commits after that moment, newest first, starting with uncommitted work."""
        return [self.uncommitted, *self.log.after(moment.commit, moment.when)]

    def changes_to(self, path: str) -> list[tuple[LoggedCommit, PathChange]]:
        """Return the changes to a file in this checkout's history, newest first."""
        pending = [(self.uncommitted, c) for c in self.status.changes if path in c[:2]]
        committed = self.log.touching.get(path, ())
        return pending + [each for each in committed if each[0].id in self.log.here]

    def removed(self, commits: list[LoggedCommit]) -> list[tuple[LoggedCommit, Removed]]:
        pending = [(c, self._removed_on_disk) for c in commits if c is self.uncommitted]
        return pending + self.log.removed(c for c in commits if c is not self.uncommitted)

    @cached_property
    def losses(self) -> dict[str, list[PathChange]]:
        """Map each word to the changes in this checkout's history that removed it, newest first."""
        found: dict[str, list[PathChange]] = {}
        for commit, removed in self.removed([self.uncommitted, *self.log.after(None, 0)]):
            changes = {change.old_path: change for change in commit.changes}
            for word, paths in removed.items():
                found.setdefault(word, []).extend(changes[p] for p in paths if p in changes)
        return found

    @cached_property
    def _removed_on_disk(self) -> Removed:
        changes = self.status.changes[:_MOST_UNCOMMITTED]
        read = self.git.texts(change.old_blob for change in changes)
        before = {
            c: SourceText(c.old_path, read[c.old_blob]) for c in changes if c.old_blob in read
        }
        return removed_words(whole_patch(c, before.get(c), self.after(c)) for c in changes)

    @cached_property
    def newest_paths(self) -> dict[str, str]:
        """Map each path that a file has left to its newest path, or to "" if it was deleted."""
        found: dict[str, str] = {}
        commits = (self.uncommitted, *(self.log.commits[name] for name in self.log.here))
        for commit in commits:
            moves = (change for change in commit.changes if change.old_path != change.path)
            found = {old: found.get(new, new) for old, new, *_ in moves} | found
        return {old: new for old, new in found.items() if old != new}

    @cached_property
    def left_paths(self) -> FileNames:
        """Return the paths of files that were renamed or deleted."""
        return FileNames(self.newest_paths)

    def paths_of(self, path: str) -> list[str]:
        """Return every path that the file has had, this one first."""
        newest = self.newest_paths.get(path) or path
        earlier = (old for old, new in self.newest_paths.items() if new == newest)
        return list(dict.fromkeys([path, newest, *earlier]))
