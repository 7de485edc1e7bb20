"""Tells an agent, once, that a note which it was given has since been closed or changed."""

from collections.abc import Iterable
from pathlib import Path

from daimon_ls.memory.change import files_with_notes
from daimon_ls.memory.change.sessions import Session
from daimon_ls.model.keys import digest
from daimon_ls.model.notes import Json, Note
from daimon_ls.settings import Settings

_MOST = 3  # the rest come with the next tool
_LINE_CHARS = 400


def note_key(note: Note) -> str:
    """Return the name under which a note is given once. A trigger counts anew in each file."""
    if note.location and note.location.via == "trigger":
        return f"{note.author} {note.item_id} {note.location.path}"
    return f"{note.author} {note.item_id}"


def _version(note: Note | None) -> str:
    return digest(f"{note.is_settled} {note.text}\0{note.because}") if note else ""


def record_given(session: Session, roots: list[Path], notes: Iterable[Note]) -> None:
    """Record the version of each note that the agent gets. It is in one of those projects."""
    for note in notes:
        person = digest(note.identity.person)
        entry = {"id": note.item_id, "person": person, "roots": list(map(str, roots))}
        name = f"{person} {note.identity.first_id}"
        session.keep(name, {**entry, "name": name, "seen": _version(note)})


def since_given(settings: Settings, session: Session) -> list[str]:
    """Return a line for each note that is no longer as the agent was told."""
    given = session.kept()
    roots = sorted({root for entry in given for root in entry["roots"]})
    # While no note or document changes, one look is enough.
    versions = [files_with_notes.version(settings, Path(root)) for root in roots]
    looked = f"looked for changes {versions}"
    if not given or (all(versions) and not session.count_unknown([looked])):
        return []
    changed = _changed(settings, roots, given)
    if len(changed) <= _MOST:
        session.claim(looked)
    return _lines(session, changed[:_MOST]) if changed else []


def _changed(
    settings: Settings, roots: list[str], given: list[Json]
) -> list[tuple[Json, Note | None]]:
    from daimon_ls.memory.change import for_agents

    present = filter(Path.is_dir, map(Path, roots))
    snapshots = {str(root): for_agents.opened(settings, root).snapshot() for root in present}
    changed = []
    for entry in given:
        holders = [snapshots[root] for root in entry["roots"] if root in snapshots]
        notes = (note for snapshot in holders for note in snapshot.by_id(entry["id"]))
        note = next((n for n in notes if digest(n.identity.person) == entry["person"]), None)
        if holders and _version(note) != entry["seen"]:
            changed.append((entry, note))
    return changed


def _lines(session: Session, changed: list[tuple[Json, Note | None]]) -> list[str]:
    from daimon_ls.mcp import render

    lines = []
    for entry, note in changed:
        count = entry.get("changes", 0) + 1
        session.keep(entry["name"], {**entry, "seen": _version(note), "changes": count})
        if not session.claim(f"{entry['name']} changed {count}"):  # another hook is telling it
            continue
        if note:
            session.claim(note_key(note))
        lines.append(render.fitted(note, _LINE_CHARS) if note else render.withdrawn(entry["id"]))
    heading = "Notes that you were given have been closed or changed. They are now:"
    return [render.QUOTED, heading, *lines] if lines else []
