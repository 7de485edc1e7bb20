"""Preparing batches in other processes, so that a first index uses more than one core."""

import gc
import io
import os
import pickle
import subprocess
import sys
from collections.abc import Generator
from contextlib import ExitStack, suppress
from pathlib import Path

from daimon_ls.index.batch import Batch, prepare
from daimon_ls.index.reading import Source

_MOST_WORKERS = 2  # about what one writer can keep up with
_FEWEST_FILES = 800  # below this, starting them costs more than it saves
# Not multiprocessing: its workers import from the current directory, and outlive a killed parent.
_COMMAND = [sys.executable, "-P", "-c", "from daimon_ls.index.workers import serve; serve()"]

Worker = subprocess.Popen[bytes]


def prepared(
    batches: list[list[Source]], forgotten: frozenset[str], team_dir: Path
) -> Generator[Batch, None, None]:
    """In order. Whatever a worker does not deliver is prepared here."""
    wanted = sum(map(len, batches)) >= _FEWEST_FILES and (os.cpu_count() or 1) > 1
    with ExitStack() as stack:
        workers = [_start(stack) if wanted else None for _ in range(_MOST_WORKERS)]
        for turn, worker in enumerate(workers):
            if worker and worker.stdin:
                with suppress(OSError), worker.stdin as request:
                    pickle.dump((batches[turn::_MOST_WORKERS], forgotten, team_dir), request)
        for number, sources in enumerate(batches):
            delivered = _receive(workers[number % _MOST_WORKERS])
            yield delivered or prepare(sources, forgotten, team_dir)


def _start(stack: ExitStack) -> Worker | None:
    try:
        worker = subprocess.Popen(
            _COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError:
        return None
    stack.enter_context(worker)
    stack.callback(worker.kill)
    return worker


def _receive(worker: Worker | None) -> Batch | None:
    if worker is None or worker.stdout is None:
        return None
    try:
        batch: Batch = pickle.load(worker.stdout)
    except (OSError, EOFError, pickle.UnpicklingError):
        return None
    return batch


def serve() -> None:
    """A worker. It ends with its work, or at the first write after its parent is gone."""
    gc.disable()
    batches, forgotten, team_dir = pickle.load(sys.stdin.buffer)
    for sources in batches:
        # Whole and then at once, so that the writer never waits on a batch half made.
        packed = io.BytesIO()
        pickler = pickle.Pickler(packed)
        pickler.fast = True  # a batch has no cycles, and looking for them is most of the cost
        pickler.dump(prepare(sources, forgotten, team_dir))
        sys.stdout.buffer.write(packed.getbuffer())
        sys.stdout.buffer.flush()
