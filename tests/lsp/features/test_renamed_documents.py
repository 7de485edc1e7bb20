"""A document whose file is renamed while an editor is open."""

from lsprotocol import types

from tests.lsp.editor import eventually
from tests.support.documents import CAP, add, paths


async def test_a_replaced_record_stays_replaced_when_its_file_is_renamed(solo, start):
    add(solo)
    editor = await start(solo)
    await editor.do("replace", await editor.find("three times"), text="Five attempts are allowed")
    moved = CAP.replace("cap", "limit")
    editor.machine.git("mv", CAP, moved)
    event = types.FileEvent(uri=editor.uri(moved), type=types.FileChangeType.Created)
    editor.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))

    async def state():
        found = await editor.command("recall", query="three times")
        return [note["state"] for note in found if paths([note]) == [moved]]

    await eventually(state, lambda found: found == ["superseded"])
