"""Our own child processes. Each gets one JSON request, and answers in JSON lines.

The request goes over standard input, because it may hold a password. We do not use
multiprocessing, whose workers import from the current directory and outlive a killed parent.
"""

import json
import os
import subprocess
import sys
import sysconfig
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from daimon_ls.model.errors import UserError
from daimon_ls.model.notes import Json, Progress

Child = subprocess.Popen[bytes]
_COMMAND = (sys.executable, "-P", "-m", "daimon_ls.child")
_PACKAGE_PARENT = str(Path(__file__).parents[2])


class Parent(NamedTuple):
    """A child process's connection to its parent."""

    incoming: BinaryIO
    outgoing: BinaryIO

    def send(self, **message: object) -> None:
        with suppress(OSError):  # a detached child goes on without its parent
            self.outgoing.write(json.dumps(message).encode() + b"\n")
            self.outgoing.flush()

    def report(self, done: int, total: int) -> None:
        """Send progress, and raise if the parent is gone. The next child resumes the work."""
        self.outgoing.write(json.dumps({"progress": [done, total]}).encode() + b"\n")
        self.outgoing.flush()


def _environment(variables: Mapping[str, str]) -> dict[str, str]:
    """Return a child's environment, without relative PYTHONPATH entries that a checkout fills."""
    search = list(filter(os.path.isabs, os.environ.get("PYTHONPATH", "").split(os.pathsep)))
    if sysconfig.get_path("purelib") != _PACKAGE_PARENT:  # a copy that is not installed
        search.append(_PACKAGE_PARENT)
    return {**os.environ, **variables, "PYTHONPATH": os.pathsep.join(dict.fromkeys(search))}


def start(
    task: str,
    arguments: Json,
    variables: Mapping[str, str],
    *,
    detached: bool = False,
    cwd: Path | None = None,
) -> Child:
    """Start one of the tasks in `child.py`. A detached one outlives us. Raises OSError."""
    flags = ["CREATE_NO_WINDOW", "CREATE_NEW_PROCESS_GROUP"] if detached else ["CREATE_NO_WINDOW"]
    child = subprocess.Popen(
        _COMMAND,
        cwd=cwd,
        env=_environment(variables),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=detached,
        creationflags=sum(getattr(subprocess, name, 0) for name in flags),
    )
    assert child.stdin
    with suppress(OSError):  # it has died, which whoever reads its answer finds out
        child.stdin.write(json.dumps([task, arguments]).encode() + b"\n")
        child.stdin.flush()
    return child


def answer_of(child: Child, progress: Progress | None = None) -> Any:
    """Wait for the child and return its task's result. Raise UserError if it failed."""
    message: Json = {}
    with suppress(OSError, ValueError), child:
        for message in map(json.loads, child.stdout or ()):
            if progress and "progress" in message:
                progress(*message["progress"])
    if "result" in message:
        return message["result"]
    raise UserError(
        message.get("error") or f"a background process ended early, with status {child.returncode}"
    )


def leave(child: Child) -> None:
    """Let the child run on with nobody waiting for it, and leave no zombie."""
    threading.Thread(target=child.communicate, name="reap", daemon=True).start()


def run_program(command: list[str], cwd: Path, env: Mapping[str, str], stdin: str) -> str:
    """Run a program and return its output. Raise UserError with its error if it fails."""
    done = subprocess.run(
        command, cwd=cwd, env=env, input=stdin, capture_output=True, encoding="utf-8"
    )
    if done.returncode:
        raise UserError(done.stderr.strip())
    return done.stdout


def claim_streams() -> tuple[int, BinaryIO]:
    """Move standard input and output to descriptors that no child inherits, and return them."""
    incoming, outgoing = os.dup(0), os.dup(1)
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(2 if sys.stderr else null, 1)
    os.close(null)
    if sys.platform == "win32":
        import msvcrt

        for descriptor in (incoming, outgoing):
            msvcrt.setmode(descriptor, os.O_BINARY)
    return incoming, os.fdopen(outgoing, "wb")
