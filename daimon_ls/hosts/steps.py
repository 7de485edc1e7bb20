"""Works out which values of a host's configuration must change. Only our own values ever do."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from daimon_ls.hosts import commands, table
from daimon_ls.model.errors import BadInput
from daimon_ls.model.notes import Json

_SERVER_NAMES = ("daimon", "daimon-ls")  # the first may be the daimon tool's own server
_COMMAND_FIELDS = ("command", "bash", "powershell")


class Setup(NamedTuple):
    """The configuration that one host should have. An empty program means uninstalled."""

    host: str
    program: list[str]
    hooks_file: Path
    servers_file: Path
    theirs: list[str]  # the folders, files and empty values that were there first, and so must stay
    earlier_program: list[str]  # what was last installed from here

    @property
    def paths(self) -> list[Path]:
        return list(dict.fromkeys((self.hooks_file, self.servers_file)))


class Step(NamedTuple):
    action: Literal["add", "set", "remove"]
    keys: tuple[str | int, ...]
    value: object = None


def _belongs_to_another_system(setup: Setup, program: list[str]) -> bool:
    """Tell whether the program was installed by a machine or container that shares the file.

    Such a command works here through PATH, and changing it could break it there.
    """
    is_unknown = program != setup.earlier_program and not os.path.exists(program[0])
    return is_unknown and not commands.IS_WINDOWS and bool(shutil.which(commands.NAME))


def _program_of(hook: object) -> list[str] | None:
    """Return the hook's program, if every command that it has is ours."""
    fields = hook if isinstance(hook, dict) else {}
    found = [commands.program_in_hook(fields[name]) for name in _COMMAND_FIELDS if name in fields]
    return found[0] if found and all(found) else None


def _hooks_in(entry: Any) -> list[tuple[tuple[str | int, ...], Any]]:
    """Return the hooks of a group, or the entry itself, each with its keys from the entry."""
    if isinstance(entry, dict) and isinstance(entry.get("hooks"), list):
        return [(("hooks", at), hook) for at, hook in enumerate(entry["hooks"])]
    return [((), entry)]


def _entries(value: Json) -> Iterator[tuple[tuple[str, str, int], Any]]:
    """Yield each entry of each hook event, with its keys."""
    for event, listed in value.get("hooks", {}).items():
        if isinstance(listed, list):
            yield from ((("hooks", event, at), entry) for at, entry in enumerate(listed))


def to_install_hooks(setup: Setup, value: Json) -> Iterator[Step]:
    """Yield the steps that add our hooks, or update them in place.

    Codex trusts each hook by its text and its position. Matchers, timeouts and events are the
    user's to change.
    """
    missing = table.hook_entries(setup.host, setup.program)
    if setup.host in table.WITH_VERSION and "version" not in value:
        yield Step("add", ("version",), 1)
    for place, entry in _entries(value):
        for inside, hook in _hooks_in(entry):
            if program := _program_of(hook):
                missing.pop(place[1], None)
                yield from _to_update_hook(setup, (*place, *inside), hook, program)
    yield from (Step("add", ("hooks", event, 0), entry) for event, entry in missing.items())


def _to_update_hook(
    setup: Setup, keys: tuple[str | int, ...], hook: Json, program: list[str]
) -> Iterator[Step]:
    is_current = table.hook_command(setup.host, program).items() <= hook.items()
    if is_current and _belongs_to_another_system(setup, program):
        return
    fields = table.hook_command(setup.host, setup.program)
    yield from (Step("set", (*keys, k), new) for k, new in fields.items() if hook.get(k) != new)
    if hook.get("shell") == "powershell" and not commands.IS_WINDOWS:
        yield Step("remove", (*keys, "shell"))


def to_remove_hooks(value: Json) -> Iterator[Step]:
    """Yield the steps that remove our hooks, last first so that positions stay valid."""
    for place, entry in reversed(list(_entries(value))):
        hooks = _hooks_in(entry)
        ours = [inside for inside, hook in hooks if _program_of(hook)]
        if ours and len(ours) == len(hooks):
            yield Step("remove", place)
        else:
            yield from (Step("remove", (*place, *inside)) for inside in reversed(ours))


def _words(server: object) -> list[str]:
    """Return a server entry's command and arguments."""
    if not (isinstance(server, dict) and isinstance(server.get("args", []), list)):
        return []
    return [str(word) for word in (server.get("command"), *server.get("args", []))]


def for_server(setup: Setup, value: Json) -> Iterator[Step]:
    """Yield the steps that add, update or remove our MCP server.

    Whatever the user added to our entry is kept, as is any server that they set up themselves.
    """
    key = "mcp_servers" if setup.host == "codex" else "mcpServers"
    servers = value.get(key, {})
    found = {name: commands.program_in_server(_words(servers.get(name))) for name in _SERVER_NAMES}
    ours = {name: program for name, program in found.items() if program}
    if not setup.program:
        yield from (Step("remove", (key, name)) for name in ours)
        return
    for name, program in ours.items():
        yield from _to_update_server(setup, (key, name), servers[name], program)
    # The user may start it in their own way, such as with `uvx daimon-ls mcp`.
    lines = (" ".join(_words(server)) for server in servers.values())
    if ours or any(re.search(r"(^|[\s/\\])daimon-ls(\.exe)? mcp$", line) for line in lines):
        return
    if not (free := [name for name in _SERVER_NAMES if name not in servers]):
        raise BadInput(f"{setup.servers_file} has another MCP server named {_SERVER_NAMES[1]}")
    yield Step("add", (key, free[0]), table.server_entry(setup.host, setup.program))


def _to_update_server(
    setup: Setup, keys: tuple[str, str], server: Json, program: list[str]
) -> Iterator[Step]:
    words = _words(server)
    start = words[: words.index("mcp") + 1]
    if not (start == commands.server(program) and _belongs_to_another_system(setup, program)):
        program = setup.program
    entry = table.server_entry(setup.host, program)
    fields = {"command": entry["command"], "args": [*entry["args"], *words[len(start) :]]}
    yield from (Step("set", (*keys, k), new) for k, new in fields.items() if server.get(k) != new)
    passed = server.get("env_vars", [])
    if "env_vars" in entry and "env_vars" not in server:
        yield Step("add", (*keys, "env_vars"), entry["env_vars"])
    elif isinstance(passed, list):
        names = [one.get("name") if isinstance(one, dict) else one for one in passed]
        lacking = (name for name in entry.get("env_vars", ()) if name not in names)
        yield from (Step("add", (*keys, "env_vars", 0), name) for name in lacking)
