"""What this user may do to a note. Every menu in every editor is this list."""

from daimon_ls.lsp.protocol.action import Action
from daimon_ls.lsp.render.titles import quoted
from daimon_ls.memory.read.review import ToReview
from daimon_ls.memory.teams.members import Member
from daimon_ls.model.notes import QUESTIONS, Json, Note
from daimon_ls.model.printable import one_line, plural
from daimon_ls.model.times import age

DIALOGS = ("quarantine", "forget")  # these need a client that can ask for confirmation
_TITLES_WITH_NOTE = {
    "reply": "Reply to {}",
    "accept": "Accept the proposal for {}",
    "pin": "Pin {} to the selection",
    "takeBack": "Take back {}",
    "open": "Open the file of {}",
    "keep": "Keep only {}",
    "keepAll": "Keep {} and those like it",
}


def actions_on(note: Note) -> list[Action]:
    """Return what the user may do to a note, with quarantining and forgetting last."""
    if note.suggested:
        titles = {"confirm": "Accept and Share", "edit": "Edit…", "retire": "Drop"}
        return [_action(note, name, title) for name, title in titles.items()]
    if note.is_document:
        return _on_document(note)
    withholding = [] if note.private else [_action(note, "quarantine", "Quarantine…")]
    withholding.append(_action(note, "forget", "Forget…"))
    if note.about:
        is_open = note.own and note.is_open and note.role == "replies"
        own = [_action(note, "edit", "Edit…"), _action(note, "takeBack", "Take Back", "retire")]
        return own + withholding if is_open else withholding
    if note.kind == "topic":
        return withholding
    return [*(_on_closed_note(note) if note.is_settled else _on_open_note(note)), *withholding]


def settling(item: ToReview, note: Note) -> list[Action]:
    """Return the ways to settle a duplicate or a conflict, for one of its notes."""
    if not item.others:
        return []
    every = "Keep Both" if len(item.notes) == 2 else "Keep All"
    only = _action(note, "keep", "Keep Only This One")
    return [only, _action(note, "keepAll", every, "keep", all=True)]


def adopting_from(member: Member) -> Action:
    """Return the action that takes over all of a teammate's standing notes."""
    title = f"Adopt {plural(member.standing, 'note')} from {one_line(member.name, 60)}"
    wrote = f"last wrote {age(member.last_wrote)}"
    return Action("adoptAll", title, "adopt", {"from": member.name}, description=wrote)


def with_note_in_title(action: Action, note: Note, more: Json) -> Action:
    """Quote the note in the title and add `more` arguments, for a menu about several notes."""
    title = _TITLES_WITH_NOTE.get(action.name, action.title.removesuffix("…") + " {}").format(
        quoted(note)
    )
    return action._replace(title=title, arguments=action.arguments | more)


def _action(note: Note, name: str, title: str, command: str = "", **more: object) -> Action:
    return Action(name, title, command or name, {"id": note.item_id, "author": note.author, **more})


def _on_document(note: Note) -> list[Action]:
    """Return what a person may do to a document. All else is done by changing its file."""
    if not note.document:
        return [_action(note, "reply", "Reply…")]
    may_replace = note.is_open and note.document.kind == "record"
    allowed = ("reply", "accept", "replace") if may_replace else ("reply",)
    others = (action for action in _on_open_note(note) if action.name in allowed)
    return [_action(note, "open", "Open the File", "openDocument"), *others]


def _on_closed_note(note: Note) -> list[Action]:
    is_anyones = note.state == "retired" or note.kind in QUESTIONS or note.settled_by_agent
    may_reopen = note.own or is_anyones or note.state == "superseded"
    reply = _action(note, "reply", "Reply…")
    reopen = _action(note, "reopen", "Reopen", "reverify")
    return [reply, reopen] if may_reopen else [reply]


def _on_open_note(note: Note) -> list[Action]:
    objection = note.open_objection
    replacing: Json = {"supersedes": note.item_id, "author": note.author, "private": note.private}
    pin = _action(note, "pin", "Pin to the Selection", "edit" if note.is_users else "confirm")
    possible = [
        (note.kind in QUESTIONS, _action(note, "answer", "Answer…", "resolve", ask=True)),
        (note.kind in QUESTIONS, _action(note, "resolve", "Resolve")),
        (True, _action(note, "confirm", "Confirm")),
        (
            objection and objection.role == "proposes",
            _action(note, "accept", "Accept the Proposal"),
        ),
        (True, _action(note, "reply", "Reply…")),
        (note.is_users, _action(note, "edit", "Edit…")),
        (note.kind == "decision", Action("replace", "Replace…", "remember", replacing)),
        (True, pin._replace(needs_selection=True)),
        (note.standing and not note.is_kept_by_user, _action(note, "adopt", "Adopt")),
        (
            True,
            _action(note, "retire", "Retire…" if note.standing and not note.is_users else "Retire"),
        ),
    ]
    return [action for is_possible, action in possible if is_possible]
