"""A brief as lines for a terminal."""

from collections.abc import Iterator, Sequence

from daimon_ls.cli.render import Line, claim, details, field, note_lines, place_of
from daimon_ls.model import labels, scope_labels
from daimon_ls.model.briefs import Act, Brief, PersonBrief
from daimon_ls.model.notes import WITHHELD, Note
from daimon_ls.model.printable import one_line
from daimon_ls.model.times import age, iso_time


def _note_entry(note: Note, indent: str, with_kind: bool) -> Iterator[Line]:
    because = f" (because {one_line(note.because)})" if note.because else ""
    kind = f"{note.kind}: " if with_kind else ""
    by_agent = "by an agent" if note.agent else None
    yield [
        (f"{indent}- {kind}{one_line(note.text)}{because}  ", ""),
        details(
            iso_time(note.true_at)[:10],
            by_agent,
            *labels.status_labels(note),
            claim(note),
            note.item_id,
        ),
    ]
    if scope := scope_labels.scope_label(note):
        yield field(f"{indent}  ", "applies to", scope)
    if pair := labels.counterpart(note):
        yield field(f"{indent}  ", *pair)


def _person_lines(block: PersonBrief, indent: str) -> Iterator[Line]:
    if block.topic:
        topic = one_line(block.topic.text)
        yield [(f"{indent}Topic: ", "cyan"), (f"{topic}  ", ""), details(block.topic.item_id)]
    for heading, notes in labels.sections(block.notes).items():
        yield [(f"{indent}{heading}:", "cyan")]
        for note in notes:
            yield from _note_entry(note, indent, with_kind=heading == labels.WORKING)
    for _ in range(block.withheld):
        yield [(f"{indent}{WITHHELD}", "dim")]
    if block.more:
        yield [(f"{indent}… and {labels.more_label(block)} (--all shows them)", "dim")]


def _event_lines(heading: str, acts: Sequence[Act], more: int = 0) -> Iterator[Line]:
    if not acts:
        return
    yield [(heading, "bold")]
    for act in acts:
        text = (
            f": {one_line(act.note.text)}"
            if act.note.text
            else f" of {iso_time(act.note.first_seen)[:10]}"
        )
        yield [
            (f"  {one_line(labels.act_label(act))}", "green"),
            (f"{text}  ", ""),
            details(age(act.when), act.note.item_id),
        ]
        if act.related:
            yield field("    ", labels.related_label(act), act.related.text)
    if more:
        yield [(f"  … and {more} more (--all shows them)", "dim")]
    yield []


def _lines_by_area(project: str, areas: dict[str, list[Note]]) -> Iterator[Line]:
    if not areas:
        yield [
            (f'{project} has no standing notes yet. Record a decision: daimon-ls remember "…"', "")
        ]
        return
    yield [(f"What stands on {project}", "bold")]
    for area, notes in areas.items():
        yield from ([], [(one_line(area), "bold green")])
        for note in notes:
            yield from note_lines(note, place_of(note), "  ")


def brief(result: Brief) -> Iterator[Line]:
    project = one_line(result.project)
    if result.areas is not None:
        yield from _lines_by_area(project, result.areas)
        return
    if result.suggestions:
        yield from ([(labels.suggestions_label(len(result.suggestions)), "bold")], [])
    yield from _event_lines("For you", result.for_you, result.more_for_you)
    yield from _event_lines("No longer standing", result.closed)
    if result.documents:
        yield [(labels.found_label(result.documents), "bold")]
        yield from ([(labels.SEE_DOCUMENTS, "")], [])
    if result.own:
        yield [(f"Your notes on {project}", "bold"), (f"  {age(result.own.updated)}", "dim")]
        yield from [*_person_lines(result.own, "  ")] or [[("  None of them is open.", "dim")]]
    elif not result.notices:
        yield [(f'You have no notes on {project} yet. Record one: daimon-ls remember "…"', "")]
    if result.is_first_day:
        yield [(labels.FIRST_DAY, "dim")]
    if result.from_other_projects:
        yield from ([], [(scope_labels.OTHER_PROJECTS, "bold")])
    for note in result.from_other_projects:
        yield from note_lines(note, indent="  ")
    if result.teammates:
        yield from ([], [("Teammates", "bold")])
    for block in result.teammates:
        yield [(f"  {one_line(block.author)}", "bold green"), (f"  {age(block.updated)}", "dim")]
        yield from _person_lines(block, "    ")
