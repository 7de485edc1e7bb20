"""The tools that an agent gets. None of them forgets, confirms, or closes a standing note."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Annotated, Any, Literal

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from daimon_ls.mcp import render, suggesting
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import brief as briefing
from daimon_ls.memory.read import file_notes, hover
from daimon_ls.memory.read import recall as searching
from daimon_ls.memory.read import show as showing
from daimon_ls.memory.write import quarantine, suggest
from daimon_ls.memory.write import remember as recording
from daimon_ls.memory.write.acts import reply as replying
from daimon_ls.model.errors import BadInput, explain
from daimon_ls.model.notes import Note
from daimon_ls.model.redaction import redact

Kind = Literal["decision", "question", "belief", "uncertainty", "contradiction", "topic"]
Id = Annotated[str, Field(description="A note's id, such as r-90b7101bc869")]
Line = Annotated[int | None, Field(ge=1, description="Counted from 1")]

MEMORY: ContextVar[Memory] = ContextVar("memory")  # of the project that this call is about
HOST: ContextVar[str] = ContextVar("host", default="")  # a key of `hosts.table.HOSTS`, if known
SUGGESTED: ContextVar[list[str]] = ContextVar("suggested")  # the ids that it has added to the inbox

_AT = "Each PATH:START-END, PATH:NAME, a file, a folder, a .gitignore pattern, or . for all"
_WHEN = "Exact texts; the note shows on any added line that holds one"
_PROJECTS = "A prefix of the team's other projects that it is also for, or *"
_TEAMMATES = 10
_STANDING_NOTES = 40
_NOTES_ON_A_FILE = 20


@contextmanager
def _call() -> Iterator[Memory]:
    """Yield the call's refreshed project, and turn any error into a redacted tool error."""
    try:
        memory = MEMORY.get()
        memory.refresh()
        yield memory
    except Exception as error:
        raise ToolError(redact(explain(error))) from None


def brief() -> str:
    """Show where the user and their newest teammates left off.

    It lists their topics, decisions and open questions.
    """
    with _call() as memory:
        file_notes.index_code(memory)
        result = briefing.brief(memory, team=True, room=_STANDING_NOTES, most_teammates=_TEAMMATES)
        return render.brief(result)


def recall(
    query: Annotated[
        str,
        Field(
            description='A question, or words, "a phrase", author:A, kind:K, since:2w, is:standing'
        ),
    ],
    limit: Annotated[int, Field(ge=1, le=30)] = 10,
) -> str:
    """Search the user's and the team's notes, and the project's decision records and rules."""
    with _call() as memory:
        found = searching.find(memory, query, limit=limit)
        notes = searching.read_code_and_locate(memory, found.notes)
        notices = [*found.notices, *memory.snapshot().notices]
        return render.notes(notes, limit, "No note matches.", notices)


def notes_for_file(
    path: Annotated[str, Field(description="Absolute, or relative to the project")],
    start_line: Line = None,
    end_line: Line = None,
) -> str:
    """Before you edit, list what the team decided or still asks about a file, or lines of it."""
    with _call() as memory:
        first, last = start_line or 1, end_line or start_line
        if last is not None and last < first:
            raise BadInput("end_line is before start_line")
        file_notes.index_code(memory)
        nothing, notices = "No notes on that code.", memory.snapshot().notices
        if last is None:
            found = _not_loaded(file_notes.best_first(file_notes.notes_under(memory, [path])))
            return render.notes(found, _NOTES_ON_A_FILE, nothing, notices)
        on_lines, around = map(_not_loaded, hover.notes_for_lines(memory, path, first, last))
        return render.notes(on_lines, _NOTES_ON_A_FILE, nothing, notices, around)


def _not_loaded(notes: list[Note]) -> list[Note]:
    """Leave out the documents that the agent's own host gives it."""
    return [note for note in notes if not note.is_loaded_by(HOST.get())]


