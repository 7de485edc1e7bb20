"""Whatever reaches a remote runs in a detached process.

It outlives the editor, and keeps git and bulk indexing out of the server's memory. The request
goes over standard input, because a URL may hold a password.
"""

import asyncio
import json
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from daimon_ls import settings
from daimon_ls.memory import team
from daimon_ls.memory.session import Memory
from daimon_ls.model.errors import UserError, describe_os_error

_WINDOWS_FLAGS = ("CREATE_NO_WINDOW", "CREATE_NEW_PROCESS_GROUP")


async def run(errand: str, root: Path, **arguments: str) -> Any:
    """What the errand returned. Raises UserError with what stopped it."""
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=sum(getattr(subprocess, name, 0) for name in _WINDOWS_FLAGS),
    )
    printed, _ = await child.communicate(json.dumps([errand, str(root), arguments]).encode())
    try:
        answer = json.loads(printed)
    except ValueError:
        raise UserError(f"{errand} ended early, with status {child.returncode}") from None
    if "error" in answer:
        raise UserError(answer["error"])
    return answer["result"]


def _memory(root: str) -> Memory:
    return Memory(settings.load(), Path(root))


def _sync(root: str) -> list[str]:
    """Notices are told once, and a sync that the user asked for takes them."""
    return [notice for report in team.sync(_memory(root)).reports for notice in report.notices]


def _doctor(root: str) -> list[str]:
    from daimon_ls.memory.doctor import doctor_lines

    return doctor_lines(_memory(root))


_ERRANDS: dict[str, Callable[..., object]] = {
    "background sync": team.sync_in_background,
    "sync": _sync,
    "status": lambda root: team.status_lines(_memory(root)),
    "doctor": _doctor,
    "join": lambda root, url: team.join(_memory(root), url, enable=True),
}


def _outcome(errand: str, root: str, arguments: dict[str, str]) -> dict[str, object]:
    try:
        return {"result": _ERRANDS[errand](root, **arguments)}
    except UserError as error:
        return {"error": str(error)}
    except OSError as error:
        return {"error": describe_os_error(error)}
    except Exception as error:  # its message could quote a note
        return {"error": f"{errand} failed unexpectedly ({type(error).__name__})"}


if __name__ == "__main__":
    from daimon_ls.lsp import stdio

    incoming, outgoing = stdio.claim()
    with os.fdopen(incoming, "rb") as request, suppress(OSError), outgoing:
        outgoing.write(json.dumps(_outcome(*json.load(request))).encode())
