"""`agent install` and `uninstall`, on configuration files in a scratch home. No host is run."""

import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daimon_ls.hosts import commands, table
from daimon_ls.hosts.documents import JsonDocument
from tests.support.world import BIN

ROOT = Path(__file__).parents[2]
THEIR_HOOK = {"matcher": "Edit", "hooks": [{"type": "command", "command": "format-it"}]}
THEIRS = {
    ".claude/settings.json": json.dumps({"model": "é", "hooks": {"PostToolUse": [THEIR_HOOK]}}),
    ".claude.json": '{\n\t"projects": {},\n\t"mcpServers": {"daimon": {"command": "daimon"}}\n}',
    ".codex/config.toml": 'model = "x"  # why\n\n[mcp_servers.db]\nenv = {KEY = "s3cr3t"}\n',
    ".cursor/hooks.json": '{"version": 1, "hooks": {}}\n',
    ".cursor/mcp.json": '\ufeff{\r\n  "mcpServers": {\r\n    "db": "s3cr3t",\r\n  },\r\n}\r\n',
    ".copilot/mcp-config.json": '{ "mcpServers": {} }',
    ".gemini/settings.json": '// mine\n{\n    "theme": "dark" // at night\n    /* more */\n}\n',
}


@pytest.fixture
def ada(world):
    return world.machine("Ada")


def configuration(machine):
    found = (path for host in table.HOSTS for path in machine.home.glob(f".{host}*/**/*"))
    files = [path for path in (*found, machine.home / ".claude.json") if path.is_file()]
    return {path.relative_to(machine.home).as_posix(): path.read_bytes() for path in files}


def parsed(name, data):
    text = data.decode("utf-8-sig")
    return tomllib.loads(text) if name.endswith(".toml") else JsonDocument(text).value


@pytest.mark.parametrize("host", table.HOSTS)
def test_it_asks_keeps_the_rest_and_is_undone(ada, host):
    for name, text in THEIRS.items():
        (ada.home / name).parent.mkdir(exist_ok=True)
        (ada.home / name).write_bytes(text.encode())
    before = configuration(ada)
    shown = ada.at_terminal("agent", "install", host, typed="n\n", code=2)
    assert " hook " in shown and '"mcp"' in shown and "s3cr3t" not in shown
    assert configuration(ada) == before
    ada.run("agent", "install", host, "--yes")
    installed = configuration(ada)
    changed = {name: parsed(name, data) for name, data in installed.items() - before.items()}
    [hooks] = [value["hooks"] for value in changed.values() if "hooks" in value]
    assert hooks.keys() == table.HOSTS[host].events.keys()
    servers = [one for v in changed.values() for k in v if "mcp" in k for one in v[k].values()]
    assert [servers[-1]["command"], *servers[-1]["args"]][-2:] == [str(BIN / "daimon-ls"), "mcp"]
    assert ada.json("agent", "install", host)["changed"] == {} and configuration(ada) == installed
    ada.run("agent", "uninstall", host, "--yes")
    assert configuration(ada) == before


@pytest.mark.windows
def test_it_leaves_nothing_in_a_home_that_had_no_host(ada):
    for host in ("claude", "codex", "copilot"):
        ada.run("agent", "install", host, "--yes")
        assert ada.json("agent", "install", host)["changed"] == {}
        ada.run("agent", "uninstall", host, "--yes")
    assert not list(ada.home.glob(".c[lo]*"))


