"""Reads one file into documents. Only this module and those that it imports parse any text."""

import os
import re
from pathlib import Path

from daimon_ls.code.documents.document import DocumentText
from daimon_ls.code.documents.entries import Found, Reading
from daimon_ls.code.documents.instructions import imports, read_instructions
from daimon_ls.code.documents.markup import front_matter, markdown, other_markup
from daimon_ls.code.documents.markup.blocks import Block
from daimon_ls.code.documents.places import Place
from daimon_ls.code.documents.records.log import read_log
from daimon_ls.code.documents.records.record import NotARecord, read_record
from daimon_ls.code.documents.scopes import UnreadableScope
from daimon_ls.code.text.hashes import digest
from daimon_ls.code.text.lines import MAX_BYTES, split_lines, to_bytes
from daimon_ls.model.redaction import redact
from daimon_ls.system import files

MOST_BYTES = 256 * 1024
MOST_LINES = 10_000
_LONGEST_TITLE = 200
_EMBEDDED_IMAGE = re.compile(r"data:image/[\w+]{1,20};base64,[A-Za-z0-9+/=]*")
_TOO_LARGE = f"is larger than {MOST_BYTES // 1024} KB"

Result = tuple[Reading, list[DocumentText]]  # with one text for each entry


def read_file(root: Path, path: str, target: str, place: Place) -> Result:
    """Read a saved file. `target` is its own path, or the one that it is known to link to."""
    try:
        if Path(os.path.realpath(root / path)) != root / target:
            return _fault("is a link that has just changed")
        data = files.read_bounded(root / target, MAX_BYTES)
    except OSError as error:
        return _fault(f"cannot be read ({error.strerror})")
    if len(data) > MAX_BYTES:
        return _fault(_TOO_LARGE)
    return read_text(path, files.source_text(data), place)


def read_text(path: str, text: str, place: Place) -> Result:
    """Read the text of a file or of an unsaved buffer."""
    text = _EMBEDDED_IMAGE.sub("", text).replace("\N{NO-BREAK SPACE}", " ")
    if len(text) > MOST_BYTES:
        return _fault(_TOO_LARGE)
    if "\0" in text:
        return _fault("is not a text file")
    lines = split_lines(to_bytes(text).decode().removeprefix("\ufeff").rstrip())
    if len(lines) > MOST_LINES:
        return _fault(f"has more than {MOST_LINES:,} lines")
    lines = _redacted(lines)
    fields, blocks = _parse(path, lines)
    imported: tuple[str, ...] = ()
    try:
        if place.role in ("record", "possible record"):
            found = [read_record(path, lines, fields, blocks, place.role == "record")]
        elif place.role == "log":
            found = read_log(path, lines, blocks)
        else:
            found = read_instructions(path, place, lines, fields, blocks)
            imported = imports(path, place, blocks)
    except UnreadableScope as error:
        return _fault(str(error))
    except NotARecord as error:
        return Reading(why_not_read=None if place.role == "possible record" else str(error)), []
    found = [_finished(path, one) for one in found]
    entries = tuple(entry for entry, _ in found)
    return Reading(entries, place.hosts, imported), [text for _, text in found]


def _fault(cause: str) -> Result:
    return Reading(why_not_read=cause, is_fault=True), []


def _parse(path: str, lines: list[str]) -> tuple[dict[str, str], list[Block]]:
    fields, taken = front_matter.split(lines)
    lines = [""] * taken + lines[taken:]
    if path.lower().endswith(".rst"):
        return fields, other_markup.read_restructured_text(lines)
    if path.lower().endswith((".adoc", ".asciidoc")):
        attributes, blocks = other_markup.read_asciidoc(lines)
        return attributes | fields, blocks
    return fields, markdown.read("\n".join(lines))


def _redacted(lines: list[str]) -> list[str]:
    """Return the lines without secrets, with empty lines added so that the others stay in place."""
    clean = redact("\n".join(lines)).split("\n")
    missing = len(lines) - len(clean)
    kept: list[str] = []
    for line in clean:
        at = len(kept)
        if missing > 0 and line.strip() and line in lines[at : at + missing + 1]:
            gap = lines.index(line, at) - at
            kept += [""] * gap
            missing -= gap
        kept.append(line)
    return kept


def _finished(path: str, found: Found) -> Found:
    """Redact again, since taking markup away can uncover a secret, and add the fingerprint."""
    entry, text = found
    text = text._replace(decision=redact(text.decision), reason=text.reason and redact(text.reason))
    title = markdown.shorten(redact(entry.title), _LONGEST_TITLE)
    return entry._replace(title=title, fingerprint=digest(to_bytes(f"{path}\0{text}"), 20)), text
