"""`demo`."""

from pathlib import Path

from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_command


def register(commands: Commands) -> None:
    about = "build a sample team in a scratch folder, and show what an editor gets"
    parser = add_command(commands, "demo", _demo, about, "demo", project=False)
    about = "a new or empty folder (default: a temporary one)"
    parser.add_argument("directory", nargs="?", metavar="DIR", type=Path, help=about)


def _demo(args: Args, output: Output) -> None:
    from daimon_ls.demo.run import run  # pygls is too slow to import for completion

    shown = run(args.directory, output.say)
    if args.json:
        output.print_json(shown.details)
    else:
        output.show(shown.lines)
