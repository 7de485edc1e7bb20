"""Decides whether an earlier name on this machine was the same person as the present one."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from daimon_ls.model.people import is_filed_under
from daimon_ls.settings import Settings
from daimon_ls.store import layout
from daimon_ls.store.layout import Folder
from daimon_ls.system import git
from daimon_ls.team.scope import own_names


class User(NamedTuple):
    name: str
    address: str  # as `own_names.address_key` gives it


def recognise(settings: Settings, user: User, earlier: list[str]) -> bool:
    """Record a rename for each of those names that was the user's. Tell whether any was."""
    found = False
    for name in earlier:
        check = f"compared {name} with {user}"
        if own_names.is_done(settings, check):
            continue
        if _was_theirs(settings, user.address, name):
            with suppress(OSError):
                own_names.record_rename(settings, name, user.name)
                found = True
        else:
            own_names.mark_done(settings, check)
    return found


def _was_theirs(settings: Settings, address: str, name: str) -> bool:
    """Tell whether the name went with that address, and nobody else has used it."""
    if address in ("", own_names.NO_IDENTITY):
        return False
    written_here = {path.name for path in layout.checkpoint_files(settings.checkpoint_dir)}
    folders = layout.team_folders(settings.team_dir, [])
    added = [pair for folder in folders_of(folders, name) for pair in _added_by(folder)]
    if any(by != address and file not in written_here for file, by in added):
        return False
    if (recorded := own_names.address_of(settings, name)) is None:
        return any(by == address for _, by in added)  # daimon or an earlier version wrote them
    return recorded in (address, own_names.NO_IDENTITY)


def folders_of(folders: list[Folder], name: str) -> list[Folder]:
    return [f for f in folders if f.in_clone and is_filed_under(name, f.author or "")]


def _added_by(folder: Folder) -> Iterator[tuple[str, str]]:
    """Yield each checkpoint of the folder, with the key of the address that committed it."""
    options = "--format=%x00/%ae", "-z", "--name-only", "--no-renames", "--diff-filter=A"
    logged = git.query(folder.path, "log", *options, "--no-show-signature", "--", ".") or ""
    address, addresses = "", {}
    for field in logged.split("\0"):
        if field.startswith("/"):
            address = own_names.address_key(field[1:])
        else:
            addresses[field.rpartition("/")[2]] = address
    for path in layout.checkpoint_files(folder.path):
        yield path.name, addresses.get(path.name, "")
