"""Declaring commands and the options that several share."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from daimon_ls.cli.output import Output
from daimon_ls.model.errors import Refused

if TYPE_CHECKING:
    Commands = argparse._SubParsersAction[Any]
else:
    Commands = Any

Args = argparse.Namespace
Run = Callable[[Args, Output], int | None]  # returns the exit status; None for 0


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str | None = None, **options: Any) -> None:
        formatter = argparse.RawDescriptionHelpFormatter
        super().__init__(prog, formatter_class=formatter, allow_abbrev=False, **options)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        parsed, rest = super().parse_known_args(args, namespace)
        if getattr(parsed, "at", None) and rest and not rest[0].startswith("-"):
            self.error(
                "--at takes one place; put a pattern in quotes, as in --at 'src/*.py', so that"
                " the shell does not expand it, or repeat --at"
            )
        return parsed, rest

    def error(self, message: str) -> NoReturn:
        raise Refused(f"{message} (see {self.prog} --help)")


def nearest(typed: str, known: Iterable[str]) -> str | None:
    """Return the known word that the typed one most resembles, or None if none is close."""
    import difflib

    return next(iter(difflib.get_close_matches(typed, list(known), n=1, cutoff=0.75)), None)


def add_command(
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


def add_group(commands: Commands, name: str, summary: str, example: str) -> Commands:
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


def add_yes(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask")


def add_target(parser: argparse.ArgumentParser, *, several: bool = False) -> None:
    about = "an id, the start of one, or a query with one match"
    name = "targets" if several else "target"
    parser.add_argument(name, metavar="ID", nargs="+" if several else None, help=about)


def add_at(parser: argparse.ArgumentParser, effect: str) -> None:
    forms = "PATH:START-END, PATH:NAME, a file, a folder, a quoted pattern or `.`; repeatable"
    parser.add_argument("--at", metavar="PLACE", action="append", help=f"{effect}: {forms}")


def add_when_and_for(parser: argparse.ArgumentParser) -> None:
    about = "show the note on any added line that holds this exact text; repeatable"
    parser.add_argument("--when", metavar="TEXT", action="append", help=about)
    about = "also apply it to the team's projects under this prefix, or '*' for all"
    parser.add_argument("--for", dest="projects", metavar="PROJECTS", help=about)


def add_to(parser: argparse.ArgumentParser) -> None:
    about = "put it under this teammate's For you, as @Name in the text does; can be repeated"
    parser.add_argument("--to", metavar="NAME", action="append", default=[], help=about)


def add_undo(parser: argparse.ArgumentParser, effect: str) -> None:
    parser.add_argument("--undo", action="store_true", help=effect)


def add_by(parser: argparse.ArgumentParser, effect: str) -> None:
    parser.add_argument("--by", choices=["agent"], help=f"say that you are an agent: {effect}")
