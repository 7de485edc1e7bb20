"""Finds the user's files that are in a clone, but that its remote does not have as they are."""

from collections.abc import Collection
from pathlib import Path

from daimon_ls.model.errors import UserError
from daimon_ls.settings import Settings
from daimon_ls.team.clone.refs import last_shared, read_refs
from daimon_ls.team.clone.repo import GitFailed, Repo
from daimon_ls.team.scope import clones
from daimon_ls.team.scope.authors import own_directories, owner_of
from daimon_ls.team.sync.commit import uncommitted, unpushed_paths


def queued_files(settings: Settings, authors: Collection[str]) -> dict[Path, bytes | None]:
    """Return each such file with the content that the remote has, or None if it has none."""
    found: dict[Path, bytes | None] = {}
    for clone in clones.all_clones(settings):
        try:
            found |= _in_clone(Repo(clone), authors) if own_directories(clone, authors) else {}
        except GitFailed as error:
            cause = f"cannot tell which of your notes are shared: {error}"
            raise UserError(f"{cause}; see daimon-ls team status") from None
    return found


def _in_clone(repo: Repo, authors: Collection[str]) -> dict[Path, bytes | None]:
    refs = read_refs(repo)
    changed = {*unpushed_paths(repo, refs), *uncommitted(repo, authors)}
    paths = [path for path in changed if owner_of(path) in authors]
    commit = next(iter(last_shared(repo, refs)), None) if paths else None
    shared = repo.contents(f"{commit}:{path}" for path in paths) if commit else {}
    return {repo.path / path: shared.get(f"{commit}:{path}") for path in paths}