def show(id: Id) -> str:
    """Show one whole note: its reason, places, earlier revisions, replies, and who confirmed it."""
    with _call() as memory:
        file_notes.index_code(memory)
        return render.whole(showing.show(memory, id))


def reply(id: Id, text: str) -> str:
    """Reply to a note, as an agent. Its author is notified."""
    with _call() as memory:
        return replying.reply(memory, id, text).message


def report_outdated(
    id: Id, because: Annotated[str, Field(description="What shows that it no longer holds")]
) -> str:
    """Say that a note is no longer true.

    A working note is retired. A standing one stays until a person decides.
    """
    with _call() as memory:
        return replying.report_outdated(memory, id, because).message


def remember(
    text: Annotated[str, Field(description="One sentence that stands alone and names its code")],
    kind: Kind = "decision",
    because: Annotated[str, Field(description="The reason")] = "",
    at: Annotated[list[str] | None, Field(description=_AT)] = None,
    when: Annotated[list[str] | None, Field(description=_WHEN)] = None,
    projects: Annotated[str, Field(description=_PROJECTS)] = "",
    supersedes: Annotated[str, Field(description="The id of the note that this one replaces")] = "",
    quote: Annotated[str, Field(description=suggesting.QUOTE)] = "",
    source: Annotated[str, Field(description=suggesting.SOURCE)] = "",
) -> str:
    """Record one note, marked as an agent's. Teammates will read it.

    It replaces a working note at once. Against a standing one it is a proposal for a person.
    With `quote`, it only suggests the user's own lasting decision, for them to accept.
    """
    with _call() as memory:
        is_typed = bool(quote) and suggest.was_typed(memory, quote)
        if is_typed or source:
            outcome = suggest.suggest(
                memory,
                text,
                kind=kind,
                because=because,
                quote=quote if is_typed else "",
                source=source,
                at=at or [],
                when=when or [],
                projects=projects,
                supersedes=supersedes,
            )
            if outcome.item_id and outcome.details.get("is_new"):
                SUGGESTED.get().append(outcome.item_id)
            return outcome.message
        outcome = recording.remember(
            memory,
            text,
            kind=kind,
            because=because,
            at=at,
            when=when,
            projects=projects or None,
            supersedes=supersedes,
        )
        if quote:
            outcome.notices.append(suggesting.NOT_TYPED)
        return outcome.message


def write_checkpoint(checkpoint: dict[str, Any]) -> str:
    """Record where a session ends. Earlier open notes are carried on; do not repeat them.

    The checkpoint is {"working_context": {"active_topic": ITEM, "open_questions": [ITEM],
    "recent_decisions": [ITEM]}, "epistemic_snapshot": {"strong_beliefs": [ITEM],
    "uncertainties": [ITEM]}}. An ITEM is {"text": "…", "trust": "inferred"}, with optional
    "because", "importance" (1 to 10) and "at" (as in remember).
    """
    with _call() as memory:
        return recording.write_checkpoint(memory, checkpoint).message


def propose_quarantine(
    text: Annotated[str, Field(description="The note's whole text, as written")],
    kind: Kind,
    reason: str,
    evidence: Annotated[
        list[str], Field(description=f"Each TYPE:VALUE; {', '.join(quarantine.EVIDENCE_TYPES)}")
    ],
) -> str:
    """Propose that a note is unsafe to act on. It has no effect until a person confirms it."""
    with _call() as memory:
        return quarantine.propose(memory, text, kind, reason, evidence).message


Tools = tuple[Callable[..., str], ...]
READING: Tools = (brief, recall, notes_for_file, show)
WRITING: Tools = (remember, write_checkpoint, reply, report_outdated, propose_quarantine)
PUBLISHING: Tools = (remember, write_checkpoint, reply, report_outdated)  # to the team's remote
CLOSING: Tools = (remember, write_checkpoint, report_outdated)  # they can replace or retire a note
