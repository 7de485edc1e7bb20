"""What a person who is changing the code under a teammate's note can do about the note."""

from lsprotocol import types

from daimon_ls.lsp.protocol.action import Action
from daimon_ls.lsp.protocol.documents import real_path
from daimon_ls.lsp.render.actions import actions_on, with_note_in_title
from daimon_ls.lsp.session.workspace import Workspace
from daimon_ls.memory.change.edits import EditedNote
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import recall

_FIXES = ("confirm", "replace", "reply", "retire")


def _actions(memory: Memory, edited: EditedNote) -> list[Action]:
    """Return the fixes for a note. If it has lost its code, they pin it to the edited lines."""
    note, first, last = edited
    [now] = recall.locate(memory, [note._replace(location=None)])
    is_trigger = bool(note.location and note.location.via == "trigger")
    is_lost = not is_trigger and (now.stale == "lost" or now.location is None)
    lines = {"start": {"line": first - 1, "character": 0}, "end": {"line": last, "character": 0}}
    place = {"range": lines} if is_lost and first <= last else {}
    possible = {action.name: action for action in actions_on(note)}
    return [
        with_note_in_title(possible[name], note, place if name in ("confirm", "replace") else {})
        for name in _FIXES
        if name in possible and not (is_trigger and name == "confirm")
    ]


async def quick_fixes(
    workspace: Workspace, params: types.CodeActionParams
) -> list[tuple[Action, types.Diagnostic]]:
    """Return each fix for the selected lines, with the diagnostic that it would clear."""
    uri, only = params.text_document.uri, params.context.only
    source = workspace.source(uri)
    if not source or (only and types.CodeActionKind.QuickFix not in only):
        return []
    return [
        (action, diagnostic)
        for edited, diagnostic in workspace.diagnostics.on_lines(real_path(uri), params.range)
        for action in await source.project.read(_actions, edited)
    ]
