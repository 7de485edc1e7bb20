"""Decides which names are one person. Folders cannot, since two names can give one folder."""

import functools
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from daimon_ls.model.path_names import author_slug
from daimon_ls.model.times import DAY

LEFT_AFTER = 90 * DAY  # somebody who has written nothing for this long counts as having left


class Rename(NamedTuple):
    order: int  # in nanoseconds
    was: str
    now: str


@functools.lru_cache(maxsize=4096)
def person_key(name: str) -> str:
    """Return a key that is equal for names that differ only in case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFC", name.casefold()).split())


def folder_keys(name: str) -> set[str]:
    """Return the `person_key` of each folder that the name can be filed under."""
    forms = (name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name))
    return {person_key(author_slug(form)) for form in forms}


def is_filed_under(name: str, folder: str) -> bool:
    return person_key(folder) in folder_keys(name)


def same_people(renames: Iterable[Rename]) -> dict[str, set[str]]:
    """Return all the names of each renamed person, by the `person_key` of any of them."""
    names: dict[str, set[str]] = {}
    for _, *pair in renames:
        joined = set(pair).union(*(names.get(person_key(name), ()) for name in pair))
        names.update(dict.fromkeys(map(person_key, joined), joined))
    return names
