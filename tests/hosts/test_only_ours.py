"""Installing and uninstalling change only what is ours, in place, and completely or not at all."""

import errno
import json
import os
import shutil
import tomllib
from pathlib import Path

import pytest

from daimon_ls import settings
from daimon_ls.hosts import commands, install, table
from tests.hosts.test_install import THEIR_HOOK, configuration
from tests.hosts.test_install import ada as ada
from tests.support.world import BIN

pytestmark = pytest.mark.posix("the commands that it expects are those for sh")

FROZEN = Path(__file__).parents[1] / "data" / "frozen" / "3"
PROGRAM = [str(BIN / "daimon-ls")]
THEIR_COMMANDS = (
    "./setup.sh && daimon-ls hook",
    "/bin/setup&&/bin/daimon-ls hook",
    "daimon-ls hook; ./after.sh",
    "daimon-ls hook | tee log",
    "daimon-ls hook 2>/dev/null || true\n./after.sh",
    "DAIMON_AUTHOR=x daimon-ls hook",
    "A=/b/daimon-ls hook",
    "/usr/bin/timeout 5 daimon-ls hook",
    "/opt/not-daimon-ls hook",
    "$HOME/bin/daimon-ls hook",
    "echo 'daimon-ls hook",
    "/bin/sh -c './setup.sh; daimon-ls hook'",
    "& 'C:\\setup.exe'; & 'C:\\daimon-ls.exe' hook 2>$null; exit 0",
    commands.posix_hook(["/opt/daimon-ls"]) + " && ./after.sh",
)


