"""What a session is told of the inbox when it starts: what to suggest, and what waits."""

from pathlib import Path

from daimon_ls.hook.events import Event
from daimon_ls.mcp import render
from daimon_ls.mcp.suggesting import INSTRUCTION
from daimon_ls.memory.change.sessions import Session
from daimon_ls.memory.inbox import prompts, store, waiting
from daimon_ls.memory.memory import Memory
from daimon_ls.model import labels
from daimon_ls.model.actor import AGENT
from daimon_ls.settings import Settings

_MOST = 5
_LINE_CHARS = 240


def at_start(settings: Settings, event: Event, session: Session) -> tuple[list[str], str | None]:
    """Return the lines for the model and a line for the person, once in each context."""
    if not session.claim("the inbox"):
        return [], None
    prompts.remove_expired(settings)
    lines = [] if event.is_subagent else [INSTRUCTION]  # no person speaks to a subagent
    if not store.read(settings):
        return lines, None
    memory = Memory(settings, Path(event.folders[0]), AGENT)
    notes = [waiting.as_note(memory, one) for one in waiting.suggestions(memory)]
    if not notes:
        return lines, None
    lines += [render.QUOTED, *render.suggestion_lines(notes, _MOST, _LINE_CHARS)]
    return lines, None if event.is_subagent else labels.suggestions_label(len(notes))
