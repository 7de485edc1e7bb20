"""Reads what a user gave as `--at`, `--when` and `--for`, and keeps a note's earlier scope."""

import copy
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from daimon_ls.code.text import patterns
from daimon_ls.code.text.locations import relative_path
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.memory.write.recording import pins
from daimon_ls.model.errors import BadInput
from daimon_ls.model.formats import applies_to, checkpoint, new_checkpoint
from daimon_ls.model.formats.scrub import without_items
from daimon_ls.model.notes import REPOSITORY, WILDCARD, AppliesTo, Json, Note, as_code_ref
from daimon_ls.store import layout
from daimon_ls.team.scope import config, writes

At = str | Sequence[str] | None  # one value of `--at`, or several

_FORMS = "give a file, a folder, a quoted pattern, PATH:NAME or PATH:START-END"
_SCOPE_HELD_BACK = (
    "part of the old note's scope was never shared, so it stays on this machine; to share it, give"
    " it to daimon-ls edit"
)
_NAMED = 5  # choices in a message
_READING_SECONDS = 10


class LinesOfName(str):
    """A `PATH:START-END` that was looked up from a definition's name, so its lines are right."""


@dataclass
class Places:
    """The places that a user named, all in one repository."""

    memory: Memory
    lines: list[str] = field(default_factory=list)  # each `PATH:START-END`, with a full path
    paths: list[str] = field(default_factory=list)
    literal: list[str] = field(default_factory=list)  # the paths that only look like patterns
    notices: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.lines or self.paths)

    def new_pin(self) -> Json | None:
        return as_code_ref(pins.new_pins(self.memory, self.lines)) if self.lines else None

    def in_place_of(self, earlier: AppliesTo | None) -> AppliesTo:
        """Return the earlier scope with these paths, or as it was if no place was named."""
        scope = earlier or AppliesTo()
        return scope._replace(paths=(*self.paths,), literal=(*self.literal,)) if self else scope


def each_of(at: At) -> list[str]:
    return [at] if isinstance(at, str) else list(at or ())


def read(memory: Memory, at: At, cwd: Path | None, *, may_be_absent: bool = False) -> Places:
    """Return the places. With `may_be_absent`, a path need not exist in this repository."""
    given = each_of(at)
    if len(given) > applies_to.MOST_ENTRIES:
        advice = "use a folder, or a pattern in quotes so that the shell leaves it alone"
        raise BadInput(f"a note can have at most {applies_to.MOST_ENTRIES} places; {advice}")
    each = [_read_one(memory, one, cwd, may_be_absent) for one in dict.fromkeys(given)]
    if len({one.memory.project.root for one in each}) > 1:
        raise BadInput("those places are in different repositories; record a note in each")
    found = Places(each[0].memory if each else memory)
    for one in each:
        found.lines += one.lines
        found.paths += one.paths
        found.literal += one.literal
        found.notices += one.notices
    if found.paths and all(p[0] == "!" and p not in found.literal for p in found.paths):
        raise BadInput("a pattern with ! only leaves files out; also give a folder, or .")
    return found


def for_existing(memory: Memory, at: At, cwd: Path | None, *, may_be_absent: bool) -> Places:
    """Return new places for an existing note, which cannot move to a nested repository."""
    found = read(memory, at, cwd, may_be_absent=may_be_absent)
    if (root := found.memory.project.root) != memory.project.root:
        raise BadInput(f"that place is in another repository, {root}; remember it there")
    return found


def _read_one(memory: Memory, given: str, cwd: Path | None, may_be_absent: bool) -> Places:
    def exists(path: str) -> bool:
        bases = filter(None, (cwd, memory.project.root))
        return bool(path) and any(os.path.exists(base / path) for base in bases)

    is_real_name = exists(given) or exists(given.rpartition(":")[0])
    if not (is_real_name or (given.strip() and given.isprintable())):
        raise BadInput(f"{given!r:.200} is not a place: {_FORMS}")
    written = given if is_real_name else given.strip().replace("\\", "/")
    if exists(written):
        return _path(memory, written, cwd)
    if re.search(r":-?[0-9]+(-[0-9]*)?$", written):
        owner, lines = pins.owner_of(memory, written, cwd)
        return Places(owner, [lines])
    for colon in re.finditer(":", written):
        if colon.start() and exists(file := written[: colon.start()]):
            owner, path = _in_its_repository(memory, file, cwd)
            return _definition(owner, [path], written[colon.end() :])
    if WILDCARD.search(written):
        return _pattern(memory, written, cwd)
    path = relative_path(memory.project.root, written, cwd)
    if may_be_absent:
        path += "/" if written.endswith("/") else ""
        return Places(memory, paths=[path], notices=[f"this repository has no {path}"])
    if re.fullmatch(r"[\w.]+", written):
        memory.placer.code.refresh(seconds=_READING_SECONDS)
        if files := memory.placer.code.files_defining(written):
            return _definition(memory, files, written)
    raise BadInput(f"the project has no {given!r:.200}; {_FORMS}")