def put(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(value if isinstance(value, str) else json.dumps(value, indent=2))


def read(path):
    return (tomllib if path.suffix == ".toml" else json).loads(path.read_text())


def change(host, installed=True):
    loaded = settings.load()
    install.apply(loaded, install.wanted(loaded, host, installed=installed))


@pytest.fixture
def here(ada, become):
    become(ada)
    return ada


@pytest.mark.parametrize("host", table.HOSTS)
def test_a_hook_that_only_holds_our_command_is_the_users(here, host):
    hooks = [{"type": "command", "command": command} for command in THEIR_COMMANDS]
    hooks += [{"type": "prompt", "prompt": "Run daimon-ls hook"}, "daimon-ls hook"]
    hooks += [{"bash": "daimon-ls hook", "powershell": "./mine.ps1"}]
    theirs = [*hooks, {"hooks": hooks}, {"hooks": []}]
    path, event = table.config_paths(host)[0], next(iter(table.HOSTS[host].events))
    put(path, {"version": 1, "hooks": {event: theirs}})
    before = configuration(here)
    change(host)
    assert read(path)["hooks"][event] == [*theirs, table.hook_entries(host, PROGRAM)[event]]
    change(host, installed=False)
    assert configuration(here) == before


@pytest.mark.parametrize(
    "server",
    [
        {"command": "uvx", "args": ["daimon-ls", "mcp"]},
        {"command": "docker", "args": ["exec", "-i", "dev", "/usr/bin/daimon-ls", "mcp"]},
        {"command": "sh", "args": ["-c", "./setup.sh && daimon-ls mcp"]},
    ],
)
def test_a_server_that_the_user_starts_in_their_own_way_stays(here, server):
    other = {"command": "daimon-ls", "args": ["mcp", "--project", "/other"]}
    path, theirs = here.home / ".claude.json", {"mcpServers": {"daimon": server, "other": other}}
    put(path, theirs)
    for installed in (True, False):
        change("claude", installed)
        assert read(path) == theirs


@pytest.mark.parametrize("host", table.HOSTS)
def test_what_a_release_installed_and_the_user_tuned_is_updated_in_place(here, host):
    shutil.copytree(FROZEN / "hosts" / host, here.home / f".{host}")
    shutil.copy(FROZEN / "hosts" / "claude.json", here.home / ".claude.json")
    record = (FROZEN / "state" / "agents.json").read_text()
    home = json.dumps(str(here.home))[1:-1]
    put(settings.load().state_dir / "agents.json", record.replace("/srv/sample/home1", home))
    hooks_file, servers_file = table.config_paths(host)
    value = read(hooks_file)
    for listed in value["hooks"].values():
        listed[0]["matcher"] = "Read"
        listed[0].get("hooks", listed)[0].update(timeout=99, statusMessage="Mine")
        listed.append(THEIR_HOOK)
    put(hooks_file, value)
    assert install.check(settings.load())[host]

    change(host)
    for listed in value["hooks"].values():
        listed[0].get("hooks", listed)[0].update(table.hook_command(host, PROGRAM))
    added = {event: [entry] for event, entry in table.hook_entries(host, PROGRAM).items()}
    assert read(hooks_file)["hooks"] == {**added, **value["hooks"]}
    servers = read(servers_file)["mcp_servers" if host == "codex" else "mcpServers"]
    assert servers == {"daimon": table.server_entry(host, PROGRAM)}
    assert install.check(settings.load())[host] is None

    change(host, installed=False)
    assert read(hooks_file)["hooks"] == {event: [THEIR_HOOK] for event in value["hooks"]}
    assert servers_file == hooks_file or not servers_file.exists()


OUR_FIELDS = 'command = "daimon-ls"', 'args = ["mcp", "--project", "s3cr3t"]'


@pytest.mark.parametrize(
    "text",
    [
        "[mcp_servers.daimon]\n{0}  # why\n{1}\n[mcp_servers.daimon.env]\nA = 'b'\n[ui]\nx = 1\n",
        "[mcp_servers.daimon]\n{0}\n{1}\nenv_vars = ['MINE', {{name = 'SSH_AUTH_SOCK'}}]  # why\n",
        "[mcp_servers]\ndaimon = {{{0}, {1}}}  # why\n",
        "[mcp_servers]\ndaimon.{0}  # why\ndaimon.{1}\n",
        "mcp_servers.daimon.{0}  # why\nmcp_servers.daimon.{1}\n[ui]\nx = 1\n",
        "[mcp_servers.daimon]\n{0}  # why\n{1}\n[ui]\nx = 1\n[mcp_servers.db]\ncommand = 'db'\n",
    ],
)
def test_codex_passes_our_variables_on_however_its_file_is_written(here, text):
    path = here.home / ".codex" / "config.toml"
    put(path, text.format(*OUR_FIELDS))
    before = read(path)
    assert "s3cr3t" not in here.run("agent", "install", "codex", "--yes").stdout
    after = read(path)
    old, new = before["mcp_servers"].pop("daimon"), after["mcp_servers"].pop("daimon")
    assert after == before and "# why" in path.read_text()
    assert new.get("env") == old.get("env") and new["args"][-3:] == old["args"]
    assert new["env_vars"][: len(old.get("env_vars", []))] == old.get("env_vars", [])
    names = [one if isinstance(one, str) else one["name"] for one in new["env_vars"]]
    for name in ("XDG_CACHE_HOME", "XDG_STATE_HOME", "SSH_AUTH_SOCK", "DAIMON_LS_CACHE_DIR"):
        assert names.count(name) == 1
    change("codex", installed=False)
    assert {"mcp_servers": {}, **read(path)} == before


@pytest.mark.parametrize(
    "text",
    [
        "mcp_servers.db.command = 'db'\nmodel = 'x'\n[ui]\nx = 1\n",
        "mcp_servers = {db = {command = 'db'}}\n",
        "[mcp_servers]\ndb.command = 'db'\n",
        "[mcp_servers.db]\ncommand = 'db'\n[ui]\nx = 1\n[mcp_servers.web]\ncommand = 'web'",
    ],
)
def test_the_server_is_added_beside_others_however_they_are_written(here, text):
    path = here.home / ".codex" / "config.toml"
    put(path, text)
    before = read(path)
    change("codex")
    servers = {**before["mcp_servers"], "daimon": table.server_entry("codex", PROGRAM)}
    assert read(path) == {**before, "mcp_servers": servers}
    change("codex", installed=False)
    assert read(path) == before


@pytest.mark.parametrize("theirs", ["# Mine\n[mcp_servers.db]\na = nan\n", "# One\n\n# Two\n"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_uninstall_keeps_the_comments_that_follow_our_table(here, theirs, newline):
    path = here.home / ".codex" / "config.toml"
    put(path, "model = 'x'\n")
    change("codex")
    path.write_text(f"{path.read_text()}\n{theirs}", newline=newline)
    change("codex", installed=False)
    assert path.read_bytes().decode() == f"model = 'x'\n\n{theirs}".replace("\n", newline)


def refuse_to_replace(monkeypatch, path, error):
    replace = os.replace

    def refusing(source, target):
        if Path(target) == path:
            raise error
        replace(source, target)

    monkeypatch.setattr(os, "replace", refusing)


def test_a_file_that_is_a_mount_is_written_in_place(here, monkeypatch):
    path = here.home / ".claude.json"
    put(path, {"model": "x"})
    before = configuration(here)
    refuse_to_replace(monkeypatch, path, OSError(errno.EBUSY, "Device or resource busy"))
    change("claude")
    assert list(read(path)["mcpServers"]) == ["daimon"]
    change("claude", installed=False)
    assert configuration(here) == before


@pytest.mark.parametrize("installed", [True, False])
@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space"), KeyboardInterrupt()])
@pytest.mark.parametrize("failing", [".claude.json", ".local/state/daimon-ls/agents.json"])
def test_a_failure_at_any_file_changes_nothing(here, monkeypatch, installed, error, failing):
    if not installed:
        change("claude")
    before = configuration(here), install.check(settings.load())
    refuse_to_replace(monkeypatch, here.home / failing, error)
    with pytest.raises(type(error)):
        change("claude", installed)
    assert (configuration(here), install.check(settings.load())) == before
    assert (here.home / ".claude").exists() is not installed


def test_a_read_only_file_stops_everything_and_a_hard_link_is_kept(here):
    path, twin = here.home / ".claude.json", here.home / "dotfiles.json"
    put(twin, {"model": "x"})
    path.hardlink_to(twin)
    path.chmod(0o444)
    assert "is read-only" in here.run("agent", "install", "claude", "--yes", code=1).stderr
    assert list(configuration(here)) == [".claude.json"]
    path.chmod(0o640)
    change("claude")
    assert "mcpServers" in read(twin) and path.stat().st_mode & 0o777 == 0o640


def test_a_pipe_in_place_of_a_file_is_refused(here):
    os.mkfifo(here.home / ".claude.json")
    assert "not a regular file" in here.run("agent", "install", "claude", "--yes", code=1).stderr
    assert configuration(here) == {}


def test_uninstall_leaves_the_users_empty_folder_and_takes_back_the_version(here):
    (here.home / ".codex").mkdir()
    put(here.home / ".cursor" / "hooks.json", {"mine": True})
    before = configuration(here)
    for host in ("codex", "cursor"):
        change(host)
        change(host, installed=False)
    assert configuration(here) == before and (here.home / ".codex").is_dir()


def test_uninstalling_from_another_folder_leaves_this_one_checked(here):
    change("codex")
    here.run("agent", "uninstall", "codex", "--yes", env={"CODEX_HOME": str(here.home / "other")})
    assert install.check(settings.load()) == {"codex": None}
