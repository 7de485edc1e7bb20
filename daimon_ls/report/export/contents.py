"""An export as JSON, which docs/reference/export.md describes. Only these fields leave."""

import json
import time

from daimon_ls.memory.read.export import Export, ExportedNote, ExportedPlace
from daimon_ls.model import labels
from daimon_ls.model.notes import AppliesTo, Json, Note
from daimon_ls.model.printable import revealed_json
from daimon_ls.model.scope_labels import scope_label
from daimon_ls.model.times import iso_time
from daimon_ls.report.export import links

GENERATOR = "daimon-ls export"
_WHOLE_REPOSITORY, _NO_CODE = "The whole repository", "Not tied to code"
_INCOMPLETE = "Some notes may be missing, because files of the team's repository could not be read."


def as_json(export: Export, synced: float | None) -> Json:
    """Return the export with its notes by project and part of the code, and then newest first."""
    newest_first = sorted(export.notes, key=lambda one: (-one.note.first_seen, one.note.identity))
    notes = sorted(map(_note, newest_first), key=_section)
    contents: Json = revealed_json(
        {
            "generator": GENERATOR,
            "version": 1,
            "title": export.title,
            "exported": iso_time(time.time()),
            "synced": iso_time(synced) if synced else None,
            "omissions": [line for line in (export.gaps and _INCOMPLETE, export.hidden) if line],
            "notes": notes,
        }
    )
    return contents


def render(contents: Json, indent: int | None = 2) -> str:
    """Return JSON in which no note can end an HTML element, or give a CI runner a command."""
    return (
        json.dumps(contents, indent=indent).replace("<", r"\u003c").replace("##", r"#\u0023") + "\n"
    )


def _section(note: Json) -> tuple[object, ...]:
    part = note["part"]
    return note["project"] or "", part != _WHOLE_REPOSITORY, part == _NO_CODE, part.casefold(), part


def _part(one: ExportedNote) -> str:
    """Return the folder of the note's first place, or the file if that is at the top."""
    if not one.places:
        return _WHOLE_REPOSITORY if one.note.is_repository_wide else _NO_CODE
    path, scope = one.places[0].path, one.note.applies_to or AppliesTo()
    if path in scope.paths and scope.is_pattern(path):
        return scope.fixed_part(path) or _WHOLE_REPOSITORY
    return path[: path.rfind("/") + 1] or path


def _statement(note: Note) -> Json:
    return {
        "item_id": note.item_id,
        "text": note.text,
        "because": note.because,
        "author": note.author,
        "agent": note.agent,
        "first_seen": iso_time(note.first_seen) if note.first_seen else None,
    }


def _place(place: ExportedPlace) -> Json:
    url = links.to_code(place.origin, place.path, place.start, place.end)
    return {"path": place.path, "start": place.start, "end": place.end, "url": url}


def _remarks(note: Note) -> list[str]:
    """Return in words what a reader should know besides the note's text, author and places."""
    scope, confirmers = note.applies_to, dict.fromkeys(one.author for one in note.confirmed)
    found = [
        confirmers and f"confirmed by {', '.join(confirmers)}",
        note.adoptions and f"adopted by {note.owner}",
        note.edited and f"edited on {iso_time(note.edited)[:10]}",
        scope and (scope.when or scope.projects) and f"applies to {scope_label(note)}",
        (stale := labels.stale_label(note)) and f"may be out of date: {stale}",
    ]
    return [remark for remark in found if remark and isinstance(remark, str)]


def _note(one: ExportedNote) -> Json:
    note = one.note
    return {
        **_statement(note),
        "kind": note.kind,
        "document": note.document and note.document.as_json(),
        "project": note.project,
        "part": _part(one),
        "places": list(map(_place, one.places)),
        "applies_to": note.applies_to and note.applies_to.as_json(),
        "owner": note.owner,
        "confirmed_by": list(dict.fromkeys(each.author for each in note.confirmed)),
        "stale": note.stale,
        "remarks": _remarks(note),
        "question": note.question and _statement(note.question),
        "replaced": list(map(_statement, one.replaced)),
        "replies": list(map(_statement, note.thread)),
    }
