"""What an agent is told when its session starts: For you, and the top standing decisions."""

from collections.abc import Iterable
from pathlib import Path

from daimon_ls.hook.corrections import note_key, record_given
from daimon_ls.hook.tell import COUNT_CHARS, text_length
from daimon_ls.mcp import render
from daimon_ls.memory.change import files_with_notes, for_agents
from daimon_ls.memory.change.sessions import Session
from daimon_ls.memory.read import acts
from daimon_ls.settings import Settings

_CHARS = 2000
_FOR_YOU_CHARS = 800
_NOTE_CHARS = 500
_MOST = 15  # more never fit


def at_start(settings: Settings, folders: list[str], session: Session) -> str | None:
    """Return the opening text for the first of the folders that has any."""
    return next(filter(None, (_opening_text(settings, Path(f), session) for f in folders)), None)


def _opening_text(settings: Settings, folder: Path, session: Session) -> str | None:
    """Return the news and top decisions of one project that the session has not yet been given."""
    memory = for_agents.opened(settings, folder)
    best, count = for_agents.top_decisions(memory, _MOST)
    news = acts.for_you(memory.snapshot())
    memory.start_sync()
    files_with_notes.start_update(settings, memory.project.root, [])

    news_lines = _fitting(map(render.event_line, news[:_MOST]), _FOR_YOU_CHARS)
    room = _CHARS - text_length([render.QUOTED, *news_lines]) - 2 * COUNT_CHARS
    lines = _fitting((render.fitted(note, _NOTE_CHARS) for note in best), room)
    names = [*news_lines, *map(note_key, best[: len(lines)])]
    if not session.claim(str(names)):  # the host has fired twice, or the session is resumed
        return None
    new = [
        line for line, name in zip(news_lines + lines, names, strict=True) if session.claim(name)
    ]
    record_given(session, [memory.project.root], best[: len(lines)])
    parts = [
        *_section("For the user:", news_lines, new, len(news), "brief"),
        *_section("The team's standing decisions:", lines, new, count, "recall"),
    ]
    return "\n".join([render.QUOTED, *parts]) if parts else None


def _fitting(lines: Iterable[str], room: int) -> list[str]:
    """Return the leading lines that fit in that many characters."""
    kept: list[str] = []
    for line in lines:
        if text_length([*kept, line]) > room:
            break
        kept.append(line)
    return kept


def _section(title: str, lines: list[str], new: list[str], count: int, tool: str) -> list[str]:
    """Return a title, the new lines, and a count of the rest, or nothing if no line is new."""
    shown, rest = [line for line in lines if line in new], count - len(lines)
    more = [f"({rest} more; the {tool} tool finds them)"] if rest else []
    return [title, *shown, *more] if shown else []
