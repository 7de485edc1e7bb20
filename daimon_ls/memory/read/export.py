"""Gathers the team's standing notes for an export, each with its places and what it replaced."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from daimon_ls.code.pins import format as pin_format
from daimon_ls.code.pins.anchors import anchor_from_json
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import documents
from daimon_ls.memory.snapshot import selections
from daimon_ls.memory.snapshot.origins import origins
from daimon_ls.model import urls
from daimon_ls.model.errors import BadInput, UserError
from daimon_ls.model.notes import REPOSITORY, AppliesTo, Note, Progress, pins_in
from daimon_ls.model.printable import plural
from daimon_ls.store import layout
from daimon_ls.team.scope import clones, config

_NO_TEAM = "you have not joined a team; to join one, run: daimon-ls team init URL"


class ExportedPlace(NamedTuple):
    path: str  # a file, a folder with a final slash, or a pattern
    start: int | None = None
    end: int | None = None
    origin: str | None = None  # of the repository that has this file or folder, if one is known


class ExportedNote(NamedTuple):
    note: Note
    places: list[ExportedPlace]
    replaced: list[Note]  # the newest first


class Export(NamedTuple):
    title: str
    notes: list[ExportedNote]
    gaps: list[str]  # why notes may be missing; these name files of this machine
    advice: list[str]  # what else the person who exports should know
    hidden: str | None = None  # how many of the team's notes were taken out, and why

    def without_team_notes(self, why: str) -> "Export":
        """Return only the documents, without anything that the team wrote under them."""
        documents = [
            ExportedNote(
                note._replace(thread=()), places, [old for old in replaced if old.document]
            )
            for note, places, replaced in self.notes
            if note.document
        ]
        count = len(self.notes) - len(documents)
        hidden = f"This leaves out {plural(count, 'team note')} and all replies, because {why}."
        return Export(self.title, documents, [], [], hidden)


def gather(
    memory: Memory, *, all_projects: bool, why_hidden: str | None, progress: Progress | None = None
) -> Export:
    """Return the open notes of the team view. Those of the checkout's project are placed in it.

    With `why_hidden`, neither the result nor an error names anything of the team's.
    """
    view = memory.team_view()
    snapshot = view.of_all_projects() if all_projects else view.snapshot()
    if snapshot.stored.privacy_filter.sealed:
        details = ["to see which, run: daimon-ls doctor"] if why_hidden else snapshot.notices
        raise UserError("nothing was exported, because a ledger is damaged:", details)
    standing = [note for note in snapshot.select(selections.standing) if not note.document]
    notes = [note for note in standing if note.is_open]
    no_team = _why_no_team(view)
    # An export of the team's projects must not take in whatever other checkout it is run in.
    is_checkout = view.project.git.git_dir is not None and not (all_projects and no_team)
    if is_checkout:
        view.placer.code.refresh(progress=progress)
    records = _records_and_rules(view) if is_checkout else []
    advice = list(_advice(view, all_projects))
    if no_team and not (all_projects and clones.all_clones(view.settings)):
        if not any(note.standing for note in records):
            raise BadInput(f"there is nothing to export: {no_team}")
        advice.append(f"only this repository's documents are exported: {no_team}")
    recorded = snapshot.select(origins, [note.identity for note in notes])
    listed, predecessors = _listed_origins(view), _predecessors(standing + records)
    exported = [
        ExportedNote(note, _document_places(view, note), _replaced_by(note, predecessors))
        for note in records
        if note.standing and note.is_open
    ]
    for note in notes:
        origin = recorded.get(note.identity) or listed.get(note.project or "")
        places = []
        if is_checkout and not note.identity.project:
            note = view.placer.locate(note)
            places = _places_here(view, note)
        places = places or _recorded_places(note, origin)
        exported.append(ExportedNote(note, places, _replaced_by(note, predecessors)))
    title = "All projects" if all_projects else snapshot.project or view.project.checkout_name
    whole = Export(title, exported, [*snapshot.notices, *_unread(view, all_projects)], advice)
    return whole.without_team_notes(why_hidden) if why_hidden else whole


def _records_and_rules(view: Memory) -> list[Note]:
    """Return the checkout's documents, but for the passages of its instruction files."""
    return [n for n in documents.listing(view) if n.document and n.document.kind != "passage"]


