"""`show`."""

from daimon_ls.cli import render
from daimon_ls.cli.invocation import open_with_code
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_command, add_target
from daimon_ls.memory.read import show


def register(commands: Commands) -> None:
    about = "show one note in full, with its reason, places, earlier versions and replies"
    add_target(add_command(commands, "show", _show, about, 'show r-90b7\nshow "retry budget"'))


def _show(args: Args, output: Output) -> None:
    found = show.show(open_with_code(args, output), args.target)
    if args.json:
        output.print_json(found.as_json())
    else:
        output.show(render.whole(found))
