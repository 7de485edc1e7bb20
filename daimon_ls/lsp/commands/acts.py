"""The commands that act on a note: reply, edit, confirm, pin, accept, retire and resolve."""

from daimon_ls.lsp.commands import inbox
from daimon_ls.lsp.commands.call import Call
from daimon_ls.lsp.commands.change import describe_note, note_of, readers, write
from daimon_ls.lsp.commands.note_json import code_position
from daimon_ls.lsp.commands.selection import selection_of
from daimon_ls.lsp.protocol.form import Form, Typed
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import lookup, recall, review
from daimon_ls.memory.write.acts import confirm as confirming
from daimon_ls.memory.write.acts import decide
from daimon_ls.memory.write.acts import edit as editing
from daimon_ls.memory.write.acts import reply as replying
from daimon_ls.memory.write.acts import resolve as settling
from daimon_ls.memory.write.acts import retire as retiring
from daimon_ls.memory.write.outcome import Outcome
from daimon_ls.model.errors import Refused
from daimon_ls.model.notes import Json, Note
from daimon_ls.model.printable import revealed


def _ids(call: Call) -> list[str]:
    return call.texts("ids") or [call.target()]


def _at(call: Call) -> list[str] | None:
    if at := call.one_or_more("at"):
        return at
    selection = selection_of(call)
    return [selection.place(selection.document)] if selection else None


async def _form(
    call: Call, note: Note, title: str, about: str, value: str = "", because: str | None = None
) -> Form:
    """Return the form for a reply or an edit, with who will read it and where its code is."""
    [placed] = await call.project.read(recall.locate, [note])
    who, target = await readers(call, note), code_position(call.project, placed)
    return Form(title, about, revealed(value), who, because and revealed(because), target=target)


async def _are_private(call: Call, ids: list[str]) -> bool:
    notes = await call.project.read(lookup.notes_by_id, ids)
    return bool(notes) and all(note.private for note in notes)


async def reply(call: Call) -> Json | None:
    target = call.target()
    note = await call.project.read(lambda memory: replying.to_reply_to(memory.snapshot(), target))
    if call.flag("undo", False):
        return await write(
            call,
            "Reply taken back",
            lambda m: retiring.take_back_reply(m, target),
            "taking back the reply",
            private=note.private,
        )

    async def send(typed: Typed) -> Json:
        return await write(
            call,
            "Reply saved",
            lambda memory: replying.reply(
                memory, lookup.target_of(note), typed.text, call.one_or_more("to") or ()
            ),
            "the reply",
            private=note.private,
        )

    form = await _form(call, note, "Reply", f"To {describe_note(call, note)}")
    return await call.with_text("text", form, send)


async def edit(call: Call) -> Json | None:
    target, because, at = call.target(), call.get("because", str), _at(call)
    when, projects = call.one_or_more("when"), call.get("for", str)
    if suggested := await inbox.named(call, [target]):
        return await inbox.edit(call, suggested[0], at or [])
    note = await call.project.read(lambda memory: editing.editable(memory.snapshot(), target))
    if call.flag("undo", False):
        return await write(
            call,
            "Undid the edit",
            lambda m: editing.undo(m, target),
            "undoing the edit",
            private=note.private,
        )

    async def save(text: str | None, because: str | None) -> Json:
        is_only_moved = text is None and because is None
        return await write(
            call,
            "Pinned" if is_only_moved and at else "Edit saved",
            lambda m: editing.edit(
                m,
                lookup.target_of(note),
                text=text,
                because=because,
                at=at,
                when=when,
                projects=projects,
            ),
            "pinning it" if is_only_moved and at else "the edit",
            private=note.private,
        )

    async def save_if_changed(typed: Typed) -> Json | None:
        is_same = typed.text == note.text and typed.because in (None, note.because or "")
        was_asked = call.get("text", str) is None
        return None if is_same and was_asked else await save(typed.text, typed.because)

    if at or any(part is not None for part in (because, when, projects)):
        return await save(call.get("text", str), because)
    reason = None if note.about else note.because or ""
    title = "Edit your reply" if note.about else f"Edit your {note.kind}"
    form = await _form(
        call, note, title, "Earlier wordings stay in its history.", note.text, reason
    )
    return await call.with_text("text", form, save_if_changed)


