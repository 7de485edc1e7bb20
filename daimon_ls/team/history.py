"""When files reached a sidecar."""

from collections.abc import Iterable
from pathlib import Path

from daimon_ls.team.repo import GitFailed, Repo

_MAX_PATHSPECS = 50  # each one slows the walk, and Windows bounds a command line


def commit_times(clone: Path, relative_paths: Iterable[str]) -> dict[str, float]:
    """When each file was first added. Paths use `/`; one that no commit holds is left out."""
    wanted = set(relative_paths)
    if not wanted:
        return {}
    limit = sorted(wanted) if len(wanted) <= _MAX_PATHSPECS else []
    try:
        commits = Repo(clone, read_only=True).log("--diff-filter=A", "HEAD", "--", *limit)
    except (GitFailed, OSError):
        return {}
    return {path: commit.time for commit in commits for path in commit.paths if path in wanted}
