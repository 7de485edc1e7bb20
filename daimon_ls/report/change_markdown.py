"""A report on a change as Markdown, for a comment or a job's summary."""

from daimon_ls.memory.change.new_lines import TouchedNote
from daimon_ls.model.markdown import BREAK
from daimon_ls.model.printable import capital, plural
from daimon_ls.report import escape
from daimon_ls.report.change import NOTHING, ChangeReport, facts_of, fields_of, title_of

COMMENT_BYTES = 65_536  # GitHub takes that many characters, and GitLab more
_ROOM_FOR_THE_COUNT = 200
_TEXT_WIDTH = 2_000
_MOST_PLACES = 5
_MOST_REPLIES = 3
_MOST_MESSAGES = 5


def render(report: ChangeReport, most_bytes: int = COMMENT_BYTES) -> str:
    """Return as many notes as fit, the most important first, and a count of the rest."""
    messages = [*report.failures, *report.warnings]
    if len(messages) > _MOST_MESSAGES:
        messages[_MOST_MESSAGES:] = [f"and {len(messages) - _MOST_MESSAGES} more in the log"]
    messages += report.remarks
    if not (messages or report.notes):
        messages = [f"There are {NOTHING}."]
    text = "### Notes on this change\n"
    text += "".join(f"\n{escape.inline(capital(one), 1_000)}\n" for one in messages)
    notes, size = report.on_new_lines(), len(text.encode())
    for shown, touched in enumerate(notes):
        entry = f"\n{_entry(report, touched)}\n"
        size += len(entry.encode())
        if size > most_bytes - _ROOM_FOR_THE_COUNT:
            rest = plural(len(notes) - shown, "more note")
            return f"{text}\n{rest} did not fit. `daimon-ls diff` lists them all.\n"
        text += entry
    return text


def _entry(report: ChangeReport, touched: TouchedNote) -> str:
    note, places = touched
    where = ", ".join(escape.code(str(place)) for place in places[:_MOST_PLACES])
    if len(places) > _MOST_PLACES:
        where += f" and {plural(len(places) - _MOST_PLACES, 'more line')}"
    state = ", **not confirmed**" if note.identity in report.unconfirmed else ""
    replies = [said for said in note.thread if said.role == "replies"][-_MOST_REPLIES:]
    fields = [*fields_of(note), *((f"Reply by {said.author}", said.text) for said in replies)]
    lines = [
        f"- {escape.inline(title_of(note))}, on {where}{state}",
        escape.inline(note.text, _TEXT_WIDTH),
        *(escape.inline(f"{name}: {text}", _TEXT_WIDTH) for name, text in fields),
        escape.inline(facts_of(note).removesuffix(note.item_id)) + f" {escape.code(note.item_id)}",
    ]
    return f"{BREAK}  ".join(line.strip() for line in lines)
