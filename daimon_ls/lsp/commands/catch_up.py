"""The command `daimon.changes`, which shows what was done to the team's notes lately."""

from daimon_ls.lsp.commands.call import Call
from daimon_ls.lsp.commands.read import open_page
from daimon_ls.lsp.protocol.form import Form, Typed
from daimon_ls.lsp.session import page_contents
from daimon_ls.model.errors import BadInput
from daimon_ls.model.notes import Json
from daimon_ls.model.search.query import parse_since

_USUAL = "1w"
_FORMS = "a span such as 3d or 2w, or a date such as 2026-03-01"


async def changes(call: Call) -> Json | None:
    async def show(typed: Typed) -> Json:
        if (since := parse_since(typed.text)) is None:
            raise BadInput(f"give {_FORMS}")
        return await open_page(call, page_contents.changes(since))

    if call.flag("ask", False) and call.editor.can.prompts:
        form = Form("What changed", f"Since when? Give {_FORMS}.", _USUAL)
        return await call.with_text("since", form, show)
    return await show(Typed(call.get("since", str) or _USUAL))
