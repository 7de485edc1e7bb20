"""A note as clients get it: ready to show, with what the user may do to it."""

from daimon_ls.lsp.render import notes as markdown
from daimon_ls.lsp.render import titles
from daimon_ls.lsp.render.offers import offers
from daimon_ls.lsp.session.checkout import Checkout
from daimon_ls.model import labels
from daimon_ls.model.notes import Json, Note, note_json
from daimon_ls.model.printable import one_line
from daimon_ls.model.times import age


def target_of(project: Checkout, note: Note) -> Json | None:
    where = note.location
    return (
        {"uri": project.uri(where.path), "line": where.start - 1} if where and where.start else None
    )


def for_client(project: Checkout, note: Note) -> Json:
    home = project.uri("")
    return {
        **note_json(note),
        "title": titles.says(note),
        "age": age(note.true_at),
        "own": note.own,
        "target": target_of(project, note),
        "marks": list(map(one_line, labels.status_labels(note))),
        "home": home,
        "offers": [offer.as_json(home) for offer in offers(note)],
    }


def as_thread(project: Checkout, note: Note) -> Json:
    """With `comments`: the note itself, and then what was said under it."""

    def comment(said: Note) -> Json:
        return {
            **for_client(project, said),
            "byline": one_line(labels.byline(said), markdown.NAME_WIDTH),
            "label": titles.under_byline(said),
            "markdown": markdown.comment(said),
        }

    comments = [comment(said) for said in (note, *note.thread)]
    return {**for_client(project, note), "heading": titles.heading(note), "comments": comments}
