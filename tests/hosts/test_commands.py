"""The installed commands, run as hosts run them."""

import json
import os

import pytest

from daimon_ls.hook import events
from daimon_ls.hosts import commands, table
from tests.hosts.test_install import ROOT, configuration
from tests.hosts.test_install import ada as ada
from tests.support.world import BIN

NOTE = "Amounts are cents"
PLUGIN = json.loads((ROOT / "claude-plugin" / "hooks" / "hooks.json").read_text())
IN_PLUGIN = PLUGIN["hooks"]["SessionStart"][0]["hooks"][0]["command"]
BARE_PATH = {"PATH": "/usr/bin:/bin"}
ON_PATH = {"PATH": f"{BIN}:/usr/bin:/bin"}


@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize(
    ("command", "env"),
    [
        (commands.posix_hook([str(BIN / "daimon-ls")]), BARE_PATH),
        (commands.posix_hook(["/on the host/it's here/daimon-ls"]), ON_PATH),
        (IN_PLUGIN, ON_PATH),
    ],
    ids=["a launcher without PATH", "a container", "the plugin"],
)
def test_notes_come_with_the_event_appended_as_a_here_document(ada, shell, command, env):
    ada.run("remember", NOTE)
    event = {"hook_event_name": "sessionStart", "conversation_id": "c"}
    event["workspace_roots"] = [str(ada.project)]
    done = ada.call(shell, "-c", f"{command} <<'END'\n{json.dumps(event)}\nEND", env=env)
    assert NOTE in json.loads(done.stdout)["additional_context"]


@pytest.mark.parametrize(
    "command",
    [commands.posix_hook(["/gone/daimon-ls"]), commands.posix_hook(["/bin/ls"]), IN_PLUGIN],
)
def test_the_command_succeeds_silently_when_the_program_is_gone_or_fails(ada, command):
    for shell in ("sh", "bash"):
        done = ada.call(shell, "-c", command, stdin="{}", env={"PATH": os.defpath})
        assert done.stdout == done.stderr == ""


@pytest.mark.posix("the server is started through sh")
@pytest.mark.parametrize(("folder", "env"), [(BIN, BARE_PATH), ("/on the host", ON_PATH)])
def test_the_server_starts_from_its_path_or_else_from_the_search_path(ada, folder, env):
    done = ada.call(*commands.server([f"{folder}/daimon-ls"]), "--help", env=env)
    assert "daimon-ls mcp" in done.stdout


@pytest.mark.posix("Windows has no such containers")
def test_installing_in_a_container_leaves_the_hosts_commands_alone(ada):
    on_host, path = ["/on the host/daimon-ls"], ada.home / ".gemini" / "settings.json"
    hooks = {event: [entry] for event, entry in table.hook_entries("gemini", on_host).items()}
    servers = {"daimon": table.server_entry("gemini", on_host)}
    path.parent.mkdir()
    path.write_text(json.dumps({"hooks": hooks, "mcpServers": servers}))
    before = configuration(ada)
    ada.run("agent", "install", "gemini", "--yes", env=ON_PATH)
    assert configuration(ada) == before
    assert "gemini" not in json.dumps(ada.json("doctor", env=ON_PATH)["problems"])
    ada.run("agent", "install", "gemini", "--yes", env=BARE_PATH)  # where they could not work
    assert "on the host" not in path.read_text()


@pytest.mark.windows
def test_on_windows_claude_code_and_cursor_get_a_command_that_can_follow_a_pipe(monkeypatch):
    monkeypatch.setattr(commands, "IS_WINDOWS", True)
    program = ["C:\\Users\\O'Neil\\daimon-ls.exe"]
    command = "& 'C:\\Users\\O''Neil\\daimon-ls.exe' hook 2>$null; exit 0"
    assert table.hook_command("cursor", program) == {"command": command}
    assert table.hook_command("claude", program) == {"command": command, "shell": "powershell"}


@pytest.mark.windows
def test_a_root_as_cursor_gives_it_on_windows():
    event = {"hook_event_name": "sessionStart", "workspace_roots": ["/c:/Users/ada", "/c:d/e"]}
    assert events.read(event).folders == ["c:/Users/ada", "/c:d/e"]


@pytest.mark.parametrize(
    "program",
    [
        ['/it\'s a "$name"; hook/daimon-ls'],
        ["C:/Users/O\u2019Neil/daimon-ls.exe"],
        ["/usr/bin/python3", *commands.AS_MODULE],
    ],
)
@pytest.mark.windows
def test_every_command_that_we_write_is_known_as_ours(program):
    for form in (commands.posix_hook, commands.powershell_hook, commands.piped_powershell_hook):
        assert commands.program_in_hook(form(program)) == program
    assert commands.program_in_server(commands.server(program)) == program
