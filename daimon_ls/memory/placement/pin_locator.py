"""Where a note's pin or anchor is in the code as it is now."""

from collections.abc import Callable

from daimon_ls.code.catalog.buffers import SourceText
from daimon_ls.code.code_index import CodeIndex
from daimon_ls.code.history.past import when_last_true
from daimon_ls.code.pins import absence, comments, format, later_changes
from daimon_ls.code.pins.anchors import anchor_from_json, locate_anchor
from daimon_ls.code.pins.locate import locate_pin
from daimon_ls.code.text.lines import read_text
from daimon_ls.code.text.locations import Spot
from daimon_ls.model.notes import Location, Note, Via

_NOT_YET_KNOWN = "not yet known"


def _overlap(one: Location, other: Location) -> bool:
    if not (one.start and one.end and other.start and other.end):
        return False
    return one.path == other.path and one.start <= other.end and other.start <= one.end


class PinLocator:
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
        return bool(pin and ask(absence.was_never_committed, pin, when_last_true(note, pin.path)))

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
        is_lost, moment = spot.start is None, when_last_true(note, None if is_own else place.path)
        meanwhile = None if is_lost else _NOT_YET_KNOWN
        where = self._code.history.ask_or(meanwhile, absence.location_hint, place, moment, is_lost)
        if where == _NOT_YET_KNOWN:  # a label can come late, but must not be false
            return found._replace(drift="none") if note.standing else found
        return found._replace(drift="elsewhere", whereabouts=where) if where else found

    def _same_code(self, note: Note, pin: format.Pin, spot: Spot) -> tuple[int, int] | None:
        """Return the pin's lines if only comments or lint directives in them have changed."""
        source, wanted = self._code.sources.get(spot.path), (note.pin or {}).get("code")
        if source and not isinstance(wanted, str):  # an earlier release made the pin
            wanted = self._code.history.ask(later_changes.pinned_code, pin, when_last_true(note))
        return comments.same_code(source, pin, spot, wanted) if source and wanted else None

    def was_changed_by_user(self, note: Note, user: str) -> bool:
        """Tell whether the user changed a located note's pinned code, or removed what it names."""
        ask, moment = self._code.history.ask, when_last_true(note)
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
