"""`retire`."""

from daimon_ls.cli.invocation import open_memory
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_command, add_target, add_undo
from daimon_ls.memory.write.acts import retire
from daimon_ls.model.errors import Refused


def register(commands: Commands) -> None:
    about = "say that a note no longer holds, whoever wrote it"
    example = 'retire r-90b7 --because "we left that gateway"'
    parser = add_command(commands, "retire", _retire_or_restore, about, example)
    add_target(parser, several=True)
    parser.add_argument("--because", metavar="TEXT", help="needed for a teammate's standing note")
    add_undo(parser, "open it again, as reverify does")


def _retire_or_restore(args: Args, output: Output) -> int:
    if args.undo and args.because:
        raise Refused("--undo takes no --because; reply to the note to say why it holds")
    memory = open_memory(args, output)
    if args.undo:
        return output.tell(retire.restore(memory, args.targets))
    return output.tell(retire.retire(memory, args.targets, because=args.because))
