"""Decides which names are one person. Folders cannot, since two names can give one folder."""

import unicodedata

from daimon_ls.model.path_names import author_slug


def person_key(name: str) -> str:
    """Return a key that is equal for names that differ only in case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFC", name.casefold()).split())


def folder_keys(name: str) -> set[str]:
    """Return the `person_key` of each folder that the name can be filed under."""
    forms = (name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name))
    return {person_key(author_slug(form)) for form in forms}


def is_filed_under(name: str, folder: str) -> bool:
    return person_key(folder) in folder_keys(name)
