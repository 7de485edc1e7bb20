"""Making one change: asking who will read it, writing it, and saying what happened."""

from collections.abc import Callable

from daimon_ls.lsp.commands.call import Call
from daimon_ls.lsp.protocol.action import Action
from daimon_ls.lsp.protocol.client import ProgressBar
from daimon_ls.lsp.render import messages, titles
from daimon_ls.lsp.render.messages import Obstacle
from daimon_ls.lsp.session import sharing
from daimon_ls.lsp.session.checkout import Checkout
from daimon_ls.lsp.session.undo import PastAct
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import lookup
from daimon_ls.memory.write.acts.reply import audience_of
from daimon_ls.memory.write.outcome import Outcome
from daimon_ls.memory.write.undo.changes import Changes, recorded
from daimon_ls.model.notes import Json, Note

Write = Callable[[Memory], Outcome]

QUOTED_WIDTH = 300


async def note_of(call: Call) -> Note:
    item_id = call.target()
    return await call.project.read(
        lambda memory: lookup.one_note(memory.snapshot(), item_id, by_query=False)
    )


def describe_note(call: Call, note: Note) -> str:
    """Quote the note for a prompt. For a draft, only describe it: no forget reaches that file."""
    if call.editor.can.prompts:
        return titles.quoted(note, QUOTED_WIDTH)
    return f"the {titles.kind_and_author(note)}"


async def readers(call: Call, under: Note | None = None, *, private: bool = False) -> str:
    """Return a sentence that says who will read a new note, or a reply under that note."""

    def obstacle(memory: Memory) -> Obstacle | None:
        holding = audience_of(memory.snapshot(), under).sidecars if under else None
        is_apart = holding is not None and not any(holding)
        return sharing.for_new_notes(memory) or (messages.UNSHARED_NOTE if is_apart else None)

    if private or (under and under.private):
        return messages.PRIVATE
    call.workspace.reload_settings()
    return messages.readers(await call.project.read(obstacle))


async def write(call: Call, done: str, change: Write, what: str, *, private: bool = False) -> Json:
    """Make the change, and once every open project shows it, say that it is `done`.

    `what` names it for Undo, as in `the edit`.
    """
    project = call.project
    outcome, act = await _as_an_act(call, project, change, what, private)
    can_be_undone = not (act.changes.is_final or act.changes.is_empty)
    actions = [Action("undo", "Undo", "undo", {"act": act.number})] if can_be_undone else []
    return await report_outcome(call, project, done, outcome, actions, private)


async def apply_change(call: Call, project: Checkout, change: Write, what: str) -> Outcome:
    """Make the change as `write` does, but say nothing."""
    return (await _as_an_act(call, project, change, what, False))[0]


def note_final_act(call: Call, what: str) -> None:
    """List an act that changes no note, so that Undo does not pass over it unannounced."""
    call.workspace.undoable.add(what, call.project, Changes(is_final=True), False)


async def _as_an_act(
    call: Call, project: Checkout, change: Write, what: str, private: bool
) -> tuple[Outcome, PastAct]:
    """Make the change and list it for Undo, unless it repeats the last or fails before writing."""
    history, changes = call.workspace.undoable, Changes()

    def record(memory: Memory) -> Outcome:
        with recorded(changes):
            return change(memory)

    async with history.lock:
        try:
            outcome = await run_change(call, project, record)
        except Exception:
            if changes.has_written:
                history.add(what, project, changes, private)
            raise
        last = history.acts[-1] if history.acts else None
        is_same = last and (last.what, last.project) == (what, project)
        if last and is_same and changes.repeats(last.changes, outcome.item_id):
            return outcome, last
        return outcome, history.add(what, project, changes, private)


async def run_change(call: Call, project: Checkout, change: Write) -> Outcome:
    """Run the change, and wait until every open project shows it."""
    call.workspace.reload_settings()  # turning the team off must not wait for the watcher
    try:
        with ProgressBar(call.editor, "Writing to team memory") as progress:
            progress.report()
            return await project.run(call.workspace.pools.writing, change)
    finally:  # a change that could not be published has still been made here
        for each in list(call.workspace.projects.values()):
            await each.refreshed()


async def report_outcome(
    call: Call, project: Checkout, done: str, outcome: Outcome, actions: list[Action], private: bool
) -> Json:
    obstacle = await project.read(sharing.for_new_notes) or messages.UNSHARED_NOTE
    if outcome.is_queued:
        where = f"{done}, and queued for the team."
    elif private:
        where = f"{done}, for you alone."
    elif obstacle.remedy is messages.JOIN:  # working alone is not a fault
        where = f"{done} on this machine."
    elif outcome.failures:
        where = f"{done} here only."
    else:
        where, actions = f"{done} here only: {obstacle.reason}.", [*actions, obstacle.remedy]
    has_buttons = call.editor.can.message_actions
    cautions = [messages.plain(one, has_buttons=has_buttons) for one in outcome.cautions]
    message = " ".join([where, *(sentence for sentence, _ in cautions)])
    actions = [*actions, *(action for _, remedies in cautions for action in remedies)]
    if outcome.overlaps:
        first, count = outcome.overlaps[0], len(outcome.overlaps)
        how = "says nearly the same" if first.why == "duplicate" else "is already on that code"
        if first.note.own:
            message += f" An earlier {first.note.kind} of yours {how}"
        else:
            message += f" The {titles.kind_and_author(first.note)} {how}"
        message += f", and {count - 1} more overlap it." if count > 1 else "."
        which = {"id": first.note.item_id, "author": first.note.author}
        actions.append(Action("show", "Show It", "show", which | {"show": True}))
    return {
        "item_id": outcome.item_id,
        **({"overlaps": outcome.as_json()["overlaps"]} if outcome.overlaps else {}),
        "message": call.tell(message, actions, warning=bool(outcome.failures)),
    }