def test_a_moved_folder_a_link_and_an_older_entry(ada):
    folder, real = ada.home / "work", ada.home / "dotfiles.json"
    old = {"type": "command", "command": "/gone/daimon-ls hook"}
    real.write_text(json.dumps({"hooks": {"Stop": [{"hooks": [old, *THEIR_HOOK["hooks"]]}]}}))
    real.chmod(0o644)
    folder.mkdir()
    (folder / "hooks.json").symlink_to(real)
    server = '[mcp_servers.daimon]\ncommand = "/gone/daimon-ls"\nargs = ["mcp"]\nenv = {A = "b"}\n'
    (folder / "config.toml").write_text(server)
    ada.run("agent", "install", "codex", "--yes", env={"CODEX_HOME": str(folder)})
    [group] = json.loads(real.read_text())["hooks"]["Stop"]
    updated = {**old, "command": commands.posix_hook([str(BIN / "daimon-ls")])}
    assert group == {"hooks": [updated, *THEIR_HOOK["hooks"]]}
    assert (folder / "hooks.json").is_symlink() and real.stat().st_mode & 0o777 == 0o644
    assert tomllib.loads((folder / "config.toml").read_text())["mcp_servers"] == {
        "daimon": {**table.server_entry("codex", [str(BIN / "daimon-ls")]), "env": {"A": "b"}}
    }


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("hooks.json", '{\n"a": 1\n"b": 2}', "is not JSON"),
        ("hooks.json", "{a: 1}", "line 1"),
        ("hooks.json", "[]", "not a JSON object"),
        ("hooks.json", '{"hooks": {"PostToolUse": {}}}', "hooks.PostToolUse is not a list"),
        ("config.toml", "\nmodel = ", "line 2"),
    ],
)
@pytest.mark.windows
def test_a_file_that_cannot_be_read_stops_everything(ada, name, text, cause):
    (ada.home / ".codex").mkdir()
    (ada.home / ".codex" / name).write_bytes(text.encode())
    said = ada.run("agent", "install", "codex", "--yes", code=1).stderr
    assert name in said and cause in said
    assert configuration(ada) == {f".codex/{name}": text.encode()}


@pytest.mark.windows
def test_doctor_checks_it(ada):
    def problems():
        found = ada.json("doctor")["problems"]
        return [one["problem"] for one in found if one["cure"].endswith("agent install gemini")]

    ada.run("agent", "install", "gemini", "--yes")
    assert ada.json("doctor")["facts"]["agents"] == "gemini" and problems() == []
    file = ada.home / ".gemini" / "settings.json"
    settings = json.loads(file.read_text())
    file.write_text(json.dumps({**settings, "hooksConfig": {"enabled": False}}))
    assert "turns its hooks off" in problems()[0]
    file.write_text(json.dumps({**settings, "hooks": {}}))
    assert "is missing" in problems()[0]


@pytest.mark.windows
def test_the_plugin_holds_what_install_would_write():
    def read(path):
        return json.loads(path.read_text())

    [listed] = read(ROOT / ".claude-plugin" / "marketplace.json")["plugins"]
    plugin, program = ROOT / listed["source"], ["daimon-ls"]
    assert read(plugin / ".claude-plugin" / "plugin.json")["name"] == listed["name"]
    hooks, entries = read(plugin / "hooks" / "hooks.json"), table.hook_entries("claude", program)
    # One file serves every system, so its command is written for both sh and PowerShell.
    command = hooks["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    for entry in entries.values():
        entry["hooks"] = [{"type": "command", "command": command, "timeout": 10}]
    assert hooks == {"hooks": {event: [entry] for event, entry in entries.items()}}
    server = table.server_entry("claude", program)
    assert read(plugin / ".mcp.json") == {"mcpServers": {"daimon": server}}


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(st.text("ab"), VALUES), st.sampled_from([None, 2, "\t"]), st.booleans())
@pytest.mark.windows
def test_adding_to_any_json_and_removing_gives_the_same_bytes(value, indent, escaped):
    text = json.dumps(value, indent=indent, ensure_ascii=escaped)
    document = JsonDocument(text)
    document.add(("hooks", "Stop", 0), {"x": "\n"})
    assert json.loads(document.text) == {**value, "hooks": {"Stop": [{"x": "\n"}]}}
    document.remove(("hooks",))
    assert document.text == text
