"""Noticing what syncs and other programs write."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from daimon_ls.lsp.protocol import log
from daimon_ls.memory.read import keep_current
from daimon_ls.model.path_names import AUTHORS
from daimon_ls.settings import Settings
from daimon_ls.system import disks

_UNWATCHED_POLL_SECONDS = 5  # between guesses, where the system cannot watch
_POLL_MILLISECONDS = 3000  # where watchfiles itself has to poll
# Each uses one of the system's watches. Past this, what another tool pulls is found by polling.
_MOST_DIRECTORIES = 4_000
# These watch a whole tree at no extra cost. On Windows a watch on a subfolder would also stop
# `team init` and `team rejoin` from renaming the clone around it.
_WATCHES_TREES = sys.platform in ("win32", "darwin")


class DiskChange(NamedTuple):
    settings: bool
    in_place: bool  # a file was rewritten under the same name, which its directory does not show


def _directories(top: str) -> list[str]:
    """Return the directories to watch. Of very many authors' folders, none is watched."""
    found = list(islice(_walk(top, with_authors=True), _MOST_DIRECTORIES + 1))
    return found if len(found) <= _MOST_DIRECTORIES else list(_walk(top, with_authors=False))


def _walk(top: str, *, with_authors: bool) -> Iterator[str]:
    for folder, children, _ in os.walk(top):
        children[:] = [child for child in children if child != ".git"]
        yield folder
        if folder != top and os.path.basename(folder) == AUTHORS:
            # These hold only files, and listing them all would slow the first answers.
            yield from (os.path.join(folder, child) for child in children if with_authors)
            children.clear()


def _nearest(path: Path) -> list[str]:
    return [str(parent) for parent in path.parents if os.path.isdir(parent)][:1]


class Watcher:
    """Watches for changes. On Linux it watches each directory singly, to stay out of `.git`."""

    def __init__(self, settings: Settings, report: Callable[[DiskChange], object]) -> None:
        self._roots = [Path(os.path.realpath(root)) for root in keep_current.watched(settings)]
        env_file = settings.env_file
        linked = Path(os.path.realpath(env_file.parent), env_file.name)
        self._env_files = {linked, Path(os.path.realpath(env_file))} - {Path(os.devnull)}
        self._report = report
        self._stopped = threading.Event()
        for trees in {False, _WATCHES_TREES}:
            threading.Thread(target=self._run, args=[trees], name="watch", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _run(self, trees: bool) -> None:
        complained = False
        while not self._stopped.is_set():
            try:
                self._watch(self._wanted(trees), trees)
            except FileNotFoundError:  # a directory went while we were listing
                self._stopped.wait(0.2)
            except Exception as error:
                if not complained:
                    log.info("cannot watch files (%s); polling instead", type(error).__name__)
                complained = True
                self._stopped.wait(_UNWATCHED_POLL_SECONDS)
                self._report(DiskChange(settings=True, in_place=False))

    def _wanted(self, trees: bool) -> set[str]:
        """Return the roots to watch as trees, or else the folders to watch one by one.

        The latter include the folders where a missing root or an env file would appear.
        """
        present = {str(root) for root in self._roots if os.path.isdir(root)}
        if trees:
            return present
        awaited = [root for root in self._roots if str(root) not in present]
        below = () if _WATCHES_TREES else map(_directories, present)
        return set[str]().union(*below, *map(_nearest, [*awaited, *self._env_files]))

    def _watch(self, folders: set[str], trees: bool) -> None:
        """Report changes until the set of directories to watch is different."""
        from watchfiles import Change, watch

        # Left to itself, watchfiles polls everywhere under WSL.
        may_poll = "WATCHFILES_FORCE_POLLING" in os.environ or any(
            map(disks.is_windows_mount, self._roots)
        )
        batches = watch(
            *folders,
            watch_filter=lambda _, path: self._matters(Path(path)),
            recursive=trees,
            force_polling=None if may_poll else False,
            poll_delay_ms=_POLL_MILLISECONDS,
            debounce=500,
            step=200,
            rust_timeout=600,
            yield_on_timeout=True,
            stop_event=self._stopped,
            ignore_permission_denied=True,
        )
        for number, batch in enumerate(batches):
            just_began = number == 0  # what came before the watch began was missed
            if trees and self._wanted(trees) != folders:
                return  # a root has appeared or gone
            if not (batch or just_began):
                continue
            paths = {path for _, path in batch}
            rewritten = paths - {path for change, path in batch if change != Change.modified}
            self._report(
                DiskChange(
                    settings=just_began or any(Path(path) in self._env_files for path in paths),
                    in_place=any(path.endswith(".json") for path in rewritten),
                )
            )
            if paths & folders and any(change == Change.deleted for change, _ in batch):
                return  # a directory that was made again needs a new watch
            if (just_began or any(map(os.path.isdir, paths))) and self._wanted(trees) != folders:
                return

    def _matters(self, path: Path) -> bool:
        if any(target.is_relative_to(path) for target in (*self._roots, *self._env_files)):
            return True
        return any(map(path.is_relative_to, self._roots)) and keep_current.matters(path)
