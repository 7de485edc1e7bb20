"""The names and files in a note that the project does not have."""

from daimon_ls.code.catalog import file_names
from daimon_ls.code.catalog.names import Names
from daimon_ls.code.mentions.parse import Mention, things_named
from daimon_ls.code.mentions.resolve import EVERYDAY
from daimon_ls.code.text.hashes import is_code_shaped

_MOST_FILES_WITH_COMMENTS = 4  # a removed name may linger in the comments of this many files


def absent_in(mention: Mention, names: Names) -> dict[str, bool]:
    """Return the mention's names that nothing defines, each with whether it is also unused."""
    if names.files.ending_with(mention.written):
        return {}
    undefined = (name for name in things_named(mention) if not _is_defined(name, names))
    return {name: is_file_name(name) or not _is_used(name, names) for name in undefined}


def is_file_name(name: str) -> bool:
    """Tell whether a name from `things_named` is a file's. No other such name has a dot."""
    return "." in name


def _is_defined(name: str, names: Names) -> bool:
    if is_file_name(name):
        return False
    return bool(names.sites(name) or name.lower() in EVERYDAY or names.files.with_stem(name))


def _is_used(name: str, names: Names) -> bool:
    """Tell whether code still uses the name, and not only in a few comments."""
    users = names.users(name) if is_code_shaped(name) else []
    users = [path for path in users if not file_names.is_prose(path)]
    return len(users) > _MOST_FILES_WITH_COMMENTS or any(names.uses(path, name) for path in users)
