"""Scope is checked again before a push. What it no longer admits moves to the local mirror."""

from collections.abc import Collection, Mapping
from pathlib import Path

from daimon_ls.model import urls
from daimon_ls.model.formats import checkpoint
from daimon_ls.model.formats.provenance import GRANTED_BY, repository_of
from daimon_ls.model.formats.scrub import publishable
from daimon_ls.model.notes import Json
from daimon_ls.settings import Settings
from daimon_ls.store import checkpoints, layout
from daimon_ls.system import files
from daimon_ls.team.clone.refs import never_pushed, read_refs
from daimon_ls.team.clone.repo import Repo
from daimon_ls.team.scope import config, writes
from daimon_ls.team.scope.authors import is_checkpoint, own_directories, owner_of
from daimon_ls.team.scope.config import Config
from daimon_ls.team.sync import purge


def is_admitted(settings: Settings, document: Json, then: Config, now: Config) -> bool:
    """Tell whether the scope `now` admits a checkpoint that was written under `then`."""
    if GRANTED_BY in document:
        return True
    if origin := repository_of(document).origin:
        return now.admits(origin)
    # daimon and earlier versions record only the project, which several repositories may feed.
    project = checkpoint.text_field(document, "team_project")
    dropped = [url for url in then.repository_urls() if not now.admits(url)]
    paths = {path for url in dropped for path in (*then.mappings(url), *urls.derived_paths(url))}
    is_explicit = project is not None and project == writes.explicit_path(settings)
    return is_explicit or not paths & {project, urls.without_port(project or "")}


def keep_in_mirror(settings: Settings, path: str, document: Json) -> None:
    """Store a checkpoint in the local mirror, from where `team backfill` can share it."""
    mirror = settings.team_dir / layout.MIRROR
    files.write_atomic(
        mirror / path, checkpoint.encode(document), scratch=layout.scratch_dir(mirror)
    )


def hold_back(settings: Settings, repo: Repo, authors: Collection[str]) -> int:
    """Take out and count unpushed checkpoints that are out of scope. Hold the work tree's lock."""
    queued, now = _queued(repo, authors), config.load(repo.path)
    held = {
        path: document
        for path, (document, then) in queued.items()
        if not is_admitted(settings, document, then, now)
    }
    if not held:
        return 0
    # In this order, a kill at any point neither loses a file nor leaves it to be committed again.
    for path, document in held.items():
        keep_in_mirror(settings, path, document)
        (repo.path / path).unlink(missing_ok=True)
    shared = _still_shared(repo.path, authors, {p: d for p, (d, _) in queued.items()}, held)

    def change(path: str, document: Json) -> Json | None:
        return None if path in held else publishable(document, shared)

    purge.rewrite(repo, authors, change)
    return len(held)


def _queued(repo: Repo, authors: Collection[str]) -> dict[str, tuple[Json, Config]]:
    """Return the user's unpushed checkpoints, each with the scope in its commit."""
    commits = never_pushed(repo, read_refs(repo))
    request = "\n".join([*commits, ""]).encode()
    log = repo.log("--no-walk", "--diff-filter=A", "--stdin", stdin=request) if commits else []
    added = {
        path: commit.id
        for commit in log
        for path in commit.paths
        if is_checkpoint(path) and owner_of(path) in authors
    }
    names = {path: (f"{at}:{path}", f"{at}:{config.FILE_NAME}") for path, at in added.items()}
    stored = repo.contents(name for pair in names.values() for name in pair)
    return {
        path: (document, config.parse(files.as_text(stored.get(scope, b"")), config.FILE_NAME))
        for path, (name, scope) in names.items()
        if (document := checkpoint.decode_or_none(stored.get(name, b"")))
    }


def _still_shared(
    clone: Path, authors: Collection[str], queued: Mapping[str, Json], held: Collection[str]
) -> set[str]:
    """Return the keys of the notes that the remaining checkpoints may go on carrying."""
    folders = (clone / folder for folder in own_directories(clone, authors))
    paths = (path for folder in folders for path in layout.checkpoint_files(folder))
    others = (path for path in paths if path.relative_to(clone).as_posix() not in queued)
    stated = (publishable(document, ()) for path, document in queued.items() if path not in held)
    documents = [*filter(None, map(checkpoints.read_or_none, others)), *stated]
    return set[str]().union(*map(checkpoint.value_keys, documents))
