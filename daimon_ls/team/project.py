"""Which project a folder is. A project is a repository, never one checkout's location."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from daimon_ls import files, git
from daimon_ls.model import urls
from daimon_ls.model.errors import BadInput
from daimon_ls.model.names import UNKNOWN_AUTHOR, slug
from daimon_ls.model.redaction import redact
from daimon_ls.settings import Settings


class Project(NamedTuple):
    root: Path  # the top level of this checkout
    bucket: str
    buckets: frozenset[str]  # of every checkout of the repository on this machine
    origin: str | None  # without credentials
    is_repository: bool


def bucket_of(root: Path) -> str:
    return slug(str(root)) or "-"


def identify(settings: Settings, folder: Path | None = None) -> Project:
    start = (folder or settings.project_dir or Path.cwd()).resolve()
    if not start.is_dir():
        raise BadInput(f"the project {start} is not a directory")
    found = git.query(start, "rev-parse", "--show-toplevel", "--git-common-dir")
    if found:
        top, _, common = found.rpartition("\n")
        root, git_dir = Path(top).resolve(), (start / common).resolve()
        url = git.query(root, "remote", "get-url", "origin")
        origin = urls.without_credentials(url) if url else None
        checkouts = {bucket_of(path) for path in (root, *_worktrees(git_dir))}
        repository = urls.repository(origin) if origin else str(git_dir)
    else:
        # Without git the checkout is still known by the repository it was last seen to be.
        root = next((path for path in (start, *start.parents) if (path / ".git").exists()), start)
        origin, checkouts, repository = None, {bucket_of(root)}, None
        if (root / ".git").exists():
            origin = _read_checkouts(settings).get(bucket_of(root), {}).get("origin")
            repository = urls.repository(origin) if origin else None
    if repository:
        checkouts |= _known_checkouts(settings, bucket_of(root), repository, origin)
    return Project(root, bucket_of(root), frozenset(checkouts), origin, bool(found))


def _worktrees(git_dir: Path) -> list[Path]:
    roots = [git_dir.parent] if git_dir.name == ".git" else []
    for link in git_dir.glob("worktrees/*/gitdir"):
        with suppress(OSError):
            roots.append((link.parent / os.fsdecode(link.read_bytes()).strip()).resolve().parent)
    return roots


def _checkouts_file(settings: Settings) -> Path:
    return settings.state_dir / "checkouts.json"


def _read_checkouts(settings: Settings) -> dict[str, dict[str, str]]:
    try:
        known = json.loads(_checkouts_file(settings).read_bytes())["checkouts"]
        return {bucket: entry for bucket, entry in known.items() if isinstance(entry, dict)}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def _known_checkouts(
    settings: Settings, bucket: str, repository: str, origin: str | None
) -> set[str]:
    """Remembered, so that what was recorded in a worktree outlives the worktree."""
    known = _read_checkouts(settings)
    entry = {"repository": repository, **({"origin": origin} if origin else {})}
    if known.get(bucket) != entry:
        with suppress(OSError), files.locked(settings.state_dir / "checkouts.lock", timeout=2):
            known = {**_read_checkouts(settings), bucket: entry}
            data = json.dumps({"version": 1, "checkouts": known}, indent=2).encode()
            files.write_atomic(_checkouts_file(settings), data)
    return {name for name, other in known.items() if other.get("repository") == repository}


def branch_of(project: Project) -> str | None:
    return git.query(project.root, "symbolic-ref", "--quiet", "--short", "HEAD")


def author_of(settings: Settings, root: Path) -> tuple[str, str]:
    """The name that checkpoints are filed under, and where it came from."""
    if settings.author:
        name, source = settings.author, "DAIMON_AUTHOR"
    elif configured := (git.query(root, "config", "user.name") or "").strip():
        name, source = configured, "git config user.name"
    elif login := _login():
        name, source = login, "the operating system's user"
    else:
        name, source = UNKNOWN_AUTHOR, "default"
    return redact(name.encode(errors="replace").decode()), source


def _login() -> str | None:
    import getpass

    try:
        return getpass.getuser().strip()
    except (OSError, KeyError):
        return None
