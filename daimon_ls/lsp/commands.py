"""`workspace/executeCommand`: which function runs each command."""

import asyncio
from collections.abc import Awaitable, Callable

from lsprotocol import types

from daimon_ls.lsp import reading, teamwork, writing
from daimon_ls.lsp.calls import Call, explained
from daimon_ls.lsp.scheduling import spawn
from daimon_ls.lsp.workspace import Workspace
from daimon_ls.model.errors import BadInput
from daimon_ls.model.text import one_line

_COMMANDS: dict[str, Callable[[Call], Awaitable[object]]] = {
    "daimon.brief": reading.brief,
    "daimon.showNotes": reading.show_notes,
    "daimon.recall": reading.recall,
    "daimon.team": reading.team,
    "daimon.markSeen": reading.mark_seen,
    "daimon.sync": teamwork.sync,
    "daimon.status": teamwork.status,
    "daimon.doctor": teamwork.doctor,
    "daimon.join": teamwork.join,
    "daimon.remember": writing.remember,
    "daimon.resolve": writing.resolve,
    "daimon.forget": writing.forget,
    "daimon.quarantine": writing.quarantine,
}


async def _run(workspace: Workspace, params: types.ExecuteCommandParams) -> object:
    if params.command not in _COMMANDS:
        raise BadInput(f"there is no command {one_line(params.command, 60)}")
    arguments = (params.arguments or [None])[0] or {}
    if not isinstance(arguments, dict):
        raise BadInput(f"{params.command} takes one JSON object")
    return await _COMMANDS[params.command](Call(workspace, params.command, arguments))


async def execute(workspace: Workspace, params: types.ExecuteCommandParams) -> object:
    work = explained(workspace.editor, one_line(params.command, 60), _run(workspace, params))
    if params.command == "daimon.recall":  # a picker cancels one at every keystroke
        return await work
    # A cancelled request must not leave a write half reported.
    return await asyncio.shield(spawn("a command", work))
