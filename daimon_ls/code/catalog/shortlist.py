"""Tells from git's status which files of a large checkout can have changed since the last scan."""

import re
from collections.abc import Container, Iterable
from pathlib import Path

from daimon_ls.code.catalog.store import Catalog
from daimon_ls.code.text.git_dir import own_git_dir
from daimon_ls.code.text.lines import file_signature
from daimon_ls.code.text.local_git import CheckoutStatus, LocalGit
from daimon_ls.model.keys import digest

_MOST_PATHS = 5_000
_UNWATCHED = r"\0[a-zS] ([^\0]+)"  # how `ls-files -v` lists what git is told not to look at


class Shortlist:
    """Holds while git's index is the same and no file has come or gone."""

    def __init__(self, root: Path, catalog: Catalog, status: CheckoutStatus) -> None:
        self._root, self._catalog = root, catalog
        self._named = {*status.untracked, *(change.path for change in status.changes)}
        deleted = [change.old_path for change in status.changes if not change.path]
        index = file_signature(f"{own_git_dir(root)}/index")
        attributes = file_signature(f"{root}/.gitattributes")
        is_known = status.commit and index and attributes != ""  # or one has only just changed
        terms = ascii((index, attributes, status.untracked, deleted))
        self._terms = digest(terms) if is_known else None
        last = catalog.last_checked()
        self._last = last if last and last["terms"] == self._terms else None

    @property
    def paths(self) -> set[str] | None:
        """Return the files to look at, or None for all."""
        return self._last and {*self._last["unwatched"], *self._last["changed"], *self._named}

    def record(self, present: Container[str], read: Iterable[str]) -> None:
        """Record a finished scan. A file that it read may be put back before git sees that."""
        changed = sorted(path for path in {*self._named, *read} if path in present)
        checked = None
        if self._terms and len(changed) <= _MOST_PATHS:
            unwatched = self._last["unwatched"] if self._last else self._unwatched(present)
            if unwatched is not None and len(unwatched) <= _MOST_PATHS:
                checked = {"terms": self._terms, "changed": changed, "unwatched": unwatched}
        self._catalog.set_checked(checked)

    def _unwatched(self, present: Container[str]) -> list[str] | None:
        """Return the files whose changes git does not report, or None if it fails."""
        if not (listed := LocalGit(self._root).ask("ls-files", "-zv")):
            return None
        return [path for path in re.findall(_UNWATCHED, f"\0{listed}") if path in present]
