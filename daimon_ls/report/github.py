"""A report on a change as GitHub's annotations and job summary."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from daimon_ls.memory.change.new_lines import NewLines
from daimon_ls.model.notes import Note
from daimon_ls.model.printable import for_a_log, one_line, plural, visible
from daimon_ls.report import change_markdown
from daimon_ls.report.change import NOTHING, ChangeReport, facts_of, fields_of, title_of

# GitHub keeps ten of each level for a step. One is left for our own messages, and one more error
# for the runner's word that the step failed.
_MOST_ANNOTATIONS = {"error": 8, "warning": 9, "notice": 9}
_MESSAGE_WIDTH = 2_000  # the runner keeps 4,096 UTF-16 units, and a character can take two
_SUMMARY_BYTES = 2**20
_IN_A_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_A_PROPERTY = {**_IN_A_MESSAGE, ":": "%3A", ",": "%2C"}


def annotations(report: ChangeReport) -> Iterator[str]:
    """Yield the workflow commands."""
    wanted = report.each_place()
    used: Counter[str] = Counter()
    for note, place in wanted:
        level = report.level(note, place)
        if used[level] < _MOST_ANNOTATIONS[level]:
            used[level] += 1
            yield _annotation(level, note, place)
    remarks = list(report.remarks)
    if rest := len(wanted) - used.total():
        more = plural(rest, "more annotation")
        remarks.append(f"{more} did not fit. The job's summary lists the notes.")
    messages = {"error": report.failures, "warning": list(report.warnings), "notice": remarks}
    for level, lines in messages.items():
        if lines:
            yield _command(level, {"title": "daimon-ls"}, lines)
    if not (wanted or any(messages.values())):
        yield NOTHING


def _annotation(level: str, note: Note, place: NewLines) -> str:
    properties = {"file": visible(place.path)}
    if place.first:
        properties |= {"line": str(place.first), "endLine": str(place.last)}
    properties["title"] = for_a_log(title_of(note))
    fields = [one_line(f"{name}: {text}", 280) for name, text in fields_of(note)]
    deleted = [] if place.first else ["This change deletes the file."]
    return _command(
        level, properties, [one_line(note.text, 900), *fields, *deleted, facts_of(note)]
    )


def _command(level: str, properties: dict[str, str], lines: list[str]) -> str:
    message = for_a_log("\n".join(map(one_line, lines)))
    if len(message) > _MESSAGE_WIDTH:
        message = f"{message[: _MESSAGE_WIDTH - 1]}…"
    in_a_property = str.maketrans(_IN_A_PROPERTY)
    named = ",".join(f"{key}={value.translate(in_a_property)}" for key, value in properties.items())
    return f"::{level} {named}::{message.translate(str.maketrans(_IN_A_MESSAGE))}"


def add_to_summary(report: ChangeReport, summary: Path) -> None:
    """Append the report to the step's summary. GitHub drops all of one that is too large."""
    with summary.open("ab") as file:
        room = _SUMMARY_BYTES - file.tell()
        data = f"\n{change_markdown.render(report, room)}".encode()
        if len(data) <= room:
            file.write(data)
