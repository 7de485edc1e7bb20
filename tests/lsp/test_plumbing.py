"""The server, when what it stands on changes under it."""

import asyncio
import json
import os
import shutil
from pathlib import Path

import pytest

from daimon_ls.system import disks
from tests.lsp.editor import PATIENCE, eventually
from tests.lsp.test_lifecycle import CAPPED, frame, resources, server_with
from tests.support.world import BIN


@pytest.mark.cold
@pytest.mark.posix("it counts in /proc")
async def test_fifty_changes_of_the_settings_leave_no_descriptors(solo, start):
    solo.write(decisions=[CAPPED])
    editor = await start(solo)

    async def after(changes):
        for days in changes:
            seen, line = editor.changes, f"DAIMON_TEAM_RETENTION_DAYS={days}\n"
            (solo.home / ".daimon" / "env").write_text(line)
            await eventually(lambda seen=seen: editor.changes > seen)
            assert await eventually(editor.lenses)
        return resources(editor.process.pid)[1]

    before = await after(range(100, 105))
    assert await after(range(200, 245)) <= before + 20


@pytest.mark.posix("Windows lets nobody delete or empty an open database")
@pytest.mark.parametrize("how", ["deleted", "emptied"])
async def test_a_mention_outlives_the_cache(solo, start, how):
    solo.write(decisions=[CAPPED])
    no_polls = "from daimon_ls.lsp.session import workspace; workspace._POLL_SECONDS = 10**6"
    editor = await start(solo, command=server_with(no_polls))
    for _ in range(3):
        assert await eventually(editor.lenses)
        await asyncio.sleep(2)  # so that nothing which is still pending mends it
        for file in (solo.home / ".cache").rglob("*") if how == "emptied" else ():
            file.is_file() and os.truncate(file, 0)
        if how == "deleted":
            shutil.rmtree(solo.home / ".cache")
    assert await eventually(editor.lenses) and await editor.recall("attempts") == [CAPPED]


@pytest.mark.windows
async def test_unknown_kinds_are_ignored_and_a_late_request_is_refused(solo):
    unknown = {"valueSet": [1, 99]}
    capabilities = {
        "workspace": {"symbol": {"symbolKind": unknown, "tagSupport": unknown}},
        "textDocument": {
            "publishDiagnostics": {"tagSupport": unknown},
            "hover": {"contentFormat": ["asciidoc", "markdown"]},
        },
    }
    pipes = dict.fromkeys(("stdin", "stdout"), asyncio.subprocess.PIPE)
    server = await asyncio.create_subprocess_exec(BIN / "daimon-ls", "serve", env=solo.env, **pipes)

    async def ask(method, params):
        server.stdin.write(frame(method, params, id=method))
        header = await asyncio.wait_for(server.stdout.readuntil(b"\r\n\r\n"), PATIENCE)
        return json.loads(await server.stdout.readexactly(int(header.split()[1])))

    assert "result" in await ask("initialize", {"processId": None, "capabilities": capabilities})
    assert "result" in await ask("shutdown", None)
    assert (await ask("workspace/symbol", {"query": ""}))["error"]["code"] == -32600
    await server.communicate(frame("exit", None))
    assert server.returncode == 0


async def test_opening_a_file_finds_that_the_remote_is_back(ada, start):
    calls = ada.home / "calls"
    unreachable = f"echo >> {calls}; echo 'connect: Network is unreachable' >&2; exit 255 #"
    ada.git("config", "remote.origin.uploadpack", unreachable, cwd=ada.clone)
    quicker = "from daimon_ls.lsp.session import sync; sync._BETWEEN_NUDGES_SECONDS = 8"
    editor = await start(ada, env={"DAIMON_LS_AUTOSYNC": "1"}, command=server_with(quicker))

    async def settled(count):
        await eventually(lambda: calls.exists() and len(calls.read_text()) >= count)
        await eventually(lambda: editor.state == "offline")

    await settled(1)
    editor.open("first.py", "")
    await settled(2)
    ada.git("config", "--unset", "remote.origin.uploadpack", cwd=ada.clone)
    for number in range(20):
        editor.open(f"{number}.py", "")
    await eventually(lambda: editor.state == "fresh")
    assert len(next(ada.home.rglob("sync.log")).read_text().splitlines()) == 2


def watches(pid):
    """The inodes that the process has asked Linux to watch."""
    lines = (line for info in Path(f"/proc/{pid}/fdinfo").iterdir() for line in _lines(info))
    return {int(line.split()[2][4:], 16) for line in lines if line.startswith("inotify ")}


def _lines(file):
    try:
        return file.read_text().splitlines()
    except OSError:
        return []


@pytest.mark.posix("it reads the watches in /proc")
async def test_under_wsl_files_are_watched_and_not_polled(solo, start):
    solo.write(decisions=[CAPPED])
    wsl = "import watchfiles.main; watchfiles.main._auto_force_polling = lambda: True"
    editor = await start(solo, command=server_with(wsl))
    await eventually(lambda: solo.store.stat().st_ino in watches(editor.process.pid))


@pytest.mark.posix("the table of mounts is Linux's")
def test_which_folders_are_on_a_windows_mount(tmp_path, monkeypatch):
    rows = ["/dev/sdc / ext4 rw", r"C:\134 /mnt/my\040c 9p rw", r"none /mnt/my\040c/t tmpfs rw"]
    (tmp_path / "mounts").write_text("\n".join(rows))
    monkeypatch.setattr(disks, "_MOUNTS", tmp_path / "mounts")
    folders = ("/home/ada", "/mnt/my c/Users", "/mnt/my c/t/x")
    assert [disks.is_windows_mount(Path(folder)) for folder in folders] == [False, True, False]


async def test_as_on_windows_no_watch_is_inside_the_team_directory(world, ada, start):
    bob = world.machine("Bob Stone")
    ada.write(decisions=[CAPPED])
    ada.sync()
    asked = bob.home / "watched"
    trees = f"""
        import watchfiles
        from daimon_ls.lsp.session import watcher, workspace
        watcher._WATCHES_TREES, workspace._POLL_SECONDS, real = True, 10**6, watchfiles.watch
        def watch(*paths, **options):
            with open({str(asked)!r}, "a") as file:
                file.write("".join(path + "\\n" for path in paths))
            return real(*paths, **options)
        watchfiles.watch = watch
    """
    editor = await start(bob, command=server_with(trees))
    await eventually(asked.exists)
    bob.run("team", "init", world.remote)
    await eventually(editor.lenses)
    await eventually(lambda: f"{bob.team_dir}\n" in asked.read_text())
    bob.plant("Cy", {"session_id": "c", "working_context": {"open_questions": ["refund_order?"]}})
    await eventually(lambda: editor.recall("refund"))
    assert f"{bob.team_dir}/" not in asked.read_text()
