"""Finds the commits that changed a note's code after the note was written."""

from daimon_ls.code.catalog.buffers import SourceText
from daimon_ls.code.catalog.file_names import base_name
from daimon_ls.code.history.inferred import REACH
from daimon_ls.code.history.log import LoggedCommit
from daimon_ls.code.history.past import Moment, Past
from daimon_ls.code.pins.anchors import Anchor, find_anchor
from daimon_ls.code.pins.comments import code_hash, code_lines
from daimon_ls.code.pins.format import Pin
from daimon_ls.code.pins.hashed_file import hashed_file_of
from daimon_ls.code.pins.match import match_in_own_file
from daimon_ls.code.text.local_git import PathChange

_VERSIONS_TRIED = 12
_USERS_CHANGES_TRIED = 50

Changes = list[tuple[LoggedCommit, PathChange]]
Team = frozenset[tuple[str, bool]]  # each member's name, and whether that is the user


def _changes_since(past: Past, path: str, moment: Moment) -> Changes:
    """Return the changes to a file under any of its names since that moment, oldest first."""
    by_commit = {
        commit.id: (commit, change)
        for name in past.paths_of(path)
        for commit, change in past.changes_to(name)
    }
    return [by_commit[c.id] for c in reversed(past.since(moment)) if c.id in by_commit]


def has_later_commit(past: Past, path: str, symbol: str | None, moment: Moment, team: Team) -> bool:
    """Tell whether a commit that is not part of the note's own work changed that code.

    The code is a definition, or the whole file if `symbol` is None.
    """
    changes = [each for each in _changes_since(past, path, moment) if each[0].id]
    own_work = _commits_of_the_work(past, changes, path, moment, team)
    return _alters(past, [each for each in changes if each[0].id not in own_work], symbol)


def has_any_commit(past: Past, path: str, symbol: str | None, moment: Moment) -> bool:
    """Tell whether any commit since that moment changed that code, even that of the note's work."""
    return _alters(
        past, [each for each in _changes_since(past, path, moment) if each[0].id], symbol
    )


def _alters(past: Past, changes: Changes, symbol: str | None) -> bool:
    return any(
        _code_of(past.before(change), symbol) != _code_of(past.after(change), symbol)
        for _, change in changes
    )


def _commits_of_the_work(
    past: Past, changes: Changes, path: str, moment: Moment, team: Team
) -> set[str]:
    """Return the commits that bring in what the author had written when they wrote the note."""
    theirs = [commit for commit, _ in changes]
    if past.commits_by(moment.author, moment.own):
        theirs = [commit for commit in theirs if past.is_by(commit, moment.author, moment.own)]
    else:  # git may know the author by another name, but not by that of another member
        theirs = [c for c in theirs if not any(past.is_by(c, *member) for member in team)]
    earlier = {commit.id for commit in theirs if commit.written < int(moment.when)}  # rebased
    following = next((commit for commit in theirs if commit.id not in earlier), None)
    if following is None:
        return earlier
    if moment.work is None:
        is_part = following.written - moment.when <= REACH
    else:
        is_squashed = not earlier and moment.commit not in past.log.here and moment.worked_on(path)
        is_part = is_squashed or moment.worked_on(path, uncommitted=True)
    return earlier | {following.id} if is_part else earlier


def _code_of(source: SourceText | None, symbol: str | None) -> str:
    if source is None:
        return ""
    if symbol is None:
        return code_hash(code_lines(source))
    found = source.outline.by_name.get(symbol)
    return code_hash(code_lines(source, found.start, found.end)) if found else ""


def _code_at(source: SourceText | None, place: Pin | Anchor) -> str:
    """Return the hash of the code that a pin or an anchor finds in that version of a file."""
    if source is None:
        return ""
    if isinstance(place, Anchor):
        spot = find_anchor(source, place)
        return code_hash(code_lines(source, spot.start, spot.end)) if spot and spot.start else ""
    found = match_in_own_file(place, hashed_file_of(source))
    if found is None:
        return ""
    return code_hash(code_lines(source, found.start, found.end)) or f"comments {found.exact}"


def is_changed(place: Pin | Anchor, before: SourceText | None, after: SourceText | None) -> bool:
    """Tell whether pinned code is in one version of a file, and differs or is gone in the next."""
    code = _code_at(before, place)
    return bool(code) and code != _code_at(after, place)


def pinned_code(past: Past, pin: Pin, moment: Moment) -> str:
    """Return the `code_hash` of a pin that stores none, from a commit that has its lines."""
    changes = _changes_since(past, pin.path, moment)[:_VERSIONS_TRIED]
    versions = (read(change) for _, change in changes for read in (past.before, past.after))
    for source in filter(None, versions):
        if (found := match_in_own_file(pin, hashed_file_of(source))) and found.exact:
            return code_hash(code_lines(source, found.start, found.end))
    return ""


def _is_users(past: Past, commit: LoggedCommit, user: str) -> bool:
    return commit is past.uncommitted or past.is_by(commit, user, True)


def user_changed(past: Past, user: str, place: Pin | Anchor, now_in: str, moment: Moment) -> bool:
    """Tell whether the user has changed or removed pinned code, which is in `now_in` today."""
    for path in dict.fromkeys([place.path, now_in]):
        changes = _changes_since(past, path, moment)
        theirs = [change for commit, change in changes if _is_users(past, commit, user)]
        for change in theirs[:_USERS_CHANGES_TRIED]:
            if is_changed(place, past.before(change), past.after(change)):
                return True
    return False


def user_removed(past: Past, user: str, names: tuple[str, ...], moment: Moment) -> bool:
    """Tell whether the user has removed one of those definitions or files."""
    if not names:
        return False
    theirs = [commit for commit in past.since(moment) if _is_users(past, commit, user)]
    deleted = {base_name(one.old_path) for c in theirs for one in c.changes if not one.path}
    if not deleted.isdisjoint(map(base_name, names)):
        return True
    return any(name in words for _, words in past.removed(theirs) for name in names)
