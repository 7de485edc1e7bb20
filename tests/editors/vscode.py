"""Real VS Code (code-server) with the packaged extension, driven through Chromium."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect, sync_playwright

from tests.editors.waiting import PATIENCE_SECONDS, until

VSIX = Path(__file__).parents[2] / "dist" / "daimon-ls.vsix"
SETTINGS = {
    "chat.disableAIFeatures": True,
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "editor.minimap.enabled": False,
    "files.autoSave": "off",
    "git.enabled": False,
    "telemetry.telemetryLevel": "off",
    # A page takes the focus back a moment after the palette closes, which would close the next box.
    "workbench.quickOpen.closeOnFocusLost": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "workbench.tips.enabled": False,
}
SERVER_FLAGS = [
    "--bind-addr=127.0.0.1:0",
    "--auth=none",
    "--disable-telemetry",
    "--disable-update-check",
    "--disable-workspace-trust",
]
BROWSER_FLAGS = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-gpu"]


@contextlib.contextmanager
def vscode(folder, scratch, env, settings=None, size=(1280, 800)):
    """A window on `folder`. VS Code keeps its own files under `scratch`."""
    data = scratch / "data"
    for scope, values in {"User": {**SETTINGS, **(settings or {})}, "Machine": {}}.items():
        (data / scope).mkdir(parents=True)
        (data / scope / "settings.json").write_text(json.dumps(values))
    with _code_server(scratch, data, env) as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=BROWSER_FLAGS
        )
        page = browser.new_page(viewport={"width": size[0], "height": size[1]}, locale="en-GB")
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        expect.set_options(timeout=PATIENCE_SECONDS * 1000)
        window = Window(page, folder, data)
        page.goto(f"{url}?{urlencode({'folder': folder})}")
        expect(window.status).to_be_visible()
        yield window
        browser.close()


@contextlib.contextmanager
def _code_server(scratch, data, env):
    # VSCODE_CLI keeps VS Code from replacing PATH with a login shell's.
    env = {**env, "EXTENSIONS_GALLERY": "{}", "VSCODE_CLI": "1"}
    command = [shutil.which("code-server"), "--user-data-dir", data]
    command += ["--extensions-dir", scratch / "extensions"]
    install = [*command, "--install-extension", shutil.copy(VSIX, scratch)]
    subprocess.run(install, env=env, check=True, timeout=PATIENCE_SECONDS)
    log = scratch / "code-server.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, *SERVER_FLAGS],
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        yield re.search(r"listening on (http\S+)", until(log.read_text, "listening on http"))[1]
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _text_soon(element):
    with contextlib.suppress(PlaywrightTimeout):
        return element.first.inner_text(timeout=4000)


def _repeat_on_timeout(steps):
    def attempt():
        with contextlib.suppress(PlaywrightTimeout):
            steps()
            return True

    until(attempt)


class Window:
    def __init__(self, page, folder, data):
        self.folder = folder
        self.page = page
        self.data = data
        self.requests = []
        page.context.on("request", lambda request: self.requests.append(request.url))
        self.status = page.locator('[id="daimon-ls.daimon-ls.status"]')
        self.input = page.locator(".quick-input-box input")
        self.prompt = page.locator(".quick-input-widget")
        self.choices = page.locator(".quick-input-list .monaco-list-row:visible")
        self.lenses = page.locator(".codelens-decoration a:visible")
        self.toasts = page.locator(".notifications-toasts .notification-list-item")
        self.dialog = page.locator(".monaco-dialog-box")
        self.team_rows = page.locator(".customview-tree .monaco-list-row")
        self.team_tab = page.locator('.activitybar .action-item:has(a[aria-label^="Daimon"])')
        self.cursor = page.locator('[id="status.editor.selection"]')
        self.threads = page.locator(".review-widget:visible")
        # A page is a frame in a frame.
        webview = page.locator("iframe.webview.ready:visible").last.content_frame
        self.preview = webview.locator("#active-frame").content_frame.locator("body")

    def palette(self, text, row):
        """Types `text` and clicks `row`. An editor that takes the focus late closes the palette."""

        def steps():
            self.page.keyboard.press("F1")
            self.input.fill(text, timeout=5000)
            row.first.click(timeout=15_000)

        _repeat_on_timeout(steps)

    def until_it_works(self, steps):
        """Repeat steps that a redraw can spoil, as it loses the pointer or a menu's row."""
        self.page.set_default_timeout(15_000)
        try:
            _repeat_on_timeout(steps)
        finally:
            self.page.set_default_timeout(PATIENCE_SECONDS * 1000)

    def choice(self, text):
        return self.choices.filter(has_text=text).first

    def command(self, title):
        self.palette(f">{title}", self.choices.filter(has=self.page.get_by_text(title, exact=True)))

    def answer(self, title, text):
        """Fill in the input box with that title."""
        expect(self.prompt.locator(".quick-input-title")).to_contain_text(title)
        self.input.fill(text)
        self.input.press("Enter")

    def thread(self, text):
        return self.threads.filter(has_text=text).first

    def compose(self, heading, text, button="Save"):
        """Type into the box under that heading, which must have the focus by itself."""
        box = self.threads.filter(has_text=heading).locator(".monaco-editor.focused")
        expect(box).to_be_visible()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(text)
        expect(box).to_contain_text(text.split()[0] if text else "")
        self.press_button(self.thread(heading), button)

    def reply(self, thread, text, button="Reply"):
        thread.locator(".review-thread-reply-button").click()
        expect(thread.locator(".monaco-editor.focused")).to_be_visible()
        self.page.keyboard.insert_text(text)
        self.press_button(thread.locator(".form-actions"), button)

    def select(self, path, first, last):
        self.open(path, first)
        for _ in range(first, last + 1):
            self.page.keyboard.press("Shift+ArrowDown")

    def open(self, path, line, column=1):
        # An absolute path does not wait for VS Code's list of files to catch up.
        self.palette(f"{self.folder / path}:{line}:{column}", self.choice(Path(path).name))
        self.is_at(path, line)

    def is_at(self, path, line):
        name = Path(path).name
        tab = f'.editor-group-container.active .tab.active[data-resource-name="{name}"]'
        expect(self.page.locator(tab)).to_be_visible()
        expect(self.cursor).to_contain_text(f"Ln {line},")

    def hover(self):
        """The text of the hover at the cursor. A busy server declines one, so this asks again."""

        def ask():
            self.page.keyboard.press("Control+k")
            self.page.keyboard.press("Control+i")
            return _text_soon(self.page.locator(".monaco-hover:visible .hover-row", has_text="—"))

        return until(ask)

    def tooltip(self, element):
        """Points until one shows: a list that redraws meanwhile forgets the pointer."""

        def point():
            self.page.mouse.move(0, 0)
            element.hover()
            return _text_soon(self.page.locator(".monaco-hover.workbench-hover"))

        return until(point)

    def search(self, query):
        expect(self.input).to_have_attribute("placeholder", re.compile("Search your notes"))
        self.input.fill(query)

    def lens(self, text):
        # VS Code draws a lens's spaces as no-break spaces.
        return self.lenses.filter(has_text=re.compile(text.replace(" ", r"\s"))).last

    def toast(self, text):
        return self.toasts.filter(has_text=text)

    def state_is(self, summary, patience=1):
        expect(self.status).to_have_attribute(
            "aria-label",
            re.compile(f"Daimon — {summary}"),
            timeout=patience * PATIENCE_SECONDS * 1000,
        )

    def context_menu(self, row, entry):
        row.click(button="right")
        # A fresh menu ignores clicks for a moment, but not keys.
        self.page.get_by_role("menuitem", name=entry, exact=True).hover()
        self.page.keyboard.press("Enter")

    def row_button(self, row, name):
        """Click one of the buttons that a row shows under the pointer."""
        row.hover()
        row.get_by_role("button", name=name, exact=True).click()

    def label_on(self, side, code):
        """Return the label at the end of that line of code, on one side of a diff editor."""
        line = side.locator(".view-line", has_text=re.compile(code.replace(" ", r"\s")))
        return line.locator("[class*=TextEditorDecorationType]").last

    def set_machine_setting(self, name, value):
        (self.data / "Machine" / "settings.json").write_text(json.dumps({name: value}))

    def show_team(self):
        self.command("Daimon: Focus on Team View")

    def widen_side_bar(self, by):
        box = self.page.locator(".part.sidebar").bounding_box()
        edge, middle = box["x"] + box["width"], box["y"] + box["height"] / 2
        self.page.mouse.move(edge, middle)
        self.page.mouse.down()
        self.page.mouse.move(edge + by, middle)
        self.page.mouse.up()
        self.page.mouse.move(0, 0)

    def team_row(self, text):
        return self.team_rows.filter(has_text=text).first

    def team_section(self, name):
        """Opens it, if it is folded."""
        row = self.team_row(name)
        if row.get_attribute("aria-expanded") == "false":
            row.click()

    def press_button(self, within, name):
        # The first button of a comment box is named with its key.
        within.get_by_role("button", name=re.compile(rf"^{re.escape(name)}( \(.*\))?$")).click()

    def tidy(self):
        self.page.keyboard.press("Escape")
        self.command("View: Close All Editors")
        self.command("Notifications: Clear All Notifications")

    def log(self):
        return "".join(path.read_text() for path in self.data.glob("logs/**/Daimon.log"))
