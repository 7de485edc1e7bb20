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
    replies_label,
    stale_label,
    state_label,
)
from daimon_ls.model.notes import Note, Place, RecentAuthor
from daimon_ls.model.printable import capital, one_line
from daimon_ls.model.times import age

_NAME_WIDTH = 30
_FILTERED_WIDTH = 128  # VS Code matches a query against no more of a symbol than this
_NAMED_VISITORS = 3
_CROWD = 3  # more notes than a hover shows
_STALE = {"changed": "changed", "lost": "code gone", "names-gone": "code gone"}


def without_icons(title: str) -> str:
    """For clients that draw `$(name)` as an icon."""
    return re.sub(r"\$(?=\([\w~-]+\))", r"\\$", title)


def _author(note: Note) -> str:
    return one_line(note.author, _NAME_WIDTH) + byline(note).removeprefix(note.author)


def _headline(note: Note, width: int) -> str:
    marks = ", ".join(["private"] * note.private + [note.state] * (not note.is_open))
    return f"{note.kind.capitalize()}{marks and f' ({marks})'}: {says(note, width)}"


def says(note: Note, width: int | None = None) -> str:
    """An answer with its question, and a question with its answer."""
    if not (pair := counterpart(note)):
        return one_line(note.text, width)
    asked, answer = (pair[1], note.text) if note.answers else (note.text, pair[1])
    return f"{one_line(asked, width and width * 2 // 3)} → {one_line(answer, width and width // 2)}"


def place_title(place: Place, *, in_terminal: bool = False) -> str:
    """A terminal cuts a long title off, and with it the count of a crowded place."""
    lead, width = place.notes[0], 36 if in_terminal and place.count > _CROWD else 72
    parts = [f"{_headline(lead, width)} — {_author(lead)}"]
    if lead.location and lead.location.drift == "changed":
        parts.append("code changed")
    elif stale := stale_label(lead):
        parts.append(one_line(stale.replace("`", ""), 60))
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


def whose(note: Note) -> str:
    """Such as `decision by Ada Lovelace`."""
    return f"{kind_label(note)} by {_author(note)}"


def heading(note: Note) -> str:
    """Over a thread."""
    found = [capital(kind_label(note)), note.private and "private", state_label(note)]
    found += [not note.standing and "working note"]
    return one_line(" · ".join(part for part in found if isinstance(part, str)))


def under_byline(note: Note) -> str:
    """Beside the author of a comment."""
    confirmed = note.confirmations[-1] if note.confirmations else None
    found = [
        note.role not in (None, "replies") and kind_label(note),
        age(note.first_seen),
        bool(note.edited) and "edited",
        confirmed and f"confirmed by {confirmed.author} {age(confirmed.when)}",
    ]
    return one_line(" · ".join(part for part in found if isinstance(part, str)))


def marked(note: Note, why: str | None = None, width: int | None = None) -> str:
    """What is amiss comes first, where a narrow list does not cut it off."""
    found = ["private" * note.private, "" if note.is_open else note.state]
    marks = ", ".join(filter(None, [*found, why or _STALE.get(note.stale or "")]))
    return f"[{marks}] " * bool(marks) + says(note, width)


def why_reviewed(item: ToReview) -> str | None:
    """None for a stale note, which is marked wherever it shows."""
    if item.proposal:
        return "doubted" if item.proposal.role == "doubts" else "proposal"
    return {"ageing": "ageing out", "recent": "your agent"}.get(item.why)


def act(act: Act) -> str:
    """Such as `Bob replied to “Cap retries”: Agreed`."""
    did = one_line(f"{actor(act)} {ACTS[act.what]}", 2 * _NAME_WIDTH)
    if act.what == "forgot":
        return f"{did} a {act.note.kind} of yours"
    return f"{did} {quoted(act.note)}" + (f": {one_line(act.related.text)}" if act.related else "")


def symbol_name(note: Note) -> str:
    return marked(note, width=100)


def symbol_container(note: Note) -> str:
    state = ", ".join(filter(None, ["private" * note.private, state_label(note)]))
    match = f"{label}: " if (label := match_label(note)) else ""
    return one_line(f"{match}{note.kind} by {_author(note)}" + (f", {state}" if state else ""))


def filter_proof(note: Note, query: str, rank: int) -> tuple[str, str]:
    """A name and a container that VS Code keeps, in our order.

    It sends only the first word typed, drops a row whose name does not spell that word, and
    looks for the other words in the container.
    """
    words = re.findall(r"\w{3,}", f"{note.text} {note.because or ''}".lower())
    keywords = " ".join(dict.fromkeys(word for word in words if word != query.lower()))
    container = one_line(f"{symbol_container(note)} · {keywords}", _FILTERED_WIDTH)
    return f"{query} · {rank:02} {symbol_name(note)}", container.removesuffix(" ·")
