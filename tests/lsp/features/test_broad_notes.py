"""Broad notes share one lens, and only a trigger makes a diagnostic."""

from tests.lsp.editor import RETRY, eventually
from tests.support.world import RETRY_PY, checkpoint


async def test_one_lens_and_a_diagnostic_for_an_added_line(ada, start):
    rules = [
        {"text": f"Rule {n}", "remembered": True, "applies_to": {"paths": ["billing/"]}}
        for n in range(49)
    ]
    ada.plant("Cy", checkpoint(decisions=rules))
    editor = await start(ada)
    editor.open()
    await editor.command("remember", text="Never print", at=RETRY, when=["print("])

    async def titles():
        lenses = [lens.command.title for lens in await editor.lens_results() or ()]
        return [title for title in lenses if title.startswith("Decision")]

    [title] = await eventually(titles, lambda found: "+49 more" in str(found))
    assert "Never print" in title

    def shown():
        return list(editor.diagnostics.get(editor.uri(RETRY), ()))

    editor.open(text=RETRY_PY + "print(1)\n")
    [one] = await eventually(shown)
    assert "Never print" in one.message and one.range.start.line == 12
    editor.open(text=RETRY_PY + "log(1)\n")
    await eventually(shown, lambda found: not found)
