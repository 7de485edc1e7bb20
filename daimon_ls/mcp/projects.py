"""Decides which project a call is about. Not every host starts the server inside one."""

import os
import threading
import time
from collections.abc import Iterable
from pathlib import Path

from daimon_ls import settings
from daimon_ls.memory.memory import Memory
from daimon_ls.model.actor import AGENT
from daimon_ls.model.errors import BadInput

_SYNC_EVERY = 300.0


class Projects:
    """The projects being served. A server started in one serves only it and its worktrees."""

    def __init__(self, start: Memory, is_chosen: bool) -> None:
        self._start = root = start.project.root
        # The home folder can be a repository of dotfiles.
        self._is_outside = not is_chosen and root in (Path.home().resolve(), Path(root.anchor))
        self.is_fixed = is_chosen or bool(start.project.git.git_dir and not self._is_outside)
        self._memories = {root: start}
        self._named: set[Path] = set()  # by earlier calls
        self._synced: float | None = None
        self._lock = threading.Lock()

    def for_call(self, paths: Iterable[Path], roots: list[Path], given: Path | None) -> Memory:
        """Return the project for a call, from its absolute paths and the host's open folders."""
        with self._lock:
            candidates = [self._project_at(path) for path in paths]
            if self.is_fixed:
                memory = self._worktree_among(candidates)
            else:
                memory = (
                    self._project_at(given) if given else self._infer_project(candidates, roots)
                )
                self._named.add(memory.project.root)
            self._sync(memory)
            return memory

    def start_sync(self) -> None:
        self._sync(self._memories[self._start])

    def _sync(self, memory: Memory) -> None:
        if self._synced is None or time.monotonic() - self._synced > _SYNC_EVERY:
            self._synced = time.monotonic()
            memory.start_sync()

    def _open(self, folder: Path) -> Memory:
        """Open a folder's project with fresh settings, so turning the team off works at once."""
        loaded, memory = settings.load(), self._memories.get(folder)
        if memory is None or memory.settings != loaded:
            fresh = Memory(loaded, folder, AGENT)
            memory = self._memories.get(fresh.project.root)
            if memory is None or memory.settings != loaded:
                memory = self._memories[fresh.project.root] = fresh
        return memory

    def _project_at(self, path: Path) -> Memory:
        return self._open(next(filter(os.path.isdir, (path, *path.parents)), self._start))

    def _worktree_among(self, candidates: list[Memory]) -> Memory:
        """Return the first that is a worktree of the server's project, or else that project."""
        start = self._open(self._start)
        ours = start.project.git.git_dir
        return next((one for one in candidates if ours and one.project.git.git_dir == ours), start)

    def _infer_project(self, candidates: list[Memory], roots: list[Path]) -> Memory:
        """Return the one project that the call can mean, or raise BadInput.

        It never guesses between two, since a note in the wrong one could reach the wrong people.
        """
        if repositories := [one for one in candidates if self._is_repository(one)]:
            return min(repositories, key=lambda one: len(one.project.root.parts))
        open_folders = {self._project_at(root).project.root for root in roots}
        holding = {
            folder
            for folder in open_folders
            if any(one.project.root.is_relative_to(folder) for one in candidates)
        }
        fallback = self._named if self._is_outside else {self._start}
        folders = holding or open_folders or fallback
        if len(folders) != 1:
            raise BadInput("say which project: give `project`, the absolute path of its folder")
        return self._open(next(iter(folders)))

    def _is_repository(self, memory: Memory) -> bool:
        is_home = self._is_outside and memory.project.root == self._start
        return memory.project.git.git_dir is not None and not is_home