def _document_places(view: Memory, note: Note) -> list[ExportedPlace]:
    """Return the code that a document is about, and then its own file."""
    own = [ExportedPlace(note.document.path, origin=view.project.origin)] if note.document else []
    return _places_here(view, note) + own


def _why_no_team(view: Memory) -> str | None:
    """Return why the folder's project has no team, or None if it has one."""
    if not clones.all_clones(view.settings):
        return _NO_TEAM
    if any(view.snapshot().disk.scope.teams) or view.snapshot().teammates():
        return None
    return f"{view.project.root} is not a project of your team; --all-projects exports those"


def _advice(view: Memory, all_projects: bool) -> Iterator[str]:
    if view.queued:
        yield "what you wrote since your last sync is left out; to share it: daimon-ls team sync"
    if all_projects and len(teams := clones.by_remote(view.settings)) > 1:
        names = ", ".join(clones.address_of(clone) for clone, *_ in teams)
        yield f"the export holds the notes of {len(teams)} teams: {names}"


def _unread(view: Memory, all_projects: bool) -> Iterator[str]:
    """Yield each file of the team's that could not be read, except in other projects."""
    disk, team_dir = view.snapshot().disk, view.settings.team_dir
    others = {f.path for f in disk.folders if f.project and not disk.scope.holds(f)}
    for problem in view.problems():
        path = Path(problem.path)
        is_teams = path.is_relative_to(team_dir) and not path.is_relative_to(
            team_dir / layout.MIRROR
        )
        if is_teams and (all_projects or path.parent not in others):
            yield str(problem)


def _listed_origins(view: Memory) -> dict[str, str]:
    """Return each project's one repository in the scope files, since daimon records no origin."""
    found: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for team in map(config.load, clones.all_clones(view.settings)):
        for url in team.repository_urls():
            for path in team.mappings(url) or urls.derived_paths(url):
                found[path][urls.repository(url)] = url
    return {path: url for path, some in found.items() if len(some) == 1 for url in some.values()}


def _places_here(view: Memory, note: Note) -> list[ExportedPlace]:
    """Return the note's places in the checkout. One whose code is not there gets no origin."""
    scope, origin = note.applies_to or AppliesTo(), view.project.origin
    places = []
    for where in view.placer.places(note) if note.pin or not note.is_broad else ():
        is_here = where.start is not None and where.drift != "elsewhere"
        has_lines = is_here and (where.symbol or where.via != "mention")
        lines = (where.start, where.end) if has_lines else (None, None)
        places.append(ExportedPlace(where.path, *lines, origin if is_here else None))
    for where in view.placer.scopes.places(note):
        is_here = where.drift == "none" and not scope.is_pattern(where.path)
        places.append(ExportedPlace(where.path, origin=origin if is_here else None))
    return list(dict.fromkeys(places))


def _recorded_places(note: Note, origin: str | None) -> list[ExportedPlace]:
    """Return the places as they were when they were stated. An answer has its question's."""
    pins = filter(None, map(pin_format.from_json, pins_in(note.pin)))
    places = [ExportedPlace(pin.path, pin.start, pin.end, origin) for pin in pins]
    if not places and (anchor := anchor_from_json(note.anchor)):
        places.append(ExportedPlace(anchor.path, origin=origin))
    scope = note.applies_to or AppliesTo()
    for path in scope.paths:
        is_pattern = scope.is_pattern(path)
        if path != REPOSITORY and not (is_pattern and path.startswith("!")):
            has_link = not (is_pattern or note.from_project)
            places.append(ExportedPlace(path, origin=origin if has_link else None))
    return places or (_recorded_places(note.question, origin) if note.question else [])


def _predecessors(standing: list[Note]) -> dict[str, list[Note]]:
    """Return the replaced notes by the id of the note that replaced each."""
    found: dict[str, list[Note]] = {}
    for note in standing:
        if note.superseded_by:
            found.setdefault(note.superseded_by, []).append(note)
    return found


def _replaced_by(note: Note, predecessors: dict[str, list[Note]]) -> list[Note]:
    """Return the notes that this one replaced, and those that they had replaced in their turn."""
    chain = [note]
    for later in chain:
        chain += [
            old
            for item_id in later.ids
            for old in predecessors.get(item_id, ())
            if old.project == later.project or (old.applies_to and old.applies_to.projects)
            if old not in chain
        ]
    return sorted(chain[1:], key=lambda old: -old.first_seen)
