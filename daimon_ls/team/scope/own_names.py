"""What this machine remembers of the names that it has written under. None of it is shared."""

import time
from contextlib import suppress

from daimon_ls.model.keys import digest
from daimon_ls.model.notes import Json
from daimon_ls.model.people import Rename, is_filed_under, person_key
from daimon_ls.settings import Settings
from daimon_ls.system.state_files import StateFile

NO_IDENTITY = "none"  # in place of an address: git had neither a name nor an address


def _file(settings: Settings) -> StateFile:
    return StateFile(settings.state_dir / "names.json")


def _table(record: Json, key: str) -> Json:
    table = record.get(key)
    return table if isinstance(table, dict) else {}


def address_key(email: str) -> str:
    return digest(email.casefold()) if email else ""


def record_address(settings: Settings, name: str, key: str) -> None:
    """Remember the address that goes with a name, as `address_key` gives it."""
    with suppress(OSError):
        _file(settings).update(
            lambda record: {"addresses": _table(record, "addresses") | {person_key(name): key}}
        )


def address_of(settings: Settings, name: str) -> str | None:
    """Return the key of the address that the name last wrote with, or None if it is not known."""
    return _table(_file(settings).read(), "addresses").get(person_key(name))


def renames(settings: Settings) -> list[Rename]:
    stored = _table(_file(settings).read(), "renames").values()
    rows = (row for row in stored if isinstance(row, list))
    return [Rename(*row) for row in rows if list(map(type, row)) == [int, str, str]]


def record_rename(settings: Settings, was: str, now: str) -> None:
    rename = {digest(ascii((was, now))): [time.time_ns(), was, now]}
    _file(settings).update(lambda record: {"renames": _table(record, "renames") | rename})


def former_name(settings: Settings, folder: str) -> str | None:
    """Return the name that is filed under that folder, if the user has since changed it."""
    return next((one.was for one in renames(settings) if is_filed_under(one.was, folder)), None)


def is_done(settings: Settings, what: str) -> bool:
    """Tell whether something that is checked or said only once has been."""
    return digest(what) in _file(settings).strings("done")


def mark_done(settings: Settings, what: str) -> None:
    with suppress(OSError):
        _file(settings).add_strings("done", {digest(what)})
