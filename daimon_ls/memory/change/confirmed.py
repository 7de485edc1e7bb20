"""Decides whether a note has been confirmed on the new version of a change."""

from collections.abc import Iterable
from typing import NamedTuple

from daimon_ls.code.catalog.buffers import SourceText
from daimon_ls.code.pins import format
from daimon_ls.code.pins.anchors import anchor_from_json, find_anchor
from daimon_ls.code.pins.hashed_file import hashed_file_of
from daimon_ls.code.pins.match import match_in_own_file
from daimon_ls.code.text.hashes import exact_hash
from daimon_ls.memory.change.comparison import ComparedFile, text_of
from daimon_ls.memory.read.confirmed_code import ID_DIGITS, hashes_of, places_of
from daimon_ls.model.formats.work import name_hash, path_hash
from daimon_ls.model.notes import Confirmation, Json, Note, pins_in
from daimon_ls.model.touches import END, Span


class _Versions(NamedTuple):
    file: ComparedFile
    old: SourceText
    new: SourceText


class ConfirmedCode:
    """Tells whether somebody has confirmed a note on the new version of these files."""

    def __init__(self, files: Iterable[ComparedFile]) -> None:
        self._by_path: dict[str, _Versions] = {}  # by the hash of the old path and of the new
        for file in files:
            old_path, new_path, *_ = file.change
            old, new = (
                SourceText(old_path, text_of(file.old)),
                SourceText(new_path, text_of(file.new)),
            )
            for path in (old_path, new_path):
                self._by_path[path_hash(path)] = _Versions(file, old, new)

    def covers(self, note: Note) -> bool:
        """Tell whether a note on changed lines has been confirmed on their new version."""
        versions = self._by_path.get(path_hash(note.location.path)) if note.location else None
        if versions is None:
            return False
        return (
            self.covers_file(note, versions.file)
            or self._was_pinned_on_new_code(note)
            or any(self._is_of_new_code(note, one, versions) for one in note.confirmed)
        )

    def covers_file(self, note: Note, file: ComparedFile) -> bool:
        """Tell whether a note on an unreadable file was confirmed on the file's new blob."""
        if isinstance(file.old, str) and isinstance(file.new, str):
            return False
        if not file.change.new:
            return note.pin is None and any(one.absent for one in note.confirmed[-1:])
        blobs = {place.blob for one in note.confirmed for place in places_of(one)}
        return file.change.new[:ID_DIGITS] in blobs

    def _was_pinned_on_new_code(self, note: Note) -> bool:
        """Tell whether the note was written for this change, as one that replaces another is."""
        pin = note.pin or {}
        versions = self._by_path.get(path_hash(str(pin.get("path"))))
        return bool(versions and _has_pin(versions.new, pin) and not _has_pin(versions.old, pin))

    def _is_of_new_code(self, note: Note, confirmation: Confirmation, at: _Versions) -> bool:
        """Tell whether all that was confirmed is in the new version, and some of it only there."""
        is_new = _accepts_removal(note, confirmation, at.new)
        for place in places_of(confirmation):
            if versions := self._by_path.get(place.path):
                old, new = (_hashes_in(source, note) for source in (versions.old, versions.new))
                if place.lines not in new:
                    return False
                is_new = is_new or bool({place.lines, place.surroundings} & (new - old))
        return is_new


def _has_pin(source: SourceText, pin: Json) -> bool:
    """Tell whether the text has the pinned lines. An older pin does not know their exact form."""
    known = format.from_json(pin)
    found = match_in_own_file(known, hashed_file_of(source)) if known else None
    if not (found and found.exact):
        return False
    return pin.get("exact") in (None, exact_hash(source.text, found.start, found.end))


def _accepts_removal(note: Note, confirmation: Confirmation, new: SourceText) -> bool:
    """Tell whether the note's code is gone, and was gone when it was confirmed."""
    where = note.location
    if where and where.via != "mention":
        is_unpinned = not (note.pin or note.anchor) and confirmation is note.confirmations[-1]
        return is_unpinned and not _pinned_spans(new, note.before_confirmation)
    if where and where.symbol:
        name = name_hash(where.symbol.rpartition(".")[2])
        return where.symbol not in new.outline.by_name and name in confirmation.absent
    return not new.text and bool(confirmation.absent)


def _hashes_in(source: SourceText, note: Note) -> set[str]:
    """Return the hashes of everything in the text that the note could have been confirmed on."""
    definitions = source.outline.definitions if not (note.pin or note.anchor) else ()
    spans = [(1, END), *((one.start, one.end) for one in definitions)]
    version: Note | None = note
    while version:
        spans += _pinned_spans(source, version)
        version = version.before_confirmation
    return {each for span in spans for each in hashes_of(source.text, *span)}


def _pinned_spans(source: SourceText, note: Note | None) -> list[Span]:
    if note is None or not source.text:
        return []
    pins = filter(None, map(format.from_json, pins_in(note.pin)))
    matches = filter(None, (match_in_own_file(pin, hashed_file_of(source)) for pin in pins))
    spans = [(found.start, found.end) for found in matches]
    anchor = anchor_from_json(note.anchor)
    spot = find_anchor(source, anchor) if anchor else None
    return [*spans, (spot.start, spot.end)] if spot and spot.start and spot.end else spans
