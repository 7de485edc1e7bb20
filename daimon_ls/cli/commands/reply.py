"""`reply`."""

from daimon_ls.cli.invocation import open_memory
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_by, add_command, add_target, add_to, add_undo
from daimon_ls.memory.write.acts import reply, retire
from daimon_ls.model.errors import Refused


def register(commands: Commands) -> None:
    about, example = "write under a note", 'reply r-90b7 "The gateway allows five now"'
    parser = add_command(commands, "reply", _reply, about, example)
    add_target(parser)
    parser.add_argument("text", metavar="TEXT", nargs="?", help="the reply")
    add_to(parser)
    add_undo(parser, "take back your last reply to it")
    add_by(parser, "the reply is marked as an agent's")


def _reply(args: Args, output: Output) -> int:
    if args.undo != (args.text is None):
        raise Refused("reply takes either a text or --undo (see daimon-ls reply --help)")
    if args.undo:
        return output.tell(retire.take_back_reply(open_memory(args, output), args.target))
    return output.tell(reply.reply(open_memory(args, output), args.target, args.text, args.to))
