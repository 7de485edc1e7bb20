"""A rule that one person tells their agent warns a teammate's agent, once it is accepted."""

import json

import pytest

from tests.agents.conftest import run_host
from tests.support.world import files_holding, history_of

FILE = "billing/retry.py"
QUOTE = "never refund by the order's own id, because the zebra gateway reuses it"
RULE = "refund_order refunds by the payment id only"
SUGGESTION = {"text": RULE, "quote": QUOTE, "at": ["billing/"], "when": ["refund(order.id)"]}
OLD, NEW = "    return gateway.refund(order.payment_id)", "    return gateway.refund(order.id)"


def gemini(machine, model, prompt, act):
    """Run one session in which the model does that, and return its requests."""
    (machine.home / ".gemini").mkdir()
    settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
    settings["privacy"] = {"usageStatisticsEnabled": False}
    (machine.home / ".gemini" / "settings.json").write_text(json.dumps(settings))
    machine.run("agent", "install", "gemini", "--yes")
    edit = {"file_path": FILE, "old_string": OLD, "new_string": NEW, "instruction": "By id"}
    name, given = ("mcp_daimon_remember", SUGGESTION) if act == "suggest" else ("replace", edit)
    requests = []

    def script(path, request):
        is_turn, part = "stream" in path, {"text": "OK"}
        if is_turn:
            part = part if requests else {"functionCall": {"name": name, "args": given}}
            requests.append(json.dumps(request))
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        answer = {"candidates": [candidate], "totalTokens": 100}
        return [answer] if is_turn else answer

    model.script = script
    variables = {"GOOGLE_GEMINI_BASE_URL": model.url, "GEMINI_API_KEY": "none"}
    options = ("--model", "gemini-2.5-pro", "--yolo", "--skip-trust")
    run_host(machine, "gemini", *options, "--prompt", prompt, **variables)
    return requests


def codex(machine, model, prompt, act):
    """Run one session in which the model does that, and return its requests."""
    config = machine.home / ".codex" / "config.toml"
    config.parent.mkdir()
    config.write_text(
        'model = "gpt-5.5"\nmodel_provider = "scripted"\n\n[model_providers.scripted]\n'
        f'name = "scripted"\nbase_url = "{model.url}"\nwire_api = "responses"\n'
    )
    machine.run("agent", "install", "codex", "--yes")
    with config.open("a") as file:  # as when its user has chosen to always allow the tool
        file.write("required = true\nstartup_timeout_sec = 60\n")
        file.write('\n[mcp_servers.daimon.tools.remember]\napproval_mode = "approve"\n')
    patch = f"*** Begin Patch\n*** Update File: {FILE}\n@@\n-{OLD}\n+{NEW}\n*** End Patch\n"
    calls = [{"type": "custom_tool_call", "name": "apply_patch", "input": patch}]
    if act == "suggest":
        call = {"type": "function_call", "namespace": "mcp__daimon", "name": "remember"}
        call["arguments"] = json.dumps(SUGGESTION)
        search = {"type": "tool_search_call", "execution": "client"}  # it loads MCP tools late
        calls = [{**search, "arguments": {"query": "daimon remember"}}, call]
    requests = []

    def script(_, request):
        said = [{"type": "output_text", "text": "Done."}]
        done = {"type": "message", "role": "assistant", "content": said}
        item = {**calls.pop(0), "call_id": f"call{len(requests)}"} if calls else done
        requests.append(json.dumps(request))
        return [
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": f"r{len(requests)}"}},
        ]

    model.script = script
    options = ("--dangerously-bypass-hook-trust", "--sandbox", "workspace-write")
    run_host(machine, "codex", "exec", *options, prompt)
    return requests


@pytest.mark.parametrize("host", [gemini, codex])
def test_from_a_prompt_to_a_warning(world, ada, bob, model, host):
    for machine in (ada, bob):
        with (machine.home / ".daimon" / "env").open("a") as env:
            env.write("DAIMON_LS_AUTOSYNC=0\n")
    before, *_, after = host(ada, model, f"Tidy up, and {QUOTE}.", "suggest")
    assert "states a lasting decision" in before
    assert "suggested i-" in after, json.loads(after).get("input", [after])[-1]
    [suggestion] = ada.json("review")
    assert (suggestion["review"], suggestion["quote"]) == ("suggested", QUOTE)
    ada.sync()
    assert RULE not in history_of(world.remote)

    ada.at_terminal("review", typed="c")
    ada.sync()
    bob.sync()
    before, after = host(bob, model, "Refund by id", "break the rule")
    assert NEW in (bob.project / FILE).read_text()
    assert after.count(RULE) > before.count(RULE)
    assert not files_holding("zebra", bob.home) and "zebra" not in history_of(world.remote)
