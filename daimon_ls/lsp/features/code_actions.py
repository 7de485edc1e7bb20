"""Code actions: record a note on the selection, or act on a note that is there."""

from collections import Counter
from itertools import zip_longest

from lsprotocol import types

from daimon_ls.lsp.commands import choices, reviewing
from daimon_ls.lsp.commands.call import Call
from daimon_ls.lsp.features.quick_fixes import quick_fixes
from daimon_ls.lsp.protocol.action import Action
from daimon_ls.lsp.render.actions import DIALOGS, actions_on, with_note_in_title
from daimon_ls.lsp.render.notes import NAME_WIDTH
from daimon_ls.lsp.render.places import as_code_action
from daimon_ls.lsp.render.titles import quoted
from daimon_ls.lsp.session.workspace import OpenFile, Workspace
from daimon_ls.memory.read import file_notes, lookup
from daimon_ls.model.notes import Json, Note, Place
from daimon_ls.model.printable import one_line

_FEW_NOTES = 3  # a line with more is crowded
_MOST_NOTES = 50  # whose actions are listed: the rest are reached through "Show the notes here"
_FIRST = ("show", "answer", "resolve")


def _as_range(selection: types.Range) -> Json:
    ends = {"start": selection.start, "end": selection.end}
    return {"range": {k: {"line": at.line, "character": at.character} for k, at in ends.items()}}


def _record_actions(selection: types.Range, has_prompts: bool) -> list[Action]:
    """Return the actions that record a note. Without prompts, a private note needs its own."""
    kinds: list[tuple[str, Json]] = [
        ("Record a decision on this code", {"kind": "decision"}),
        ("Ask the team about this code", {"kind": "question"}),
    ]
    if not has_prompts:
        kinds.append(("Record a private note on this code", {"private": True}))
    return [
        Action("remember", title, "remember", how | _as_range(selection)) for title, how in kinds
    ]


def _is_real_selection(selection: types.Range) -> bool:
    """Tell whether text is selected. Helix's cursor selects one character, even a line's end."""
    start, end = selection.start, selection.end
    if start.line == end.line:
        return end.character - start.character > 1
    return (end.line - start.line, end.character) != (1, 0) or start.character == 0


def _menu_for(notes: list[Note], selection: types.Range | None) -> list[Action]:
    """Return the actions on those notes. Pinning is listed only if there is a selection."""
    lines = _as_range(selection) if selection else {}
    return [
        with_note_in_title(action, note, lines if action.needs_selection else {})
        for note in notes
        for action in actions_on(note)
        if selection or not action.needs_selection
    ]


def _pin_actions(notes: list[Note], selection: types.Range | None) -> list[Action]:
    return [action for action in _menu_for(notes, selection) if action.needs_selection]


async def _notes_around(source: OpenFile, found: list[Place], line: int) -> list[Note]:
    """Return all the notes around a line, narrowest place first."""
    around = [place for place in found if place.start <= line <= place.end]
    around.sort(key=lambda place: (place.whole_file, place.end - place.start))
    notes: list[Note] = []
    for place in around:
        notes += place.notes
        if place.count > len(place.notes):  # a place holds only its best few
            notes += await source.project.read_at_once(file_notes.notes_at, source.path, place.line)
    return list({note.identity: note for note in notes}.values())


async def code_actions(
    workspace: Workspace, params: types.CodeActionParams
) -> list[types.Command | types.CodeAction] | None:
    fixes = await quick_fixes(workspace, params)
    actions = [fix for fix, _ in fixes]
    actions += _without(await _actions(workspace, params), actions)
    titles = Counter(action.title for action in actions)
    found: list[types.Command | types.CodeAction] = []
    for action, diagnostic in zip_longest(actions, (diagnostic for _, diagnostic in fixes)):
        title, arguments = action.title, {"uri": params.text_document.uri, **action.arguments}
        if titles[title] > 1 and "author" in arguments:  # several people recorded these words
            title += f" ({one_line(arguments['author'], NAME_WIDTH)})"
        command = types.Command(title, command=f"daimon.{action.command}", arguments=[arguments])
        if diagnostic and workspace.editor.can.action_kinds:
            kind = types.CodeActionKind.QuickFix
            found.append(types.CodeAction(title, kind, [diagnostic], command=command))
        else:
            found.append(command)
    return found or None


