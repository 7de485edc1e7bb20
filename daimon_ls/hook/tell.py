"""What an agent is told after a tool: a few short notes, each only once."""

from collections.abc import Iterable
from itertools import islice

from daimon_ls.hook.corrections import note_key, record_given
from daimon_ls.mcp import render
from daimon_ls.memory.change import files_with_notes, for_agents
from daimon_ls.memory.change.sessions import Session
from daimon_ls.settings import Settings

COUNT_CHARS = 80  # kept for a line that counts the rest
_CHARS = 1500
_MOST = 3


def text_length(lines: Iterable[str]) -> int:
    return sum(len(line) + 1 for line in lines)


def after_tool(
    settings: Settings, wanted: files_with_notes.ByProject, session: Session, host: str
) -> str | None:
    """Return a few notes on the code that a tool used, which the session has not yet been given."""
    notes, older, was_cut = for_agents.notes_on(settings, wanted)
    notes = [note for note in notes if not note.is_loaded_by(host)]
    given = list(islice((note for note in notes if session.claim(note_key(note))), _MOST))
    record_given(session, list(wanted), given)
    for note in given:  # one that a trigger brought up is not given again for its folder
        session.claim(note_key(note._replace(location=None)))
    lines = [render.QUOTED, "The team's notes on the code that was just read or changed:"]
    for at, note in enumerate(given):
        room = _CHARS - COUNT_CHARS - text_length(lines)
        lines.append(render.fitted(note, room // (len(given) - at) - 1))
    if rest := session.count_unknown(map(note_key, notes + older)):
        count = f"at least {rest}" if was_cut else rest
        lines.append(f"({count} more on those lines; the notes_for_file tool lists them)")
    return "\n".join(lines) if given else None
