"""Where one note is in the code as it is now, and which of the things that it names have gone."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from daimon_ls.code.catalog.buffers import SourceText
from daimon_ls.code.code_index import CodeIndex
from daimon_ls.code.history import inferred, removals
from daimon_ls.code.history.past import Moment
from daimon_ls.code.history.removals import Removal
from daimon_ls.code.mentions.absent import is_file_name
from daimon_ls.code.mentions.resolve import CodeLink
from daimon_ls.code.mentions.sentence import describes_a_removal
from daimon_ls.code.pins import absence, comments, format, later_changes
from daimon_ls.code.pins.anchors import anchor_from_json, locate_anchor
from daimon_ls.code.pins.locate import locate_pin
from daimon_ls.code.text.lines import read_text
from daimon_ls.code.text.locations import Spot
from daimon_ls.model.formats.work import name_hash, path_hash
from daimon_ls.model.notes import Location, Note, Via, Work, WorkedFile

_MOST_RENAMES = 5
_NOT_YET_KNOWN = "not yet known"
_MAYBE_REMOVED: Any = Removal(None)  # stands in while git has yet to answer


class ResolvedText(NamedTuple):
    """A note's text, with the names in it checked against the code as it is now."""

    text: str  # with the new names of what was renamed
    gone: tuple[str, ...] = ()
    last_file: str | None = None  # the file that defined the first of those


def _stated(note: Note) -> Moment:
    return Moment(note.first_seen, note.author, note.own, note.work)


def _last_true(note: Note, uncommitted: str | None = None) -> Moment:
    """Return when the note last held. The file `uncommitted` may have had changes then."""
    if not note.confirmations:
        return _stated(note)
    last = note.confirmations[-1]
    files = (WorkedFile(path_hash(uncommitted), True),) if uncommitted else ()
    return Moment(last.when, last.author, False, Work(last.commit, None, files))


def _overlap(one: Location, other: Location) -> bool:
    if not (one.start and one.end and other.start and other.end):
        return False
    return one.path == other.path and one.start <= other.end and other.start <= one.end


