"""What one name or path in a note may mean in a project, whatever else the note says."""

from enum import IntEnum
from typing import NamedTuple

from daimon_ls.code.catalog import file_names
from daimon_ls.code.catalog.names import Names
from daimon_ls.code.catalog.store import Site
from daimon_ls.code.mentions.parse import Mention
from daimon_ls.code.syntax.definitions import DATA, TYPES
from daimon_ls.code.text.hashes import SURELY_CODE, is_code_shaped

# A note that names something used all over is mostly about one of its uses.
_MOST_USERS = 5
_MOST_USERS_OF_A_DECLARATION = 3
_MOST_USERS_IF_PROMINENT = 7  # in backticks, or with a file of its own
_MOST_SUBJECTS = 4
_MOST_FILES_OF_A_WORD = 4  # tests and documents included
# In backticks these mostly mean a branch, a value, a stream or a keyword, whatever we define.
EVERYDAY = frozenset(
    {"main", "master", "dev", "test", "stdin", "stdout", "stderr", "true", "false", "null", "none"}
    | {"nil", "default", "new", "get", "set", "assert", "type", "string", "error", "id", "name"}
)


class CodeLink(NamedTuple):
    """A file, or a definition in it, that a note is about."""

    path: str
    symbol: str | None  # a definition's qualified name, or None for the file itself


class Strength(IntEnum):
    HINT = 0  # counts only when the note names nothing better, or its file as well
    NAME = 1
    EXPLICIT = 2  # a path, or a name with its owner


class Meaning(NamedTuple):
    """The code that one mention may refer to."""

    options: tuple[CodeLink, ...] = ()  # of several, the rest of the note must choose one
    strength: Strength = Strength.HINT
    needs_context: bool = False  # the note must also name its file or owner
    can_be_subject: bool = False  # a function, a type or a file: what a sentence can be about


def meaning_of(mention: Mention, names: Names) -> Meaning:
    files = _prefer_product(names.files.ending_with(mention.written))
    as_file = Meaning(
        tuple(CodeLink(path, None) for path in files), Strength.EXPLICIT, False, len(files) == 1
    )
    if len(mention.parts) == 1 and not (files and mention.written.startswith(".")):
        as_name = _bare_name(mention.parts[0], mention.marked, names)
        return as_name if as_name.options else as_file
    if files or len(mention.parts) < 2:
        return as_file
    return _member(mention.parts[-2], mention.parts[-1], mention.marked, names)


def type_with_own_file(word: str, names: Names) -> CodeLink | None:
    """Return the type that a capitalised word names, as `Session` if only session.py has one."""
    sites = _preferred(names.sites(word))
    if len({site.path for site in sites}) != 1 or _in_test(sites[0]):
        return None
    is_it = sites[0].kind in TYPES and file_names.is_named_after(sites[0].path, word)
    return CodeLink(*sites[0][:2]) if is_it else None


def _bare_name(name: str, marked: bool, names: Names) -> Meaning:
    """Return the meaning of a name that is written without an owner."""
    sites = _preferred(names.sites(name))
    if not is_code_shaped(name):
        if not marked or len(name) < 2:
            return Meaning()
        sites = [site for site in sites if site.kind != "field" and not _in_test(site)]
        is_everyday = name.lower() in EVERYDAY
        return Meaning(
            _links(sites), Strength.NAME, is_everyday, not is_everyday and _can_be_subject(sites)
        )
    if sites:
        is_everywhere = _is_used_widely(name, sites[0], marked, names)
        is_special = name.startswith("__") and name.endswith("__")
        is_vague = is_everywhere or is_special
        return Meaning(
            _links(sites), Strength.NAME, is_vague, not is_special and _can_be_subject(sites)
        )
    if modules := _prefer_product(names.files.with_stem(name)):
        return Meaning(tuple(CodeLink(path, None) for path in modules), Strength.NAME)
    return _undefined_word(name, names) if marked or SURELY_CODE.search(name) else Meaning()


def _member(owner: str, name: str, marked: bool, names: Names) -> Meaning:
    """Return the meaning of a name that is written as `owner.name`."""
    sites = names.sites(name)
    if owned := _owned(sites, owner):
        return Meaning(_links(_preferred(owned)), Strength.EXPLICIT, can_be_subject=True)
    if modules := [path for path in names.files.with_stem(name) if _is_in_folder(path, owner)]:
        return Meaning(tuple(CodeLink(path, None) for path in modules), Strength.NAME)
    types = [site for site in _preferred(names.sites(owner)) if site.kind in TYPES]
    if types and not sites:  # an attribute that is set at run time
        return Meaning(_links(types), Strength.HINT)
    # `policy.next_delay`: a variable. A capitalised owner that we do not know is a library's.
    if is_code_shaped(name) and not owner[0].isupper():
        return _bare_name(name, marked, names)
    return Meaning()


def _undefined_word(word: str, names: Names) -> Meaning:
    """Return the meaning of an undefined name, such as a parameter, if only one file has it."""
    everywhere = names.users(word)
    users = _prefer_product([path for path in everywhere if not file_names.is_prose(path)])
    if len(users) != 1 or len(everywhere) > _MOST_FILES_OF_A_WORD:
        return Meaning()
    return Meaning((CodeLink(users[0], names.owner_of_word(users[0], word)),), Strength.HINT)


def _is_used_widely(name: str, site: Site, marked: bool, names: Names) -> bool:
    users = [path for path in names.users(name) if not file_names.is_prose(path)]
    if _in_test(site):
        return len(users) > 1 and not file_names.is_named_after(site.path, name)  # a helper
    if site.kind in DATA or site.kind == "interface":
        limit = _MOST_USERS_OF_A_DECLARATION
    elif marked or file_names.is_named_after(site.path, name):
        limit = _MOST_USERS_IF_PROMINENT
    else:
        limit = _MOST_USERS
    return sum(not file_names.is_test(path) for path in users) > limit


def _owned(sites: list[Site], owner: str) -> list[Site]:
    """Return the definitions that belong to a class, module or folder with that name."""
    members = [site for site in sites if site.qualified.split(".")[-2:-1] == [owner]]
    in_module = [
        site
        for site in sites
        if file_names.is_named_after(site.path, owner) or _is_in_folder(site.path, owner)
    ]
    outermost = [site for site in in_module if "." not in site.qualified]
    inner = [site for site in in_module if file_names.is_named_after(site.path, owner)]
    return members or outermost or [site for site in inner if site.kind != "field"]


def _can_be_subject(sites: list[Site]) -> bool:
    """Tell whether a name is a likely subject: it is not only a field, and few files define it."""
    return 0 < len(sites) <= _MOST_SUBJECTS and any(site.kind != "field" for site in sites)


def _in_test(site: Site) -> bool:
    """Tell whether a definition is in a test file, or in Rust's `mod tests`."""
    return file_names.is_test(site.path) or site.qualified.partition(".")[0] in ("test", "tests")


def _is_in_folder(path: str, folder: str) -> bool:
    return folder in path.split("/")[:-1]


def _prefer_product(paths: list[str]) -> list[str]:
    """Drop the test files, unless there are no others."""
    return [path for path in paths if not file_names.is_test(path)] or paths


def _preferred(sites: list[Site]) -> list[Site]:
    """Drop definitions in tests, then prototypes and constructors, unless no others remain."""
    sites = [site for site in sites if not _in_test(site)] or sites
    return [site for site in sites if site.kind not in ("prototype", "constructor")] or sites


def _links(sites: list[Site]) -> tuple[CodeLink, ...]:
    return tuple(dict.fromkeys(CodeLink(site.path, site.qualified) for site in sites))
