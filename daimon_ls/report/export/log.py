"""An export as a decision log in Markdown, grouped by project and part of the code."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from daimon_ls.model.notes import Json
from daimon_ls.model.printable import capital, plural
from daimon_ls.report import escape
from daimon_ls.report.export.contents import GENERATOR

_UNDER_A_NOTE = "    "


def render(contents: Json) -> str:
    notes = contents["notes"]
    day = (contents["synced"] or contents["exported"])[:10]
    blocks = [
        f"<!-- {GENERATOR} -->",
        f"# Decision log: {escape.inline(contents['title'])}",
        f"{plural(len(notes), 'standing note')}, as of {day}.",
        *(f"**{escape.inline(omission)}**" for omission in contents["omissions"]),
    ]
    has_projects = len({note["project"] for note in notes}) > 1 or (
        notes and notes[0]["project"] not in (None, contents["title"])
    )
    for project, in_project in groupby(notes, itemgetter("project")):
        if has_projects:
            blocks.append(f"## {escape.inline(project or 'No project')}")
        for part, in_part in groupby(in_project, itemgetter("part")):
            blocks.append(f"{'###' if has_projects else '##'} {escape.inline(part)}")
            blocks += ("\n".join(_note(note)) for note in in_part)
    return "\n\n".join(blocks) + "\n"


def _by(said: Json) -> str:
    author = escape.inline(said["author"]) + ("'s agent" if said["agent"] else "")
    return f"{author}, {said['first_seen'][:10]}" if said["first_seen"] else author


def _place(place: Json) -> str:
    start, end = place["start"], place["end"]
    lines = "" if start is None else f":{start}" if start == end else f":{start}-{end}"
    label = escape.code(place["path"] + lines)
    return f"[{label}]({place['url']})" if place["url"] else label


def _detail(label: str, text: str) -> str:
    return f"  - {label}: {escape.paragraph(text, _UNDER_A_NOTE)}"


def _note(note: Json) -> Iterator[str]:
    kind = "document" if note["document"] else note["kind"]
    yield f"- **{capital(kind)}:** {escape.paragraph(note['text'], '  ')}"
    if note["because"]:
        yield _detail("Because", note["because"])
    if question := note["question"]:
        yield _detail(f"In answer to {_by(question)}", question["text"])
    remarks = map(escape.inline, note["remarks"])
    source = f"{'From' if note['document'] else 'By'} {_by(note)}"
    yield f"  - {'; '.join([source, *remarks])} ({escape.code(note['item_id'])})"
    if note["places"]:
        yield f"  - On {', '.join(map(_place, note['places']))}"
    for old in note["replaced"]:
        reason = f" (because {old['because']})" if old["because"] else ""
        yield _detail(f"Replaces a note from {_by(old)}", old["text"] + reason)
    for reply in note["replies"]:
        yield _detail(f"Reply from {_by(reply)}", reply["text"])
