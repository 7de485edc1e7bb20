"""`write-checkpoint`."""

import sys

from daimon_ls.cli.invocation import open_memory
from daimon_ls.cli.output import Output, at_terminal
from daimon_ls.cli.parser import Args, Commands, add_by, add_command
from daimon_ls.memory.write import remember
from daimon_ls.model import limits
from daimon_ls.model.errors import BadInput, Refused
from daimon_ls.model.formats import checkpoint


def register(commands: Commands) -> None:
    about = "store the checkpoint on standard input"
    example = "write-checkpoint < checkpoint.json"
    parser = add_command(commands, "write-checkpoint", _write_checkpoint, about, example)
    parser.add_argument("--source", default="introspection", help="what produced it")
    parser.add_argument("--session", metavar="ID", help="replaces its session_id")
    add_by(parser, "its notes are marked as an agent's")


def _write_checkpoint(args: Args, output: Output) -> int:
    if at_terminal():
        raise Refused("write-checkpoint reads JSON from standard input; pipe or redirect it")
    memory = open_memory(args, output)
    if "given" not in args:  # the command runs again if the index proves damaged
        args.given = sys.stdin.buffer.read(limits.CHECKPOINT_BYTES + 1)
    try:
        document = checkpoint.decode(args.given)
    except BadInput as error:
        raise BadInput(f"the checkpoint: {error}") from None
    if args.session:
        document["session_id"] = args.session
    return output.tell(remember.write_checkpoint(memory, document, source=args.source))
