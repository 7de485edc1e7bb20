"""Reads both versions of each file that a change alters, as far as they can be read."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from daimon_ls.code.syntax.difference import Difference
from daimon_ls.code.text import versions
from daimon_ls.code.text.versions import ON_DISK, FileChange, Unreadable
from daimon_ls.memory.memory import Memory
from daimon_ls.model.errors import BadInput


class ComparedFile(NamedTuple):
    change: FileChange
    old: str | Unreadable  # empty where there is no file
    new: str | Unreadable
    difference: Difference | None  # None if the file is new, or its old version is unreadable
    merged: Sequence[str] = ()  # its text in the other parents of a merge

    @property
    def differs(self) -> bool:
        """Tell whether it may differ. Git also lists a file of which only the date has changed."""
        is_same_text = isinstance(self.old, str) and self.old == self.new
        return not (is_same_text and self.old and self.change.old_path == self.change.new_path)


class Comparison(NamedTuple):
    files: list[ComparedFile]
    base: str  # the commit of the old version
    is_uncommitted: bool = False  # it is all that is not committed, so untracked files belong to it


def compare(
    memory: Memory,
    arguments: Sequence[str] = (),
    *,
    staged: bool = False,
    unsaved: Iterable[str] = (),
    cwd: Path | None = None,
) -> Comparison:
    """Read a change. `arguments` are those of `git diff`, and `unsaved` are open files."""
    root, checkout = memory.project.root, memory.project.git
    if checkout.fault or not checkout.git_dir:
        raise BadInput(checkout.fault or f"{root} is not in a git repository")
    files, base = versions.changed_files(root, arguments, staged=staged, cwd=cwd)
    if not (arguments or staged):
        opened = set(unsaved)
        files = [f._replace(new=ON_DISK) if f.new and f.new_path in opened else f for f in files]
        opened -= {file.new_path for file in files}
        files += [versions.uncommitted(root, path) for path in sorted(opened)]
    files = [file for file in files if file.new not in (file.old, *file.others)]
    wanted = [(file.old, file.old_path) for file in files]
    wanted += [(name, file.new_path) for file in files for name in (file.new, *file.others)]
    read = versions.read(root, wanted)

    def compared(file: FileChange) -> ComparedFile:
        old, new = read.get((file.old, file.old_path), ""), read.get((file.new, file.new_path), "")
        if file.new == ON_DISK:
            text = memory.placer.code.text(file.new_path)
            new = Unreadable.BINARY if text is None else text
        others = [text_of(read[name, file.new_path]) for name in file.others if name]
        if not (old and isinstance(old, str)):
            return ComparedFile(file, old, new, None, others)
        return ComparedFile(
            file, old, new, Difference(file.old_path, old, text_of(new), others), others
        )

    return Comparison(list(map(compared, files)), base, not (arguments or staged))


def text_of(version: str | Unreadable) -> str:
    """Return a version's text. One that cannot be read has lost all of its lines."""
    return version if isinstance(version, str) else ""
