"""Knows which files may be documents, and notices without asking git that this still holds."""

import time
from collections.abc import Collection
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from daimon_ls.code.documents.file_times import changed_at, size_of
from daimon_ls.code.text.lines import UNSETTLED, file_signature
from daimon_ls.model.keys import digest
from daimon_ls.system.state_files import StateFile

_RULES = 4  # raise when other files count as documents
_MOST_RESCANS = 8
_NESTED_NAMES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_BAD_LINK = "is a link to a file that is ignored, missing or outside the repository"


class Listing:
    """The files of a checkout that may be documents, remembered in a small cache file.

    Git is asked again when a watched folder gains or loses a subfolder or a possible document, when
    a file that configures the search changes, or when git's index changes its size.
    """

    def __init__(self, root: Path, cache_dir: Path, record_folders: tuple[str, ...]) -> None:
        self._root, self._record_folders = root, record_folders
        self._file = StateFile(cache_dir / f"{digest(str(root))}.json", durable=False)
        self._key = f"{_RULES} {record_folders}"
        self._state: dict[str, Any] = {}

    @property
    def files(self) -> dict[str, str]:
        """Return each file to read, with the path that it links to, or else an empty string."""
        found: dict[str, str] = self._state["files"]
        return found

    @property
    def left_out(self) -> dict[str, str]:
        """Return each file or folder that is not read because of where it is, with the cause."""
        found: dict[str, str] = self._state["left_out"]
        return found

    @property
    def record_folders(self) -> list[str]:
        """Return the folders of records that settings and files name, with a final slash."""
        found: list[str] = self._state["record_folders"]
        return found

    @property
    def bad_links(self) -> dict[str, str]:
        """Return each link that is not followed, with the cause."""
        return dict.fromkeys(self._state["bad_links"], _BAD_LINK)

    def signatures(self) -> dict[str, str]:
        """Return the signature of each listed file that is there."""
        root = str(self._root)
        return {
            p: found for p in self.files if (found := file_signature(f"{root}/{p}")) is not None
        }

    def version(self, signatures: dict[str, str]) -> str | None:
        """Return a digest that changes with any document, or None if a file is too new to tell."""
        if UNSETTLED in signatures.values():
            return None
        texts = chain(self.record_folders, signatures, signatures.values(), self.files.values())
        return digest("\0".join(texts))

    def refresh(self, thorough: bool, near: Collection[str]) -> bool:
        """Bring the list up to date. Return whether it held any file before."""
        self._state = self._state or self._file.read()
        had_files = bool(self._state.get("files"))
        if not thorough and self._is_current(near):
            return had_files
        from daimon_ls.code.documents.discovery import discover

        listed_at = time.time_ns()
        found = discover(self._root, self._record_folders, listed_at)
        self._state = {"key": self._key, "listed_at": listed_at, **found}
        self._save()
        return had_files

    def _is_current(self, near: Collection[str]) -> bool:
        state, root = self._state, self._root
        if state.get("key") != self._key:
            return False
        index, size = state["index"]
        if size_of(index) != size or any(map(self._has_new_instructions, near)):
            return False
        if any(changed_at(path) != then for path, then in state["watched"].items()):
            return False
        folders = state["folders"]
        touched = [one for one, then in folders.items() if changed_at(f"{root}/{one}") != then[0]]
        if not touched:
            return True
        from daimon_ls.code.documents.discovery import describe_folder

        for folder in touched:
            now = describe_folder(root, folder, state["record_folders"], time.time_ns())
            if folders[folder][1] is None or now.names != folders[folder][1]:
                return False
            folders[folder] = now.changed_at, now.names
        if len(touched) > _MOST_RESCANS:
            self._save()
        return True

    def _has_new_instructions(self, path: str) -> bool:
        """Tell whether a folder above this file, too deep to be watched, has gained a document."""
        from daimon_ls.code.text.patterns import folders_of

        return any(
            changed_at(f"{self._root}/{folder}{name}") > self._state["listed_at"]
            for folder in folders_of(path)
            if folder not in self._state["folders"]
            for name in _NESTED_NAMES
        )

    def _save(self) -> None:
        with suppress(OSError):  # without a cache, each command asks git
            self._file.write(self._state)
