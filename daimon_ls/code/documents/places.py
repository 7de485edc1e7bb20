"""Tells from its path alone whether a file may be a document, and of which sort."""

import re
from collections.abc import Collection
from typing import Literal, NamedTuple

from daimon_ls.code.text.project_files import is_own

Role = Literal["record", "possible record", "log", "instructions", "cursor", "copilot", "claude"]

_INSTRUCTION_HOSTS = {
    "AGENTS.md": ("codex", "copilot", "cursor"),
    "CLAUDE.md": ("claude",),
    ".claude/CLAUDE.md": ("claude",),
    "GEMINI.md": ("gemini",),
    ".github/copilot-instructions.md": ("copilot",),
    ".cursorrules": ("cursor",),
    ".windsurfrules": (),
    ".clinerules": (),
}
_RULE_FOLDERS: dict[str, tuple[Role, str]] = {
    ".cursor/rules/": ("cursor", ".mdc"),
    ".github/instructions/": ("copilot", ".instructions.md"),
    ".claude/rules/": ("claude", ".md"),
}
_ENDINGS = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc", ".txt")
_RECORD_FOLDER = re.compile(
    r"(?:^|/)[._]?(?:\d+[-_. ]*)?"
    r"(?:m?adrs?|(?:(?:arch\w*|design|tech\w*|key)[-_ ]?)?d[eé]cisions"
    r"|(?:(?:arch\w*|design|tech\w*)[-_ ]?)?decision[-_ ]?(?:records?|logs?)|decispher)/",
    re.IGNORECASE,
)
_MIXED_FOLDER = re.compile(
    r"(?:^|/)(?:\d+[-_. ]*)?(?:arch|architecture|design)/"
    r"|(?<![a-z])adrs?(?![a-z])|d[eé]cis(?:ion|[oõ]es)|entscheidung",
    re.IGNORECASE,
)
_RECORD_NAME = re.compile(r"adr[-_ ]?\d", re.IGNORECASE)
_LOG_NAME = re.compile(
    r"(?:\d+[-_])?(?:(?:arch\w*|design|tech\w*)[-_])?"
    r"(?:decisions|decision[-_]?(?:log|records)|adrs?)\.",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(?:[a-z]++[-_ ]?){0,3}\d", re.IGNORECASE)
_FOLDER_OF_ONE_RECORD = re.compile(r"(?:adr[-_]?)?\d+[-_][a-z]|adr[-_]?\d", re.IGNORECASE)
_FRONT_PAGE = re.compile(r"_?(?:readme|index)\b", re.IGNORECASE)
_TEST_DATA = re.compile(r"(?:test[-_]?)?fixtures?|test[-_]?(?:data|cases)|template|.*\{\{.*")
_BELOW_TESTS = re.compile(r"(?:^|[-_./])tests?_*/(?!docs?(?:/|$))", re.IGNORECASE)
_COLLECTIONS = frozenset({"examples", "samples", "templates", "skills", "starters", "scaffolds"})
_SAMPLE = "is in a folder of examples, templates, test data or vendored code"


class Place(NamedTuple):
    """What a file's path says about it."""

    role: Role
    base: str = ""  # the folder that its scope starts from, with a final slash
    hosts: tuple[str, ...] = ()
    why_left_out: str | None = None


def place_of(path: str, record_folders: Collection[str] = ()) -> Place | None:
    """Return what the file may be, or None if it is no document. Folders have a final slash."""
    name = path.rpartition("/")[2]
    is_text = name.lower().endswith(_ENDINGS)
    if not (is_text or name.endswith((".mdc", "rules")) or "." not in name):
        return None
    if place := _place_of_instructions(path):
        is_sample = _is_sample(place.base) or not is_own(place.base + name)
        return place._replace(why_left_out=_SAMPLE) if is_sample else place
    if is_text or ("." not in name and _NUMBERED.match(name)):
        return _place_of_record(path, record_folders)
    return None


def is_record_folder(folder: str) -> bool:
    """Tell whether a folder, given with a final slash, is or lies in a usual one for records."""
    return _RECORD_FOLDER.search(folder) is not None


def _place_of_instructions(path: str) -> Place | None:
    rooted = f"/{path}"
    for folder, (role, ending) in _RULE_FOLDERS.items():
        if (at := rooted.find(f"/{folder}")) < 0:
            continue
        if path.endswith(ending):
            return Place(role, path[:at], (role,))
        if path.endswith((".md", ".mdc")) and not _FRONT_PAGE.match(path.rpartition("/")[2]):
            return Place(role, why_left_out=f"does not end in {ending}, so its agent ignores it")
    if names := [name for name in _INSTRUCTION_HOSTS if rooted.endswith(f"/{name}")]:
        name = max(names, key=len)
        return Place("instructions", path.removesuffix(name), _INSTRUCTION_HOSTS[name])
    return None


def _place_of_record(path: str, record_folders: Collection[str]) -> Place | None:
    folder, name = path[: path.rfind("/") + 1], path.rpartition("/")[2]
    # A record may have a folder to itself: `0007-slug/README.md`.
    if _FRONT_PAGE.match(name):
        name = folder[:-1].rpartition("/")[2]
        if not _FOLDER_OF_ONE_RECORD.match(name) or _RECORD_FOLDER.fullmatch(f"{name}/"):
            return None
    is_log = _LOG_NAME.match(name) or ".decispher/" in folder
    if any(folder.startswith(one) if one else not folder for one in record_folders):
        return Place("log" if is_log else "record")
    is_named_as_one = _RECORD_NAME.match(name)
    if is_log:
        place = Place("log")
    elif is_record_folder(folder):
        place = Place("record")
    elif is_named_as_one or _MIXED_FOLDER.search(folder):
        place = Place("possible record")
    else:
        return None
    # Tests may have records of their own, but a project that lies among them is their data.
    usual = _RECORD_FOLDER.search(folder)
    is_test_data = usual and _BELOW_TESTS.search(folder[: usual.start()])
    if is_own(path) and not is_test_data and not _is_sample(f"{folder}{name}/"):
        return place
    return place._replace(why_left_out=_SAMPLE) if place.role == "record" else None


def _is_sample(folder: str) -> bool:
    """Tell whether a folder is test data, or one of a collection of examples or templates."""
    names = [name.strip("_") for name in folder.lower().split("/")[:-1]]
    if names[:1] in (["templates"], ["example"], ["sample"]):
        return True
    return any(map(_TEST_DATA.fullmatch, names)) or not _COLLECTIONS.isdisjoint(names[:-1])
