"""Code actions: record a note on the selection, or act on a note that is there."""

from collections import Counter

from lsprotocol import types

from daimon_ls.lsp.features.quick_fixes import quick_fixes
from daimon_ls.lsp.protocol.offer import Offer
from daimon_ls.lsp.render import offers as acts
from daimon_ls.lsp.render.notes import NAME_WIDTH
from daimon_ls.lsp.render.titles import quoted
from daimon_ls.lsp.session.workspace import OpenFile, Workspace
from daimon_ls.memory.read import file_notes, lookup
from daimon_ls.model.notes import Json, Note, Place
from daimon_ls.model.printable import one_line

_NOTES_OFFERED = 3  # of more, only the best: the rest are reached through "Show the notes here"
_FIRST, _LAST = ("answer", "resolve"), acts.DIALOGS


def _sent(selection: types.Range) -> Json:
    ends = {"start": selection.start, "end": selection.end}
    return {"range": {k: {"line": at.line, "character": at.character} for k, at in ends.items()}}


def _recording(selection: types.Range, has_prompts: bool) -> list[Offer]:
    """A draft has no button for making the note private."""
    kinds: list[tuple[str, Json]] = [
        ("Record a decision on this code", {"kind": "decision"}),
        ("Ask the team about this code", {"kind": "question"}),
        *[("Record a private note on this code", {"private": True})] * (not has_prompts),
    ]
    return [Offer("remember", title, "remember", how | _sent(selection)) for title, how in kinds]


def _is_chosen(selection: types.Range) -> bool:
    """Helix's cursor is a selection of one character, which can be a line's end."""
    start, end = selection.start, selection.end
    if start.line == end.line:
        return end.character - start.character > 1
    return (end.line - start.line, end.character) != (1, 0) or start.character == 0


def _of_notes(notes: list[Note], selection: types.Range | None) -> list[Offer]:
    """`selection` is the code that a note could be pinned to."""
    return [
        acts.naming(offer, note, _sent(selection) if selection and offer.needs_selection else {})
        for note in notes
        for offer in acts.offers(note)
        if selection or not offer.needs_selection
    ]


def _notes_around(found: list[Place], line: int) -> tuple[list[Note], int]:
    """Those of the narrowest place first, and how many more their places count."""
    around = [place for place in found if place.start <= line <= place.end]
    around.sort(key=lambda place: (place.whole_file, place.end - place.start))
    notes = {note.identity: note for place in around for note in place.notes}
    return list(notes.values()), sum(place.count - len(place.notes) for place in around)


async def code_actions(
    workspace: Workspace, params: types.CodeActionParams
) -> list[types.Command | types.CodeAction] | None:
    fixes = await quick_fixes(workspace, params)
    others = _without(await _offers(workspace, params), [fix for fix, _ in fixes])
    listed: list[tuple[Offer, types.Diagnostic | None]] = [*fixes, *((one, None) for one in others)]
    titles = Counter(offer.title for offer, _ in listed)
    found: list[types.Command | types.CodeAction] = []
    for offer, diagnostic in listed:
        title, arguments = offer.title, {"uri": params.text_document.uri, **offer.arguments}
        if titles[title] > 1 and "author" in arguments:  # several people recorded these words
            title += f" ({one_line(arguments['author'], NAME_WIDTH)})"
        command = types.Command(title, command=f"daimon.{offer.command}", arguments=[arguments])
        if diagnostic and workspace.editor.can.action_kinds:
            kind = types.CodeActionKind.QuickFix
            found.append(types.CodeAction(title, kind, [diagnostic], command=command))
        else:
            found.append(command)
    return found or None


def _without(offers: list[Offer], listed: list[Offer]) -> list[Offer]:
    """Return the actions that are not yet listed for the same person's note."""
    known = {(offer.title, offer.arguments.get("author")) for offer in listed}
    return [one for one in offers if (one.title, one.arguments.get("author")) not in known]


async def _offers(workspace: Workspace, params: types.CodeActionParams) -> list[Offer]:
    if params.context.only:  # these are of no kind, and must never run on save
        return []
    uri, selection, can = params.text_document.uri, params.range, workspace.editor.can
    source = workspace.source(uri)
    if params.context.trigger_kind == types.CodeActionTriggerKind.Automatic:
        # Any answer here lights a bulb, which must not follow the cursor around.
        return _recording(selection, True) if source and selection.start != selection.end else []
    if source:
        offers = await _in_code(workspace, source, selection)
    else:
        on_page = await workspace.note_on_page(uri, selection.start.line)
        offers = _on_page(on_page, can.prompts) if on_page else []
    # A client with buttons on its messages has Undo there.
    if (last := workspace.undoable.last) and offers and not can.offers:
        offers.append(Offer("undo", f"Undo {last.what}", "undo", {}))
    offers = [offer for offer in offers if can.confirmations or offer.name not in acts.DIALOGS]
    return sorted(offers, key=lambda one: (one.name in _LAST) - (one.name in ("show", *_FIRST)))


def _on_page(note: Note, has_prompts: bool) -> list[Offer]:
    """A client of our own has commands for a note's history, and for pinning any note."""
    offers, its = _of_notes([note], None), {"id": note.item_id, "author": note.author}
    if not (has_prompts or note.about):
        offers.append(Offer("show", f"Show the history of {quoted(note)}", "show", its))
        if any(offer.needs_selection for offer in acts.offers(note)):
            offers.append(Offer("pin", f"Pin {quoted(note)} to other code", "pin", its))
    return offers


async def _waiting_pin(workspace: Workspace, source: OpenFile, chosen: types.Range) -> list[Offer]:
    root, target = workspace.to_pin or (None, "")
    if root != source.project.root:
        return []
    notes = await source.project.read_at_once(lookup.notes_by_id, [target])
    pins = (offer for offer in _of_notes(notes[:1], chosen) if offer.needs_selection)
    return [offer._replace(command="pin") for offer in pins]


async def _in_code(workspace: Workspace, source: OpenFile, selection: types.Range) -> list[Offer]:
    found = await source.project.read_at_once(file_notes.file_notes, source.path)
    notes, unlisted = _notes_around(found.places, selection.start.line + 1)
    chosen = selection if _is_chosen(selection) else None
    lost = await source.project.read_at_once(file_notes.lost_notes) if chosen else []
    lost.sort(key=lambda note: not note.location or note.location.path != source.path)
    show = Offer("show", "Show the notes here", "showNotes", {"line": selection.start.line})
    is_crowded = len(notes) + unlisted > _NOTES_OFFERED
    is_hidden = is_crowded or workspace.editor.gets_hints  # a hint takes no click
    waiting = await _waiting_pin(workspace, source, chosen) if chosen else []
    others = [
        *[show] * bool(notes and is_hidden),
        *_recording(selection, workspace.editor.can.prompts),
        *_of_notes(notes[:1] if is_crowded else notes, chosen),
        *(offer for offer in _of_notes(lost[:_NOTES_OFFERED], chosen) if offer.needs_selection),
    ]
    return [*waiting, *_without(others, waiting)]
