"""Builds the commands that agent hosts run, and tells them from the user's own commands.

A "program" is the list of words that starts daimon-ls. Some hosts block a tool when a hook fails,
so no hook command may fail. The commands also run in containers, where daimon-ls is at another
path.
"""

import os
import re
import shlex
from contextlib import suppress
from pathlib import PurePosixPath, PureWindowsPath

NAME = "daimon-ls"
AS_MODULE = ["-P", "-m", "daimon_ls"]
IS_WINDOWS = os.name == "nt"
_SHELL = ["/bin/sh", "-c"]
_START_SERVER = f'[ -x "$0" ] && exec "$0" "$@"; exec {NAME} "$@"'
_QUOTE = "['\u2018-\u201b]"  # PowerShell takes each of these for a single quote


def _for_sh(program: list[str]) -> str:
    return shlex.join(word.replace(os.sep, "/") for word in program)


def posix_hook(program: list[str]) -> str:
    """Return one simple command, since Cursor appends the event to it as a here-document."""
    script = f"exec 2>/dev/null; {_for_sh(program)} hook || {NAME} hook || true"
    return shlex.join([*_SHELL, script])


def _powershell_call(program: list[str]) -> str:
    words = ("'" + re.sub(_QUOTE, r"\g<0>\g<0>", word) + "'" for word in program)
    return f"& {' '.join(words)} hook 2>$null"


def powershell_hook(program: list[str]) -> str:
    """Return a command that prints no error when the program is gone."""
    return f"try {{ {_powershell_call(program)} }} catch {{}}; exit 0"


def piped_powershell_hook(program: list[str]) -> str:
    """Return a command that can follow a pipe, which is where Cursor puts it."""
    return f"{_powershell_call(program)}; exit 0"


def program_in_hook(command: object) -> list[str] | None:
    """Return the program, if the whole command is one that we write or that a release wrote."""
    if not isinstance(command, str):
        return None
    quoted = re.findall(r"'((?:[^']|'')*)'", command)
    program = [re.sub(rf"({_QUOTE})\1", r"\1", word) for word in quoted]
    if command not in (powershell_hook(program), piped_powershell_hook(program)):
        with suppress(ValueError):  # it has an open quote, or no such word
            words = shlex.split(command)
            if words[:2] == _SHELL:
                words = shlex.split(words[-1])[2:]
            program = words[: words.index("hook")]
        plain = f"{_for_sh(program)} hook"
        if command not in (posix_hook(program), plain, f"{plain} 2>/dev/null || true"):
            return None
    return program if _is_daimon_ls(program) else None


def server(program: list[str]) -> list[str]:
    """Return the words that start the MCP server."""
    if IS_WINDOWS or len(program) > 1 or program == [NAME]:
        return [*program, "mcp"]
    return [*_SHELL, _START_SERVER, *program, "mcp"]


def program_in_server(words: list[str]) -> list[str] | None:
    """Return the program, if the words start our server as we would. Options may follow."""
    program = words[: words.index("mcp")] if "mcp" in words else []
    if program[:3] == [*_SHELL, _START_SERVER]:
        program = program[3:]
    return program if _is_daimon_ls(program) else None


def _is_daimon_ls(program: list[str]) -> bool:
    """Tell whether the words start daimon-ls, by name, by absolute path or as a module."""
    if program in ([], [NAME]):
        return bool(program)
    path = PureWindowsPath(program[0])  # which takes either kind of slash
    if not (path.is_absolute() or PurePosixPath(program[0]).is_absolute()):
        return False
    return program[1:] == AS_MODULE or (not program[1:] and path.name in (NAME, f"{NAME}.exe"))
