"""Finds the present names of renamed files and folders, from a checkout's history."""

from bisect import bisect_left
from collections import Counter, defaultdict

from daimon_ls.code.history.past import Moment, Past
from daimon_ls.code.text.patterns import folders_of, matches


def tracked_files(past: Past) -> list[str]:
    """Return the files that git tracks and that are still there, in order."""
    deleted = {change.old_path for change in past.status.changes if not change.path}
    listed = past.git.ask("ls-files", "-z", "--deduplicate").split("\0")[:-1]
    return sorted(path for path in listed if path not in deleted)


def present_names(past: Past) -> dict[str, str]:
    """Map each file or folder that is gone to its new name. A folder ends with a slash.

    A folder was renamed to where most of its files went, under the names that they had in it.
    """
    renamed = {old: new for old, new in past.newest_paths.items() if new}
    if not renamed:
        return {}
    files = tracked_files(past)

    def is_present(name: str) -> bool:
        at = bisect_left(files, name)
        found = files[at] if at < len(files) else ""
        return found.startswith(name) if name.endswith("/") else found == name

    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for old, new in renamed.items():
        for folder in folders_of(old):
            if new.endswith(f"/{old[len(folder) :]}") and not is_present(folder):
                votes[folder][new.removesuffix(old[len(folder) :])] += 1
    moves = {old: new for old, new in renamed.items() if not is_present(old)}
    return moves | {folder: found.most_common(1)[0][0] for folder, found in votes.items()}


def once_matched(past: Past, pattern: str) -> bool:
    """Tell whether the pattern matches a file that has been renamed or deleted."""
    return any(matches(pattern, old) for old in past.newest_paths)


def may_not_have_arrived(past: Past, path: str, moment: Moment) -> bool:
    """Tell whether a missing file or folder may be in work that this checkout lacks."""
    if any(path in (old, *folders_of(old)) for old in past.newest_paths) or past.was_here(moment):
        return False
    is_uncommitted = moment.work and any(file.uncommitted for file in moment.work.files)
    return bool(is_uncommitted or (moment.commit and moment.commit not in past.log.here))
