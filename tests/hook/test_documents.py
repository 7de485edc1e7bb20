"""What an agent is given of the checkout's documents, by the hook and by the MCP server."""

import json
import time

import pytest
from mcp import types

from daimon_ls import settings
from daimon_ls.memory.change import files_with_notes, for_agents
from tests.hook.test_hook import FILE, call, payloads
from tests.support.agent import agent_of
from tests.support.documents import CAP, NESTED, add, record

RULES = {
    "claude": (".claude/rules/a.md", "paths: ['billing/**']"),
    "cursor": (".cursor/rules/a.mdc", "globs: billing/**"),
    "copilot": (".github/instructions/a.instructions.md", "applyTo: 'billing/**'"),
}


def add_rules(machine):
    text = "---\n{}\n---\n# Written for {}\n\nKeep to the way of {}.\n"
    add(machine, {path: text.format(scope, host, host) for host, (path, scope) in RULES.items()})


def told(machine, host="claude", event=1):
    return machine.hook(stdin=json.dumps(payloads(host, machine.project)[event])).stdout


@pytest.mark.parametrize("host", ["claude", "cursor", "copilot", "vscode", "codex", "gemini"])
def test_the_hook_gives_only_the_rules_that_the_host_does_not_load(solo, host):
    add_rules(solo)
    answer, own = told(solo, host), "copilot" if host == "vscode" else host
    assert f"Written for {own}" not in answer
    assert ("Written for cursor" if own != "cursor" else "Written for copilot") in answer


def test_the_hook_gives_a_record_on_its_code_and_at_the_start(solo):
    add(solo)
    solo.run("documents")
    answer = told(solo)
    assert "three times" in answer and "2024-03-01" in answer and CAP in answer
    assert "perseveres" not in answer and "finance" not in answer
    start = told(solo, event=0)
    assert "three times" in start and "perseveres" not in start and "enqueues" not in start


@pytest.mark.parametrize(
    "path, text",
    [(CAP, record("2. Cap", "`charge_card` is new.")), (NESTED, "# Billing\n\nThis is new.\n")],
)
def test_the_cache_of_files_with_notes_misses_no_new_document(solo, become, path, text):
    become(solo)
    for_agents.update_files_with_notes(None, str(solo.project), [FILE])
    assert files_with_notes.read_current(settings.load(), solo.project)["empty"]
    time.sleep(0.05)  # a file's time can lag behind the clock by a tick
    add(solo, {path: text}, commit=False)
    solo.run("documents")
    assert "is new" in told(solo, "gemini")


async def test_mcp_answers(solo):
    add(solo)
    add_rules(solo)
    client = types.Implementation(name="claude-code", version="1")
    async with agent_of(solo, client_info=client) as agent:
        for lines in ({}, {"start_line": 4}):
            on_file = await agent.ask("notes_for_file", path=FILE, **lines)
            assert "three times" in on_file and "Written for cursor" in on_file
            assert "Written for claude" not in on_file
        assert "Written for claude" in await agent.ask("recall", query="claude")
        assert "3 decision records" in await agent.ask("brief")
        [cap] = solo.json("recall", "three times")
        said = await agent.ask("report_outdated", id=cap["item_id"], because="It tries five times")
        assert "until a person changes its file" in said
        add(solo, {CAP: record("2. Cap", "`charge_card` tries twice.")}, commit=False)
        shown = await agent.ask("show", id=cap["item_id"])
        assert "tries twice" in shown and "It tries five times" in shown


def test_a_changed_record_reaches_a_file_that_had_no_notes(solo, become):
    add(solo, {CAP: record("2. Cap", "Nothing is named here.")})
    become(solo)
    time.sleep(0.05)  # a newer file never counts as unchanged
    for_agents.update_files_with_notes(None, str(solo.project), [FILE])
    assert told(solo, "gemini") == ""
    add(solo, {CAP: record("2. Cap", "`charge_card` is named now.")}, commit=False)
    assert "is named now" in told(solo)


@pytest.mark.parametrize("new", ["21", "float(21)"])
def test_an_edit_of_a_file_without_notes_opens_them_only_for_a_trigger(solo, become, new):
    add(solo, {"tax.py": "def vat_rate():\n    return 20\n"})
    solo.run("remember", "Money is never a float", "--at", ".", "--when", "float(")
    become(solo)
    for_agents.update_files_with_notes(None, str(solo.project), ["tax.py"])
    add(solo, {"tax.py": f"def vat_rate():\n    return {new}\n"}, commit=False)
    edit = {"file_path": str(solo.project / "tax.py"), "old_string": "20", "new_string": new}
    done = solo.hook(stdin=call(solo, "Edit", **edit), env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert ("never a float" in done.stdout) == ("for_agents" in done.stderr) == ("float" in new)
