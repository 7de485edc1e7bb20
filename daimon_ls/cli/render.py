"""Notes as lines for a terminal. A note's text never starts a line of its own."""

import shlex
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from daimon_ls.cli.output import Span
from daimon_ls.model import labels, scope_labels
from daimon_ls.model.notes import Note, Overlap
from daimon_ls.model.printable import capital, one_line
from daimon_ls.model.search.ranking import Term, highlights
from daimon_ls.model.times import age

if TYPE_CHECKING:  # these load all that reads code
    from daimon_ls.memory.read.review import ToReview
    from daimon_ls.memory.read.show import NoteDetails
    from daimon_ls.model.briefs import Act

Line = list[Span]


def _highlighted(text: str, terms: Sequence[Term]) -> Line:
    text, spans, done = one_line(text), [], 0
    for start, end in highlights(text, list(terms)) if terms else ():
        if end > (start := max(start, done)):
            spans += [(text[done:start], ""), (text[start:end], "bold yellow")]
            done = end
    return [*spans, (text[done:], "")]


def details(*parts: str | None) -> Span:
    """Join the parts that are not empty into one dim piece of text."""
    return one_line(" · ".join(filter(None, parts))), "dim"


def claim(note: Note) -> str | None:
    """Return the label that says whether a quotation was verified, if the note claims one."""
    return labels.trust_label(note) if note.claims_verbatim else None


def field(indent: str, name: str, text: str, terms: Sequence[Term] = ()) -> Line:
    return [(f"{indent}{one_line(name)}: ", "dim"), *_highlighted(text, terms)]


def note_lines(
    note: Note,
    place: str | None = None,
    indent: str = "",
    terms: Sequence[Term] = (),
    listed: Collection[str] = (),
    is_whole: bool = False,
) -> Iterator[Line]:
    """Yield the lines for one note. `listed` has the ids of the notes shown beside it."""
    inner = f"{indent}  "
    text = note.text if is_whole else labels.short_text(note)
    yield [(f"{indent}{labels.kind_label(note)}: ", "cyan"), *_highlighted(text, terms)]
    if note.because:
        yield field(inner, "because", note.because, terms)
    if scope := scope_labels.scope_label(note):
        yield field(inner, "applies to", scope)
    if note.quote and note.suggested:
        yield field(inner, "you said", note.quote)
    elif note.quote and terms and (note.document or not highlights(note.text, list(terms))):
        yield field(inner, "quote", note.quote, terms)
    elif pair := labels.excerpt(note, f"{text} {note.because}"):
        yield field(inner, *pair)
    other = note.question or note.answer
    if (pair := labels.counterpart(note)) and not (other and other.item_id in listed):
        yield field(inner, *pair, terms)
    for said in note.thread if terms else ():
        if said.about and highlights(said.text, list(terms)):
            yield field(
                inner, f"{labels.kind_label(said)}, {labels.byline(said)}", said.text, terms
            )
    marks = labels.status_labels(note, beside_place=note.location is not None)
    facts = details(
        labels.byline(note), labels.when(note), *marks, place, claim(note), note.item_id
    )
    yield [(inner, ""), facts]


def place_of(note: Note) -> str | None:
    return note.location and labels.place_label(note.location)


def results(notes: list[Note], terms: list[Term], with_project: bool) -> Iterator[Line]:
    listed = {note.item_id for note in notes}
    for note in notes:
        project = (note.project or note.project_slug) if with_project else None
        place = " ".join(filter(None, (project, place_of(note))))
        place = " · ".join(filter(None, (place, labels.match_label(note))))
        yield from note_lines(note, place, terms=terms, listed=listed, is_whole=True)


def placed(notes: list[Note]) -> Iterator[Line]:
    """Yield the notes' lines under a heading for each place in the code."""
    for where, at_place in groupby(notes, key=lambda note: note.location):
        if where:
            yield [(one_line(labels.place_label(where)), "bold"), (f"  {where.via}", "dim")]
        for note in at_place:
            yield from note_lines(note, indent="  ")


def _event_lines(act: "Act") -> Iterator[Line]:
    about = details(age(act.when), act.related.item_id if act.related else None)
    yield [(f"  {one_line(labels.short_act_label(act))}  ", ""), about]
    if act.related:
        yield field("    ", labels.related_label(act), act.related.text)


def whole(found: "NoteDetails") -> Iterator[Line]:
    """Yield the lines of `show`: the note, its places, its earlier versions and its history."""
    note = found.note
    answers = [said.item_id for said in note.thread]
    yield from note_lines(note, listed=answers, is_whole=True)
    if note.quote:
        yield field("  ", "quote", note.quote)
    yield from (field("  ", where.via, labels.place_label(where)) for where in found.places)
    if found.matching_lines is not None:
        yield field("  ", "trigger", scope_labels.matching_lines_label(found.matching_lines))
    if found.revisions:
        yield from ([], [("Earlier wordings", "bold")])
    for earlier in found.revisions:
        yield [
            (f"  - {one_line(earlier.text)}  ", ""),
            details(age(earlier.first_seen), earlier.item_id),
        ]
    if found.acts:
        yield from ([], [("Since then", "bold")])
    for act in found.acts:
        yield from _event_lines(act)


def overlaps(found: list[Overlap], new_id: str) -> Iterator[Line]:
    """Yield the standing notes beside a new one, each with the commands that settle it."""
    from daimon_ls.memory.write.outcome import MOST_OVERLAPS

    for note, why in found[:MOST_OVERLAPS]:
        title = "Says nearly the same" if why == "duplicate" else "Already on that code"
        # Two people's notes with the same words have one id.
        target = shlex.quote(f"{new_id}@{note.author}") if note.item_id == new_id else note.item_id
        yield from ([], [(title, "bold")], *note_lines(note, indent="  "))
        yield field("  ", "if it still holds", f"daimon-ls confirm {target}")
        if note.kind == "decision" or note.is_users:
            again = f"daimon-ls remember TEXT --supersedes {target}"
            yield field("  ", "if yours replaces it", again)
    if len(found) > MOST_OVERLAPS:
        yield [(f"and {len(found) - MOST_OVERLAPS} more", "dim")]
    yield from ([], field("", "to take yours back", f"daimon-ls retire {new_id}"))


def to_review(item: "ToReview", position: str = "") -> Iterator[Line]:
    yield [(position, "dim"), (one_line(capital(item.reason)), "bold")]
    for number, note in enumerate(item.notes, 1):
        first, *rest = note_lines(note, place_of(note), "  ")
        yield from ([(f"{number}.", "bold"), *first] if item.others else first, *rest)
    if item.proposal:
        yield from note_lines(item.proposal, indent="  ")
