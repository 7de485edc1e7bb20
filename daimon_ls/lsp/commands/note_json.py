"""A note as clients get it: ready to show, with what the user may do to it."""

from collections.abc import Sequence

from daimon_ls.lsp.protocol.action import Action
from daimon_ls.lsp.render import notes as markdown
from daimon_ls.lsp.render import titles
from daimon_ls.lsp.render.actions import actions_on
from daimon_ls.lsp.session.checkout import Checkout
from daimon_ls.model import labels
from daimon_ls.model.notes import Json, Note, note_json
from daimon_ls.model.printable import one_line


def code_position(project: Checkout, note: Note) -> Json | None:
    where = note.location
    if where and where.start:
        return {"uri": project.uri(where.path), "line": where.start - 1}
    return None


def for_client(project: Checkout, note: Note, first: Sequence[Action] = ()) -> Json:
    """Return the note with its offers. `first` are those that it has only in this list."""
    home, part = project.uri(""), note.document
    source = part and {"uri": project.uri(part.path), "line": part.line - 1}
    return {
        **note_json(note),
        "title": titles.one_line_text(note),
        "age": labels.when(note) or "",
        "own": note.own,
        "suggested": note.suggested,
        "target": code_position(project, note) or source,
        "source": source,
        "marks": list(map(one_line, labels.status_labels(note))),
        "home": home,
        "offers": [action.as_json(home) for action in (*first, *actions_on(note))],
    }


def as_thread(project: Checkout, note: Note) -> Json:
    """Return the note with `comments`, which hold the note itself and then its replies."""

    def comment(entry: Note) -> Json:
        # A document's author is its file's name, which a long path would push out of sight.
        byline = entry.author if entry.is_document else labels.byline(entry)
        return {
            **for_client(project, entry),
            "byline": one_line(byline, markdown.NAME_WIDTH),
            "label": titles.comment_label(entry),
            "markdown": markdown.comment(entry),
        }

    comments = [comment(entry) for entry in (note, *note.thread)]
    return {**for_client(project, note), "heading": titles.heading(note), "comments": comments}
