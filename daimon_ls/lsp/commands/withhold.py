"""The commands that withhold a note: forget, quarantine and release."""

from daimon_ls.lsp.commands.call import Call
from daimon_ls.lsp.commands.change import QUOTED_WIDTH, note_of, write
from daimon_ls.lsp.protocol.form import Form, Typed
from daimon_ls.lsp.render import messages, titles
from daimon_ls.lsp.render.actions import actions_on
from daimon_ls.memory.read import lookup
from daimon_ls.memory.write import quarantine as trust
from daimon_ls.memory.write.forgetting import forget as forgetting
from daimon_ls.model.errors import BadInput
from daimon_ls.model.notes import Json
from daimon_ls.model.printable import one_line


async def forget(call: Call) -> Json | None:
    item_id = call.need("id")
    if not lookup.is_id(item_id):
        raise BadInput(f"no note here has the id {one_line(item_id, 80)}")
    plan = await call.project.run(call.workspace.pools.writing, forgetting.plan, call.target())
    named = f"“{one_line(plan.text, QUOTED_WIDTH)}”" if plan.text else "A withheld note"
    instead = "daimon-ls forget WORDS"
    detail = "\n\n".join([named, *plan.warnings])
    headline = "Forget this note for good?"
    if not await call.editor.confirm(headline, detail, "Forget", instead=instead):
        return None
    return await write(
        call,
        "Forgotten",
        lambda m: forgetting.apply(m, plan),
        "forgetting a note",
        private=plan.reach == "private",
    )


async def quarantine(call: Call) -> Json | None:
    note = await note_of(call)
    if refusal := trust.why_not_for(note):
        sentence, _ = messages.plain(refusal, has_buttons=True)
        retire = [action for action in actions_on(note) if action.command == "retire"]
        call.tell(sentence, retire, warning=True)
        return None

    async def quarantine_it(reason: Typed) -> Json | None:
        detail = f"{titles.quoted(note, QUOTED_WIDTH)}\n\n{trust.WARNING}"
        headline, instead = "Quarantine this note?", "daimon-ls trust propose"
        if not await call.editor.confirm(headline, detail, "Quarantine", instead=instead):
            return None
        return await write(
            call,
            "Quarantined",
            lambda m: trust.quarantine_note(m, lookup.target_of(note), reason.text),
            "the quarantine",
        )

    form = Form(
        "Quarantine a note", "Why is it unsafe to act on? The reason stays on this machine."
    )
    return await call.with_text("reason", form, quarantine_it)


async def release(call: Call) -> Json:
    quarantine_id = call.need("quarantine")
    return await write(
        call, "Released", lambda m: trust.change(m, quarantine_id, "released"), "the release"
    )
