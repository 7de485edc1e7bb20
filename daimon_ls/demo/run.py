"""`demo`: what an editor shows for the sample team, and how to open it in one."""

import json
import os
import shlex
import sys
import tempfile
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import daimon_ls
from daimon_ls.demo import editor, sample_team
from daimon_ls.model.notes import Json

_QUERY = "retries"
_LENSES = 5  # at least one for each function of the sample, and two at the top
# For an install without the checkout, which has the full plugin.
_NEOVIM_CONFIG = """\
vim.lsp.config('daimon_ls', { cmd = { 'daimon-ls', 'serve' }, root_markers = { '.git' } })
vim.lsp.enable('daimon_ls')
if vim.lsp.codelens.enable then
  vim.lsp.codelens.enable()
else
  local function refresh() vim.lsp.codelens.refresh() end
  vim.api.nvim_create_autocmd('CursorHold', { callback = refresh })
end
"""


class Shown(NamedTuple):
    lines: list[list[tuple[str, str]]]  # pieces of text, each with its style
    details: Json


def run(directory: Path | None, say: Callable[[str], None]) -> Shown:
    root = (directory or Path(tempfile.mkdtemp(prefix="daimon-ls-demo-"))).resolve()
    say(f"Building a sample team in {root} …")
    team = sample_team.build(root)
    you, file = team.you, team.you.workspace / sample_team.FILE
    say("Ada and Grace typed decisions and replies, and Ada's agent added notes of its own.")
    say("You have changed some code since. Opening your copy of the project …")
    scene = editor.Scene(you.workspace, file, team.line, len("def "), _QUERY)
    seen = editor.look([*sample_team.COMMAND, "serve"], you.environment(), scene, _is_complete)
    commands = _commands_to_open_it(root, you, file, team.line)
    paths = {"workspace": you.workspace, "file": file, "remote": team.remote}
    where = {name: str(path) for name, path in paths.items()}
    printed = {"brief": you.run("brief", "--team"), "review": you.run("review")}
    printed |= {"diff": you.run("diff"), "hook": _hook_answer(you, file)}
    details = {**where, "line": team.line, "env": you.settings, **seen._asdict(), **printed}
    return Shown(_report_lines(seen, file, printed, commands), details | commands)


def _is_complete(seen: editor.Seen) -> bool:
    return len(seen.lenses) >= _LENSES and bool(seen.hover and seen.symbols and seen.diagnostics)


def _hook_answer(you: sample_team.SamplePerson, file: Path) -> str:
    old, new = sample_team.YOUR_CHANGE
    edit = {"file_path": str(file), "old_string": old, "new_string": new}
    event = {"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": edit}
    answer = json.loads(you.run("hook", stdin=json.dumps(event)) or "{}")
    return str(answer.get("hookSpecificOutput", {}).get("additionalContext", ""))


def _commands_to_open_it(
    root: Path, you: sample_team.SamplePerson, file: Path, line: int
) -> dict[str, list[str]]:
    """Return the shell commands that open the demo in each editor. Neovim's may need a new file."""
    # The sample's env file has every setting, but a variable in the user's shell would win over it.
    needed = {k: v for k, v in you.settings.items() if k == "DAIMON_ENV_FILE" or k in os.environ}
    variables = " ".join(f"{name}={shlex.quote(value)}" for name, value in needed.items())
    prefix = f'{variables} PATH={shlex.quote(str(Path(sys.executable).parent))}:"$PATH"'
    checkout = Path(daimon_ls.__path__[0]).parent
    if (checkout / "nvim").is_dir():
        vsix = checkout / "dist" / "daimon-ls.vsix"
        install = f"make -C {shlex.quote(str(checkout))} vsix && code --install-extension "
        install += shlex.quote(str(vsix))
        neovim = ["--cmd", f"set rtp+={str(checkout / 'nvim').replace(' ', chr(92) + ' ')}"]
    else:
        install = (
            "make vsix && code --install-extension dist/daimon-ls.vsix  # in a daimon-ls clone"
        )
        (root / "init.lua").write_text(_NEOVIM_CONFIG, encoding="utf-8")
        neovim = ["-u", str(root / "init.lua")]
    workspace = str(you.workspace)
    return {
        "vscode": [
            install,
            f"{prefix} {shlex.join(['code', '-n', workspace, '-g', f'{file}:{line}'])}",
        ],
        "neovim": [f"{prefix} {shlex.join(['nvim', *neovim, f'+{line}', str(file)])}"],
        "terminal": [f"{prefix} {shlex.join(['daimon-ls', 'review', '--project', workspace])}"],
    }


def _report_lines(
    seen: editor.Seen, file: Path, printed: dict[str, str], commands: dict[str, list[str]]
) -> list[list[tuple[str, str]]]:
    source = file.read_text(encoding="utf-8").splitlines()
    lenses: list[list[tuple[str, str]]] = []
    for line, on_it in groupby(seen.lenses, key=lambda lens: lens[0]):
        lenses += [[(f"       {title}", "cyan")] for _, title in on_it]
        lenses.append([(f"  {line:3}  ", "dim"), (source[line - 1], "")])

    edits: list[list[tuple[str, str]]] = []
    for line, message in seen.diagnostics:
        edits += [
            [(f"  {line:3}  ", "dim"), (source[line - 1], "")],
            [(f"       {message}", "blue")],
        ]

    def plain(lines: list[str]) -> list[list[tuple[str, str]]]:
        return [[(f"  {line}", "")] for line in lines if line.strip()]

    sections = {
        f"Lenses in {sample_team.FILE}": lenses,
        f"Hover on {sample_team.FUNCTION}": plain(seen.hover.splitlines()),
        f"Workspace symbol search for “{_QUERY}”": plain([f"{n}  ({c})" for n, c in seen.symbols]),
        "On the lines that you changed": edits,
        "daimon-ls diff, before you commit": plain(printed["diff"].splitlines()),
        "What a coding agent is told after the same edit": plain(printed["hook"].splitlines()),
        "daimon-ls brief --team": plain(printed["brief"].splitlines()),
        "daimon-ls review": plain(printed["review"].splitlines()),
        "Open it in VS Code": plain(commands["vscode"]),
        "Open it in Neovim": plain(commands["neovim"]),
        "Or review it here": plain(commands["terminal"]),
    }
    return [line for title, body in sections.items() for line in ([], [(title, "bold")], *body)]
