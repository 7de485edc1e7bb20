"""Editing the team's list of projects: a draft opens, and saving it checks and commits it."""

from daimon_ls.lsp.commands import team
from daimon_ls.lsp.commands.call import Call, show_error
from daimon_ls.lsp.commands.change import note_final_act
from daimon_ls.lsp.protocol.action import Action
from daimon_ls.memory.teams import edit_scope
from daimon_ls.model.notes import Json
from daimon_ls.model.printable import message_line, one_line

_INSTEAD = "daimon-ls team edit"


async def edit_team(call: Call) -> Json | None:
    """Open a draft of the team's list. With `commit`, check the saved draft and share it."""
    if not (name := await _chosen_team(call)):
        return None
    if call.flag("commit", False):
        return await _check_and_commit(call, name)
    draft = await call.project.run(call.workspace.pools.writing, edit_scope.begin, name)
    line = draft.suggested_line()
    call.workspace.drafts.on_each_save(draft.file, lambda: _try_to_commit(call, name))
    call.editor.show(draft.file, line)
    step = "Edit the team's list" if line is None else "Remove the # before this project"
    finish = Action("editTeam", "Check and Commit", "editTeam", {"commit": True, "name": name})
    return {"draft": draft.file.as_uri(), "message": call.tell(f"{step}, and save.", [finish])}


async def _chosen_team(call: Call) -> str | None:
    """Return the team that the call names, or the only one, or else the one that the user picks."""
    if name := call.get("name", str):
        return name
    by_button = {one_line(name, 80): name for name in await call.project.read(edit_scope.teams)}
    if len(by_button) == 1:
        return next(iter(by_button.values()))
    chosen = await call.editor.choose("Which team's list?", "", [*by_button], instead=_INSTEAD)
    return by_button[chosen] if chosen else None


async def _try_to_commit(call: Call, name: str) -> None:
    try:
        await _check_and_commit(call, name)
    except Exception as error:
        show_error(call.editor, call.name, error, call.get("uri", str))


async def _check_and_commit(call: Call, name: str) -> Json | None:
    project, pool = call.project, call.workspace.pools.writing
    draft = await project.run(pool, edit_scope.begin, name)
    if (text := await pool(edit_scope.changed_text, draft)) is None:
        return {"committed": False, "message": call.tell("The team's list is unchanged.")}
    lines = await pool(draft.difference, text)
    detail = "\n".join(message_line(line) for line in lines if not line.startswith("@@"))
    question = "Commit this change to the team's list?"
    if not await call.editor.confirm(question, detail, "Commit", instead=_INSTEAD):
        return None
    await project.run(pool, edit_scope.commit, draft, text)
    note_final_act(call, "changing the team's list")
    synced = await team.sync(call)  # its message offers the notes that were held back
    return {"committed": True, "message": synced["message"]}
