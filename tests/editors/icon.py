"""Draws the extension's icon from its SVG: `python -m tests.editors.icon`."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

MEDIA = Path(__file__).parents[2] / "vscode-client" / "media"
STYLE = """
body { margin: 0 }
div { display: grid; place-items: center; height: 256px; border-radius: 48px;
      background: #3b4cb8; color: white }
svg { width: 184px; height: 184px }
"""

if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 256, "height": 256})
        page.set_content(f"<style>{STYLE}</style><div>{(MEDIA / 'daimon.svg').read_text()}</div>")
        page.screenshot(path=MEDIA / "icon.png", omit_background=True)