async def confirm(call: Call) -> Json:
    ids, at = _ids(call), _at(call)
    if suggested := await inbox.named(call, ids):
        return await inbox.accept(call, suggested, at or [])
    private = await _are_private(call, ids)
    if call.flag("undo", False):
        done, what = "Undid the confirmation", "undoing the confirmation"
        return await write(call, done, lambda m: confirming.withdraw(m, ids), what, private=private)
    return await write(
        call,
        "Pinned and confirmed" if at else "Confirmed",
        lambda memory: confirming.confirm(memory, ids, at=at),
        "pinning it" if at else "the confirmation",
        private=private,
    )


async def pin(call: Call) -> Json | None:
    """Pin a note to the range. Without one, remember the note until the user selects its code."""
    note = await note_of(call)
    if call.get("range", dict) is None:
        call.workspace.to_pin = call.project.root, lookup.target_of(note)
        return {"message": call.tell("Now select its code, and choose the code action “Pin”.")}
    call.workspace.to_pin = None
    return await (edit if note.is_users else confirm)(call)


async def accept(call: Call) -> Json:
    note = await note_of(call)

    def accept_it(memory: Memory) -> Outcome:
        item = review.of_standing(memory, note)
        if not (item and item.proposal):
            raise Refused("no agent's proposal is waiting on that note")
        return decide.accept(memory, item)

    return await write(
        call, "Proposal accepted", accept_it, "accepting the proposal", private=note.private
    )


async def retire(call: Call) -> Json | None:
    ids = _ids(call)
    if suggested := await inbox.named(call, ids):
        return await inbox.drop(call, suggested)
    private = await _are_private(call, ids)

    if call.flag("undo", False):
        return await write(
            call, "Reopened", lambda m: retiring.restore(m, ids), "reopening it", private=private
        )
    notes = await call.project.read(
        lambda m: lookup.open_notes(m.snapshot(), ids, allow_replies=True)
    )
    found = list(map(lookup.target_of, notes))

    async def retire_them(because: str | None) -> Json:
        return await write(
            call,
            "Reply taken back" if notes[0].about else "Retired",
            lambda m: retiring.retire(m, found, because=because),
            "taking back the reply" if notes[0].about else "retiring it",
            private=private,
        )

    if not (theirs := next(filter(retiring.needs_reason, notes), None)):
        return await retire_them(call.get("because", str))
    about = f"Why does {describe_note(call, theirs)} no longer hold? Its author will be told."
    form = await _form(call, theirs, "Retire the note", about)
    return await call.with_text("because", form, lambda typed: retire_them(typed.text))


async def resolve(call: Call) -> Json | None:
    note = settling.settleable(await note_of(call))
    target = lookup.target_of(note)

    async def settle_it(answer: str | None) -> Json:
        what = "the answer" if answer else "resolving it"
        return await write(
            call,
            "Answer saved" if answer else "Resolved",
            lambda m: settling.resolve(m, target, answer=answer),
            what,
            private=note.private,
        )

    if not call.flag("ask", False):
        return await settle_it(call.get("answer", str))
    form = await _form(call, note, "Answer the question", describe_note(call, note))
    return await call.with_text("answer", form, lambda typed: settle_it(typed.text))


async def reverify(call: Call) -> Json | None:
    note = await note_of(call)

    async def reopen(evidence: str | None) -> Json:
        return await write(
            call,
            "Reopened",
            lambda m: settling.reverify(m, lookup.target_of(note), evidence=evidence),
            "reopening it",
            private=note.private,
        )

    if note.is_open or note.state == "retired":
        return await reopen(call.get("evidence", str))
    form = Form("Reopen the note", "Why does it hold again? The reason stays on this machine.")
    return await call.with_text("evidence", form, lambda typed: reopen(typed.text))
