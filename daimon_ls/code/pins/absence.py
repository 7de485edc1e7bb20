"""Tells code that was changed or removed from code that this checkout has never had."""

from collections.abc import Iterable

from daimon_ls.code.catalog.buffers import SourceText
from daimon_ls.code.history.past import Moment, Past
from daimon_ls.code.pins.anchors import Anchor, find_anchor
from daimon_ls.code.pins.format import Pin
from daimon_ls.code.pins.hashed_file import hashed_file_of
from daimon_ls.code.pins.match import match_in_own_file
from daimon_ls.code.text.locations import Drift

_VERSIONS_TRIED = 12
SPARSE = "outside this sparse checkout"
NOT_ARRIVED = "in changes that this checkout lacks"


def location_hint(past: Past, place: Pin | Anchor, moment: Moment, is_lost: bool) -> str | None:
    """Say where pinned code is that this checkout lacks, or return None if it once was here."""
    path = past.newest_paths.get(place.path) or place.path
    if is_lost and _is_outside_sparse_checkout(past, path):
        return SPARSE
    if moment.commit in past.log.here and _was_committed(past, place, moment):
        return None
    if past.was_here(moment) or _has_arrived(past, place, moment):
        return None
    touching = past.log.touching.get(place.path, [])
    away = [(commit, change) for commit, change in touching if commit.id not in past.log.here]
    away.sort(key=lambda each: abs(each[0].written - moment.when))
    for commit, change in away[:_VERSIONS_TRIED]:
        if _drift(place, past.after(change)) == "none":
            return f"on branch {past.log.branches[commit.id]}"
    if not (moment.work and moment.commit) or past.log.begins_after(moment.when):
        return None
    if moment.own and moment.commit in past.log.here and not is_lost:
        return None  # it was not committed, and came along to this branch
    branch = moment.work.branch
    return f"on branch {branch}" if branch and branch != past.status.branch else NOT_ARRIVED


def was_never_committed(past: Past, place: Pin | Anchor, moment: Moment) -> bool:
    """Tell whether the code was uncommitted at that moment, and no commit here has it since."""
    is_in_its_commit = moment.commit in past.log.here and _was_committed(past, place, moment)
    return not (is_in_its_commit or _has_arrived(past, place, moment))


def _was_committed(past: Past, place: Pin | Anchor, moment: Moment) -> bool:
    """Tell whether the code was already committed at that moment."""
    if not moment.worked_on(place.path, uncommitted=True):
        return True
    return _drift(place, past.at(moment.commit or "", place.path)) == "none"


def _is_outside_sparse_checkout(past: Past, path: str) -> bool:
    return not (past.root / path).exists() and past.git.is_skipped(path)


def _has_arrived(past: Past, place: Pin | Anchor, moment: Moment) -> bool:
    """Tell whether the code reached this checkout, as pinned or as its author later changed it.

    Contents are compared because a squash leaves no other trace.
    """
    later = {commit.id for commit in past.since(moment)}
    changes = [each for each in past.changes_to(place.path)[::-1] if each[0].id in later]
    changes = changes[:_VERSIONS_TRIED]
    first = past.before(changes[0][1]) if changes else past.at("HEAD", place.path)
    if "none" in _drifts(place, [first, *(past.after(change) for _, change in changes)]):
        return True
    if moment.commit in past.log.branches:  # the branch is still there, and would show it
        changes = [each for each in changes if _drift(place, past.before(each[1])) == "lost"]
    theirs = (change for c, change in changes if past.is_by(c, moment.author, moment.own))
    return "changed" in _drifts(place, map(past.after, theirs))


def _drifts(place: Pin | Anchor, versions: Iterable[SourceText | None]) -> Iterable[Drift]:
    return (_drift(place, source) for source in versions)


def _drift(place: Pin | Anchor, source: SourceText | None) -> Drift:
    """Return whether the code is unchanged, changed or lost in this version of a file."""
    if isinstance(place, Anchor):
        spot = find_anchor(source, place)
        return spot.drift if spot else "lost"
    found = match_in_own_file(place, hashed_file_of(source)) if source else None
    return "lost" if found is None else "none" if found.exact else "changed"
