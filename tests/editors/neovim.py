"""Real Neovim with the plugin: in a terminal as people use it, or headless under a script."""

import json
import re
from pathlib import Path

from tests.editors.scenery import editor_env
from tests.editors.terminal import Terminal
from tests.editors.waiting import PATIENCE_SECONDS

SMALL = (80, 24)
PICK = "Type number and <Enter>"
REPOSITORY = Path(__file__).parents[2]
LOAD_PLUGIN = f"vim.opt.runtimepath:prepend({json.dumps(str(REPOSITORY))})"
STATUSLINE = """vim.o.statusline = "%t:%l [%{v:lua.require'daimon'.statusline()}]\""""


def configure(machine, *lines):
    init = machine.home / ".config" / "nvim" / "init.lua"
    init.parent.mkdir(parents=True, exist_ok=True)
    init.write_text("\n".join(lines))


def neovim(machine, *files, program="nvim", init="", **options):
    configure(machine, LOAD_PLUGIN, STATUSLINE, "vim.o.swapfile = false", init)
    command = [program, "-i", "NONE", *files]
    return Terminal(command, machine.project, editor_env(machine), **options)


def headless(machine, script, *files, program="nvim", init=LOAD_PLUGIN):
    """What the Lua `script` returns. It may call `wait(test)`, and read `messages`."""
    configure(
        machine, "messages = {}", "vim.notify = function(m) table.insert(messages, m) end", init
    )
    answer, scene = machine.home / "answer.json", machine.home / "scene.lua"
    scene.write_text(f"""
        local function wait(test)
          assert(vim.wait({PATIENCE_SECONDS * 1000}, test, 50), vim.inspect(messages))
        end
        local ok, result = xpcall(function() {script} end, debug.traceback)
        vim.fn.writefile({{ vim.json.encode({{ ok, result }}) }}, {json.dumps(str(answer))})
    """)
    command = [program, "--headless", "-n", *files, "-c", f"luafile {scene}", "-c", "qall!"]
    machine.call(*command, env=editor_env(machine))
    ok, result = json.loads(answer.read_text())
    assert ok, result
    return result


def run(nvim, command, *then):
    nvim.enter(command)
    screen = nvim.sees(*then)
    assert "Press ENTER" not in screen
    return screen


def pick(nvim, command, row, then):
    [number] = re.findall(rf"^(\d+): .*{re.escape(row)}", run(nvim, command, PICK), re.M)
    return run(nvim, number, then)


def write(nvim, text):
    """In the buffer that has just opened."""
    nvim.sees("-- INSERT --")
    nvim.type(text)
    nvim.press("Escape")
    nvim.loses("-- INSERT --")
