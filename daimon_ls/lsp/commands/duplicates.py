"""Shows the user a standing note that says nearly the same, before theirs is saved."""

from daimon_ls.lsp.commands.call import Call, EditAgain
from daimon_ls.lsp.commands.change import QUOTED_WIDTH
from daimon_ls.lsp.protocol.form import Typed
from daimon_ls.lsp.render import titles
from daimon_ls.memory.read import lookup, overlaps, recall
from daimon_ls.model.labels import place_label
from daimon_ls.model.notes import Note
from daimon_ls.model.printable import capital, one_line
from daimon_ls.model.times import age

_SAVE, _REPLACE = "Save Mine Too", "Replace It with Mine"
_SHOWN = 3


async def note_to_replace(call: Call, typed: Typed, kind: str, *, private: bool) -> str | None:
    """Ask what to do about a duplicate, if there is one, and return the note to replace, if any.

    Raises EditAgain if the user wants neither to save their note nor to replace the other.
    """
    found = await call.project.read(overlaps.before_saving, typed.text, kind)
    if not found:
        return None
    found = await call.project.read(recall.locate, found[:_SHOWN])
    first = found[0]
    is_replaceable = kind == "decision" and first.private == private and not first.from_project
    buttons = [_SAVE, _REPLACE] if is_replaceable and len(found) == 1 else [_SAVE]
    parts = [*map(_describe, found), f"Yours: “{one_line(typed.text, QUOTED_WIDTH)}”"]
    detail = "\n\n".join([*parts, "Cancel goes back to your text."])
    headline = "A note already says nearly the same."
    chosen = await call.editor.choose(headline, detail, buttons, instead="daimon-ls remember")
    if not chosen:
        raise EditAgain
    return lookup.target_of(first) if chosen == _REPLACE else None


def _describe(note: Note) -> str:
    facts = [capital(titles.kind_and_author(note)), age(note.true_at)]
    if note.location:
        facts.append(one_line(place_label(note.location)))
    because = f"\nBecause: {one_line(note.because, QUOTED_WIDTH)}" if note.because else ""
    return f"{', '.join(facts)}: {titles.quoted(note, QUOTED_WIDTH)}{because}"
