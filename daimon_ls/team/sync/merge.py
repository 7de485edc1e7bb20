"""A merge that always ends: every kind of conflict has a rule, and no rule loses a side."""

from collections.abc import Collection
from dataclasses import dataclass, field

from daimon_ls.model.formats import checkpoint, ledger_folds
from daimon_ls.model.formats.scrub import without_items
from daimon_ls.model.notes import Json
from daimon_ls.model.printable import one_line
from daimon_ls.settings import Settings
from daimon_ls.store import jsonl, layout
from daimon_ls.system import files
from daimon_ls.team.clone.repo import Blob, FileChange, Repo
from daimon_ls.team.scope.authors import is_checkpoint, is_ledger, owner_of
from daimon_ls.team.sync import purge, worktree


@dataclass
class Merge:
    """Our changes since the common commit, laid over theirs."""

    settings: Settings
    repo: Repo
    authors: Collection[str]
    changes: dict[str, Blob | None] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    def tree(self, base: str | None, head: str, tip: str) -> str:
        """Write the merged tree of our `head` and their `tip`, and return its id."""
        ours, theirs = self.repo.diff(base, head), self.repo.diff(base, tip)
        if base is None:  # a seed that lost: the team's own README and scope stand
            ours = {path: change for path, change in ours.items() if owner_of(path)}
        for path, (old, mine) in ours.items():
            if path not in theirs:
                self.changes[path] = mine
            elif mine is not None and mine != theirs[path].new:
                self._resolve_conflict(path, (old, mine, theirs[path].new), theirs)
        return self.repo.tree_with(tip, self.changes)

    def _resolve_conflict(
        self, path: str, sides: tuple[Blob | None, Blob, Blob | None], theirs: dict[str, FileChange]
    ) -> None:
        stored = self.repo.contents(blob.id for blob in sides if blob)
        old, mine, other = (stored.get(blob.id, b"") if blob else b"" for blob in sides)
        if is_ledger(path) or path == ".gitattributes":
            self.changes[path] = self.repo.store(worktree.union(old, mine, other))
        elif not is_checkpoint(path):
            self._merge_text(path, old, mine, other)
        elif sides[2] is not None:  # else the team removed it, and it stays removed
            forgotten = self._forgotten(theirs)
            old, mine, other = map(forgotten.scrubbed_bytes, (old, mine, other))
            self._merge_checkpoint(path, sides[1].id, old, mine, other)

    def _forgotten(self, theirs: dict[str, FileChange]) -> purge.Forgotten:
        """Return what the user forgot, also by tombstones that arrive with this merge."""
        forgotten = purge.forgotten_by(self.settings, self.authors)
        for path, (old, new) in theirs.items():
            if new and owner_of(path) in self.authors and path.endswith(f"/{layout.TOMBSTONES}"):
                forgotten.keys.update(self._tombstones(new) - self._tombstones(old))
        return forgotten

    def _tombstones(self, blob: Blob | None) -> set[str]:
        data = self.repo.contents([blob.id]).get(blob.id, b"") if blob else b""
        return {
            ledger_folds.string(line.row, "key").lower() for line in jsonl.lines(data) if line.row
        }

    def _merge_checkpoint(
        self, path: str, name: str, old: bytes, mine: bytes, other: bytes
    ) -> None:
        was, ours, theirs = map(checkpoint.decode_or_none, (old, mine, other))
        if was and ours and theirs and _notes(ours) | _notes(theirs) <= _notes(was):
            # Neither side added a note, so what one side lacks was forgotten there.
            was, ours, theirs = (
                _keeping_only(d, _notes(ours) & _notes(theirs)) for d in (was, ours, theirs)
            )
            mine, other = checkpoint.encode(ours), checkpoint.encode(theirs)
        if ours and was and theirs == was:
            self.changes[path] = self.repo.store(mine)
            return
        self.changes[path] = self.repo.store(other)
        if ours is None or ours not in (was, theirs):
            # One id was used on two machines. Ours takes a new name, since theirs is already out.
            copy = f"{path[: -len('.json')]}-{name[:8]}.json"
            if ours:
                session = copy.rpartition("/")[2].removesuffix(".json")
                mine = checkpoint.encode({**ours, "session_id": session})
            self.changes[copy] = self.repo.store(mine)

    def _merge_text(self, path: str, old: bytes, mine: bytes, other: bytes) -> None:
        """Merge a file that people edit, such as daimon-team.toml. In a conflict theirs wins."""
        names = [self.repo.scratch / f"merge-{side}" for side in ("ours", "base", "theirs")]
        for name, data in zip(names, (mine, old, other), strict=True):
            files.write_atomic(name, data)
        done = self.repo.attempt("merge-file", "--stdout", *map(str, names))
        for name in names:
            name.unlink()
        if done.code == 0:
            self.changes[path] = self.repo.store(done.out)
        else:
            copy = worktree.keep_copy(self.repo, path, mine)
            message = (
                f"your change to {path} conflicts with the team's, which stands; yours is {copy}"
            )
            self.notices.append(one_line(message))


def _notes(document: Json) -> set[tuple[str, str]]:
    return {(kind, item["text"]) for kind, item in checkpoint.items(document)}


def _keeping_only(document: Json, notes: set[tuple[str, str]]) -> Json:
    return without_items(document, lambda kind, item: (kind, item["text"]) not in notes)
