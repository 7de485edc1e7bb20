"""Whether a change may go in: what it leaves unconfirmed, and what could not be checked."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from daimon_ls.code.syntax.languages import grammar_for
from daimon_ls.code.text.local_git import LocalGit
from daimon_ls.code.text.versions import ON_DISK, Unreadable
from daimon_ls.memory.change import touched
from daimon_ls.memory.change.comparison import ComparedFile, Comparison
from daimon_ls.memory.change.confirmed import ConfirmedCode
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot import selections
from daimon_ls.model.notes import Note
from daimon_ls.model.path_names import AUTHORS
from daimon_ls.store import layout


class CheckResult(NamedTuple):
    unconfirmed: list[Note]  # teammates' standing notes on the code that changes
    unchecked: list[str]  # why there may be more


def check_change(
    memory: Memory, change: Comparison, found: list[Note], *, is_indexed: bool
) -> CheckResult:
    """Judge a change. `found` holds each note that it touches, once for each of its places."""
    files = [_with_id(memory, file) if _unreadable(file) else file for file in change.files]
    files = [file for file in files if file.change.old != file.change.new]
    confirmed, theirs = ConfirmedCode(files), filter(touched.is_teammates_standing_note, found)
    unconfirmed = touched.distinct(note for note in theirs if not confirmed.covers(note))
    at_risk = [file for file in files if file.difference or _hides_lines(file)]
    if not at_risk:
        return CheckResult(unconfirmed, [])
    standing = []
    if not is_indexed or any(map(_hides_lines, at_risk)):  # or else they need not be loaded
        standing = memory.snapshot().select(selections.standing)
    standing = [n for n in standing if n.is_open and not n.own and (n.pin or not n.is_broad)]
    unchecked = [*_unread_notes(memory), *_unread_files(memory, at_risk, standing, confirmed)]
    if not is_indexed and any(not (note.pin or note.anchor) for note in standing):
        unchecked.append("the project's code could not be indexed; see daimon-ls doctor")
    return CheckResult(unconfirmed, unchecked)


def _unreadable(file: ComparedFile) -> Unreadable | None:
    return next((one for one in (file.old, file.new) if isinstance(one, Unreadable)), None)


def _hides_lines(file: ComparedFile) -> bool:
    """Tell whether the old version is unreadable and could hold a note, as no binary file can."""
    return isinstance(file.old, Unreadable) and file.old is not Unreadable.BINARY


def _with_id(memory: Memory, file: ComparedFile) -> ComparedFile:
    """Name a version on disk by its id, since git also lists files that only have a new date."""
    if file.change.new != ON_DISK:
        return file
    blob = LocalGit(memory.project.root).id_if_added(file.change.new_path)
    return file._replace(change=file.change._replace(new=blob or ON_DISK))


def _unread_files(
    memory: Memory, files: list[ComparedFile], standing: list[Note], confirmed: ConfirmedCode
) -> Iterator[str]:
    hidden = list(filter(_hides_lines, files))
    placed = [(memory.placer.locate(n), _paths_of(memory, n)) for n in standing] if hidden else []
    for file in hidden:
        old_path, new_path, _, new, _ = file.change
        may_have_lost_names = not new and grammar_for(old_path) is not None
        ids = [
            note.item_id
            for note, paths in placed
            if paths & {old_path, new_path} or (may_have_lost_names and note.gone_names)
            if not confirmed.covers_file(note, file)
        ]
        if ids and (reason := _unreadable(file)):
            yield f"{old_path}: {reason.value}. Read and confirm its notes: {', '.join(ids)}"


def _paths_of(memory: Memory, note: Note) -> set[str]:
    """Return the files that the note is on now, and those that it was pinned in."""
    return {where.path for where in memory.placer.places(note)} | set(touched.pinned_in(note))


def _unread_notes(memory: Memory) -> Iterator[str]:
    """Yield each reason why a teammate's note on this project may be missing from the snapshot."""
    snapshot = memory.snapshot()
    disk, privacy_filter = snapshot.stored.disk, snapshot.stored.privacy_filter
    theirs = {
        folder.path: folder.author
        for folder in disk.folders
        if folder.author and folder.author not in disk.own_slugs
        if folder.project is None or disk.scope.holds(folder)
    }
    if theirs and privacy_filter.sealed:
        yield "a ledger on this machine is damaged, so notes are withheld; see daimon-ls doctor"
    for author in sorted(privacy_filter.skipped_authors.intersection(theirs.values())):
        yield f"the notes of {author} are skipped for a damaged ledger; see daimon-ls team status"
    for problem in memory.problems():
        path = Path(problem.path)
        holds_notes = layout.is_checkpoint(path.name) or path.name == layout.CONFIRMATIONS
        if (holds_notes and path.parent in theirs) or _is_project_folder(memory, path):
            yield f"a teammate's notes could not be read: {problem}"


def _is_project_folder(memory: Memory, path: Path) -> bool:
    """Tell whether a folder of the team's repository is this project's, or leads to it."""
    team_dir, name = memory.settings.team_dir, memory.snapshot().project or ""
    if not path.is_relative_to(team_dir):
        return False
    parts = path.relative_to(team_dir).parts[1:]
    homes = (layout.PROJECTS, *name.split("/"), AUTHORS), (AUTHORS,)
    return any(parts == home[: len(parts)] or parts[:-1] == home for home in homes)
