"""What a report on a change holds, whatever its format."""

from collections.abc import Iterator
from typing import NamedTuple

from daimon_ls.memory.change import check, touched
from daimon_ls.memory.change.comparison import Comparison
from daimon_ls.memory.change.new_lines import NewLines, TouchedNote, placed
from daimon_ls.memory.memory import Memory
from daimon_ls.model import labels, scope_labels
from daimon_ls.model.notes import Note, NoteKey
from daimon_ls.model.printable import capital, one_line, plural
from daimon_ls.model.times import iso_time
from daimon_ls.report.ci_job import SETTING

NOTHING = "no notes on the code that changes"
_WHAT_NOW = (
    "This changes code that a teammate's note is on. If the note no longer holds, retire or "
    "replace it. If it still does, confirm it: daimon-ls confirm"
)
_IN_A_CHECKOUT = "run daimon-ls diff on this change in your own checkout"


class ChangeReport(NamedTuple):
    """All of it may be printed. Its notes are in the order of `relevance`."""

    change: Comparison
    notes: list[Note]  # as `diff` lists them, on the old version
    remarks: tuple[str, ...] = ()  # such as why notes are not shown
    warnings: tuple[str, ...] = ()  # why notes may be missing
    unchecked: tuple[str, ...] = ()  # why `--check` cannot tell
    unconfirmed: frozenset[NoteKey] = frozenset()  # the notes that fail `--check`
    advice: str | None = None  # what to do about those

    @property
    def has_failed(self) -> bool:
        return bool(self.unconfirmed or self.unchecked)

    @property
    def failures(self) -> list[str]:
        return [*self.unchecked, *filter(None, [self.advice])]

    def on_new_lines(self) -> list[TouchedNote]:
        """Return the standing notes, which leaves out a record that is only proposed."""
        return placed(self.change, [note for note in self.notes if note.standing])

    def each_place(self) -> list[tuple[Note, NewLines]]:
        """Return every note's first place and then the others, so that no trigger fills a limit."""
        notes = self.on_new_lines()
        first = [(note, places[0]) for note, places in notes]
        return first + [(note, place) for note, places in notes for place in places[1:]]

    def level(self, note: Note, place: NewLines) -> str:
        """Return `error`, `warning` or `notice`. Only something specific earns a warning."""
        if note.document or place.via == "scope":
            return "notice"
        return (
            "error" if note.identity in self.unconfirmed and place.via != "trigger" else "warning"
        )


def report_on(
    memory: Memory, change: Comparison, notes: list[Note], verdict: check.CheckResult
) -> ChangeReport:
    """Return a report of those notes and that verdict, with why any notes may be missing."""
    ids = [note.item_id for note in verdict.unconfirmed]
    return ChangeReport(
        change,
        notes,
        warnings=tuple(memory.snapshot().notices),
        unchecked=tuple(f"not checked: {why}" for why in verdict.unchecked),
        unconfirmed=frozenset(note.identity for note in verdict.unconfirmed),
        advice=" ".join([_WHAT_NOW, *ids]) if ids else None,
    )


def without_team_notes(report: ChangeReport, why: str) -> ChangeReport:
    """Return the report with a count in place of every text, name, id and place from the team."""
    count = len(touched.distinct(n for n in report.notes if n.standing and not n.document))
    hidden = (
        f"This change touches {plural(count, 'team note')}. The team's notes are not shown here, "
        f"because {why}. To read them, {_IN_A_CHECKOUT}. {SETTING} can allow more."
    )
    failing = plural(len(report.unconfirmed), "team note")
    advice = f"This changes the code of {failing} that nobody has confirmed; {_IN_A_CHECKOUT}"
    unread = f"some notes or files could not be read; {_IN_A_CHECKOUT}"
    return ChangeReport(
        report.change,
        [_as_its_file_says(note) for note in report.notes if note.document],
        remarks=(hidden,),
        warnings=(unread,) if report.warnings and not report.unchecked else (),
        unchecked=(f"not checked: {unread}",) if report.unchecked else (),
        unconfirmed=report.unconfirmed,
        advice=f"{advice}, with --check." if report.advice else None,
    )


def _as_its_file_says(note: Note) -> Note:
    """Return a document without what the team added, such as replies and who replaced it."""
    return Note(
        *(note.item_id, note.kind, note.text, note.author, note.first_seen, note.created),
        identity=note.identity,
        because=note.because,
        standing=bool(note.document and note.document.status == "standing"),
        applies_to=note.applies_to,
        document=note.document,
        location=note.location,
    )


def title_of(note: Note) -> str:
    """Return a text such as `Decision by Ada Lovelace`."""
    source = f"in {note.document.path}" if note.document else f"by {labels.byline(note)}"
    return one_line(f"{capital(labels.kind_label(note))} {source}", 120)


def fields_of(note: Note) -> Iterator[tuple[str, str]]:
    """Yield the name and the text of each thing that a report says below a note's own text."""
    if note.because:
        yield "Because", note.because
    if excerpt := labels.excerpt(note, f"{note.text} {note.because or ''}"):
        yield capital(excerpt[0]), excerpt[1]
    if scope := scope_labels.scope_label(note):
        yield "Applies to", scope
    if pair := labels.counterpart(note):
        yield capital(pair[0]), pair[1]


def facts_of(note: Note) -> str:
    """Return the note's date, its labels and its id, on one line."""
    date = [] if note.document else [iso_time(note.true_at)[:10]]
    marks = labels.status_labels(note, beside_place=True)
    return " · ".join([*date, *(one_line(mark, 80) for mark in marks), note.item_id])
