"""The command `daimon.remember`, which records a new note or replaces one."""

from functools import partial

from daimon_ls.lsp.commands import duplicates
from daimon_ls.lsp.commands.call import Call
from daimon_ls.lsp.commands.change import describe_note, readers, write
from daimon_ls.lsp.commands.note_json import code_position
from daimon_ls.lsp.commands.selection import Selection, selection_of
from daimon_ls.lsp.protocol.documents import Document
from daimon_ls.lsp.protocol.form import Form, Typed
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import lookup
from daimon_ls.memory.teams.members import members
from daimon_ls.memory.write import remember as recording
from daimon_ls.memory.write.outcome import Outcome
from daimon_ls.model import addressees, scope_labels
from daimon_ls.model.errors import BadInput
from daimon_ls.model.labels import place_label
from daimon_ls.model.notes import KINDS, AppliesTo, Json, Location, Note

_TITLES = {"question": "Ask the team", "uncertainty": "Record an uncertainty"}


async def remember(call: Call) -> Json | None:
    selection, kind = selection_of(call), call.get("kind", str) or "decision"
    named = call.target("supersedes") if call.get("supersedes", str) else None
    if kind not in KINDS:
        raise BadInput(f"kind must be one of {', '.join(KINDS)}")
    old = await call.project.read(lookup.notes_by_id, [named]) if named else []
    is_private = call.flag("private", False)
    at, when, projects = call.one_or_more("at"), call.one_or_more("when"), call.get("for", str)

    def record(
        typed: Typed, opened: Document | None, replaced: str | None, memory: Memory
    ) -> Outcome:
        because = call.get("because", str) if typed.because is None else typed.because
        note = partial(recording.remember, memory, typed.text, kind=kind, because=because)
        note = partial(
            note,
            to=call.one_or_more("to") or (),
            supersedes=replaced,
            private=is_private or typed.private,
        )
        note = partial(note, when=when, projects=projects)
        if at or not selection:
            return note(at=at)
        try:
            return note(at=selection.place(opened))
        except BadInput as error:
            if call.get("text", str) is not None:
                raise
            outcome = note()  # what the user has just typed matters more than its pin
            outcome.notices.append(f"it is not pinned: {error}")
            return outcome

    what = "asking it" if kind == "question" else "recording it"

    async def record_it(typed: Typed) -> Json:
        private, replaced = is_private or typed.private, named
        shows_duplicates = not named and kind != "topic" and call.is_typed("text")
        if shows_duplicates:
            replaced = await duplicates.note_to_replace(call, typed, kind, private=private)
        opened = call.workspace.documents.get(selection.file) if selection else None

        def record_and_report(memory: Memory) -> Outcome:
            outcome = record(typed, opened, replaced, memory)
            if shows_duplicates:  # the user has just chosen to save theirs too
                outcome.overlaps = [one for one in outcome.overlaps if one.why != "duplicate"]
            return outcome

        return await write(
            call,
            f"{kind.capitalize()} {'replaced' if replaced else 'saved'}",
            record_and_report,
            "the replacement" if replaced else what,
            private=private,
        )

    form = await _form(call, kind, selection, old[0] if old else None, is_private)
    return await call.with_text("text", form, record_it)


async def _form(
    call: Call, kind: str, selection: Selection | None, old: Note | None, is_private: bool
) -> Form:
    title, about = _TITLES.get(kind, f"Record a {kind}"), "To pin a note, select its code first."
    target = None
    if old:
        title, about = f"Replace the {kind}", f"In place of {describe_note(call, old)}"
        target = code_position(call.project, old)
    if at := call.one_or_more("at"):
        scope = AppliesTo(tuple(at), tuple(call.one_or_more("when") or ()))
        about = about if old else f"It will apply to {scope_labels.label_of(scope)}."
    elif selection:
        path = call.project.relative(selection.file)
        where = Location(path, selection.first + 1, selection.last + 1, "pin")
        about = about if old else f"It will be pinned to {place_label(where)}."
    if selection:
        target = {"uri": call.need("uri"), "line": selection.last}
    if to := call.one_or_more("to"):
        about = f"It is for {addressees.listing(set(to), 'and')}. {about}"
    elif kind == "question" and not call.editor.can.prompts:
        about += await _how_to_address(call)
    # A private replacement would close the old note for its author alone.
    choice = None if is_private or old or to or kind == "topic" else False
    who = await readers(call, private=is_private)
    return Form(title, about, "", who, call.get("because", str) or "", choice, target)


async def _how_to_address(call: Call) -> str:
    """Return a sentence that lists the teammates, for a draft, which has no picker of names."""
    if not (names := {one.name for one in await call.project.read(members) if not one.own}):
        return ""
    return f" To ask one person, write @ before their name: {addressees.listing(names, 'or')}."
