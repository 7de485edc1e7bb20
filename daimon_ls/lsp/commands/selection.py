"""The lines that a command's `range` names, followed through later edits."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from daimon_ls.lsp.commands.call import Call
from daimon_ls.lsp.protocol.documents import Document, real_path, to_column
from daimon_ls.model.errors import BadInput
from daimon_ls.system.files import source_text


@dataclass(frozen=True)
class Selection:
    """Zero-based lines, `last` included, of a file as it was when the user chose them."""

    file: Path
    first: int
    last: int
    document: Document | None
    text: str = ""  # what is selected, if that is on one line

    def lines_in(self, opened: Document | None) -> tuple[int, int]:
        """Return where the selected lines are now. The file may have been edited or closed."""
        if not self.document or opened is self.document:
            return self.first, self.last
        lines = (opened or _saved(self.file)).lines
        chosen = self.document.lines[self.first : self.last + 1]
        starts = [at for at in range(len(lines)) if lines[at : at + len(chosen)] == chosen]
        if not (chosen and starts):
            raise BadInput("the selected code has changed")
        first = min(starts, key=lambda at: abs(at - self.first))
        return first, first + self.last - self.first

    def place(self, opened: Document | None) -> str:
        """Return the selection as `PATH:START-END`, the form that `--at` takes."""
        first, last = self.lines_in(opened)
        return f"{self.file}:{first + 1}-{last + 1}"


def _saved(file: Path) -> Document:
    try:
        return Document(source_text(file.read_bytes()))
    except OSError:
        return Document("")


def selection_of(call: Call) -> Selection | None:
    """Return the lines of the call's `range`, or None if it has none."""
    sent: dict[str, Any] | None = call.get("range", dict)
    if sent is None:
        return None
    try:
        first, last = sent["start"]["line"], sent["end"]["line"]
        column = sent["end"].get("character")
    except (LookupError, TypeError):
        first = last = column = None
    if type(first) is not int or type(last) is not int or not 0 <= first <= last:
        raise BadInput("range must have a start and then an end, each with a line")
    file = real_path(call.need("uri"))
    if not (file and file.is_relative_to(call.project.root)):
        raise BadInput("that file is outside the project, so nothing can be pinned to it")
    if column == 0 and last > first:  # the selection ends before its last line begins
        last, column = last - 1, None
    document, text = call.workspace.documents.get(file), ""
    if document and first == last:
        line, encoding = document.line(first), call.editor.can.encoding
        start, end = (
            to_column(line, units, encoding) if type(units) is int else None
            for units in (sent["start"].get("character"), column)
        )
        text = line[start:end].strip()
    return Selection(file, first, last, document, text)
