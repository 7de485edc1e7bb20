"""Infers a note's files in progress from its author's commits, when it recorded none."""

from bisect import bisect_left, bisect_right
from operator import attrgetter

from daimon_ls.code.history.log import LoggedCommit
from daimon_ls.code.history.past import Past
from daimon_ls.model.formats.work import MOST_CHANGED, MOST_FILES, SITTING, path_hash
from daimon_ls.model.notes import WorkedFile
from daimon_ls.model.times import DAY

REACH = DAY  # how far the nearest commit may be from the note; the others must be closer
_WRITTEN = attrgetter("written")


def commits_of(past: Past, author: str, own: bool) -> list[LoggedCommit]:
    """Return the author's commits, oldest first, except those too large to be informative."""
    theirs = (c for c in past.commits_by(author, own) if 0 < len(c.changes) <= MOST_CHANGED)
    return sorted(theirs, key=_WRITTEN)


def around(theirs: list[LoggedCommit], when: float) -> list[LoggedCommit]:
    """Return the commits that were written close to that time, nearest first."""
    start = bisect_left(theirs, when - REACH, key=_WRITTEN)
    near = theirs[start : bisect_right(theirs, when + REACH, key=_WRITTEN)]
    near.sort(key=lambda commit: abs(commit.written - when))
    return near[:1] + [commit for commit in near[1:] if abs(commit.written - when) <= SITTING]


def files_around(theirs: list[LoggedCommit], when: float) -> tuple[WorkedFile, ...]:
    """Return the files that were changed by the commits close to that time."""
    commits = around(theirs, when)
    paths = dict.fromkeys(change.path for c in commits for change in c.changes if change.path)
    return tuple(WorkedFile(path_hash(path)) for path in list(paths)[:MOST_FILES])


def work_periods_on(
    past: Past, path: str, user: str, teammates: tuple[str, ...]
) -> list[tuple[str | None, float, float]]:
    """Return each person's periods of work on the file, as name, start and end.

    The name is None for the user. Notes from such a period may be about the file.
    """
    commits = [c for name in past.paths_of(path) for c, _ in past.log.touching.get(name, ())]
    periods: list[tuple[str | None, float, float]] = []
    for name in (None, *teammates) if commits else ():
        for when in sorted(c.written for c in commits if past.is_by(c, name or user, not name)):
            start: float = when - REACH
            if periods and periods[-1][0] == name and start <= periods[-1][2]:
                start = periods.pop()[1]
            periods.append((name, start, when + REACH))
    return periods
