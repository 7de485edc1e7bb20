"""One diagnostic for each teammate's standing note whose code changes, and for each trigger."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from lsprotocol import types

from daimon_ls.lsp.protocol import log
from daimon_ls.lsp.protocol.client import Editor
from daimon_ls.lsp.protocol.documents import Document, to_units
from daimon_ls.lsp.protocol.tasks import Job
from daimon_ls.lsp.session.checkout import Checkout
from daimon_ls.memory.change.edits import EditedNote, EditTracker
from daimon_ls.model import labels, scope_labels
from daimon_ls.model.errors import UserError
from daimon_ls.model.notes import Note
from daimon_ls.model.printable import one_line

_PAUSE_SECONDS = 0.5
_POLL_SECONDS = 2  # while one is shown: many editors do not report a commit
_WIDTH = 500

Shown = tuple[EditedNote, types.Diagnostic]


@dataclass
class _Followed:
    uri: str
    project: Checkout
    file: EditTracker
    document: Document
    shown: list[Shown] = field(default_factory=list)


class Diagnostics:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._followed: dict[Path, _Followed] = {}
        self._is_on = True
        self.job = Job("looking at edits", self._update)

    def set_enabled(self, on: bool) -> None:
        self._is_on = on
        self.soon()

    def soon(self) -> None:
        self.job.within(_PAUSE_SECONDS)

    def follow(self, uri: str, path: Path, project: Checkout, document: Document) -> None:
        if path not in self._followed:
            tracker = EditTracker(project.relative(path))
            self._followed[path] = _Followed(uri, project, tracker, document)
        self._followed[path].document = document
        self.soon()

    def drop(self, path: Path) -> None:
        if followed := self._followed.pop(path, None):
            self._publish(followed, [])

    def keep_only(self, projects: Mapping[Path, Checkout | None]) -> None:
        """Stop following the files whose project changed with the workspace's folders."""
        for path, followed in list(self._followed.items()):
            if projects.get(path) is not followed.project:
                self.drop(path)

    def on_lines(self, path: Path | None, lines: types.Range) -> list[Shown]:
        followed = self._followed.get(path) if path else None
        return [
            (edited, shown)
            for edited, shown in (followed.shown if followed else ())
            if shown.range.start.line <= lines.end.line and lines.start.line <= shown.range.end.line
        ]

    async def _update(self) -> None:
        for path, followed in list(self._followed.items()):
            project, document, found = followed.project, followed.document, []
            try:
                if self._is_on:
                    pool = project.pools.background
                    found = await project.read_on(pool, followed.file.notes, document.text)
            except (UserError, OSError) as error:
                log.info("looking at edits: %s", error)
            if self._followed.get(path) is followed:
                self._publish(followed, [(one, self._diagnostic(one, document)) for one in found])
        if any(followed.shown for followed in self._followed.values()):
            self.job.within(_POLL_SECONDS)

    def _publish(self, followed: _Followed, found: list[Shown]) -> None:
        before, now = ([one for _, one in pairs] for pairs in (followed.shown, found))
        followed.shown = found
        if now != before:
            params = types.PublishDiagnosticsParams(uri=followed.uri, diagnostics=now)
            self._editor.notify(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)

    def _diagnostic(self, edited: EditedNote, document: Document) -> types.Diagnostic:
        def position(line: int, column: int) -> types.Position:
            units = to_units(document.line(line), column, self._editor.can.encoding)
            return types.Position(line=line, character=units)

        first, last = edited.first - 1, max(edited.first, edited.last) - 1
        indent = len(document.line(first)) - len(document.line(first).lstrip())
        return types.Diagnostic(
            range=types.Range(position(first, indent), position(last, len(document.line(last)))),
            message=_message(edited.note),
            severity=types.DiagnosticSeverity.Information,
            source="daimon",
            code=one_line(edited.note.item_id, 40),
            data={"id": edited.note.item_id, "author": edited.note.author},
        )


def _message(note: Note) -> str:
    because = f" Because: {one_line(note.because, _WIDTH)}" if note.because else ""
    who = one_line(labels.byline(note), 60)
    if origin := scope_labels.origin_label(note):
        who += f" ({one_line(origin, 60)})"
    return f"{note.kind.capitalize()} by {who}: “{one_line(note.text, _WIDTH)}”{because}"
