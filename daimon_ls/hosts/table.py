"""Where each host keeps its user's configuration, and what we add there."""

import os
from pathlib import Path
from typing import NamedTuple

from daimon_ls import settings
from daimon_ls.hosts import commands
from daimon_ls.model.notes import Json

WITH_VERSION = ("copilot", "cursor")  # their hooks files need `"version": 1`
_TIMEOUT = 10  # seconds
# These say where our files and git's settings are, and how git gets its credentials.
_SYSTEM_VARIABLES = (
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR", "XDG_STATE_HOME"),
    *("SSH_AUTH_SOCK", "GIT_CONFIG_GLOBAL", "GIT_SSH", "GIT_SSH_COMMAND"),
)


class Host(NamedTuple):
    """A coding agent, and where it keeps its configuration."""

    title: str
    variable: str  # the environment variable that moves its folder
    hooks: str  # the hook file, relative to its folder
    events: dict[str, str]  # each with its matcher
    servers: str
    advice: str = "Start a new session to use it."


_STARTS_AND_PROMPTS = {"SessionStart": "", "SubagentStart": "", "UserPromptSubmit": ""}
HOSTS = {
    "claude": Host(
        "Claude Code",
        "CLAUDE_CONFIG_DIR",
        "settings.json",
        {**_STARTS_AND_PROMPTS, "PostToolUse": "Read|Edit|MultiEdit|Write|Bash|PowerShell"},
        ".claude.json",
    ),
    "codex": Host(
        "Codex",
        "CODEX_HOME",
        "hooks.json",
        {**_STARTS_AND_PROMPTS, "PostToolUse": "^(Bash|apply_patch)$"},
        "config.toml",
        "Codex skips new or changed hooks until you trust them: start it, and open /hooks.",
    ),
    "copilot": Host(
        "Copilot CLI",
        "COPILOT_HOME",
        "hooks/daimon-ls.json",
        {
            "sessionStart": "",
            "subagentStart": "",
            "userPromptSubmitted": "",
            "postToolUse": "view|create|edit|str_replace_editor|apply_patch|bash|powershell",
            "preCompact": "",
        },
        "mcp-config.json",
    ),
    "cursor": Host(
        "Cursor",
        "",
        "hooks.json",
        {
            "sessionStart": "",
            "beforeSubmitPrompt": "",
            "postToolUse": "Read|Write|StrReplace|ApplyPatch|Delete|Shell",
            "preCompact": "",
        },
        "mcp.json",
    ),
    "gemini": Host(
        "Gemini CLI",
        "GEMINI_CLI_HOME",
        "settings.json",
        {
            "SessionStart": "",
            "BeforeAgent": "",
            "AfterTool": "^(read_file|replace|write_file|run_shell_command)$",
            "PreCompress": "manual",
        },
        "settings.json",
    ),
}


def of_client(name: str) -> str:
    """Return the key of the host whose MCP client has that name, or "" for any other client."""
    name = name.lower().replace("visual studio code", "copilot")
    return next((key for key in HOSTS if key in name), "")


def config_paths(name: str) -> tuple[Path, Path]:
    """Return the paths of the host's hook file and MCP server file."""
    host = HOSTS[name]
    moved = os.environ.get(host.variable)
    home = Path(moved).expanduser().absolute() if moved else Path.home()
    folder = home if moved and name != "gemini" else home / f".{name}"
    return folder / host.hooks, (home if name == "claude" else folder) / host.servers


def hook_command(name: str, program: list[str]) -> Json:
    """Return the fields of a hook that say what it runs."""
    posix, powershell = commands.posix_hook(program), commands.powershell_hook(program)
    if name == "copilot":
        return {"bash": posix, "powershell": powershell}
    if not commands.IS_WINDOWS:
        return {"command": posix}
    if name == "claude":  # which would choose Git Bash if that is there. Cursor runs this too.
        return {"command": commands.piped_powershell_hook(program), "shell": "powershell"}
    return {"command": commands.piped_powershell_hook(program) if name == "cursor" else powershell}


def hook_entries(name: str, program: list[str]) -> dict[str, Json]:
    """Return what a new installation adds, for each event."""
    command = hook_command(name, program)

    def entry(tools: str) -> Json:
        matcher = {"matcher": tools} if tools else {}
        if name == "copilot":
            return {"type": "command", **matcher, **command, "timeoutSec": _TIMEOUT}
        if name == "cursor":
            return {**matcher, **command, "timeout": _TIMEOUT}
        timeout = _TIMEOUT * 1000 if name == "gemini" else _TIMEOUT
        return {**matcher, "hooks": [{"type": "command", **command, "timeout": timeout}]}

    return {event: entry(tools) for event, tools in HOSTS[name].events.items()}


def server_entry(name: str, program: list[str]) -> Json:
    command, *arguments = commands.server(program)
    entry: Json = {"command": command, "args": arguments}
    if name == "copilot":
        entry.update(type="local", tools=["*"])
    if name == "codex":  # it gives a server few variables, unless they are named
        ours = {"DAIMON_ENV_FILE", *settings.load().sources}
        entry["env_vars"] = [*_SYSTEM_VARIABLES, *sorted(ours)]
    return entry
