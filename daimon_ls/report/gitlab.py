"""A report on a change as GitLab's Code Quality report."""

import re
from collections import Counter

from daimon_ls.model.keys import digest
from daimon_ls.model.notes import Json
from daimon_ls.model.printable import capital, encodable, one_line, plural
from daimon_ls.report.change import ChangeReport, facts_of, fields_of, title_of

_SEVERITIES = {"error": "major", "warning": "minor", "notice": "info"}
_MOST_FINDINGS = 1_000  # ours: it keeps the report far below GitLab's limit for an artifact
_TEXT_WIDTH = 1_000
# GitLab escapes the HTML in a description, but then turns `%{strong_start}` into a style.
_STYLE_MARK = re.compile(r"%(?=\{\w+_(?:start|end)\})", re.IGNORECASE)


def findings(report: ChangeReport) -> list[Json]:
    """Return the findings. A fingerprint leaves out the line, so that it survives other edits."""
    wanted = report.each_place()
    found, seen = [], Counter[str]()
    for note, place in wanted[:_MOST_FINDINGS]:
        parts = [f"{title_of(note)}: {note.text}", *map(": ".join, fields_of(note))]
        if place.first is None:
            parts.append("This change deletes the file")
        text = " · ".join([*(one_line(part, _TEXT_WIDTH) for part in parts), facts_of(note)])
        identity = ascii((*note.identity, place.path, place.via))
        seen[identity] += 1
        check = "document" if note.document else "trigger" if place.via == "trigger" else "note"
        level, where = report.level(note, place), (place.path, place.first or 1)
        found.append(_finding(check, level, text, f"{identity} {seen[identity]}", *where))
    remarks = list(report.remarks)
    if rest := len(wanted) - len(found):
        remarks.append(f"{plural(rest, 'more finding')} did not fit; daimon-ls diff lists all.")
    # Every finding needs a file. This one says nothing of where the notes are.
    path = min((file.change.new_path for file in report.change.files), default=".gitlab-ci.yml")
    messages = {"error": report.failures, "warning": list(report.warnings), "notice": remarks}
    for level, lines in messages.items():
        if text := one_line(" ".join(map(capital, lines)), 4_000):
            found.append(_finding("message", level, text, text, path, 1))
    return found


def _finding(check: str, level: str, text: str, identity: str, path: str, line: int) -> Json:
    return {
        "description": _STYLE_MARK.sub("% ", text),
        "check_name": f"daimon-ls/{check}",
        "fingerprint": digest(f"daimon-ls {identity}", 32),
        "severity": _SEVERITIES[level],
        "location": {"path": encodable(path), "lines": {"begin": line}},
    }
