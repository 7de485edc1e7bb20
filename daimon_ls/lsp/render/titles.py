"""Notes on one line of plain text: lenses, hints, symbols and menu entries."""

import re

from daimon_ls.memory.read.review import ToReview
from daimon_ls.model.briefs import Act
from daimon_ls.model.labels import (
    ACTS,
    actor,
    byline,
    counterpart,
    kind_label,
    match_label,
    proposed_label,
    replies_label,
    stale_label,
    state_label,
    when,
)
from daimon_ls.model.notes import Note, Place, RecentAuthor
from daimon_ls.model.printable import capital, one_line
from daimon_ls.model.scope_labels import origin_label
from daimon_ls.model.search import languages
from daimon_ls.model.times import age

_NAME_WIDTH = 30
_FILTERED_WIDTH = 128  # VS Code matches a query against no more of a symbol than this
_SMALL_WORDS = "is are was does did we the not ?"
_NAMED_VISITORS = 3
_HOVER_NOTES = 3  # more notes than a hover shows
_STALE = {"changed": "changed", "lost": "code gone", "names-gone": "code gone"}


def without_icons(title: str) -> str:
    """Escape `$(name)`, which some clients draw as an icon."""
    return re.sub(r"\$(?=\([\w~-]+\))", r"\\$", title)


def _author(note: Note) -> str:
    if note.document:
        return one_line(note.author, 2 * _NAME_WIDTH)
    return one_line(note.author, _NAME_WIDTH) + byline(note).removeprefix(note.author)


def _flags(note: Note) -> list[str]:
    if note.document:
        return [] if note.document.status == "standing" else [note.document.status]
    flags = ["private"] if note.private else []
    return flags if note.is_open else [*flags, note.state]


def _headline(note: Note, width: int) -> str:
    flags = ", ".join(_flags(note))
    kind = kind_label(note) if note.document else note.kind
    if note.document:  # its text is Markdown, which a lens does not draw
        note = note._replace(text=note.text.replace("`", ""))
    return f"{kind.capitalize()}{flags and f' ({flags})'}: {one_line_text(note, width)}"


def one_line_text(note: Note, width: int | None = None) -> str:
    """Return the note's text on one line. A question and its answer are shown together."""
    if not (pair := counterpart(note)):
        return one_line(note.text, width)
    asked, answer = (pair[1], note.text) if note.answers else (note.text, pair[1])
    return f"{one_line(asked, width and width * 2 // 3)} → {one_line(answer, width and width // 2)}"


def place_title(place: Place, *, in_terminal: bool = False) -> str:
    """Return a lens's title. It is shorter in a terminal, which would cut off the note count."""
    lead, width = place.notes[0], 36 if in_terminal and place.count > _HOVER_NOTES else 72
    parts = [f"{_headline(lead, width)} — {_author(lead)}"]
    if lead.location and lead.location.drift == "changed":
        parts.append("code changed")
    elif stale := stale_label(lead):
        parts.append(one_line(stale.replace("`", ""), 60))
    if lead.document and (date := when(lead)):
        parts.append(date)
    if origin := origin_label(lead):
        parts.append(one_line(origin, 60))
    if replies := replies_label(lead):
        parts.append(replies)
    if place.count > 1:
        parts.append(f"+{place.count - 1} more")
    return " · ".join(parts)


def visitors_title(visitors: list[RecentAuthor]) -> str:
    names = [one_line(visitor.author, _NAME_WIDTH) for visitor in visitors]
    if len(names) > _NAMED_VISITORS:
        names[_NAMED_VISITORS - 1 :] = [f"{len(names) - _NAMED_VISITORS + 1} others"]
    topic = visitors[0].topic
    if topic and topic.text.strip():
        names[0] += f" (now on: {one_line(topic.text, 48)})"
    listed = f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]
    return f"Recently here: {listed}"