def _in_its_repository(memory: Memory, written: str, cwd: Path | None) -> tuple[Memory, str]:
    """Return the innermost repository that holds a path, and the path from its top."""
    root = memory.project.root
    if os.path.realpath((cwd or root) / written) == os.path.realpath(root):
        return memory, REPOSITORY
    full = root / relative_path(root, written, cwd)
    owner = memory.holding(full)
    return owner, full.relative_to(owner.project.root).as_posix()


def _path(memory: Memory, written: str, cwd: Path | None) -> Places:
    owner, path = _in_its_repository(memory, written, cwd)
    if path != REPOSITORY and (owner.project.root / path).is_dir():
        path += "/"
    return Places(owner, paths=[path], literal=[path] if WILDCARD.search(path) else [])


def _definition(memory: Memory, files: list[str], name: str) -> Places:
    name = name.replace("::", ".").removesuffix("()")
    defined = [
        (path, one)
        for path in files
        for one in memory.placer.code.outline(path).definitions
        if f".{one.qualified}".endswith(f".{name}")
    ]
    defined = [pair for pair in defined if pair[1].kind != "prototype"] or defined
    defined = [pair for pair in defined if pair[1].qualified == name] or defined
    if not defined:
        advice = "check the name, or give its lines as PATH:START-END"
        raise BadInput(f"{files[0]} defines no {name!r:.80}; {advice}")
    if len(defined) > 1:
        choices = [f"{path}:{one.qualified}" for path, one in defined]
        if len(set(choices)) < len(choices):
            choices = [f"{path}:{one.start}-{one.end}" for path, one in defined]
        raise BadInput(f"{name!r:.80} is ambiguous; write one of {', '.join(choices[:_NAMED])}")
    [(path, one)] = defined
    return Places(memory, [LinesOfName(f"{memory.project.root / path}:{one.start}-{one.end}")])


def _pattern(memory: Memory, written: str, cwd: Path | None) -> Places:
    """Return a pattern as it would read in a `.gitignore` at the top of its repository."""
    sign, body = ("!", written[1:]) if written.startswith("!") else ("", written)
    wildcard = WILDCARD.search(body)
    cut = body.rfind("/", 0, wildcard.start() if wildcard else len(body.rstrip("/"))) + 1
    start, rest = body[:cut], body[cut:]
    if cwd and not cwd.resolve().is_relative_to(memory.project.root):
        cwd = None
    owner, folder = _in_its_repository(memory, start or ".", None if start == "/" else cwd)
    is_at_any_depth = not start and "/" not in rest.rstrip("/")
    if folder != REPOSITORY:
        folder = re.sub(r"([*?\[\]!])", r"\\\1", folder)
        rest = f"{folder}/**/{rest}" if is_at_any_depth else f"{folder}/{rest}"
    elif start and "/" not in rest.rstrip("/"):
        rest = f"/{rest}"
    applies_to.parse({"paths": [sign + rest]})
    if not patterns.compiled(rest):
        raise BadInput(f"{written!r:.200} is not a valid pattern; write it as in .gitignore")
    found = Places(owner, paths=[sign + rest])
    if not any(patterns.matches(rest, path) for path in owner.placer.code.every_file()):
        found.notices.append(f"{rest} matches no file yet")
    return found


def new_scope(
    memory: Memory,
    scope: AppliesTo,
    when: Sequence[str] | None,
    projects: str | None,
    *,
    is_pinned: bool,
    private: bool = False,
) -> Json:
    """Return the stored scope with those triggers and projects. None keeps what it has."""
    if when is not None:
        scope = scope._replace(when=(when,) if isinstance(when, str) else tuple(when))
    if projects and private:
        raise BadInput("a private note stays on this machine, so it cannot be for other projects")
    if projects is not None:
        scope = scope._replace(projects=_known_prefix(memory, projects) if projects else None)
    if any(scope) and not (scope.paths or is_pinned):
        scope = scope._replace(paths=(REPOSITORY,))
    return applies_to.as_stored(applies_to.parse(applies_to.as_stored(scope)))


def _known_prefix(memory: Memory, written: str) -> str:
    routed = writes.route(memory.settings, memory.project)
    if not routed.granted:
        raise BadInput(f"leave out --for, since no team gets these notes: {routed.held_because}")
    known: set[str | None] = set()
    for route in routed.granted:
        team = config.load(route.sidecar)
        known |= {
            route.project,
            *team.projects,
            *(writes.path_of(u, team) for u in team.repository_urls()),
        }
        known |= {folder.project for folder in layout.authors_directories(route.sidecar, [])}
    projects = sorted(filter(None, known))
    prefix = written.strip().replace("\\", "/").removesuffix("/*").strip("/")
    if not any(applies_to.covers_project(prefix, project) for project in projects):
        advice = f"give '*' or the start of one of {', '.join(projects[:_NAMED])}"
        raise BadInput(f"no project of the team is under {written!r:.80}; {advice}")
    return prefix


