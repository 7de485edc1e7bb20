"""What a running command needs: the project's memory, and sometimes a person."""

import sys

from daimon_ls import settings
from daimon_ls.cli.output import Output, at_terminal
from daimon_ls.cli.parser import Args
from daimon_ls.memory.memory import Memory
from daimon_ls.model.errors import Refused
from daimon_ls.model.printable import message_line

AGENTS_PROPOSE = "an agent can reply, or propose a note with: remember --by agent --supersedes ID"


def open_memory(
    args: Args, output: Output, *, refresh: bool = True, thorough: bool = False
) -> Memory:
    """The project's memory, by default with its index brought up to date."""
    memory = Memory(settings.load(), args.project.expanduser() if args.project else None)
    output.warn(*map(str, memory.settings.unreadable))
    if refresh:
        with output.progress("Indexing notes") as progress:
            memory.refresh(progress, thorough=thorough)
    return memory


def open_with_code(args: Args, output: Output) -> Memory:
    """For a command that places notes, if only to tell which are stale."""
    memory = open_memory(args, output)
    if not memory.snapshot().is_empty:
        with output.progress("Reading code") as progress:
            memory.placer.code.refresh(progress=progress)
    return memory


def confirm(args: Args, question: str) -> None:
    """Go on with `--yes`, or when a person at a terminal says so. Otherwise raise Refused."""
    if args.yes:
        return
    if not at_terminal():
        raise Refused("nothing was changed; add --yes to go on without a terminal")
    sys.stdout.flush()
    print(f"{message_line(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise Refused("nothing was changed")


def require_person(args: Args, what: str, otherwise: str = "run it from a terminal") -> None:
    if getattr(args, "by", None) or not at_terminal():
        raise Refused(f"{what} is for a person at an interactive terminal; {otherwise}")
