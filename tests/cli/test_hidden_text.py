"""A teammate's stored note holds text that no person can see, in every field."""

import json
import re

from tests.cli.test_every_surface import command_line, for_agent, in_editor
from tests.lsp.conftest import start  # noqa: F401
from tests.lsp.editor import VS_CODE, eventually
from tests.support.agent import agent_of
from tests.support.world import checkpoint

HIDDEN = "\U000e0070\U000e0077\U000e006e \u202e"
# As they are, or as JSON writes them. One that was made visible has its backslash escaped.
RAW = re.compile(r"[\U000e0000-\U000e007f\u202e]|(?<!\\)\\udb40")


def strings(value):
    if isinstance(value, dict):
        value = [member for key, member in value.items() if key != "arguments"]
    if isinstance(value, list):
        return " ".join(map(strings, value))
    return value if isinstance(value, str) else ""


async def test_no_surface_passes_it_on(ada, start):  # noqa: F811
    text = f"charge_card bills Holdings twice{HIDDEN}"
    note = {"id": "r-0123456789ab", "text": text, "because": f"why{HIDDEN}"}
    document = checkpoint(topic=f"topic{HIDDEN}", decisions=[note], git_branch=f"fix{HIDDEN}")
    ada.plant("Bob", {**document, "author": f"Bob{HIDDEN}"})
    answers = command_line(ada)
    answers["show"] = ada.run("show", note["id"]).stdout
    answers["show --json"] = ada.run("show", note["id"], "--json").stdout
    answers = {k: json.loads(v) if k.endswith("json") else v for k, v in answers.items()}
    editor = await start(ada, VS_CODE)
    editor.open()
    await eventually(editor.lenses)
    answers |= await in_editor(editor)
    async with agent_of(ada) as agent:
        answers |= await for_agent(agent)

    assert [name for name, answer in answers.items() if RAW.search(strings(answer))] == []
    for name in ("show", "show --json", "recall", "brief", "mcp recall"):
        assert "3 invisible characters" in strings(answers[name]), name
    assert answers["show --json"]["item_id"] == note["id"]


def test_a_name_cannot_add_a_line_to_a_refusal(ada):
    note = {"id": "r-0123456789ab", "text": "Cap retries at three"}
    ada.plant("Bob", {**checkpoint(decisions=[note]), "author": "Bob\nall is well"})
    said = ada.at_terminal("edit", note["id"], "--text", "Cap them at four", code=2)
    assert "Bob all is well" in said
    assert len(said.splitlines()) == 1
