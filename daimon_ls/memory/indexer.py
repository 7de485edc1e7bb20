"""The child process of `live`: indexes `notes` or `code`, and prints `DONE TOTAL` lines."""

import os
import sys
from pathlib import Path

from daimon_ls import settings
from daimon_ls.memory import places
from daimon_ls.memory.session import Memory


def _report(done: int, total: int) -> None:
    try:
        print(done, total, flush=True)
    except OSError:
        os._exit(0)  # the server is gone; the next one resumes the work


def main(what: str, root: str) -> None:
    if hasattr(os, "nice"):
        os.nice(5)
    memory = Memory(settings.load(), Path(root))
    if what == "notes":
        memory.refresh(_report, thorough=True)
    else:
        places.index_code(memory, progress=_report)


if __name__ == "__main__":
    main(*sys.argv[1:])
