"""What this user may do to a note. Every menu in every editor is this list."""

from daimon_ls.lsp.protocol.offer import Offer
from daimon_ls.lsp.render.titles import quoted
from daimon_ls.model.notes import QUESTIONS, Json, Note

DIALOGS = ("quarantine", "forget")  # these need a client that can ask for confirmation
_NAMING = {
    "reply": "Reply to {}",
    "accept": "Accept the proposal for {}",
    "pin": "Pin {} to the selection",
    "takeBack": "Take back {}",
}


def offers(note: Note) -> list[Offer]:
    """The mildest first, and what withholds or destroys it last."""
    withholding = [
        *[_offer(note, "quarantine", "Quarantine…")] * (not note.private),
        _offer(note, "forget", "Forget…"),
    ]
    if note.about:
        is_open = note.own and note.is_open and note.role == "replies"
        own = [_offer(note, "edit", "Edit…"), _offer(note, "takeBack", "Take Back", "retire")]
        return [*own * is_open, *withholding]
    if note.kind == "topic":
        return withholding
    return [*(_of_settled(note) if note.is_settled else _of_open(note)), *withholding]


def naming(offer: Offer, note: Note, more: Json) -> Offer:
    """For a menu that has the acts of several notes."""
    title = _NAMING.get(offer.name, offer.title.removesuffix("…") + " {}").format(quoted(note))
    return offer._replace(title=title, arguments=offer.arguments | more)


def _offer(note: Note, name: str, title: str, command: str = "", **more: object) -> Offer:
    return Offer(name, title, command or name, {"id": note.item_id, "author": note.author, **more})


def _of_settled(note: Note) -> list[Offer]:
    is_anyones = note.state == "retired" or note.kind in QUESTIONS or note.settled_by_agent
    may_reopen = note.own or is_anyones or note.state == "superseded"
    reopen = _offer(note, "reopen", "Reopen", "reverify")
    return [_offer(note, "reply", "Reply…"), *[reopen] * may_reopen]


def _of_open(note: Note) -> list[Offer]:
    objection = note.open_objection
    replacing: Json = {"supersedes": note.item_id, "author": note.author, "private": note.private}
    pin = _offer(note, "pin", "Pin to the Selection", "edit" if note.own else "confirm")
    possible = [
        (note.kind in QUESTIONS, _offer(note, "answer", "Answer…", "resolve", ask=True)),
        (note.kind in QUESTIONS, _offer(note, "resolve", "Resolve")),
        (True, _offer(note, "confirm", "Confirm")),
        (objection and objection.role == "proposes", _offer(note, "accept", "Accept the Proposal")),
        (True, _offer(note, "reply", "Reply…")),
        (note.own, _offer(note, "edit", "Edit…")),
        (note.kind == "decision", Offer("replace", "Replace…", "remember", replacing)),
        (True, pin._replace(needs_selection=True)),
        (True, _offer(note, "retire", "Retire…" if note.standing and not note.own else "Retire")),
    ]
    return [offer for is_possible, offer in possible if is_possible]
