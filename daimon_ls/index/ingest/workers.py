"""Prepares batches in other processes, so that a first index uses more than one core."""

import gc
import io
import os
import pickle
from collections.abc import Generator
from contextlib import ExitStack, suppress
from pathlib import Path

from daimon_ls.index.ingest.batch import Batch, prepare
from daimon_ls.index.ingest.load import CheckpointFile
from daimon_ls.system import spawn
from daimon_ls.system.spawn import Child, Parent

_MOST_WORKERS = 2  # about what one writer can keep up with
_FEWEST_FILES = 800  # below this, starting them costs more than it saves


def prepared(
    batches: list[list[CheckpointFile]],
    forgotten: frozenset[str],
    team_dir: Path,
    with_search: bool,
) -> Generator[Batch, None, None]:
    """Yield the batches in order. Any that a worker does not deliver is prepared here."""
    wanted = sum(map(len, batches)) >= _FEWEST_FILES and (os.cpu_count() or 1) > 1
    rules = forgotten, team_dir, with_search
    with ExitStack() as stack:
        workers = [_start(stack) if wanted else None for _ in range(_MOST_WORKERS)]
        for turn, worker in enumerate(workers):
            if worker and worker.stdin:
                with suppress(OSError), worker.stdin as request:
                    pickle.dump((batches[turn::_MOST_WORKERS], rules), request)
        for number, checkpoint_files in enumerate(batches):
            delivered = _receive(workers[number % _MOST_WORKERS])
            yield delivered or prepare(checkpoint_files, *rules)


def _start(stack: ExitStack) -> Child | None:
    try:
        worker = spawn.start("prepare batches", {}, {})
    except OSError:
        return None
    stack.enter_context(worker)
    stack.callback(worker.kill)
    return worker


def _receive(worker: Child | None) -> Batch | None:
    if worker is None or worker.stdout is None:
        return None
    try:
        batch: Batch = pickle.load(worker.stdout)
    except (OSError, EOFError, pickle.UnpicklingError):
        return None
    return batch


def serve(parent: Parent) -> None:
    """Run a worker until its batches are done, or until a write finds that its parent is gone."""
    gc.disable()  # a batch has no cycles
    batches, rules = pickle.load(parent.incoming)
    for checkpoint_files in batches:
        # Send each batch in one piece, so that the writer never waits for half of one.
        parent.outgoing.write(_pickled(prepare(checkpoint_files, *rules)))
        parent.outgoing.flush()


def _pickled(batch: Batch) -> bytes:
    pickler = pickle.Pickler(data := io.BytesIO())
    pickler.fast = True  # looking for shared objects takes two thirds of the time
    pickler.dump(batch)
    return data.getvalue()
