"""Which of one's own checkpoints a remote has ever held.

Kept by remote and outside the clone, so that what a rewrite or a `git rm` removed is not offered
again after a rejoin or a fresh clone.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from daimon_ls import files
from daimon_ls.model import urls
from daimon_ls.model.keys import digest
from daimon_ls.settings import Settings
from daimon_ls.team import ancestry, clones, state
from daimon_ls.team.authors import is_checkpoint, own_authors, owner_of
from daimon_ls.team.repo import GitFailed, Repo


def _path(settings: Settings, url: str) -> Path:
    return settings.state_dir / "published" / f"{digest(urls.repository(url))}.json"


def _recorded(settings: Settings, url: str) -> set[str]:
    return set(state.strings(state.read_record(_path(settings, url)), "names"))


def own_names(paths: Iterable[str], authors: Collection[str]) -> set[str]:
    own = (path for path in paths if owner_of(path) in authors and is_checkpoint(path))
    return {path.rpartition("/")[2] for path in own}


def record(settings: Settings, url: str, names: set[str]) -> None:
    if names and not names <= _recorded(settings, url):
        path = _path(settings, url)
        with suppress(OSError), files.locked(path.with_suffix(".lock"), timeout=10):
            state.write_record(path, {"names": sorted(_recorded(settings, url) | names)})


def ever_pushed(settings: Settings, clone: Path, authors: Collection[str] = ()) -> set[str]:
    """File names. It reads the clone's whole history, so it is not for every pass."""
    url = clones.origin_of(clone) or ""
    repo, names = Repo(clone, read_only=True), set()
    with suppress(GitFailed, OSError):  # a damaged clone leaves only the record
        if tips := ancestry.known_tips(repo, ancestry.read_refs(repo)):
            commits = repo.log("--stdin", stdin="\n".join([*tips, ""]).encode())
            paths = (path for commit in commits for path in commit.paths)
            names = own_names(paths, own_authors(settings) | {*authors})
    record(settings, url, names)
    return _recorded(settings, url) | names
