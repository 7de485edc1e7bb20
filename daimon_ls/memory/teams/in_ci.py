"""A CI job's memory: a private folder with a copy of the team's repository, gone when it ends."""

import os
import tempfile
import time
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from daimon_ls import __version__, settings
from daimon_ls.code.text import merge_base
from daimon_ls.index import portable
from daimon_ls.index.schema import Index
from daimon_ls.memory.change.comparison import Comparison, compare
from daimon_ls.memory.memory import Memory
from daimon_ls.model.errors import BadInput
from daimon_ls.model.times import DAY
from daimon_ls.system import files, git, sealed
from daimon_ls.team.membership import join, read_only
from daimon_ls.team.membership.read_only import TeamAccess as TeamAccess
from daimon_ls.team.membership.stage import delete

_FOLDER = "daimon-ls-job"
_READER = "The CI job of daimon-ls"  # the runner's login could be a teammate's name
_ARCHIVE = "team.sealed"
_CACHE_DAYS = 7


class JobFolder:
    """Holds all that one job stores. The machine's own notes and env file are never read."""

    def __init__(self, path: Path, environ: Mapping[str, str]) -> None:
        folders = ("TEAM_DIR", "CHECKPOINT_DIR", "LS_CACHE_DIR", "LS_STATE_DIR")
        variables = {f"DAIMON_{name}": str(path / name.lower()) for name in folders}
        variables |= {"DAIMON_ENV_FILE": os.devnull, "DAIMON_LS_AUTOSYNC": "0"}
        variables["DAIMON_AUTHOR"] = _READER
        self._path, self._settings = path, settings.load({**environ, **variables})
        self._clone = self._settings.team_dir / "team"
        self._secret_to_save_with: bytes | None = None

    def _index(self) -> Index:
        return Index(self._settings.cache_dir / "index", self._settings.stores_id)

    def fetch_team(self, access: TeamAccess, cache: Path | None) -> None:
        """Get the team's notes as they are now. If that fails, raise and leave none.

        A cache only saves work: without an answer from the remote, nothing of it is used.
        """
        if unfit := git.why_unfit(self._settings.cache_dir):
            raise BadInput(unfit)
        try:
            self._fetch(access.checked(), cache)
        except BaseException:
            delete(self._clone)
            raise

    def _fetch(self, access: TeamAccess, cache: Path | None) -> None:
        # An index holds only for these, and the period ends what a cache keeps of forgotten notes.
        period = int(time.time() // (_CACHE_DAYS * DAY))
        terms = self._path, __version__, unicodedata.unidata_version, period
        secret = ascii((access.key, access.url, *terms)).encode()
        is_cached = cache is not None and sealed.unpack(cache / _ARCHIVE, self._path, secret)
        with read_only.using_key(access, self._path):
            if is_cached and (changed := read_only.catch_up(self._clone)) is not None:
                portable.accept_copies(self._index(), changed)
                return
            delete(self._settings.cache_dir)
            join.fetch_into(files.private_dir(self._clone), access.url, {})
        portable.leave_out_search(self._index())
        self._secret_to_save_with = secret

    def open_memory(self, project: Path | None) -> Memory:
        """Index the team's notes, and return them as a reader who wrote none of them sees them."""
        memory = Memory(self._settings, project)
        memory.refresh()
        return memory.team_view()

    def save(self, cache: Path) -> bool:
        """Write the clone and its index to the cache, unless they came from it. Tell whether so."""
        if self._secret_to_save_with is None:
            return False
        if cache.is_symlink():  # in a checkout, a pull request can put one there
            raise BadInput(f"{cache} is a symbolic link, which is never followed")
        git_dir = self._clone / ".git"
        paths = [path for path in git_dir.rglob("*") if path != git_dir / "index"]
        paths.append(portable.as_one_file(self._index()))
        sealed.pack(
            self._path, paths, files.private_dir(cache) / _ARCHIVE, self._secret_to_save_with
        )
        return True


@contextmanager
def job_folder(environ: Mapping[str, str]) -> Iterator[JobFolder]:
    """Yield the job's folder, and delete it afterwards, also when the job is cancelled."""
    git.end_with_process()
    parent = Path(environ.get("RUNNER_TEMP") or tempfile.gettempdir()).resolve()
    try:
        (path := parent / _FOLDER).mkdir(mode=0o700)  # a cached index needs the same path
    except FileExistsError:
        path = Path(tempfile.mkdtemp(prefix=f"{_FOLDER}-", dir=parent))
    try:
        yield JobFolder(path, environ)
    finally:
        delete(path)


def pull_request_change(memory: Memory, target: str, head: str) -> tuple[Comparison, list[str]]:
    """Return what `head` changes since it left `target`, and any reason to doubt that."""
    base, head, is_shallow = merge_base.find(memory.project.root, target, head)
    doubt = "git could not fetch this shallow clone's history, so notes may be missed"
    return compare(memory, [base, head, "--"]), [doubt] if is_shallow else []


def is_known_to_team(memory: Memory) -> bool:
    """Tell whether the team lists the project, or has a folder of notes for it."""
    disk = memory.snapshot().disk
    return bool(disk.scope.teams) or any(map(disk.scope.holds, disk.folders))
