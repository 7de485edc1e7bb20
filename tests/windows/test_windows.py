"""What only Windows does. `make test-windows` runs these beside the portable tests."""

import json
import os
import subprocess
import sys
import threading
import winreg

import pytest

from daimon_ls.system import files, git
from daimon_ls.system.state_files import StateFile
from daimon_ls.team.clone import stale_locks
from daimon_ls.team.membership import rejoin
from tests.support.agent import call_tool
from tests.support.world import BIN, checkpoint
from tests.team.helpers import finish, start, wait_until

pytestmark = pytest.mark.windows

HOLD = """
import sys, pathlib
from daimon_ls.system import files
with files.locked(pathlib.Path(sys.argv[1])):
    print("held", flush=True)
    sys.stdin.read()
"""


def test_a_lock_excludes_and_dies_with_its_process(tmp_path):
    lock, pipes = tmp_path / "lock", dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", HOLD, lock], **pipes) as holder:
        holder.stdout.readline()
        with pytest.raises(TimeoutError), files.locked(lock, 0.1):
            pass
        holder.kill()
    with files.locked(lock, 60):
        pass


def test_writers_at_once_are_all_kept(solo):
    texts = [f"Parallel note {number}" for number in range(4)]
    for writer in [start(solo, "remember", text) for text in texts]:
        finish(writer)
    assert sorted(solo.recall("parallel")) == texts


def test_a_write_waits_for_a_reader_and_then_gives_up_whole(tmp_path):
    state = StateFile(tmp_path / "state.json")
    state.write({"n": 1})
    with open(state.path) as reader:
        with pytest.raises(PermissionError):
            state.write({"n": 2})
        assert state.read()["n"] == 1 and os.listdir(tmp_path) == ["state.json"]
        threading.Timer(0.2, reader.close).start()
        state.write({"n": 3})
    assert state.read()["n"] == 3


def test_a_clone_that_cannot_be_renamed_is_left_whole(tmp_path, monkeypatch):
    """Wine renames a folder around an open file, so Windows' refusal is imitated."""
    clone, fresh, rename = tmp_path / "clone", tmp_path / "fresh", os.rename
    for folder in (clone, fresh):
        files.write_atomic(folder / "authors" / "a.json", folder.name.encode())
    refusals = [PermissionError(13, "Access is denied")] * 10**4

    def refusing(*paths):
        if refusals:
            raise refusals.pop()
        rename(*paths)

    monkeypatch.setattr(os, "rename", refusing)
    with pytest.raises(OSError, match="close any program"):
        rejoin._swap(clone, fresh, tmp_path / "aside")
    assert sorted(os.listdir(tmp_path)) == ["clone", "fresh"]
    del refusals[3:]
    rejoin._swap(clone, fresh, tmp_path / "aside")
    assert (clone / "authors" / "a.json").read_text() == "fresh"


def test_the_locks_of_a_running_git_are_told_from_a_dead_ones(tmp_path):
    (tmp_path / ".git").mkdir()
    lock = tmp_path / ".git" / "index.lock"
    with pytest.raises(KeyboardInterrupt), stale_locks.guard(tmp_path, local=True):
        lock.touch()
        stale_locks.sweep(tmp_path)
        assert lock.exists()
        raise KeyboardInterrupt
    stale_locks.sweep(tmp_path)
    assert not lock.exists()


def test_a_silent_git_is_ended(tmp_path, monkeypatch):
    monkeypatch.setattr(git, "_command_line", lambda args: [sys.executable, "-c", *args])
    echo = "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read())"
    assert git.run(tmp_path, [echo], {}, patience=60, stdin=b"a\r\n\x1a\n").out == b"a\r\n\x1a\n"
    assert git.run(tmp_path, ["import time; time.sleep(600)"], {}, patience=1).code is None


def test_nul_is_no_person(solo):
    item_id = solo.json("remember", "Is NUL a person?", "--kind", "question")["item_id"]
    command, options = [BIN / "daimon-ls", "resolve", item_id], {"capture_output": True}
    with open("NUL") as nul:
        assert nul.isatty()
        done = subprocess.run(command, stdin=nul, cwd=solo.project, env=solo.env, **options)
    assert done.returncode == 2 and b"terminal" in done.stderr


def test_every_spelling_of_a_path_is_one_file(solo):
    solo.project = solo.project.rename(solo.home / "José's shop")
    file = solo.project / "billing" / "retry.py"
    solo.run("remember", "Pinned by a drive letter", "--at", f"{file}:4-6")
    drive, rest = os.path.splitdrive(file)
    spellings = ("billing\\retry.py", "BILLING/Retry.py", drive.swapcase() + rest, file.as_posix())
    for path in spellings:
        [note] = solo.json("notes", path)
        assert (note["location"]["path"], note["location"]["start"]) == ("billing/retry.py", 4)
    assert solo.recall("drive", cwd=str(solo.project).swapcase()) == ["Pinned by a drive letter"]
    assert "drive letter" in call_tool(solo, "notes_for_file", path=str(file))
    assert "outside" in solo.run("notes", "C:\\windows\\win.ini", code=1).stderr


def test_the_hook_takes_a_path_as_windows_agents_write_it(solo):
    solo.run("remember", "Reintenta tres veces, no más", "--at", "billing/retry.py:4-6")
    file = str(solo.project / "billing" / "retry.py")
    event = {
        "session_id": "s1",
        "cwd": str(solo.project),
        "hook_event_name": "PostToolUse",
        "tool_name": "Read",
        "tool_input": {"file_path": file[0].lower() + file[1:]},
    }
    answer = json.loads(solo.hook(stdin=event, cwd=solo.home).stdout)
    assert "no más" in answer["hookSpecificOutput"]["additionalContext"]


def test_doctor_names_a_path_that_is_too_long(solo):
    deep = solo.team_dir / "team" / "projects" / ("p" * 120) / "authors" / ("a" * 120)
    os.makedirs(f"\\\\?\\{deep}")
    with open(f"\\\\?\\{deep}\\s1.json", "w") as file:
        file.write("{}")
    key = r"SYSTEM\CurrentControlSet\Control\FileSystem"
    for enabled in (1, 0):
        with winreg.CreateKey(winreg.HKEY_LOCAL_MACHINE, key) as settings:
            winreg.SetValueEx(settings, "LongPathsEnabled", 0, winreg.REG_DWORD, enabled)
        assert ("LongPathsEnabled" in solo.run("doctor").stdout) is not bool(enabled)


def test_a_large_index_is_made_by_child_processes(solo):
    for number in range(850):
        solo.plant("Bob", checkpoint(f"s{number}", f"Topic{number}"), None, solo.team_dir / "local")
    assert solo.recall("topic849", "--all-projects") == ["Topic849"]


def test_a_detached_child_outlives_its_parent(solo):
    detach = (
        "import os; from daimon_ls.system import spawn; "
        "spawn.start('status', {'root': os.getcwd()}, {}, detached=True); os._exit(0)"
    )
    solo.call(sys.executable, "-c", detach)
    wait_until(lambda: list(solo.home.glob(".cache/daimon-ls/index/*.sqlite")))
