"""The answer to `workspace/executeCommand`."""

import asyncio
from pkgutil import resolve_name

from lsprotocol import types

from daimon_ls.lsp.commands import COMMANDS
from daimon_ls.lsp.commands.call import Call, show_error
from daimon_ls.lsp.protocol.tasks import spawn
from daimon_ls.lsp.session.workspace import Workspace
from daimon_ls.model.errors import BadInput
from daimon_ls.model.printable import one_line


async def _run(workspace: Workspace, params: types.ExecuteCommandParams) -> object:
    """Run the command. If it fails, tell the user why and return None."""
    name, arguments = one_line(params.command, 60), (params.arguments or [None])[0] or {}
    try:
        if params.command not in COMMANDS:
            raise BadInput(f"there is no command {name}")
        if not isinstance(arguments, dict):
            raise BadInput(f"{name} takes one JSON object")
        run = resolve_name(f"daimon_ls.lsp.commands.{COMMANDS[params.command]}")
        return await run(Call(workspace, name, arguments))
    except Exception as error:
        show_error(workspace.editor, name, error)
        return None


async def execute(workspace: Workspace, params: types.ExecuteCommandParams) -> object:
    work = _run(workspace, params)
    if params.command == "daimon.recall":  # a picker cancels one at every keystroke
        return await work
    # A cancelled request must not leave a write half reported.
    return await asyncio.shield(spawn("a command", work))
