"""Lenses, and the hints that stand in for them in clients that have none."""

from lsprotocol import types

from daimon_ls.lsp.protocol.documents import span, to_units
from daimon_ls.lsp.render import titles
from daimon_ls.lsp.session.workspace import OpenFile, Workspace
from daimon_ls.memory.read import file_notes
from daimon_ls.model.labels import OLDER_WORK
from daimon_ls.model.printable import plural


async def _labels(
    workspace: Workspace, source: OpenFile, uri: str, *, waits_for_git: bool = False
) -> list[tuple[int, types.Command]]:
    """Return the zero-based line and the command of each lens in the file."""
    mode = workspace.options.lenses
    if mode == "off":
        return []
    read = source.project.read if waits_for_git else source.project.read_at_once
    found = await read(file_notes.file_notes, source.path)
    labels = []

    def add(line: int, title: str, command: str, /, **arguments: object) -> None:
        title = titles.without_icons(title) if workspace.editor.can.vs_code else title
        sent = [{"uri": uri, **arguments}]
        labels.append((line, types.Command(title=title, command=command, arguments=sent)))

    for place in found.places:
        if mode == "all" or place.whole_file:
            title = titles.place_title(place, in_terminal=not workspace.editor.can.vs_code)
            add(place.line - 1, title, "daimon.showNotes", line=place.line - 1)
    # These come last, since a narrow editor cuts off the end of the first line's lenses.
    if found.is_counting:
        add(0, f"counting {OLDER_WORK}s…", "daimon.showNotes", older=True)
    elif found.older:
        add(0, plural(found.older, OLDER_WORK), "daimon.showNotes", older=True)
    if found.visitors:
        authors = [visitor.author for visitor in found.visitors]
        add(0, titles.visitors_title(found.visitors), "daimon.brief", authors=authors)
    return sorted(labels, key=lambda label: label[0])


async def lenses(workspace: Workspace, params: types.CodeLensParams) -> list[types.CodeLens] | None:
    uri = params.text_document.uri
    source = workspace.source(uri)
    labels = await _labels(workspace, source, uri) if source else []
    return [types.CodeLens(range=span(line), command=command) for line, command in labels] or None


async def hints(
    workspace: Workspace, params: types.InlayHintParams
) -> list[types.InlayHint] | None:
    uri, can = params.text_document.uri, workspace.editor.can
    source = workspace.source(uri)
    if not (source and workspace.editor.gets_hints):
        return None

    def at_end(line: int, title: str) -> types.InlayHint:
        text = source.document.line(line)
        end = types.Position(line=line, character=to_units(text, len(text), can.encoding))
        return types.InlayHint(position=end, label=title, padding_left=True)

    wanted = range(params.range.start.line, params.range.end.line + 1)
    by_line: dict[int, list[str]] = {}  # Helix runs the hints of one line together
    # An editor that cannot be told to ask again would never show what git has yet to decide.
    for line, command in await _labels(workspace, source, uri, waits_for_git=not can.hint_refresh):
        if line in wanted:
            by_line.setdefault(line, []).append(command.title)
    return [at_end(line, " | ".join(labels)) for line, labels in by_line.items()] or None
