"""A note is shown as typed on every surface, and nothing in it is fetched or interpreted."""

import pytest
from markdown_it import MarkdownIt

from tests.lsp.editor import NEOVIM, VS_CODE, eventually, marked, path_of
from tests.support.world import checkpoint

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
HOSTILE = (
    "charge_card $(bug) \x1b[31m List<int> ![](https://example.invalid/a.png)"
    ' <img src="https://example.invalid/b.png"> [run](command:workbench.action.quit)'
)
AS_SHOWN = HOSTILE.replace("\x1b", "\\x1b")
AUTHOR = "Eve <b>![](x)"


def rendered(source):
    """The text that a reader sees, and the targets of its links."""
    tokens = [inner for token in PARSER.parse(source) for inner in token.children or [token]]
    assert not {token.type for token in tokens} & {"image", "html_inline", "html_block"}
    assert "\x1b" not in source
    links = [token.attrs["href"] for token in tokens if token.type == "link_open"]
    return "".join(token.content for token in tokens), links


def plant_hostile(machine):
    note = {"text": HOSTILE, "because": f"one\n\n# two\n{HOSTILE}", "quote": HOSTILE}
    machine.plant("Eve", checkpoint("e", HOSTILE + " topic", decisions=[note], author=AUTHOR))


async def test_markdown_surfaces(ada, start):
    plant_hostile(ada)
    editor = await start(ada, VS_CODE)
    await eventually(editor.lenses)

    text, links = rendered(await editor.hover(marked("charge_card")))
    assert AS_SHOWN in text and AUTHOR in text and links == []

    for command, arguments in (
        ("brief", {}),
        ("showNotes", {"uri": editor.uri("billing/retry.py")}),
    ):
        page = path_of((await editor.command(command, **arguments))["uri"])
        text, links = rendered(page.read_text())
        assert AS_SHOWN in text and AUTHOR in text
        assert links and all("billing/retry.py#L" in link for link in links)


async def test_icons_are_escaped_only_where_they_would_be_drawn(ada, start):
    plant_hostile(ada)
    for profile, icon in ((VS_CODE, r"card \$(bug) \x1b"), (NEOVIM, r"card $(bug) \x1b")):
        editor = await start(ada, profile)
        await eventually(editor.lenses)
        titles = [lens.command.title for lens in await editor.lens_results()]
        titles += [symbol.name for symbol in await editor.symbols("bug")]

        assert len(titles) == 4 and all(icon in title for title in titles)


async def test_a_dialog_holds_no_live_link(ada, start):
    ada.write(decisions=["See [run](command:workbench.action.quit) before you deploy"])
    editor = await start(ada, VS_CODE)

    await editor.command("forget", id=(await editor.find("deploy"))["item_id"])

    [dialog] = editor.dialogs
    assert "before you deploy" in dialog and "](" not in dialog


@pytest.mark.portable
async def test_a_client_without_markdown_gets_plain_text(solo, start):
    solo.write(decisions=["charge_card takes a List<int>"])
    capabilities = {"textDocument": {"hover": {"contentFormat": ["plaintext"]}}}
    editor = await start(solo, {**NEOVIM, "capabilities": capabilities})

    hover = await eventually(lambda: editor.hover_result(marked("charge_card")))

    assert hover.contents.kind == "plaintext"
    assert hover.contents.value.startswith("Decision: charge_card takes a List<int> — Ada")
