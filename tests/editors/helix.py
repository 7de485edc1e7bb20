"""Helix in a terminal, with the configuration exactly as docs/guides/editors.md prints it."""

import re

from tests.editors.scenery import MANUAL, RETRY, SYNCED, editor_env
from tests.editors.terminal import Terminal
from tests.editors.waiting import until

# Only a style tells which row of a menu is selected.
_THEME = '"ui.selection" = {}\n"ui.menu.selected" = { modifiers = ["crossed_out"] }\n'
_SELECTED = re.compile(r"\x1b\[9m *([^\x1b\n]*)")


class Helix(Terminal):
    def __init__(self, machine, **options):
        folder = machine.home / ".config" / "helix"
        (folder / "themes").mkdir(parents=True, exist_ok=True)
        (folder / "themes" / "plain.toml").write_text(_THEME)
        blocks = re.findall(r"```toml\n# ~/.config/helix/(\S+)\n(.*?)```", MANUAL.read_text(), re.S)
        for name, text in blocks:
            (folder / name).write_text('theme = "plain"\n' * (name == "config.toml") + text)
        super().__init__(["hx", RETRY], machine.project, editor_env(machine), **options)

    def _selected(self):
        return "".join(_SELECTED.findall(self.screen(styled=True))).strip()

    def act(self, label, *then):
        """Runs the code action whose title starts so."""
        self.press("Space", "a")
        passed = [""]
        while not (row := until(self._selected, lambda row: row not in passed)).startswith(label):
            passed.append(row)
            self.press("Down")
        self.press("Enter")
        return self.sees(*then)

    def insert(self, text):
        self.press("i")
        self.type(text)
        self.sees("INS", text)
        self.press("Escape")
        self.sees("NOR")

    def save_draft(self, said):
        self.enter(":write-buffer-close")
        self.sees(said)

    def run(self, command, *then):
        self.enter(f":lsp-workspace-command daimon.{command}")
        return self.sees(*then)

    def sync(self):
        """Asked again while the server is starting, when Helix knows none of its commands."""
        typed = ":lsp-workspace-command daimon.sync"
        self.sees("NOR")  # an earlier Enter would reach it as another key

        def ask():
            self.type(typed)
            self.sees(typed)  # and so no older message
            self.press("Enter")
            return until(self.screen, re.compile(f"{SYNCED}|is not supported").search)

        until(ask, re.compile(SYNCED).search)
