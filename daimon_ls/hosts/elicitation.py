"""Which hosts answer an MCP server's form only with what a person chose.

Codex accepts a form by itself only with no values in it. Claude Code answers by itself only
through an `Elicitation` hook. Copilot and VS Code can answer questions in their autopilot mode,
Gemini CLI shows no forms, and Cursor does not document what it does.
"""

import os
from contextlib import suppress
from pathlib import Path

from daimon_ls.hosts import table

_MANAGED = (
    "/etc/claude-code",
    "/Library/Application Support/ClaudeCode",
    "C:/Program Files/ClaudeCode",
)


def needs_a_person(client_name: str, project: Path) -> bool:
    """Tell whether only a person can fill in a form in the MCP client of that name."""
    if client_name == "claude-code":
        is_in_a_program = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
        return not is_in_a_program and not _claude_has_answering_hook(project)
    return client_name == "codex-mcp-client"


def _claude_has_answering_hook(project: Path) -> bool:
    user = table.config_paths("claude")[0]
    paths = [user, *(project / ".claude").glob("settings*.json")]
    paths += (user.parent / "plugins" / "cache").glob("*/*/*/hooks/*.json")
    paths += (user.parent / "plugins" / "cache").glob("*/*/*/.claude-plugin/plugin.json")
    paths += (path for folder in _MANAGED for path in Path(folder).glob("**/*.json"))
    for path in paths:
        with suppress(OSError):
            if b'"Elicitation' in path.read_bytes():
                return True
    return False
