"""The work behind a note that recorded none: its author's commits around its date."""

from bisect import bisect_left, bisect_right
from operator import attrgetter

from daimon_ls.code.history.log import LoggedCommit
from daimon_ls.code.history.past import Past
from daimon_ls.model.formats.work import MOST_CHANGED, MOST_FILES, SITTING, path_hash
from daimon_ls.model.notes import WorkedFile
from daimon_ls.model.times import DAY

REACH = DAY  # for the nearest commit; the others must be of the same sitting
_WRITTEN = attrgetter("written")


def commits_of(past: Past, author: str, own: bool) -> list[LoggedCommit]:
    """Those small enough to say what was worked on, oldest first."""
    theirs = (c for c in past.commits_by(author, own) if 0 < len(c.changes) <= MOST_CHANGED)
    return sorted(theirs, key=_WRITTEN)


def around(theirs: list[LoggedCommit], when: float) -> list[LoggedCommit]:
    """Nearest first."""
    start = bisect_left(theirs, when - REACH, key=_WRITTEN)
    near = theirs[start : bisect_right(theirs, when + REACH, key=_WRITTEN)]
    near.sort(key=lambda commit: abs(commit.written - when))
    return near[:1] + [commit for commit in near[1:] if abs(commit.written - when) <= SITTING]


def files_around(theirs: list[LoggedCommit], when: float) -> tuple[WorkedFile, ...]:
    commits = around(theirs, when)
    paths = dict.fromkeys(change.path for c in commits for change in c.changes if change.path)
    return tuple(WorkedFile(path_hash(path)) for path in list(paths)[:MOST_FILES])


def work_periods_on(
    past: Past, path: str, user: str, teammates: tuple[str, ...]
) -> list[tuple[str | None, float, float]]:
    """Whose notes may have the file in their work, and between which dates. None is the user."""
    commits = [c for name in past.paths_of(path) for c, _ in past.log.touching.get(name, ())]
    spells: list[tuple[str | None, float, float]] = []
    for name in (None, *teammates) if commits else ():
        for when in sorted(c.written for c in commits if past.is_by(c, name or user, not name)):
            joins = spells and spells[-1][0] == name and when - REACH <= spells[-1][2]
            spells.append((name, spells.pop()[1] if joins else when - REACH, when + REACH))
    return spells
