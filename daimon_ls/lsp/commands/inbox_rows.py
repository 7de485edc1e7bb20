"""The inbox as a part of the Team view."""

from collections.abc import Iterator

from daimon_ls.lsp.commands.note_json import for_client
from daimon_ls.lsp.render import messages
from daimon_ls.lsp.render.rows import group, row
from daimon_ls.lsp.session.checkout import Checkout
from daimon_ls.memory.read.review import ToReview
from daimon_ls.model.notes import Json
from daimon_ls.model.times import age


def inbox(project: Checkout, suggested: list[ToReview]) -> list[Json]:
    rows = [_suggestion(project, item) for item in suggested]
    return group("inbox", "Inbox", rows, f"{len(rows)} · only you see these")


def _suggestion(project: Checkout, item: ToReview) -> Json:
    note = item.note
    when = age(note.first_seen)
    about = f"your words · {when}" if note.quote == note.text else when
    found = row("suggestion", note.text, about, note=for_client(project, note))
    found["detail"] = messages.plain(item.reason, has_buttons=True)[0]
    if facts := list(_facts(item)):
        found |= {"open": True, "rows": facts}
    return found


def _facts(item: ToReview) -> Iterator[Json]:
    """Yield a row for each thing that the user should know before a click accepts the item."""
    note, more = item.note, item.suggestion or {}
    if more["source"]:
        yield row("fact", f"Your agent found this in {more['source']}")
    elif note.quote and note.quote != note.text:
        yield row("quote", f"You said: “{note.quote}”")
    if note.because:
        yield row("fact", f"Because: {note.because}")
    if more["at"]:
        yield row("fact", f"Applies to {', '.join(more['at'])}")
    if more["when"]:
        yield row("fact", f"Warns when someone adds {' or '.join(more['when'])}")
    if old := more["replaces"]:
        yield row("fact", f"Would replace “{old['text']}”", old["author"])
