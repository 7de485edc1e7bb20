"""The entry point of every child process. `system/spawn.py` is the other end."""

import gc
import json
import os
from pkgutil import resolve_name

from daimon_ls.model.errors import explain
from daimon_ls.system import git, spawn

# Each takes the parent, and then the request's arguments.
_TASKS = {
    "prepare batches": "index.ingest.workers:serve",
    "index": "memory.read.keep_current:index_for",
    "index other projects": "memory.read.first_index:index_other_projects",
    "vectors": "memory.meaning.vectors:make_for",
    "survey": "memory.change.for_agents:update_files_with_notes",
    "background sync": "memory.teams.sync:sync_in_background",
    "sync": "memory.teams.sync:sync_for",
    "join": "memory.teams.join:join_for",
    "preview leaving": "memory.teams.leave:preview_for",
    "leave": "memory.teams.leave:leave_for",
    "status": "memory.teams.reports:status_for",
    "doctor": "memory.teams.reports:doctor_for",
}
# These give way to the editor and to commands, by this much.
_NICENESS = {"index": 5, "survey": 5, "index other projects": 10, "vectors": 10}


def main() -> None:
    """Read one task from the parent process, run it, and send back its result or error."""
    gc.set_threshold(50_000)  # indexing makes millions of objects, and no cycles
    git.prepare_process()
    incoming, outgoing = spawn.claim_streams()
    parent = spawn.Parent(os.fdopen(incoming, "rb"), outgoing)
    task, arguments = json.loads(parent.incoming.readline())
    try:
        if task in _NICENESS and hasattr(os, "nice"):
            os.nice(_NICENESS[task])
        parent.send(result=resolve_name(f"daimon_ls.{_TASKS[task]}")(parent, **arguments))
    except Exception as error:
        parent.send(error=explain(error))


if __name__ == "__main__":
    main()