def quoted(note: Note, width: int = 48) -> str:
    return f"“{one_line(note.text, width)}”"


def kind_and_author(note: Note) -> str:
    """Return a phrase such as `decision by Ada Lovelace`."""
    return f"{kind_label(note)} {'in' if note.is_document else 'by'} {_author(note)}"


def heading(note: Note) -> str:
    """Return the heading of a note's thread."""
    found = [capital(kind_label(note)), note.private and "private", state_label(note)]
    found += [note.is_working and "working note", proposed_label(note)]
    return one_line(" · ".join(part for part in found if isinstance(part, str)))


def comment_label(note: Note) -> str:
    """Return the label beside a comment's author: its age, and any edit or confirmation."""
    confirmed = note.confirmations[-1] if note.confirmations else None
    found = [
        note.role not in (None, "replies") and kind_label(note),
        when(note) if note.is_document else age(note.first_seen),
        bool(note.edited) and "edited",
        confirmed and f"confirmed by {confirmed.author} {age(confirmed.when)}",
    ]
    return one_line(" · ".join(part for part in found if isinstance(part, str)))


def labelled(note: Note, why: str | None = None, width: int | None = None) -> str:
    """Return the note's text after labels such as `[private]`, which a narrow list must show."""
    flags = ", ".join(filter(None, [*_flags(note), why or _STALE.get(note.stale or "")]))
    return (f"[{flags}] " if flags else "") + one_line_text(note, width)


def why_reviewed(item: ToReview) -> str | None:
    """Return why a note needs review, or None for a stale note, which has a label already."""
    if item.proposal:
        return "doubted" if item.proposal.role == "doubts" else "proposal"
    return {
        "ageing": "needs an owner",
        "duplicate": "duplicate",
        "conflict": "conflict",
        "recent": "your agent",
    }.get(item.why)


def act(act: Act) -> str:
    """Describe an event, such as `Bob replied to “Cap retries”: Agreed`."""
    did = one_line(f"{actor(act)} {ACTS[act.what]}", 2 * _NAME_WIDTH)
    if act.what == "forgot":
        return f"{did} a {act.note.kind} of yours"
    return f"{did} {quoted(act.note)}" + (f": {one_line(act.related.text)}" if act.related else "")


def closing(act: Act) -> str:
    """Say how a note was closed, such as `retired by Bob 4 days ago: We left that gateway`."""
    said = f": {act.related.text}" if act.related else ""
    return one_line(f"{ACTS[act.what]} by {actor(act)} {age(act.when)}{said}")


def symbol_name(note: Note) -> str:
    return labelled(note, width=100)


def symbol_container(note: Note) -> str:
    state = ", ".join(filter(None, ["private" if note.private else None, state_label(note)]))
    match = f"{label}: " if (label := match_label(note)) else ""
    who = kind_and_author(note) if note.document else f"{note.kind} by {_author(note)}"
    return one_line(f"{match}{who}" + (f", {state}" if state else ""))


def symbol_for_vs_code(note: Note, query: str, rank: int) -> tuple[str, str]:
    """Return a symbol's name and container such that VS Code keeps the row, in our order.

    It sends only the first word typed, drops a row whose name does not spell that word, and
    looks for the other words in the container.
    """
    words = re.findall(r"\w{3,}", f"{note.text} {note.because or ''}".lower())
    keywords = " ".join(dict.fromkeys(word for word in words if word != query.lower()))
    if languages.asks(query.lower()):  # the rest of the question has words that no note needs
        keywords = f"{keywords[: _FILTERED_WIDTH - len(_SMALL_WORDS) - 1]} {_SMALL_WORDS}"
        return f"{query} · {rank:03} {symbol_name(note)}", one_line(keywords)
    container = one_line(f"{symbol_container(note)} · {keywords}", _FILTERED_WIDTH)
    return f"{query} · {rank:02} {symbol_name(note)}", container.removesuffix(" ·")