def _without(actions: list[Action], listed: list[Action]) -> list[Action]:
    """Return the actions that are not yet listed for the same person's note."""
    known = {(action.title, action.arguments.get("author")) for action in listed}
    return [one for one in actions if (one.title, one.arguments.get("author")) not in known]


async def _actions(workspace: Workspace, params: types.CodeActionParams) -> list[Action]:
    if params.context.only:  # these are of no kind, and must never run on save
        return []
    uri, selection, can = params.text_document.uri, params.range, workspace.editor.can
    source = workspace.source(uri)
    if params.context.trigger_kind == types.CodeActionTriggerKind.Automatic:
        # Any answer here lights a bulb, which must not follow the cursor around.
        has_selection = source and selection.start != selection.end
        return _record_actions(selection, True) if has_selection else []
    if source:
        actions = await _in_code(workspace, source, selection)
    else:
        on_page = await workspace.note_on_page(uri, selection.start.line)
        actions = []
        if on_page:
            settling = await reviewing.actions_on_page(workspace.project(uri), uri)
            for action in settling.get(on_page.identity, ()):
                actions.append(with_note_in_title(action, on_page, {}))
            actions += _on_page(on_page, can.prompts)
    # A client with buttons on its messages has Undo there.
    if actions and not can.message_actions:
        found = await workspace.undoable.next()
        if found.act and found.title:
            actions.append(Action("undo", found.title, "undo", {"act": found.act.number}))
    actions = [action for action in actions if can.confirmations or action.name not in DIALOGS]
    return sorted(actions, key=lambda one: (one.name in DIALOGS, one.name not in _FIRST))


def _on_page(note: Note, has_prompts: bool) -> list[Action]:
    """Return the actions on a page's entry. Our own clients have commands for history and pins."""
    actions, its = _menu_for([note], None), {"id": note.item_id, "author": note.author}
    if not (has_prompts or note.about):
        actions.append(Action("show", f"Show the history of {quoted(note)}", "show", its))
        if any(action.needs_selection for action in actions_on(note)):
            actions.append(Action("pin", f"Pin {quoted(note)} to other code", "pin", its))
    return actions


async def _waiting_pin(workspace: Workspace, source: OpenFile, chosen: types.Range) -> list[Action]:
    """Return the action that pins the note which the user chose earlier on a page."""
    root, target = workspace.to_pin or (None, "")
    if root != source.project.root:
        return []
    notes = await source.project.read_at_once(lookup.notes_by_id, [target])
    return [action._replace(command="pin") for action in _pin_actions(notes[:1], chosen)]


async def _wider_places(
    workspace: Workspace, source: OpenFile, chosen: types.Range
) -> list[Action]:
    """Return the actions that record a note on more than the selected lines."""
    arguments = {"uri": source.project.uri(source.path), **_as_range(chosen)}
    _, *wider = await choices.place_actions(Call(workspace, "daimon.places", arguments))
    return list(map(as_code_action, wider))


async def _in_code(workspace: Workspace, source: OpenFile, selection: types.Range) -> list[Action]:
    found = await source.project.read_at_once(file_notes.file_notes, source.path)
    notes = await _notes_around(source, found.places, selection.start.line + 1)
    chosen = selection if _is_real_selection(selection) else None
    lost = await source.project.read_at_once(file_notes.lost_notes) if chosen else []
    lost.sort(key=lambda note: not note.location or note.location.path != source.path)
    show = Action("show", "Show the notes here", "showNotes", {"line": selection.start.line})
    is_hidden = len(notes) > _FEW_NOTES or workspace.editor.gets_hints  # a hint takes no click
    waiting = await _waiting_pin(workspace, source, chosen) if chosen else []
    others = [
        *([show] if notes and is_hidden else []),
        *_record_actions(selection, workspace.editor.can.prompts),
        *(await _wider_places(workspace, source, chosen) if chosen else []),
        *_menu_for(notes[:_MOST_NOTES], chosen),
        *_pin_actions(lost[:_FEW_NOTES], chosen),
    ]
    return [*waiting, *_without(others, waiting)]
