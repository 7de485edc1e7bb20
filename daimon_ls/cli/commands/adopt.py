"""`adopt`."""

from daimon_ls.cli.invocation import open_memory
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_command, add_undo
from daimon_ls.memory.write.acts import adopt
from daimon_ls.model.errors import Refused


def register(commands: Commands) -> None:
    about = "take over a teammate's standing notes, so that you can edit them and get their replies"
    parser = add_command(commands, "adopt", _adopt, about, 'adopt r-90b7\nadopt --from "Bo Chen"')
    about = "an id, the start of one, or a query with one match"
    parser.add_argument("targets", metavar="ID", nargs="*", help=about)
    about = "adopt all of this teammate's standing notes in the project"
    parser.add_argument("--from", dest="teammate", metavar="NAME", help=about)
    add_undo(parser, "give the notes back")


def _adopt(args: Args, output: Output) -> int:
    if bool(args.targets) == (args.teammate is not None) or (args.undo and not args.targets):
        raise Refused("adopt takes either ids or --from NAME, and --undo takes ids")
    memory = open_memory(args, output)
    if args.teammate is not None:
        return output.tell(adopt.adopt_from(memory, args.teammate))
    return output.tell((adopt.give_back if args.undo else adopt.adopt)(memory, args.targets))
