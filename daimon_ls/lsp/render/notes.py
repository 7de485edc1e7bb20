"""Pages of notes, as Markdown."""

from collections.abc import Callable, Sequence
from datetime import date
from itertools import groupby
from typing import NamedTuple

from daimon_ls.lsp.render import titles
from daimon_ls.memory.read.review import ToReview
from daimon_ls.memory.read.show import NoteDetails
from daimon_ls.model import labels, scope_labels
from daimon_ls.model import markdown as md
from daimon_ls.model.briefs import Act, Brief, DocumentCounts, PersonBrief
from daimon_ls.model.notes import WITHHELD, DocumentPart, Location, Note
from daimon_ls.model.printable import capital, plural
from daimon_ls.model.times import age

Linker = Callable[[Location], str]  # the percent-encoded target of a link to that code

FIRST_ENTRY_LINE = 2  # of a page of notes, from zero
NAME_WIDTH = 60


class Entry(NamedTuple):
    markdown: str
    note: Note


Part = str | Entry


class Rendered(NamedTuple):
    markdown: str
    entries: list[tuple[range, Note]]  # each with its zero-based lines


def facts(note: Note, *, beside_place: bool = False) -> list[str]:
    """Return the short labels that follow a note's text, such as its age."""
    stated = note.stated_by and note.stated_by != note.author and f"stated by {note.stated_by}"
    found = [labels.when(note), labels.trust_label(note), stated]
    return [
        *(fact for fact in found if fact),
        *labels.status_labels(note, beside_place=beside_place),
    ]


def _field(name: str, text: str) -> str:
    return f"{md.inline(capital(name), 2 * NAME_WIDTH)}: {md.paragraph(text)}"


def _place(where: Location, link: Linker) -> str:
    label = labels.place_label(where)
    return md.link(label, link(where)) if where.start else md.inline(label)


def _file(part: DocumentPart, link: Linker) -> str:
    return md.link(part.path, link(Location(part.path, part.line, part.line, "mention")))


def _item(lines: list[str]) -> str:
    return "- " + md.BREAK.join(lines).replace("\n", "\n  ")


def _entry(note: Note, link: Linker, *, alone: bool, thread: bool = True) -> Entry:
    """Render a list item. With `alone`, name the kind and author, as a heading otherwise does."""
    kind = f"**{capital(labels.kind_label(note))}**: " if alone else ""
    if thread and note.document and note.document.kind == "rule" and not note.thread:
        about = [_file(note.document, link), *map(md.inline, facts(note))]
        return Entry(
            _item([f"{kind}{md.inline(labels.short_text(note))} — {' · '.join(about)}"]), note
        )
    lines = [kind + md.paragraph(note.text)]
    if pair := labels.excerpt(note, f"{note.text} {note.because}"):
        lines.append(_field(*pair))
    if note.because:
        lines.append(_field("because", note.because))
    if scope := scope_labels.scope_label(note):
        lines.append(_field("applies to", scope))
    if note.quote and alone:
        lines.append(_field("quote", note.quote))
    if (pair := labels.counterpart(note)) and (thread or note.answers):
        lines.append(_field(*pair))
    author = [labels.byline(note)] if (alone or note.agent) and not note.document else []
    about = [md.inline(fact, 2 * NAME_WIDTH) for fact in author + facts(note, beside_place=True)]
    about = [_file(note.document, link), *about] if note.document else about
    about += [_place(note.location, link)] if note.location else []
    lines.append("— " + " · ".join([*about, md.code(note.item_id)]))
    for reply in note.thread if alone and thread else ():
        if reply != note.answer:
            label = f"{labels.kind_label(reply)}, {labels.byline(reply)}"
            lines.append("↳ " + _field(label, reply.text))
    return Entry(_item(lines), note)


