"""What a running command needs: the settings, the project's memory, and a person's consent."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from daimon_ls import settings
from daimon_ls.cli.output import Output, at_terminal
from daimon_ls.cli.parser import Args
from daimon_ls.model.actor import SCRIPT, TERMINAL, Actor, agent_variable
from daimon_ls.model.errors import Refused
from daimon_ls.model.printable import message_line
from daimon_ls.system.terminal import is_terminal

if TYPE_CHECKING:
    from daimon_ls.memory.memory import Memory


def actor_of(args: Args) -> Actor:
    """Return who runs this command, by `--by`, the environment and the terminal."""
    has_terminal = any(map(is_terminal, (sys.stdin, sys.stdout, sys.stderr)))
    variable = agent_variable(os.environ, has_terminal=has_terminal)
    if variable or getattr(args, "by", None):
        return Actor("agent", variable)
    return TERMINAL if at_terminal() else SCRIPT


def load_settings(output: Output) -> settings.Settings:
    loaded = settings.load()
    output.warn(*map(str, loaded.unreadable))
    return loaded


def folder_of(args: Args) -> Path | None:
    return args.project.expanduser() if args.project else None


def open_memory(
    args: Args,
    output: Output,
    *,
    refresh: bool = True,
    thorough: bool = False,
    others_later: bool = False,
) -> "Memory":
    """Return the project's memory, by default with its index brought up to date.

    With `others_later`, the first indexing of a large team's other projects is not waited for.
    """
    from daimon_ls.memory.memory import Memory  # an idle sync does without it

    memory = Memory(load_settings(output), folder_of(args), actor_of(args))
    if refresh:
        with output.progress("Indexing notes") as progress:
            memory.refresh(progress, thorough=thorough, others_later=others_later)
        if memory.awaits_other_projects:
            from daimon_ls.memory.read import first_index

            output.warn(first_index.start_on_other_projects(memory))
        if memory.snapshot().disk.renames:
            from daimon_ls.memory.write import renames

            output.warn(*renames.news(memory))
    return memory


def open_with_code(
    args: Args, output: Output, *, thorough: bool = False, others_later: bool = False
) -> "Memory":
    """Return the project's memory with its code indexed too, to place notes on it.

    `thorough` also finds a document that git does not track yet, wherever it is.
    """
    memory = open_memory(args, output, others_later=others_later)
    if thorough:
        memory.library.refresh(thorough=True)
    if not memory.snapshot().is_empty:
        with output.progress("Reading code") as progress:
            memory.placer.code.refresh(progress=progress)
    return memory


def confirm(args: Args, question: str) -> None:
    """Go on with `--yes`, or when a person at a terminal says so. Otherwise raise Refused."""
    actor_of(args).refuse_agent(f"the question “{question}”")
    if args.yes:
        return
    if not at_terminal():
        raise Refused("nothing was changed; add --yes to go on without a terminal")
    if not agrees(question):
        raise Refused("nothing was changed")


def agrees(question: str) -> bool:
    """Ask the person at the terminal, and tell whether they say yes."""
    sys.stdout.flush()
    print(f"{message_line(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
