"""Folders, and the many ways of naming a file."""

import pygls.uris
import pytest
from lsprotocol import types

from daimon_ls.lsp.protocol.documents import spelled_path
from tests.lsp.editor import RETRY, eventually, marked, path_of
from tests.support.world import RETRY_PY, WINDOWS, checkpoint

CAPPED = "charge_card stops after three attempts"


def write_in(machine, folder, session, decision):
    machine.run("write-checkpoint", stdin=checkpoint(session, decisions=[decision]), cwd=folder)


@pytest.mark.windows
async def test_a_folder_with_an_awkward_name(solo, start):
    solo.project = solo.checkout("mi año #2 (c)" if WINDOWS else "mi año #2 (c:)")
    solo.write(decisions=[CAPPED])
    editor = await start(solo)
    await eventually(editor.lenses)

    editor.open(text="\n\n" + RETRY_PY)
    respelled = editor.uri(RETRY).replace("%C3%B1", "ñ").replace("%3A", ":").replace("%28", "(")
    params = types.HoverParams(
        types.TextDocumentIdentifier(respelled),
        editor.position(marked("charge", "\n\n" + RETRY_PY)),
    )
    assert CAPPED in (await editor.text_document_hover_async(params)).contents.value

    [symbol] = await editor.symbols("attempts")
    assert path_of(symbol.location.uri) == solo.project / RETRY
    page = await editor.command("brief")
    target = page["markdown"].partition("](")[2].partition("#L")[0]
    assert path_of(f"{page['uri']}/../{target}").resolve() == solo.project / RETRY


@pytest.mark.windows
def test_a_drive_letter_has_one_spelling(monkeypatch):
    monkeypatch.setattr(pygls.uris, "IS_WIN", True)

    paths = {str(spelled_path(f"file:///{drive}/src/a.py")) for drive in ("c%3A", "C:", "C%3a")}

    assert paths == {"c:\\src\\a.py"}


async def test_locations_keep_the_editors_spelling_of_a_linked_folder(solo, start):
    solo.write(decisions=[CAPPED])
    link = solo.home / "link"
    link.symlink_to(solo.project)
    editor = await start(solo, folders=[link / "billing"])

    assert await eventually(lambda: editor.lenses((link / RETRY).as_uri()))
    assert (await editor.find("attempts"))["target"]["uri"] == (link / RETRY).as_uri()


@pytest.mark.windows
async def test_folders_come_and_go_and_keep_their_own_notes(solo, start):
    other = solo.checkout("bank", origin="git@github.com:acme/bank.git")
    solo.write(decisions=[CAPPED])
    write_in(solo, other, "s2", "charge_card needs two attempts here")
    editor = await start(solo)
    there = (other / RETRY).as_uri()
    folder = [types.WorkspaceFolder(uri=other.as_uri(), name="bank")]

    def change(added, removed):
        event = types.WorkspaceFoldersChangeEvent(added=added, removed=removed)
        editor.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event))

    assert await editor.lenses(there) == []
    change(folder, [])
    assert "two attempts" in (await eventually(lambda: editor.lenses(there)))[0][1]
    assert "three attempts" in (await eventually(editor.lenses))[0][1]
    assert len(await editor.symbols("attempts")) == 2
    assert await editor.recall("attempts") == [CAPPED]
    assert await editor.recall("attempts", uri=there) == ["charge_card needs two attempts here"]

    change([], folder)
    assert await editor.lenses(there) == [] and len(await editor.symbols("attempts")) == 1


async def test_a_repository_inside_a_folder_or_with_no_folder(solo, start):
    solo.project = solo.checkout("src/shop")
    solo.write(decisions=[CAPPED])

    for folders in ([solo.home / "src"], []):
        editor = await start(solo, folders=folders)
        assert await eventually(editor.lenses)


async def test_a_linked_worktree_has_the_notes_at_its_own_paths(solo, start):
    solo.write(decisions=[CAPPED])
    solo.git("worktree", "add", "-q", solo.home / "tree")
    editor = await start(solo, folders=[solo.home / "tree"])
    there = (solo.home / "tree" / RETRY).as_uri()

    assert await eventually(lambda: editor.lenses(there))
    assert (await editor.find("attempts"))["target"]["uri"] == there


@pytest.mark.windows
async def test_a_folder_that_is_no_repository_or_is_missing(solo, start):
    plain = solo.home / "plain"
    plain.mkdir()
    (plain / "pay.py").write_text(RETRY_PY)
    editor = await start(solo, folders=[plain, solo.home / "missing"])

    assert (await editor.command("team"))["people"] == [] and editor.said == []
    assert "No notes yet" in (await editor.command("brief"))["markdown"]
    await editor.command("remember", text=CAPPED)
    assert await eventually(lambda: editor.lenses((plain / "pay.py").as_uri()))
    assert len(await editor.symbols("attempts")) == 1


@pytest.mark.windows
async def test_documents_with_nothing_to_say(solo, start):
    solo.write(decisions=[CAPPED])
    editor = await start(solo)
    await eventually(editor.lenses)

    for path in ("untitled:Untitled-1", (solo.home / "outside.py").as_uri()):
        assert await editor.hover(marked("charge_card"), path) is None
        assert await editor.lenses(path) == []
    for name, text in (("blob.py", "\0\ud800$0x"), ("huge.js", "$0" + "a=1;" * 800_000)):
        assert await editor.hover(text, name) is None and await editor.lenses(name) == []
    far = types.Position(line=999, character=999)
    for uri in (editor.uri(RETRY), editor.uri("unopened.py")):
        params = types.HoverParams(types.TextDocumentIdentifier(uri), far)
        assert await editor.text_document_hover_async(params) is None


async def test_a_checkout_by_another_program_moves_the_notes(solo, start):
    solo.write(decisions=[CAPPED])
    editor = await start(solo)
    await eventually(
        lambda: editor.command("recall", query="attempts"), lambda n: n and n[0]["target"]
    )
    assert editor.registrations

    solo.git("mv", RETRY, "pay.py")
    event = types.FileEvent(uri=editor.uri("pay.py"), type=types.FileChangeType.Created)
    changes = editor.changes
    editor.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))

    await eventually(lambda: editor.changes > changes)
    assert await eventually(lambda: editor.lenses("pay.py"))
