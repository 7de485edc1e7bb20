"""The sidecar clones on this machine."""

import os
import re
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from daimon_ls.model import urls
from daimon_ls.model.printable import one_line
from daimon_ls.settings import Settings
from daimon_ls.store import layout
from daimon_ls.system import files, git


def all_clones(settings: Settings) -> list[Path]:
    """Return the team clones on this machine. It costs one directory scan."""
    sidecars = layout.directories(settings.team_dir)
    return [path for path in sidecars if path.name != layout.MIRROR and (path / ".git").exists()]


def origin_of(clone: Path) -> str | None:
    """Return the clone's URL as configured. It may hold a password, so show `address_of`."""
    return git.query(clone, "config", "--file", ".git/config", "--get", "remote.origin.url")


def address_of(clone: Path, url: str | None = None) -> str:
    """Return the team's address for a message: its URL without credentials, or the clone's path."""
    return one_line(urls.without_credentials(url or origin_of(clone) or str(clone)))


def ref_from_files(clone: Path, name: str) -> str | None:
    """Return the commit of a ref without starting git, or None if git must be asked.

    That is so when the ref is missing, or is stored in another format such as reftable.
    """
    git_dir = clone / ".git"
    with suppress(OSError):
        if name == "HEAD":
            name = os.fsdecode((git_dir / name).read_bytes()).removeprefix("ref: ").strip()
        try:
            found = re.fullmatch(rb"([0-9a-f]{40,64})\n", (git_dir / name).read_bytes())
        except FileNotFoundError:
            row = rb"(?m)^([0-9a-f]{40,64}) %s$" % re.escape(os.fsencode(name))
            found = re.search(row, (git_dir / "packed-refs").read_bytes())
        return found[1].decode() if found else None
    return None


def by_remote(settings: Settings) -> list[list[Path]]:
    """Group the clones by their remote. The first of each group is the one written to."""
    clones = all_clones(settings)
    if len(clones) < 2:
        return [clones] if clones else []
    groups: list[tuple[str, list[Path]]] = []
    for clone in clones:
        url = origin_of(clone) or ""
        for known, group in groups:
            if urls.same_repository(known, url):
                group.append(clone)
                break
        else:
            groups.append((url, [clone]))
    return [group for _, group in groups]


def worktree_lock(sidecar: Path) -> AbstractContextManager[None]:
    """Return the lock for changing a sidecar's files. Never hold it while using the network."""
    return files.locked(layout.scratch_dir(sidecar) / "worktree.lock", timeout=120)
