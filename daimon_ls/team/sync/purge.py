"""Changing commits that have not left the machine, so that forgotten text never does."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from daimon_ls.model.errors import NotPublished
from daimon_ls.model.formats import checkpoint
from daimon_ls.model.formats.ledger_folds import ForgottenNote
from daimon_ls.model.formats.replies import link_targets
from daimon_ls.model.formats.scrub import without_values
from daimon_ls.model.notes import Json
from daimon_ls.settings import Settings
from daimon_ls.store import checkpoints, ledgers
from daimon_ls.system import files, git
from daimon_ls.team.clone.refs import Refs, commits_beyond, known_tips, read_refs
from daimon_ls.team.clone.repo import Blob, GitFailed, Repo
from daimon_ls.team.scope import clones
from daimon_ls.team.scope.authors import is_checkpoint, own_authors, owner_of
from daimon_ls.team.sync import worktree
from daimon_ls.team.sync.commit import uncommitted

_HEADER = "%P%x00%an%x00%ae%x00%ad%x00%cn%x00%ce%x00%cd%x00%B"
_IDENTITY = [
    f"GIT_{who}_{what}" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL", "DATE")
]


Edit = Callable[[str, Json], Json | None]  # a checkpoint's path and contents; None removes it


class Forgotten(NamedTuple):
    keys: set[str]
    ids: dict[str, Collection[str]]  # by bucket, where an id hides its note in any revision
    notes: list[ForgottenNote]  # these go in every revision, on every machine

    def scrubbed(self, document: Json) -> Json:
        bucket, author = (
            checkpoint.text_field(document, k) or "" for k in ("project_slug", "author")
        )
        notes = {note.item_id for note in self.notes if note.is_of(author)}
        edits = [
            checkpoint.id_of(kind, item)
            for kind, item in checkpoint.items(document)
            if notes and not notes.isdisjoint(link_targets(item, "edits"))
        ]
        return without_values(document, self.keys, {*self.ids.get(bucket, ()), *edits})

    def scrubbed_bytes(self, data: bytes) -> bytes:
        document = checkpoint.decode_or_none(data)
        clean = document and self.scrubbed(document)
        return checkpoint.encode(clean) if clean and clean != document else data


def forgotten_by(
    settings: Settings, authors: Collection[str], *, anyone: bool = False
) -> Forgotten:
    """Return what the authors forgot. With `anyone`, teammates' tombstones count too."""
    known = ledgers.read_all(settings.checkpoint_dir, settings.team_dir)
    keys = known.forgotten(authors) if anyone else known.own_forgotten(authors)
    ids: dict[str, Collection[str]] = {
        local.bucket.name: [r for r, f in local.forgets.refs.items() if f.reach == "everywhere"]
        for local in known.local
        if not local.private
    }
    notes = [note for local in known.local for note in local.forgets.notes]
    notes += [note for one in known.published for note in one.forgotten_notes]
    return Forgotten(set(keys), ids, [note for note in notes if note.key in keys])


def purge_forgotten(settings: Settings, clone: Path) -> None:
    """Remove forgotten text from all that is not pushed yet, under the work tree's lock.

    Raise NotPublished if that fails. Every pass tries again before it pushes.
    """
    if not git.is_installed():
        return
    repo, authors = Repo(clone), own_authors(settings)
    try:
        with clones.worktree_lock(clone):
            forgotten = forgotten_by(settings, authors)
            scrub_files(repo, forgotten, uncommitted(repo, authors))
            rebuild(repo, forgotten, authors)
    except GitFailed as error:
        raise NotPublished(
            f"unpushed commits for {clones.address_of(clone)} still hold the text ({error}); "
            "run `daimon-ls team sync`, which removes it before it pushes"
        ) from None


def scrub_files(repo: Repo, forgotten: Forgotten, paths: Collection[str]) -> None:
    if forgotten.keys:
        _change_files(repo, paths, lambda _, document: forgotten.scrubbed(document))


