"""The hook and the tools, with hosts as they really behave."""

import json
import subprocess
from pathlib import Path

import pytest

from daimon_ls.hook import events
from daimon_ls.mcp import arguments, server
from daimon_ls.model.errors import BadInput
from tests.hook.test_hook import CAP, FILE, call, starting, told
from tests.support.people import CHARGE, Member
from tests.support.world import BIN


@pytest.fixture
def ada(world):
    return Member(world.machine("Ada", team=False))


def test_input_that_stays_open_and_has_two_byte_order_marks(ada):
    ada.remember(CAP, "--at", CHARGE)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([BIN / "daimon-ls", "hook"], env=ada.machine.env, **pipes) as hook:
        hook.stdin.write(f"\ufeff\ufeff{json.dumps(call(ada.machine, 'Read'))}\n".encode())
        hook.stdin.flush()
        assert CAP.encode() in hook.stdout.read()


def touched(cwd, command, **fields):
    event = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "cwd": str(cwd), **fields}
    found = events.read({**event, "tool_input": {"command": command}})
    return [Path(touch.path) for touch in found.touches] if found else []


def test_shell_commands_find_their_file(ada):
    root = ada.machine.project
    commands = [f"{start} {FILE}" for start in ("rm -f", "git rm", "echo | tee", "LC_ALL=C cat")]
    for command in (*commands, f"perl -pi -e s/a/b/ {FILE}", "cat billing/r*.py"):
        assert touched(root, command) == [root / FILE], command
    for cwd in (root, root / "billing"):
        assert touched(cwd, "cd billing && cat retry.py") == [root / FILE]


def test_codex_does_not_say_where_a_command_ran(ada):
    root = ada.machine.project
    (root / "retry.py").write_text("OTHER = 1\n")
    for output, paths in (
        ("def charge_card(order):\n", [root / FILE]),
        ("OTHER = 1\n", [root / "retry.py"]),
        ("", []),
    ):
        assert touched(root, "cat retry.py", turn_id="t", tool_response=output) == paths
    assert touched(root, "sed -i s/a/b/ retry.py", turn_id="t") == []


def test_an_agent_is_told_once_when_its_note_changes(ada):
    machine = ada.machine
    pinned, broad = ada.remember(CAP, "--at", CHARGE), ada.remember("Amounts are whole cents")
    assert "whole cents" in told(machine, starting(machine, "s", "startup"))

    def next_tool():
        return told(machine, call(machine, "Read", "s", file_path=str(machine.project / "none")))

    assert next_tool() == ""
    ada("edit", pinned, "--because", "the gateway bans us")
    assert "the gateway bans us" in next_tool() and next_tool() == ""
    ada("retire", pinned)
    ada("forget", broad, "--yes")
    assert "retired" in (said := next_tool()) and "withdrawn" in said and "cents" not in said
    assert next_tool() == ""


def test_a_subagent_gets_the_notes_again(ada):
    ada.remember(CAP)
    start = starting(ada.machine, "s", "startup")
    told(ada.machine, start)
    said = told(ada.machine, {**start, "hook_event_name": "SubagentStart", "agent_id": "a"})
    assert CAP in said and "lasting decision" not in said


def test_the_rest_of_a_call_inside_an_argument():
    schema = {"properties": {"text": {"type": "string"}, "because": {"type": "string"}}}
    rest = '</text><parameter name="because">banks'
    for broken in (rest, "</text>\n<because>banks</because>", "</text></invoke>"):
        with pytest.raises(BadInput, match="markup"):
            arguments.tidy("remember", schema, {"text": f"Cap retries{broken}"})
    for honest in (f"Refuse `{rest}`", "Close each label with </text> in SVG"):
        assert arguments.tidy("remember", schema, {"text": honest}) == ({"text": honest}, [])


def test_a_root_on_a_network_share_keeps_its_host():
    assert server._path_of("file://server/share/a%20b") == Path("//server/share/a b")
    assert server._path_of("file://localhost/srv") == Path("/srv")