def of_record(memory: Memory, record: Note) -> Places:
    """Return the places of a decision record, for a note that replaces it."""
    declared = (record.applies_to or AppliesTo()).paths
    if declared:
        # Unlike a document's pattern, one of `.gitignore` without a slash matches at every depth.
        paths = [re.sub(r"^(!?)([^/]*[*?\[][^/]*)$", r"\1/\2", entry) for entry in declared]
        return Places(memory, paths=paths if applies_to.read({"paths": paths}) else [])
    memory.placer.code.refresh(seconds=_READING_SECONDS)
    named = memory.placer.places(record._replace(state="open"))[: applies_to.MOST_ENTRIES]
    root, files = memory.project.root, [where.path for where in named if not where.symbol]
    lines = [f"{root / where.path}:{where.start}-{where.end}" for where in named if where.symbol]
    return Places(memory, lines, files, list(filter(WILDCARD.search, files)))


def require_own_project(note: Note) -> None:
    if note.from_project:
        raise BadInput(f"{note.item_id} is a note of {note.from_project}; change it there")


def with_earlier_scopes(snapshot: Snapshot, document: Json, sidecar: str | None = None) -> Json:
    """Return a copy in which a restated note keeps its scope, as far as that sidecar has it."""
    document = copy.deepcopy(document)
    for kind, item in checkpoint.items(document):
        if new := applies_to.read(item.get(applies_to.KEY)):
            for note in snapshot.by_id(checkpoint.id_of(kind, item), own=True)[:1]:
                if old := snapshot.stored.authors_fields(note.identity, sidecar).applies_to:
                    item[applies_to.KEY] = applies_to.as_stored(applies_to.merged(new, old))
                    applies_to.parse(item[applies_to.KEY])
    return document


@dataclass
class Inherited:
    """The parts of a scope that a replacement takes from the old note, since none was given."""

    old: Note
    paths: bool
    when: bool
    projects: bool

    def drop_held_back(self, snapshot: Snapshot, document: Json, sidecar: str) -> list[str]:
        """Make those parts as the sidecar has them, and return a notice if that changes any."""
        here, there = (
            snapshot.stored.authors_fields(self.old.identity, name).applies_to or AppliesTo()
            for name in (None, sidecar)
        )
        for _, item in checkpoint.items(document):
            scope = whole = applies_to.read(item.get(applies_to.KEY)) or AppliesTo()
            if self.paths and here.paths != there.paths:
                scope = scope._replace(paths=there.paths, literal=there.literal)
            if self.when and here.when != there.when:
                scope = scope._replace(when=there.when)
            if self.projects and here.projects != there.projects:
                scope = scope._replace(projects=there.projects)
            if any(scope) and not (scope.paths or item.get("code_ref")):
                scope = scope._replace(paths=(REPOSITORY,))
            if scope != whole:
                item[applies_to.KEY] = applies_to.as_stored(scope)
                return [_SCOPE_HELD_BACK]
        return []


def require_reaching_home(old: Note, scope: Json) -> None:
    """Refuse a replacement of another project's note that would leave that project with neither."""
    home = old.from_project
    if home and not applies_to.covers_project(scope.get("projects"), home):
        advice = "give a --for that covers it too, or replace it there"
        raise BadInput(f"{old.item_id} is a note of {home}, which this would not reach; {advice}")


def with_places_read(memory: Memory, document: Json) -> list[tuple[Memory, Json]]:
    """Split a checkpoint into this repository's part and a part for each nested repository."""
    document = copy.deepcopy(document)
    owners: dict[Path, Memory] = {}
    moved: dict[Path, list[tuple[str, Json]]] = {}
    for kind, item in checkpoint.items(document):
        found = read(memory, item.pop("at", None) or None, None)
        given = found.in_place_of(applies_to.read(item.pop(applies_to.KEY, None)))
        is_pinned = bool(found.lines)
        scope = new_scope(found.memory, given, None, given.projects, is_pinned=is_pinned)
        item.update({k: v for k, v in (("at", found.lines), (applies_to.KEY, scope)) if v})
        if found.memory is not memory:
            owners.setdefault(found.memory.project.root, found.memory)
            moved.setdefault(found.memory.project.root, []).append((kind, item))
    gone = [item for items in moved.values() for _, item in items]
    outer = without_items(document, lambda _, item: item in gone) if gone else document
    return [(memory, outer), *((owners[r], new_checkpoint.holding(moved[r])) for r in moved)]
