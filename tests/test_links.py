"""Every relative link in the repository's Markdown files leads to a file and a heading."""

import re
import subprocess
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]


def parse(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors_of(page):
    """Return the anchors that GitHub gives the page's headings."""
    tokens = parse(page)
    titles = [tokens[at + 1].content for at, one in enumerate(tokens) if one.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(page):
    inline = [child for token in parse(page) for child in token.children or ()]
    for token in inline:
        link = token.attrGet("href") or token.attrGet("src")
        if link and not re.match(r"\w+:", link):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                yield link


def test_every_link_leads_somewhere():
    names = subprocess.check_output(["git", "ls-files", "*.md"], cwd=ROOT, text=True).splitlines()
    assert "README.md" in names
    assert [(name, link) for name in names for link in broken_links(ROOT / name)] == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A `note`'s life\n\n[a](#a-notes-life) [b](page.md#death) ![c](gone.png)\n")
    assert list(broken_links(page)) == ["page.md#death", "gone.png"]
