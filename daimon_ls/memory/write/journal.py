"""The disk writes of one act. They are listed in a file before they are made.

If the process is killed, the next write or sync finds the list and finishes it. Every step can
therefore be repeated safely. The caller holds the write lock.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.write import erase
from daimon_ls.model.errors import BadInput, Refused, UserError, explain
from daimon_ls.model.formats import checkpoint
from daimon_ls.model.notes import Json
from daimon_ls.store import checkpoints, jsonl, layout, local_ledgers
from daimon_ls.system import files
from daimon_ls.system.state_files import StateFile
from daimon_ls.team.scope import authors, clones
from daimon_ls.team.sync import state


@dataclass
class Result:
    sidecars: list[str] = field(default_factory=list)  # that now have what was meant for them
    added: int = 0  # checkpoints and rows that a sidecar did not have before
    failures: list[str] = field(default_factory=list)  # each names a sidecar and the cause
    notices: list[str] = field(default_factory=list)
    erased: int = 0  # files that a forgotten value was removed from


def run(memory: Memory, steps: list[Json]) -> Result:
    """Make the writes. The first is on this machine, and if it fails, none is made."""
    result, journal = Result(), StateFile(memory.journal_file)
    if steps:
        journal.write({"steps": steps})
        try:
            _take_step(memory, steps[0], result)
        except (OSError, UserError):
            journal.path.unlink()
            raise
        for step in steps[1:]:
            _take_step(memory, step, result)
        journal.path.unlink()
    return result


def finish_interrupted(memory: Memory) -> Result:
    """Finish the writes of an act that was killed. A step that fails again is given up."""
    result, journal = Result(), StateFile(memory.journal_file)
    for step in journal.read().get("steps", ()):
        try:
            _take_step(memory, step, result)
        except (OSError, UserError) as error:
            result.notices.append(f"an interrupted write could not be finished: {explain(error)}")
            break
    journal.path.unlink(missing_ok=True)
    erase.remove_temporary_files(journal.path.parent)
    return result


def _take_step(memory: Memory, step: Json, result: Result) -> None:
    match step["do"]:
        case "store":
            _store(memory, step, result)
        case "append":
            _append(step)
        case "publish":
            _publish(memory, step, result)
        case "erase":
            erased = erase.erase(memory, erase.Request(*step["request"]))
            result.erased += erased.files
            result.notices += erased.unreadable
            result.failures += erased.failures


def _store(memory: Memory, step: Json, result: Result) -> None:
    """Write a checkpoint into the local store, and point daimon at it."""
    path, document = Path(step["path"]), step["document"]
    try:
        files.write_atomic(path, checkpoint.encode(document), new=True)
    except FileExistsError:  # by this step before a kill, or else by another program
        if checkpoints.read_or_none(path) != document:
            raise Refused("nothing was written: its session_id was just taken; try again") from None
    if bucket := step.get("bucket"):
        try:
            checkpoints.advance_pointers(Path(bucket), document, memory.settings.history)
            checkpoints.record_root(Path(bucket), Path(step["root"]))
            checkpoints.advance_pointers(path.parent, document, memory.settings.history)
        except OSError as error:
            result.notices.append(f"daimon's brief will not show it: {explain(error)}")


def _append(step: Json) -> None:
    """Add rows to a ledger on this machine."""
    ledger = Path(step["path"])
    present = jsonl.read(ledger).rows
    if missing := [row for row in step["rows"] if row not in present]:
        local_ledgers.append(ledger, missing)
    if root := step.get("root"):
        checkpoints.record_root(ledger.parent, Path(root))


def _publish(memory: Memory, step: Json, result: Result) -> None:
    """Write into the user's folder in a sidecar. One sidecar's failure does not stop the others."""
    sidecar = Path(step["sidecar"])
    if sidecar.name != layout.MIRROR and not sidecar.is_dir():
        return  # the user has left that team since
    scratch = layout.scratch_dir(sidecar)
    try:
        with _own_folder(memory, sidecar, step["project"], step["author"]) as folder:
            path = folder / step["name"]
            if "rows" in step:
                missing = rows_missing_from(path, step["rows"], step["unique_by"])
                if missing:
                    jsonl.append(path, missing, scratch=scratch)
                result.added += len(missing)
            elif not path.exists():
                files.write_atomic(path, checkpoint.encode(step["document"]), scratch=scratch)
                result.added += 1
            for earlier in step.get("move_back", ()):
                _move_back(memory, Path(earlier), scratch)
    except (OSError, BadInput) as error:
        result.failures.append(f"{clones.address_of(sidecar)} ({explain(error)})")
    else:
        if sidecar.name not in result.sidecars:
            result.sidecars.append(sidecar.name)


def _move_back(memory: Memory, path: Path, scratch: Path) -> None:
    """Date a sidecar's copy in the second before, which changes nothing that the index holds."""
    document = checkpoints.read_or_none(path)
    if document and checkpoint.WRITTEN not in document:
        with memory.keeping_indexed(path):
            moved = checkpoint.encode(checkpoint.moved_back(document))
            files.write_atomic(path, moved, scratch=scratch)


def rows_missing_from(ledger: Path, rows: list[Json], unique_by: Sequence[str]) -> list[Json]:
    """Return each row that the ledger lacks, once. Rows that agree in those fields are the same."""

    def identity(row: Json) -> str:
        return repr([row.get(name) for name in unique_by])

    present = set(map(identity, jsonl.read(ledger).rows))
    distinct = {identity(row): row for row in rows}
    return [row for name, row in distinct.items() if name not in present]


@contextmanager
def _own_folder(memory: Memory, sidecar: Path, project: str | None, author: str) -> Iterator[Path]:
    with clones.worktree_lock(sidecar):
        folder = layout.author_folder(sidecar, project, author).path
        # The name is recorded first, so that a sync under any other name commits the folder too.
        with suppress(OSError):
            authors.record_authors(memory.settings, {folder.name})
        yield folder
    state.touch(memory.settings)  # a running server then counts what is unpushed
