"""Takes the manual's pictures from the demo: `python -m tests.editors.screenshots FOLDER`."""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests.editors.scenery import editor_env
from tests.editors.vscode import vscode
from tests.support.world import World

SIZE = (1180, 566)
SETTINGS = {
    "breadcrumbs.enabled": False,
    "editor.occurrencesHighlight": "off",
    "editor.scrollbar.horizontal": "hidden",
    "editor.scrollbar.vertical": "hidden",
    "editor.stickyScroll.enabled": False,
    "window.commandCenter": False,
    "workbench.layoutControl.enabled": False,
}


def thread(window, code):
    window.command("View: Close Primary Side Bar")
    window.open(*code)
    window.lens("Cap retries").click()
    expect(window.thread("Cap retries")).to_contain_text("Their support")
    window.page.mouse.move(0, 0)


def team(window, code):
    window.open(*code)
    expect(window.lens(r"\+3 more")).to_be_visible()  # once the code is indexed
    window.show_team()
    expect(window.team_rows.first).to_be_visible()
    window.widen_side_bar(by=170)


def take(scene, theme, destination):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        root = Path(scratch)
        machine = World(root).machine("Photographer")
        demo = machine.json("demo", root / "demo")
        workspace = Path(demo["workspace"])
        code = (str((workspace / demo["file"]).relative_to(workspace)), demo["line"])
        env = {**editor_env(machine), **demo["env"]}
        settings = {**SETTINGS, "workbench.colorTheme": theme}
        with vscode(workspace, root / "vscode", env, settings, SIZE) as window:
            window.state_is("Up to date")
            scene(window, code)
            window.page.wait_for_timeout(3000)  # VS Code says late that it is starting extensions
            expect(window.page.locator(".part.statusbar")).not_to_contain_text("Activating")
            window.page.screenshot(path=destination, animations="disabled")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    take(thread, "Dark Modern", folder / "thread.png")
    take(team, "Light Modern", folder / "team.png")
