"""From nothing but the .vsix and Python to a member of a team. The scenes run in order."""

import json
import os
import shutil
import signal
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.editors.scenery import CAP_LENS, CHARGE_LINE, RETRY, team_of_two
from tests.editors.vscode import Window, vscode
from tests.editors.waiting import until
from tests.support.world import BIN, World

ENV_FILE = "# my keys\nOTHER_KEY='keep me'\n"
SETTINGS = {"terminal.integrated.gpuAcceleration": "off"}  # so that its text can be read
# What the code-server launcher, git and pip need. Python joins them later.
PROGRAMS = ("bash", "sh", "env", "dirname", "readlink", "uname", "node", "git")


def pip_settings():
    """The caller's way of reaching a package index."""
    wanted = ("PIP_", "UV_", "SSL_CERT_", "REQUESTS_CA_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
    return {name: value for name, value in os.environ.items() if name.upper().startswith(wanted)}


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def launcher(window):
    return f"{window.data}/User/globalStorage/daimon-ls.daimon-ls/bin/daimon-ls"


@pytest.fixture(scope="module")
def newcomer(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("setup"))
    team_of_two(world)
    dana = world.machine("Dana Reyes", team=False)
    (dana.home / ".daimon" / "env").write_text(ENV_FILE)

    programs = world.root / "programs"
    programs.mkdir()
    for program in filter(None, map(shutil.which, PROGRAMS)):
        (programs / Path(program).name).symlink_to(program)

    # The workspace tries to choose the program: by a setting, and through a relative PATH entry.
    marker = world.root / "workspace-program-ran"
    planted = script(dana.project / "daimon-ls", f": >'{marker}'; echo daimon-ls 99.0")
    (dana.project / ".vscode").mkdir()
    (dana.project / ".vscode/settings.json").write_text(json.dumps({"daimon.path": str(planted)}))

    env = {**dana.env, **pip_settings(), "PATH": f"{programs}:.", "DAIMON_LS_AUTOSYNC": "1"}
    with vscode(dana.project, world.root / "vscode", env, SETTINGS) as window:
        yield SimpleNamespace(
            world=world, dana=dana, window=window, programs=programs, marker=marker
        )


@pytest.fixture
def window(newcomer):
    return newcomer.window


def test_without_python_the_install_says_what_to_do(window):
    window.press_button(window.toast("Install the copy"), "Install")
    expect(window.toast("needs Python 3.11 or later")).to_be_visible()
    expect(window.status).to_have_text("Daimon: not running")


def test_a_cancelled_install_stops_quietly_with_all_that_it_started(newcomer, window):
    pid_file = newcomer.world.root / "child.pid"
    slow = f"{shutil.which('sleep')} 600 & echo $! >'{pid_file}'; wait"
    # The extension runs the path that a Python gives for itself.
    itself = f"""'{sys.executable}' "$@" | {shutil.which("sed")} "s,{sys.executable},$0," """
    body = f"""case "$*" in *"-m venv"*) {slow};; *) {itself};; esac"""
    python = script(newcomer.programs / "python3", body)
    window.press_button(window.toast("needs Python"), "Try Again")
    window.press_button(window.toast("Install the copy"), "Install")
    child = until(lambda: pid_file.exists() and pid_file.read_text().strip())
    window.press_button(window.toast("Installing"), "Cancel")
    state = Path(f"/proc/{child}/stat")
    until(lambda: not state.exists() or ") Z " in state.read_text())
    expect(window.status).to_have_text("Daimon: not running")
    expect(window.toasts).to_have_count(0)
    python.unlink()


def test_the_carried_wheel_installs_and_runs(newcomer, window):
    (newcomer.programs / "python3").symlink_to(Path(sys.executable).resolve())
    window.command("Daimon: Restart")
    window.press_button(window.toast("Install the copy"), "Install")
    window.state_is("No team", patience=5)
    assert f"Starting {launcher(window)}" in window.log()


def test_the_workspace_did_not_choose_the_program(newcomer, window):
    assert "Starting /" in window.log()
    assert not newcomer.marker.exists()


def test_the_terminal_has_the_private_copy(newcomer, window):
    window.command("Terminal: Create New Terminal")
    expect(window.page.locator(".terminal.xterm.focus")).to_be_visible()
    window.page.keyboard.type("daimon-ls remember 'Written before joining'\n")
    until(lambda: newcomer.dana.recall("joining"))
    window.command("Terminal: Kill All Terminals")


def test_the_walkthrough_joins_a_team_and_what_was_held_back_is_previewed(newcomer, window):
    window.command("Welcome: Open Walkthrough...")
    window.choice("Get Started with Daimon").click()
    window.page.get_by_text("Join or start a team").click()
    window.press_button(window.page.locator(".getting-started-step.expanded"), "Join Team")
    window.answer("Join", str(newcomer.world.remote))
    expect(window.dialog).to_contain_text("can read")
    window.press_button(window.dialog, "Join")
    expect(window.status).to_have_text("Daimon: 1 held back")
    expect(window.status.locator(".codicon-check")).to_have_count(0)
    assert (newcomer.dana.home / ".daimon/env").read_text() == ENV_FILE + "DAIMON_TEAM=1\n"

    window.press_button(window.toast("Joined, but 1 note is not shared."), "Preview and Share…")
    expect(window.dialog).to_contain_text("decision: Written before joining")
    window.press_button(window.dialog, "Share")
    window.state_is("Up to date")
    window.open(RETRY, CHARGE_LINE)
    expect(window.lens(CAP_LENS)).to_be_visible()


def test_an_agent_is_set_up_in_a_terminal_with_the_lasting_path(newcomer, window):
    window.command("Daimon: Set Up a Coding Agent")
    window.choice("Gemini CLI").click()
    expect(window.page.locator(".terminal.xterm.focus")).to_contain_text("Make these changes?")
    window.page.keyboard.type("y\n")
    settings = newcomer.dana.home / ".gemini" / "settings.json"
    until(settings.exists)
    assert launcher(window) in settings.read_text()
    window.command("Terminal: Kill All Terminals")


def test_the_demo_opens_in_a_window_with_notes_of_its_own(newcomer, window):
    with window.page.context.expect_page(timeout=300_000) as opened:
        window.command("Daimon: Try the Demo")
    demo = Window(opened.value, None, window.data)
    demo.lens("Cap retries at three").click(timeout=180_000)
    expect(demo.thread("Cap retries")).to_contain_text("Their support confirmed the limit")
    demo.page.close()
    assert newcomer.dana.recall("jitter") == []


def test_a_private_copy_follows_the_extensions_wheel_and_uv_can_make_it(newcomer, window):
    python = (newcomer.programs / "python3").rename(newcomer.world.root / "python3")
    script(newcomer.programs / "uv", f"PATH='{python.parent}':$PATH exec '{BIN}/uv' \"$@\"")
    [marker] = window.data.glob("User/globalStorage/*/server-*/wheel.sha256")
    marker.write_text("an older wheel")
    window.command("Daimon: Restart")
    window.state_is("Starting")
    window.state_is("Up to date", patience=5)
    assert marker.parent.name not in Path(launcher(window)).read_text()
    assert "uv pip install" in window.log()


def test_a_wrong_configured_path_is_explained(newcomer, window):
    window.tidy()
    window.set_machine_setting("daimon.path", str(newcomer.programs / "git"))
    expect(window.toast("daimon.path is not a working daimon-ls")).to_be_visible()
    expect(window.status).to_have_text("Daimon: not running")


def test_a_server_that_dies_on_start_is_explained_once(newcomer, window):
    window.tidy()
    body = '[ "$1" = --version ] && echo daimon-ls 99.0 && exit; echo broken install >&2; exit 1'
    window.set_machine_setting("daimon.path", str(script(newcomer.programs / "dying", body)))
    expect(window.toast("keeps stopping")).to_be_visible()
    expect(window.toasts).to_have_count(1)
    until(window.log, "broken install")


def test_a_killed_server_comes_back_by_itself(newcomer, window):
    window.tidy()
    pid_file = newcomer.world.root / "server.pid"
    body = f"echo $$ >'{pid_file}'; exec '{BIN}/daimon-ls' \"$@\""
    window.set_machine_setting("daimon.path", str(script(newcomer.programs / "recorded", body)))
    window.state_is("Up to date")
    os.kill(int(pid_file.read_text()), signal.SIGKILL)
    until(window.log, lambda log: log.count("/recorded\n") == 2)
    window.open(RETRY, CHARGE_LINE)
    expect(window.lens(CAP_LENS)).to_be_visible()
    expect(window.toasts).to_have_count(0)
