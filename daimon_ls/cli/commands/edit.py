"""`edit`."""

from pathlib import Path

from daimon_ls.cli.invocation import open_memory
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import (
    Args,
    Commands,
    add_at,
    add_command,
    add_target,
    add_undo,
    add_when_and_for,
)
from daimon_ls.memory.write.acts import edit
from daimon_ls.model.errors import Refused


def register(commands: Commands) -> None:
    about = "give a note of yours new words, a new reason or a new place"
    parser = add_command(commands, "edit", _edit, about, 'edit r-90b7 --text "Cap retries at four"')
    add_target(parser)
    parser.add_argument("--text", metavar="TEXT", help="the new words")
    parser.add_argument("--because", metavar="TEXT", help="the new reason; empty removes it")
    add_at(parser, "move it here")
    add_when_and_for(parser)
    about = "remove its triggers"
    parser.add_argument("--no-when", dest="when", action="store_const", const=[], help=about)
    about = "apply it to this project alone"
    parser.add_argument("--no-for", dest="projects", action="store_const", const="", help=about)
    add_undo(parser, "go back to before the last edit")


def _edit(args: Args, output: Output) -> int:
    changes = {"text": args.text, "because": args.because, "at": args.at}
    changes |= {"when": args.when, "projects": args.projects}
    if args.undo and any(value is not None for value in changes.values()):
        raise Refused("--undo takes no other change (see daimon-ls edit --help)")
    memory = open_memory(args, output)
    if args.undo:
        return output.tell(edit.undo(memory, args.target))
    return output.tell(edit.edit(memory, args.target, **changes, cwd=Path.cwd()))