def comment(note: Note) -> str:
    """Render one comment of a thread, without the author and age that the client shows."""
    parts = [md.paragraph(labels.short_text(note))]
    if pair := labels.excerpt(note, f"{note.text} {note.because}"):
        parts.append(f"> {_field(*pair)}")
    if note.because:
        parts.append(f"> {_field('because', note.because)}")
    if note.answers and (pair := labels.counterpart(note)):
        parts.append(f"> {_field('in answer to', pair[1])}")
    if scope := scope_labels.scope_label(note):
        parts.append(f"> {_field('applies to', scope)}")
    if stale := labels.stale_label(note):
        parts.append(f"**May be out of date:** {md.inline(stale)}.")
    return "\n\n".join(parts)


def _page(parts: Sequence[Part]) -> Rendered:
    lines: list[str] = []
    entries = []
    for part in parts:
        first = len(lines)
        lines += (part if isinstance(part, str) else part.markdown).split("\n")
        if isinstance(part, Entry):
            entries.append((range(first, len(lines)), part.note))
        lines.append("")
    return Rendered("\n".join(lines), entries)


def notes_page(title: str, notes: list[Note], more: int, link: Linker) -> Rendered:
    entries: list[Part] = [_entry(note, link, alone=True) for note in notes]
    if more:
        entries.append(f"… and {plural(more, 'more note')}")
    return _page([f"# {md.inline(title)}", *(entries or ["There are no notes here now."])])


def whole_page(found: NoteDetails, link: Linker) -> Rendered:
    parts: list[Part] = [f"# {md.inline(capital(titles.kind_and_author(found.note)))}"]
    parts.append(_entry(found.note, link, alone=True, thread=False))
    if others := [where for where in found.places if where != found.note.location]:
        parts.append("Also on " + ", ".join(_place(where, link) for where in others))
    if found.matching_lines is not None:
        parts.append(scope_labels.matching_lines_label(found.matching_lines))
    if found.revisions:
        parts.append("## Earlier wordings")
    parts += [_item([md.paragraph(w.text), f"— {age(w.first_seen)}"]) for w in found.revisions]
    if found.acts:
        parts.append("## Since then")
    for act in found.acts:
        lines = [f"{md.inline(labels.short_act_label(act), 2 * NAME_WIDTH)} · {age(act.when)}"]
        lines += [_field(labels.related_label(act), act.related.text)] if act.related else []
        parts.append(Entry(_item(lines), act.related or act.note))
    return _page(parts)


def review_page(items: list[ToReview], link: Linker) -> Rendered:
    parts: list[Part] = ["# Needs review"]
    for reason in dict.fromkeys(item.reason for item in items):
        parts.append(f"## {md.inline(capital(reason))}")
        alike = (item for item in items if item.reason == reason)
        parts += [_entry(note, link, alone=True) for item in alike for note in item.notes]
    return _page(parts if items else [*parts, "Nothing needs review."])


def documents_page(counts: DocumentCounts | None, notes: list[Note], link: Linker) -> Rendered:
    parts: list[Part] = [
        "# Documents",
        labels.found_label(counts) if counts else labels.NO_DOCUMENTS,
    ]
    for heading, listed in labels.document_sections(notes).items():
        parts.append(f"## {heading}")
        for note in listed:
            if part := note.document:
                marks = filter(None, [labels.when(note), *labels.status_labels(note)])
                about = " · ".join([_file(part, link), *map(md.inline, marks)])
                parts.append(Entry(_item([f"{md.inline(part.title)} — {about}"]), note))
    return _page(parts)


def _block(block: PersonBrief, link: Linker, level: str) -> list[Part]:
    name = md.inline(block.author, NAME_WIDTH)
    parts: list[Part] = [f"{level} {name}{' (you)' if block.own else ''} · {age(block.updated)}"]
    if block.topic:
        parts.append(f"**Topic**: {md.paragraph(block.topic.text)}")
    for heading, notes in labels.sections(block.notes).items():
        parts.append(f"{level}# {heading}")
        parts += [_entry(note, link, alone=heading == labels.WORKING) for note in notes]
    if block.withheld:
        parts.append(md.BREAK.join([md.inline(WITHHELD)] * block.withheld))
    if block.more:
        parts.append(f"… and {labels.more_label(block)}")
    return parts


