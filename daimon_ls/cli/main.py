"""The command line: pick the command, run it, and turn every failure into one line."""

import argparse
import atexit
import gc
import os
import sys
from contextlib import suppress
from importlib import import_module

from daimon_ls import __version__
from daimon_ls.cli.output import Output, at_terminal, prepare_streams
from daimon_ls.cli.parser import Parser, nearest
from daimon_ls.model.errors import (
    Refused,
    UserError,
    explain,
    is_foreseen,
    once_more_if_damaged,
)
from daimon_ls.system import git

# Only the module of the command that was typed is imported.
_COMMANDS = (
    *("brief", "recall", "notes", "show", "remember", "write-checkpoint"),
    *("reply", "edit", "confirm", "retire", "review", "resolve", "reverify"),
    *("forget", "unforget", "trust", "ledger", "team", "meaning", "doctor"),
    *("diff", "agent", "hook", "serve", "mcp", "demo", "completion"),
)
_CALLED = {
    **{word: f"team {word}" for word in ("init", "sync", "status", "backfill", "rejoin", "leave")},
    **{"join": "team init", "search": "recall", "ask": "remember --kind question"},
}
_EXAMPLES = """\
examples:
  daimon-ls demo
  daimon-ls team init git@github.com:acme/team-memory.git --enable
  daimon-ls remember "Cap retries at three" --at billing/retry.py:10-14
  daimon-ls recall retries"""
_INTERRUPTED = 130
_VERSION = f"daimon-ls {__version__}"


def build_parser(command: str | None = None) -> argparse.ArgumentParser:
    """The parser of every command, or just enough for that one."""
    parser = Parser(
        "daimon-ls", description="A team's memory, inside the editor.", epilog=_EXAMPLES
    )
    parser.add_argument("--version", action="version", version=_VERSION)
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for word in [command] if command in _COMMANDS else _COMMANDS:
        import_module(f"daimon_ls.cli.commands.{word.replace('-', '_')}").register(commands)
    return parser


def _parse(argv: list[str]) -> argparse.Namespace:
    if argv[0] not in _COMMANDS and (meant := nearest(argv[0], [*_COMMANDS, *_CALLED])):
        raise Refused(f"invalid choice: {argv[0]!r}; did you mean {_CALLED.get(meant, meant)}?")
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


def _run(argv: list[str], output: Output) -> int:
    if "_ARGCOMPLETE" in os.environ:
        import argcomplete

        argcomplete.autocomplete(build_parser())
    if argv[:1] == ["--stdio"] or not (argv or at_terminal()):
        argv = ["serve", *argv]
    if argv == ["--version"]:  # editors ask at every start, so no command is imported for it
        print(_VERSION)
        return 0
    if argv in ([], ["help"]):
        build_parser().print_help()
        return 0
    args = _parse(argv)
    output.wants_json = getattr(args, "json", False)
    return once_more_if_damaged(lambda: args.run(args, output)) or 0


def _leave_ascii_locale() -> None:
    """Under one, Python can name no accented file or author. UTF-8 is a superset of it."""
    if sys.getfilesystemencoding() == "ascii" and not sys.flags.utf8_mode:
        command = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, command, {**os.environ, "PYTHONUTF8": "1"})


def main(argv: list[str] | None = None) -> int:
    if argv is None:
        _leave_ascii_locale()
        git.prepare_process()
    gc.set_threshold(50_000)  # collecting while modules load costs a tenth of a short command
    atexit.register(gc.freeze)  # and so does collecting them at exit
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
