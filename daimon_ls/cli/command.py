"""What every command shares: its declaration, and the memory that it works on."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from daimon_ls.cli import output
from daimon_ls.model.errors import Refused

if TYPE_CHECKING:
    from daimon_ls.memory.session import Memory

    Commands = argparse._SubParsersAction[Any]
else:
    Commands = Any

Args = argparse.Namespace
Run = Callable[[Args], int | None]  # returns the exit status; None for 0


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str | None = None, **options: Any) -> None:
        formatter = argparse.RawDescriptionHelpFormatter
        super().__init__(prog, formatter_class=formatter, allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        output.wants_json = "--json" in sys.argv
        raise Refused(f"{message} (see {self.prog} --help)")


def add(
    commands: Commands,
    name: str,
    run: Run,
    summary: str,
    example: str,
    *,
    json: bool = True,
    project: bool = True,
) -> argparse.ArgumentParser:
    """Declare a command. `example` is what follows `daimon-ls`, one a line."""
    parser = _add_parser(commands, name, summary, example)
    parser.set_defaults(run=run)
    if project:
        about = "the project (default: the current directory's git top level)"
        parser.add_argument("--project", metavar="DIR", type=Path, help=about)
    if json:
        parser.add_argument("--json", action="store_true", help="print JSON")
    return parser


def group(commands: Commands, name: str, summary: str, example: str) -> Commands:
    """Declare a command such as `team`, which only holds others."""
    parser = _add_parser(commands, name, summary, example)
    return parser.add_subparsers(metavar="COMMAND", required=True)


def _add_parser(commands: Commands, name: str, summary: str, example: str) -> Parser:
    shown = "".join(f"\n  daimon-ls {line}" for line in example.splitlines())
    description = f"{summary[0].upper()}{summary[1:]}."
    parser: Parser = commands.add_parser(
        name, help=summary, description=description, epilog=f"example:{shown}"
    )
    return parser


def open_memory(args: Args, *, refresh: bool = True, thorough: bool = False) -> "Memory":
    """The project's memory, by default with its index brought up to date."""
    from daimon_ls import settings
    from daimon_ls.memory.session import Memory

    memory = Memory(settings.load(), args.project.expanduser() if args.project else None)
    if refresh:
        with output.progress("Indexing notes") as progress:
            memory.refresh(progress, thorough=thorough)
    return memory


def confirm(args: Args, question: str) -> None:
    """Go on with `--yes`, or when a person at a terminal says so. Otherwise raise Refused."""
    if args.yes:
        return
    if not output.at_terminal():
        raise Refused("nothing was changed; add --yes to go on without a terminal")
    sys.stdout.flush()
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise Refused("nothing was changed")


def add_yes(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask")


def add_by(parser: argparse.ArgumentParser, effect: str) -> None:
    parser.add_argument("--by", choices=["agent"], help=f"say that you are an agent: {effect}")


def require_person(args: Args, what: str, otherwise: str = "run it from a terminal") -> None:
    if getattr(args, "by", None) or not output.at_terminal():
        raise Refused(f"{what} is for a person at an interactive terminal; {otherwise}")
