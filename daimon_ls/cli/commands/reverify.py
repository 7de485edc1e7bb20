"""`reverify`."""

from daimon_ls.cli.invocation import open_memory
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_command, add_target
from daimon_ls.memory.write.acts import resolve


def register(commands: Commands) -> None:
    about = "reopen a note that was resolved, superseded or retired"
    example = 'reverify o-77d64aac491e --evidence "it failed again today"'
    parser = add_command(commands, "reverify", _reverify, about, example)
    add_target(parser)
    parser.add_argument(
        "--evidence", metavar="TEXT", help="needed unless it was retired, or its code is unchanged"
    )


def _reverify(args: Args, output: Output) -> None:
    memory = open_memory(args, output)
    output.tell(resolve.reverify(memory, args.target, evidence=args.evidence))
