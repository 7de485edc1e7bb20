"""Which of one's own checkpoints a remote has ever held.

Kept by remote and outside the clone, so that what a rewrite or a `git rm` removed is not offered
again after a rejoin or a fresh clone.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from daimon_ls.model import urls
from daimon_ls.model.keys import digest
from daimon_ls.settings import Settings
from daimon_ls.system.state_files import StateFile
from daimon_ls.team.clone.refs import known_tips, read_refs
from daimon_ls.team.clone.repo import GitFailed, Repo
from daimon_ls.team.scope import clones
from daimon_ls.team.scope.authors import is_checkpoint, own_authors, owner_of


def _file(settings: Settings, url: str) -> StateFile:
    return StateFile(settings.state_dir / "published" / f"{digest(urls.repository(url))}.json")


def own_names(paths: Iterable[str], authors: Collection[str]) -> set[str]:
    own = (path for path in paths if owner_of(path) in authors and is_checkpoint(path))
    return {path.rpartition("/")[2] for path in own}


def record(settings: Settings, url: str, names: set[str]) -> None:
    with suppress(OSError):
        _file(settings, url).add_strings("names", names)


def to_any_remote(settings: Settings) -> set[str]:
    """Return the recorded file names of every remote, also of teams that the user has left."""
    records = (settings.state_dir / "published").glob("*.json")
    return set[str]().union(*(StateFile(path).strings("names") for path in records))


def ever_pushed(settings: Settings, clone: Path, authors: Collection[str] = ()) -> set[str]:
    """Return the names of the user's files that the remote ever held. It reads all history."""
    url = clones.origin_of(clone) or ""
    repo, names = Repo(clone), set()
    with suppress(GitFailed, OSError):  # a damaged clone leaves only the record
        if tips := known_tips(repo, read_refs(repo)):
            commits = repo.log("--stdin", stdin="\n".join([*tips, ""]).encode())
            paths = (path for commit in commits for path in commit.paths)
            names = own_names(paths, own_authors(settings) | {*authors})
    record(settings, url, names)
    return _file(settings, url).strings("names") | names