def _act(act: Act, link: Linker | None = None) -> Entry:
    head = f"**{md.inline(labels.act_label(act), 3 * NAME_WIDTH)}**"
    lines = [f"{head}: {md.paragraph(act.note.text)}" if act.note.text else head]
    lines += [_field(labels.related_label(act), act.related.text)] if act.related else []
    stated = {"recorded": act.note, "edited": act.note, "superseded": act.related}.get(act.what)
    lines += [_field("because", stated.because)] if stated and stated.because else []
    place = [_place(act.note.location, link)] if link and act.note.location else []
    lines.append("— " + " · ".join([age(act.when), *place, md.code(act.note.item_id)]))
    return Entry(_item(lines), act.note)


def _day(moment: float) -> str:
    day = date.fromtimestamp(moment)
    return f"{day:%A} {day.day} {day:%B %Y}"


def changes_page(acts: list[Act], most: int, brief: Brief, since: float, link: Linker) -> Rendered:
    """Render what was done to standing notes, day by day, and then the brief's working notes."""
    parts: list[Part] = [f"# What changed in {md.inline(brief.project)} since {_day(since)}"]
    parts += [f"> {md.inline(notice)}" for notice in brief.notices]
    for day, on_it in groupby(acts[:most], key=lambda act: _day(act.when)):
        parts += [f"## {day}", *(_act(act, link) for act in on_it)]
    if len(acts) > most:
        parts.append(f"… and {plural(len(acts) - most, 'earlier act')}")
    if not acts:
        parts.append("No standing note has changed.")
    working = [note for block in brief.blocks for note in block.notes if not note.standing]
    if working:
        parts += [f"## {labels.WORKING}", *(_entry(note, link, alone=True) for note in working)]
    if more := sum(block.more_working for block in brief.blocks):
        parts.append(f"… and {plural(more, 'more working note')}")
    return _page(parts)


def _acts(heading: str, acts: Sequence[Act], more: int = 0) -> list[Part]:
    parts: list[Part] = [f"## {heading}"] if acts else []
    parts += map(_act, acts)
    return [*parts, f"… and {more} more"] if more else parts


def _areas_page(project: str, areas: dict[str, list[Note]], link: Linker) -> Rendered:
    parts: list[Part] = [f"# What stands on {md.inline(project)}"]
    for area, notes in areas.items():
        parts += [f"## {md.inline(area)}", *(_entry(note, link, alone=True) for note in notes)]
    if not areas:
        parts.append("Nothing yet. Select some code and record a decision.")
    return _page(parts)


def brief_page(brief: Brief, link: Linker) -> Rendered:
    if brief.areas is not None:
        return _areas_page(brief.project, brief.areas, link)
    title = "Team brief" if brief.teammates else "Brief"
    parts: list[Part] = [f"# {title}: {md.inline(brief.project)}"]
    parts += [f"> {md.inline(notice)}" for notice in brief.notices]
    if brief.documents:
        parts.append(
            f"{labels.found_label(brief.documents)} They show on the code that they are about."
        )
    parts += _acts("For you", brief.for_you, brief.more_for_you)
    if brief.own:
        parts += _block(brief.own, link, "##")
    if brief.from_other_projects:
        parts.append(f"## {scope_labels.OTHER_PROJECTS}")
    parts += [_entry(note, link, alone=True) for note in brief.from_other_projects]
    if brief.teammates:
        parts.append("## Teammates")
    for block in brief.teammates:
        parts += _block(block, link, "###")
    if brief.more_teammates:
        parts.append(f"… and {plural(brief.more_teammates, 'more teammate')}")
    if not (brief.own or brief.teammates):
        parts.append("No notes yet. Select some code and record a decision or a question on it.")
    if brief.is_first_day:
        parts.append(labels.FIRST_DAY)
    return _page(parts)


def held_back_page(lines: list[str]) -> Rendered:
    about = "If you share these, every member of the team will be able to read:"
    body = [about, md.code_block("\n".join(lines))] if lines else ["Nothing is held back."]
    return _page(["# Held back", *body])


def report_page(title: str, lines: list[str]) -> Rendered:
    return _page([f"# {title}", md.code_block("\n".join(lines))])