def _change_files(repo: Repo, paths: Collection[str], change: Edit) -> None:
    for path in filter(is_checkpoint, paths):
        inside = worktree.is_inside(repo.path, path)
        document = checkpoints.read_or_none(repo.path / path) if inside else None
        if document and (after := change(path, document)) and after != document:
            files.write_atomic(repo.path / path, checkpoint.encode(after), scratch=repo.scratch)


def rebuild(repo: Repo, forgotten: Forgotten, authors: Collection[str]) -> None:
    """Replace each unpushed commit that holds a forgotten value by one that only lacks it."""
    if forgotten.keys:
        rewrite(repo, authors, lambda _, document: forgotten.scrubbed(document))


def rewrite(repo: Repo, authors: Collection[str], change: Edit) -> None:
    """Apply the change to one's own checkpoints in every unpushed commit, and in the work tree."""
    refs = read_refs(repo)
    if refs.head is None or refs.head == refs.accepted:
        return
    tips = known_tips(repo, refs)
    commits = commits_beyond(repo, refs.head, tips, "--topo-order", "--reverse")
    changed = _changed_files(repo, commits, authors, change)
    if not changed:
        return
    directories = {path.rpartition("/")[0] for path, _ in changed}

    def replacements(commit: str) -> dict[str, Blob | None]:
        held = repo.listing(commit, *directories).items()
        return {path: changed[path, blob.id] for path, blob in held if (path, blob.id) in changed}

    rebuilt: dict[str, str] = {}
    for commit in commits:
        rebuilt[commit] = copy_commit(repo, commit, replacements(commit), rebuilt)
    current = replacements(refs.head)
    _change_files(repo, current, change)
    worktree.set_index(repo, current)
    replace_head(repo, refs, rebuilt[refs.head])


def replace_head(repo: Repo, refs: Refs, commit: str) -> None:
    repo.update_refs(refs.move_to(commit))
    # With no log entry to lead to them, git's own housekeeping deletes the old commits.
    repo.attempt_change("reflog", "expire", "--expire-unreachable=now", "HEAD", refs.branch_ref)


def _changed_files(
    repo: Repo, commits: list[str], authors: Collection[str], change: Edit
) -> dict[tuple[str, str], Blob | None]:
    """Return the replacement of each file version in those commits, by its path and id."""
    request = "\n".join([*commits, ""]).encode()
    written = {
        f"{commit.id}:{path}": path
        for commit in (repo.log("--no-walk", "--stdin", stdin=request) if commits else ())
        for path in commit.paths
        if owner_of(path) in authors and is_checkpoint(path)
    }
    changed = {}
    for name, data in repo.contents(written).items():
        path, document = written[name], checkpoint.decode_or_none(data)
        if document and (after := change(path, document)) != document:
            blob = None if after is None else repo.store(checkpoint.encode(after))
            changed[path, repo.text("rev-parse", "--verify", name)] = blob
    return changed


def copy_commit(
    repo: Repo,
    commit: str,
    changes: dict[str, Blob | None],
    rebuilt: dict[str, str],
    *,
    always: bool = False,
    email: str | None = None,
) -> str:
    """Copy a commit with the changes onto its rebuilt parents, if it would differ or `always`."""
    header = repo.fields("log", "-1", "-z", "--date=raw", f"--format={_HEADER}", commit, "--")
    parents, *who, message = header
    new_parents = [rebuilt.get(parent, parent) for parent in parents.split()]
    was = dict(zip(_IDENTITY, who, strict=True))
    identity = {key: email if email and key.endswith("EMAIL") else was[key] for key in was}
    if not (always or changes or identity != was) and new_parents == parents.split():
        return commit
    tree = repo.tree_with(commit, changes)
    if new_parents:
        needed = repo.text("merge-base", "--independent", *new_parents).split()
        if len(needed) == 1 and repo.text("rev-parse", f"{needed[0]}^{{tree}}") == tree:
            return needed[0]  # nothing is left of it
    return repo.commit(tree, new_parents, message, identity)
