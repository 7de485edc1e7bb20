"""Forgotten text that has not left the machine never does."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from daimon_ls import files, git
from daimon_ls.model import checkpoint
from daimon_ls.model.errors import BadInput, NotPublished
from daimon_ls.model.notes import Json
from daimon_ls.model.scrub import without_values
from daimon_ls.settings import Settings
from daimon_ls.store import checkpoints, ledgers
from daimon_ls.team import ancestry, clones, outgoing, worktree
from daimon_ls.team.authors import is_checkpoint, own_authors, own_directories, owner_of
from daimon_ls.team.repo import Blob, GitFailed, Repo

_HEADER = "%P%x00%an%x00%ae%x00%ad%x00%cn%x00%ce%x00%cd%x00%B"
_IDENTITY = [
    f"GIT_{who}_{what}" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL", "DATE")
]


class Forgotten(NamedTuple):
    keys: set[str]
    ids: dict[str, Collection[str]]  # by bucket, where an id hides its note in any wording

    def scrubbed(self, document: Json) -> Json:
        bucket = checkpoint.text_field(document, "project_slug") or ""
        return without_values(document, self.keys, self.ids.get(bucket, ()))

    def scrubbed_bytes(self, data: bytes) -> bytes:
        try:
            document = checkpoint.decode(data)
        except BadInput:
            return data
        clean = self.scrubbed(document)
        return data if clean == document else checkpoint.encode(clean)


def forgotten_by(settings: Settings, authors: Collection[str]) -> Forgotten:
    known = ledgers.read_all(settings.checkpoint_dir, settings.team_dir)
    ids = {local.bucket.name: local.forgets.refs.keys() for local in known.local}
    return Forgotten(known.own_forgotten(authors), {**ids})


def purge_forgotten(settings: Settings, clone: Path) -> None:
    """Takes the work tree's lock. Raises NotPublished; every pass tries again before it pushes."""
    if not git.is_installed():
        return
    repo, authors = Repo(clone), own_authors(settings)
    try:
        with clones.worktree_lock(clone):
            forgotten = forgotten_by(settings, authors)
            scrub_files(repo, forgotten, outgoing.uncommitted(repo, authors))
            rebuild(repo, forgotten, authors)
    except GitFailed as error:
        raise NotPublished(
            f"unpushed commits in {clone.name} still hold the text ({error}); "
            "run `daimon-ls team sync`, which removes it before it pushes"
        ) from None


def scrub_files(repo: Repo, forgotten: Forgotten, paths: Collection[str]) -> None:
    for path in filter(is_checkpoint, paths if forgotten.keys else ()):
        inside = worktree.is_inside(repo.path, path)
        document = checkpoints.read_or_none(repo.path / path) if inside else None
        if document is not None and (clean := forgotten.scrubbed(document)) != document:
            files.write_atomic(repo.path / path, checkpoint.encode(clean), scratch=repo.scratch)


def rebuild(repo: Repo, forgotten: Forgotten, authors: Collection[str]) -> None:
    """Replace each unpushed commit that holds a forgotten value by one that only lacks it."""
    refs = ancestry.read_refs(repo)
    if not forgotten.keys or refs.head is None or refs.head == refs.accepted:
        return
    tips = ancestry.known_tips(repo, refs)
    objects = (line.partition(" ") for line in ancestry.beyond(repo, refs.head, tips, "--objects"))
    own = {name: p for name, _, p in objects if owner_of(p) in authors and is_checkpoint(p)}
    cleaned = {
        name: repo.store(clean)
        for name, data in repo.contents(own).items()
        if (clean := forgotten.scrubbed_bytes(data)) != data
    }
    if not cleaned:
        return
    directories = {own[name].rpartition("/")[0] for name in cleaned}
    directories.update(own_directories(repo.path, authors))

    def replacements(commit: str) -> dict[str, Blob]:
        held = repo.listing(commit, *directories)
        return {path: cleaned[blob.id] for path, blob in held.items() if blob.id in cleaned}

    rebuilt: dict[str, str] = {}
    for commit in ancestry.beyond(repo, refs.head, tips, "--topo-order", "--reverse"):
        rebuilt[commit] = _copy(repo, commit, replacements(commit), rebuilt)
    current = replacements(refs.head)
    scrub_files(repo, forgotten, current)
    worktree.set_index(repo, current)
    repo.update_refs(refs.move_to(rebuilt[refs.head]))
    # With no log entry to lead to them, git's own housekeeping deletes the old commits.
    repo.attempt_change("reflog", "expire", "--expire-unreachable=now", "HEAD", refs.branch_ref)


def _copy(repo: Repo, commit: str, changes: dict[str, Blob], rebuilt: dict[str, str]) -> str:
    header = repo.fields("log", "-1", "-z", "--date=raw", f"--format={_HEADER}", commit, "--")
    parents, *who, message = header
    new_parents = [rebuilt.get(parent, parent) for parent in parents.split()]
    if not changes and new_parents == parents.split():
        return commit
    identity = dict(zip(_IDENTITY, who, strict=True))
    return repo.commit(repo.tree_with(commit, changes), new_parents, message, identity)
