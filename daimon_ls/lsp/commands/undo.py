"""The command `daimon.undo`, which goes back through the acts made in this editor."""

from daimon_ls.lsp.commands.call import Call
from daimon_ls.lsp.commands.change import report_outcome, run_change
from daimon_ls.lsp.protocol.action import Action
from daimon_ls.lsp.session.undo import NextUndo, PastAct
from daimon_ls.memory.write.undo.take_back import take_back
from daimon_ls.model.errors import BadInput, NotPublished
from daimon_ls.model.notes import Json


async def undo(call: Call) -> Json | None:
    history = call.workspace.undoable
    if number := call.number("act", 1):
        return await _take_back(call, number)
    if call.flag("preview", False):
        found = await history.next()
        act = found.act and found.act.number
        return {"act": act, "title": found.title, "obstacle": found.obstacle}
    if call.flag("ask", False):
        chosen = await _asked(call, await history.next())
        return await _take_back(call, chosen.number) if chosen else None
    return await _take_back(call, None)


def _last(found: NextUndo) -> PastAct:
    if not found.act:
        raise BadInput(found.obstacle or "there is nothing to undo")
    return found.act


async def _asked(call: Call, found: NextUndo) -> PastAct | None:
    """Name the act in a dialog, and return it if the user agrees."""
    act = _last(found)
    details = [f"{found.obstacle} This is an earlier act."] if found.obstacle else []
    if len(call.workspace.projects) > 1:
        details.append(f"It was in {act.project.root.name}.")
    question, instead = f"{found.title}?", "daimon-ls edit, confirm or retire with --undo"
    is_agreed = await call.editor.confirm(question, " ".join(details), "Undo", instead=instead)
    return act if is_agreed else None


async def _take_back(call: Call, number: int | None) -> Json | None:
    """Undo the act with that number, or the very last. An earlier one is only ever offered."""
    history = call.workspace.undoable
    async with history.lock:
        found = await history.next()
        if number is None and found.act and found.obstacle:
            earlier = Action("undo", "Undo an Earlier Act…", "undo", {"ask": True})
            call.tell(found.obstacle, [earlier], warning=True)
            return None
        number = number or _last(found).number
        if not (act := next((one for one in history.acts if one.number == number), None)):
            raise BadInput("that was undone already, or was done before Daimon last started")
        done = [act, *found.passed] if act is found.act else [act]
        others = [one.changes for one in history.acts if one is not act]
        try:
            outcome = await run_change(
                call, act.project, lambda memory: take_back(memory, act.changes, others)
            )
        except NotPublished:  # it is undone on this machine
            history.remove(done)
            raise
        history.remove(done)
    return await report_outcome(call, act.project, f"Undid {act.what}", outcome, [], act.private)
