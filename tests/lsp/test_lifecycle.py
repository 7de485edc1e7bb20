"""The server as a process: its streams, its end, its resources and its failures."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from daimon_ls.system import logs
from tests.lsp.editor import PATIENCE, eventually, marked, path_of
from tests.support.world import BIN, is_private

CAPPED = "charge_card stops after three attempts"


def server_with(patch):
    """The real server, after some lines that make the layer below it misbehave."""
    serve = "from daimon_ls.lsp.main import serve; serve()"
    return [sys.executable, "-c", f"{textwrap.dedent(patch)}\n{serve}"]


def frame(method, params, **number):
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **number}).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


@pytest.mark.windows
async def test_children_and_prints_leave_the_stream_alone(solo, start):
    solo.write(decisions=[CAPPED])
    noisy = """
        import subprocess, sys
        from daimon_ls.memory.read import hover
        real = hover.hover
        def noisy(*args):
            print("Content-Length: 900\\r\\n\\r", flush=True)
            subprocess.run([sys.executable, "-c", "print('stray'); open(0).read()"])
            return real(*args)
        hover.hover = noisy
    """
    editor = await start(solo, command=server_with(noisy))

    for _ in range(5):
        assert CAPPED in await eventually(lambda: editor.hover(marked("charge_card")))


@pytest.mark.windows
async def test_a_failing_handler_answers_empty_and_logs_no_text(solo, start):
    solo.write(decisions=[CAPPED])
    failing = """
        from daimon_ls.memory.read import file_notes, hover, recall
        def fail(*args, **options):
            raise ValueError(args)
        hover.hover = file_notes.file_notes = file_notes.notes_at = recall.find = fail
    """
    editor = await start(solo, command=server_with(failing))
    await editor.command("brief")

    assert await editor.hover(marked("charge_card")) is None
    assert await editor.lenses() == await editor.symbols("zanzibar") == []
    assert await editor.actions(marked("charge_card")) == {} and editor.said == []
    assert await editor.command("recall", query="zanzibar") is None
    assert "failed unexpectedly" in editor.said[0]

    await eventually(lambda: len(editor.failures) == 5)
    [file] = solo.home.rglob("server.log")
    logged = file.read_text() + "".join(editor.failures)
    assert "ValueError" in logged and "zanzibar" not in logged and "charge_card" not in logged
    assert is_private(file)
    editor.log_messages.clear()


@pytest.mark.windows
def test_the_log_is_bounded(tmp_path):
    fill = f"""
        from pathlib import Path
        from daimon_ls.lsp.protocol import log
        log.silence_libraries()
        log.to_file(Path({str(tmp_path / "server.log")!r}))
        for _ in range(2000):
            log.info("x" * 1000)
    """
    subprocess.run([sys.executable, "-c", textwrap.dedent(fill)], check=True)

    assert 0 < sum(file.stat().st_size for file in tmp_path.iterdir()) <= 2 * logs.MAX_BYTES


@pytest.mark.windows
async def test_malformed_messages_are_answered_and_survived(solo, start):
    solo.write(decisions=[CAPPED])
    editor = await start(solo)

    editor.process.stdin.write(b"Content-Length: 3\r\n\r\n{x}")
    nowhere = types.HoverParams(types.TextDocumentIdentifier("x"), types.Position(0, 0))
    object.__setattr__(nowhere.position, "line", -1)
    with pytest.raises(JsonRpcInvalidParams):
        await editor.text_document_hover_async(nowhere)
    for command, arguments in (("daimon.nothing", []), ("daimon.brief", ["text"])):
        assert await editor.execute(types.Command("", command, arguments=arguments)) is None
    for name, arguments in (("recall", {"limit": 0}), ("showNotes", {}), ("forget", {})):
        assert await editor.command(name, **arguments) is None

    assert len(editor.said) == 5 and await eventually(editor.lenses)


@pytest.mark.windows
async def test_every_advertised_command_exists(solo, start):
    editor = await start(solo)
    commands = editor.offers.execute_command_provider.commands

    for command in commands:
        await editor.execute(types.Command("", command))

    assert "daimon.retire" in commands and not any(
        "no command" in message for message in editor.said
    )


@pytest.mark.windows
def test_initialize_imports_nothing_that_reads_notes(solo):
    greeting = frame("initialize", {"processId": None, "capabilities": {}}, id=1)
    text = greeting.decode().replace(os.linesep, "\n")  # as a pipe for text takes it

    done = solo.run("serve", stdin=text, env={"PYTHONPROFILEIMPORTTIME": "1"}, code=1)

    assert "hoverProvider" in done.stdout and "pygls" in done.stderr
    for heavy in ("daimon_ls.memory.memory", "sqlite3", "tree_sitter", "watchfiles"):
        assert heavy not in done.stderr


def slow_remote(machine):
    """Makes the remote wait at every contact until the returned gate exists."""
    gate, reached = machine.home / "gate", machine.home / "reached"
    script = machine.home / "slow-upload-pack"
    script.write_text(
        f"#!/bin/sh\ntouch '{reached}'\nfor i in $(seq 900); do\n"
        f"[ -e '{gate}' ] && exec git upload-pack \"$@\"\nsleep 0.1\ndone\n"
    )
    script.chmod(0o755)
    machine.git("config", "remote.origin.uploadpack", script, cwd=machine.clone)
    return gate, reached


async def test_the_editor_dies_and_a_running_sync_finishes(ada, bob, start):
    ada.write(decisions=[CAPPED])
    ada.sync()
    bob.write(decisions=["refund_order is idempotent"])
    gate, reached = slow_remote(bob)
    editor = await start(bob, env={"DAIMON_LS_AUTOSYNC": "1"})
    await eventually(reached.exists)
    assert await eventually(editor.lenses)  # nothing waits for the remote

    editor.process.stdin.close()
    assert await asyncio.wait_for(editor.process.wait(), PATIENCE) == 1

    assert bob.recall("attempts") == []
    gate.touch()
    assert await eventually(lambda: bob.recall("attempts")) == [CAPPED]


def test_the_server_ends_though_its_input_stays_open(solo):
    editor = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with editor, subprocess.Popen([BIN / "daimon-ls", "serve"], env=solo.env, **pipes) as server:
        server.stdin.write(frame("initialize", {"processId": editor.pid, "capabilities": {}}, id=1))
        server.stdin.write(frame("workspace/symbol", {"query": ""}, id=2))
        server.stdin.flush()
        heard = b""
        while b'"id": 2' not in heard:
            heard += os.read(server.stdout.fileno(), 65536)

        editor.communicate()

        assert server.wait(PATIENCE) == 1


def resources(pid):
    process = Path(f"/proc/{pid}")
    children = "".join(file.read_text() for file in process.glob("task/*/children"))
    pages = int((process / "statm").read_text().split()[1])
    return len(children.split()), len(os.listdir(process / "fd")), pages * 4096 / 1e6


async def test_two_hundred_syncs_leave_nothing_behind(ada, start):
    ada.write(decisions=[CAPPED])
    # Every sync starts a process. To save minutes, only each twentieth goes on to run Python.
    python = ada.home / "python"
    python.write_text(
        f"#!/bin/sh\necho >> ~/syncs\n[ $(($(wc -l < ~/syncs) % 20)) = 0 ] &&"
        f" exec '{sys.executable}' \"$@\"\nread request; echo '{{\"result\": []}}'\n"
    )
    python.chmod(0o755)
    editor = await start(ada, command=server_with(f"import sys; sys.executable = {str(python)!r}"))
    await eventually(editor.lenses)

    async def after(syncs):
        for _ in range(syncs):
            assert (await editor.command("sync"))["state"] == "fresh"
        return await eventually(lambda: resources(editor.process.pid), lambda now: now[0] == 0)

    _, descriptors, megabytes = await after(20)
    _, later_descriptors, later_megabytes = await after(180)

    assert later_descriptors <= descriptors + 10 and later_megabytes <= megabytes + 5
    assert editor.statuses[-1].unpushed == 0


async def test_four_servers_start_together_with_no_index(solo, start):
    solo.daimon_write(decisions=[CAPPED])

    editors = await asyncio.gather(*(start(solo) for _ in range(4)))

    for editor in editors:
        assert await eventually(editor.lenses)


@pytest.mark.windows
async def test_long_indexing_shows_progress_and_holds_up_nothing(solo, start):
    solo.run("remember", CAPPED)  # the lens of a working note would wait for git
    solo.run("notes")
    gate = solo.home / "gate"
    slow = f"""
        import os, time
        from daimon_ls.memory.read import keep_current
        def slow(memory, on_progress, on_change):
            while not os.path.exists({str(gate)!r}):
                on_progress(1, 4)
                time.sleep(0.05)
        keep_current.keep_current = slow
    """
    editor = await start(solo, command=server_with(slow))

    [reports] = await eventually(lambda: [r for r in editor.progress_reports.values() if r])
    assert (reports[0].title, reports[0].percentage) == ("Indexing team memory", 25)
    assert CAPPED in await eventually(lambda: editor.hover(marked("charge_card")))
    assert await editor.lenses() and await editor.symbols("attempts")

    gate.touch()
    await eventually(lambda: reports[-1].kind == "end")


async def test_a_deleted_cache_is_rebuilt(solo, start):
    solo.write(decisions=[CAPPED])
    editor = await start(solo)
    await eventually(editor.lenses)

    shutil.rmtree(solo.home / ".cache")
    solo.daimon_write("s2", decisions=["refund_order is idempotent"])

    await eventually(editor.lenses, lambda found: len(found) == 2)
    assert CAPPED in path_of((await editor.command("brief"))["uri"]).read_text()


@pytest.mark.windows
async def test_where_files_cannot_be_watched_they_are_polled(solo, start):
    no_watches = """
        import watchfiles
        def watch(*paths, **options):
            raise OSError("OS file watch limit reached")
        watchfiles.watch = watch
    """
    editor = await start(solo, command=server_with(no_watches))
    assert await editor.lenses() == []

    solo.write(decisions=[CAPPED])

    assert await eventually(editor.lenses)