class Locator:
    def __init__(self, code: CodeIndex, repository: Callable[[], str | None]) -> None:
        self._code, self._repository = code, repository
        self.reads_an_old_version = False  # which may be from before any confirmation

    def pin(self, note: Note) -> Location | None:
        """Find a note that has at most one pin. Return None if no pin or anchor applies here.

        A confirmation moves the pin to the code that was confirmed. Where that code has not
        arrived, or was abandoned, the note stays on the code that it was on before.
        """
        found, before = self._newest_pin(note), note.before_confirmation
        if before is None or (found and found.drift == "none"):
            return found
        earlier = self.pin(before)
        if earlier is None or earlier.start is None:
            return found
        if found is None:  # it was confirmed without its code, which is here after all
            return earlier if earlier.drift == "none" else None
        is_not_here = found.drift == "elsewhere" and found.whereabouts != absence.SPARSE
        if is_not_here or (self.reads_an_old_version and found.start is None):
            return earlier
        is_back = earlier.drift == "none" and (_overlap(found, earlier) or self._is_abandoned(note))
        return earlier if is_back else found

    def _is_abandoned(self, note: Note) -> bool:
        pin, ask = format.from_json(note.pin), self._code.history.ask
        return bool(pin and ask(absence.was_never_committed, pin, _last_true(note, pin.path)))

    def _newest_pin(self, note: Note) -> Location | None:
        via: Via = "pin"
        spot: Spot | None = locate_pin(self._code, note.pin) if note.pin else None
        if note.pin and spot and spot.start is None:
            is_foreign = note.pin.get("repo", self._repository()) != self._repository()
            spot = None if is_foreign and self._code.text(spot.path) is None else spot
        if spot is None and note.anchor:
            via, spot = "anchor", locate_anchor(self._code, note.anchor)
        if spot is None:
            return None
        found = Location(spot.path, spot.start, spot.end, via, spot.drift)
        if spot.drift == "none":
            return found
        place = format.from_json(note.pin) if via == "pin" else anchor_from_json(note.anchor)
        if place is None:
            return found
        if isinstance(place, format.Pin) and (span := self._same_code(note, place, spot)):
            return Location(spot.path, *span, via)
        # What the user confirmed was here, whether or not they had committed it.
        is_own = bool(note.confirmations) and note.confirmations[-1].own
        is_lost, moment = spot.start is None, _last_true(note, None if is_own else place.path)
        meanwhile = None if is_lost else _NOT_YET_KNOWN
        where = self._code.history.ask_or(meanwhile, absence.location_hint, place, moment, is_lost)
        if where == _NOT_YET_KNOWN:  # a label can come late, but must not be false
            return found._replace(drift="none") if note.standing else found
        return found._replace(drift="elsewhere", whereabouts=where) if where else found

    def _same_code(self, note: Note, pin: format.Pin, spot: Spot) -> tuple[int, int] | None:
        """Return the pin's lines if only comments or lint directives in them have changed."""
        source, wanted = self._code.sources.get(spot.path), (note.pin or {}).get("code")
        if source and not isinstance(wanted, str):  # an earlier release made the pin
            wanted = self._code.history.ask(later_changes.pinned_code, pin, _last_true(note))
        return comments.same_code(source, pin, spot, wanted) if source and wanted else None

    def was_changed_by_user(self, note: Note, user: str) -> bool:
        """Tell whether the user changed a located note's pinned code, or removed what it names."""
        ask, moment = self._code.history.ask, _last_true(note)
        is_remover = ask(later_changes.user_removed, user, note.gone_names, moment)
        if is_remover:
            return True
        place = format.from_json(note.pin) or anchor_from_json(note.anchor)
        if not (place and note.location and note.location.drift in ("changed", "lost")):
            return False
        path = note.location.path
        if self._code.unsaved([path]):
            saved = SourceText(path, read_text(self._code.root, path) or "")
            if later_changes.is_changed(place, saved, self._code.sources.get(path)):
                return True
        return bool(ask(later_changes.user_changed, user, place, path, moment))

    def read(self, note: Note) -> ResolvedText:
        """Update the renamed names in a note's text, and list those that were removed."""
        text, gone = note.text, {}
        for name, is_unused in self._code.absent(note.text).items():
            removal = self._removal(name, _stated(note), note)
            if note.edited and not removal:
                edited = Moment(note.edited, note.author, note.own, None)
                removal = self._removal(name, edited, note)
            since = self._since_confirmed(name, note) if note.confirmations else removal
            removal = removal or since
            if removal and (successor := self._present_name(removal, _stated(note))):
                text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", successor.replace("\\", ""), text)
            elif since and is_unused:
                gone[name] = since.home
        return ResolvedText(text, tuple(gone), next(filter(None, gone.values()), None))

    def _since_confirmed(self, name: str, note: Note) -> Removal | None:
        was_gone = name_hash(name) in note.confirmations[-1].absent
        return None if was_gone else self._removal(name, _last_true(note), note)

    def _removal(self, name: str, moment: Moment, note: Note) -> Removal | None:
        question = removals.find_file_removal if is_file_name(name) else removals.find_name_removal
        removal: Removal | None = self._code.history.ask_or(_MAYBE_REMOVED, question, name, moment)
        if removal is _MAYBE_REMOVED and note.standing:  # a working note waits to be shown
            return None
        is_described = removal and removal.is_part_of_work and describes_a_removal(note.text)
        return None if is_described else removal

    def _present_name(self, removal: Removal, moment: Moment) -> str | None:
        name = removal.successor
        for _ in range(_MOST_RENAMES):
            if name is None or not self._code.absent(f"`{name}`"):
                return name
            name = self._code.history.ask(removals.next_name, name, moment)
        return None

    def links(
        self, note: Note, resolved: ResolvedText, within: str | None = None
    ) -> list[CodeLink]:
        """Return the code that a note names, or for a standing note the file that last had it."""
        links = self._code.links(resolved.text, self._files_in_progress(note), within)
        home = resolved.last_file
        if links or not (note.standing and home and within in (None, home)):
            return links
        is_placed = within and self._code.links(resolved.text, self._files_in_progress(note))
        return [] if is_placed or self._code.text(home) is None else [CodeLink(home, None)]

    def _files_in_progress(self, note: Note) -> list[str]:
        """Return the files that the author was working on. A topic is placed by names alone."""
        if note.kind == "topic":
            return []
        history = self._code.history
        if note.work:
            files = note.work.files
        else:
            theirs = history.ask(inferred.commits_of, note.author, note.own)
            files = inferred.files_around(theirs, note.first_seen) if theirs else ()
        if not files:
            return []
        with_hash = self._code.file_with_hash
        present = [with_hash(file.key) for file in files]
        if not all(present):
            renamed = history.ask(removals.renamed_files) or {}
            present = [with_hash(f.key) or with_hash(renamed.get(f.key, f.key)) for f in files]
        return list(filter(None, present))
