"""The command line: pick the command, run it, and turn every failure into one line."""

import argparse
import os
import sys
from contextlib import suppress
from importlib import import_module
from itertools import takewhile

from daimon_ls import __version__
from daimon_ls.cli import overview
from daimon_ls.cli.output import Output, at_terminal, prepare_streams
from daimon_ls.cli.parser import Parser
from daimon_ls.model.errors import (
    Refused,
    UserError,
    explain,
    is_foreseen,
    once_more_if_damaged,
)
from daimon_ls.system import git

_INTERRUPTED = 130


def build_parser(command: str | None = None) -> argparse.ArgumentParser:
    """Return a parser for that command, importing only its module, or else for all of them."""
    parser = Parser("daimon-ls", add_help=False)
    parser.add_argument("-h", "--help", action="store_true", help="list the commands")
    parser.add_argument("--version", action="version", version=f"daimon-ls {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for word in [command] if command in overview.COMMANDS else overview.COMMANDS:
        import_module(f"daimon_ls.cli.commands.{word.replace('-', '_')}").register(commands)
    return parser


def _parse(argv: list[str]) -> argparse.Namespace:
    if argv[0] not in overview.COMMANDS and not argv[0].startswith("-"):
        raise Refused(overview.advice(argv[0], argv[1:]))
    parser = build_parser(argv[0])
    # Git must see `--` and what follows it, which argparse would not keep as it was typed.
    end = argv.index("--") if argv[0] == "diff" and "--" in argv else len(argv)
    args, unknown = parser.parse_known_args(argv[:end])
    if hasattr(args, "revisions") and not any(word.startswith("-") for word in unknown):
        args.revisions, unknown = [*args.revisions, *unknown, *argv[end:]], []
    if unknown and hasattr(args, "query"):  # `recall --no-verify` looks for that flag
        args.query = [word for word in argv[1:] if word in (*args.query, *unknown) and word != "--"]
    elif unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    return args


def _is_option(word: str) -> bool:
    return word.startswith("-")


def _run(argv: list[str], output: Output) -> int:
    if "_ARGCOMPLETE" in os.environ:
        import argcomplete

        argcomplete.autocomplete(build_parser())
    if argv[:1] == ["--stdio"] or not (argv or at_terminal()):
        argv = ["serve", *argv]
    if argv in ([], ["help"]) or {"-h", "--help"} & {*takewhile(_is_option, argv)}:
        print(overview.help_text(), end="")
        if not argv:
            import_module("daimon_ls.cli.commands.documents").say_what_is_here(output)
        return 0
    args = _parse(argv)
    output.wants_json = getattr(args, "json", False)
    return once_more_if_damaged(lambda: args.run(args, output)) or 0


def _leave_ascii_locale() -> None:
    """Restart in UTF-8 mode under an ASCII locale, where accented names would fail."""
    if sys.getfilesystemencoding() == "ascii" and not sys.flags.utf8_mode:
        command = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, command, {**os.environ, "PYTHONUTF8": "1"})


def main(argv: list[str] | None = None) -> int:
    if argv is None:
        _leave_ascii_locale()
        git.prepare_process()
    prepare_streams()
    output = Output(wants_json="--json" in (words := sys.argv[1:] if argv is None else argv))
    try:
        status = _run(words, output)
        with suppress(ValueError):  # a server has closed it
            sys.stdout.flush()
        return status
    except BrokenPipeError:  # such as `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception as error:
        if os.environ.get("DAIMON_LS_DEBUG") and not is_foreseen(error):
            raise
        return output.fail(explain(error), error.exit_code if isinstance(error, UserError) else 1)
