"""`unforget`."""

from daimon_ls.cli.invocation import open_memory
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_command
from daimon_ls.memory.write.forgetting import unforget


def register(commands: Commands) -> None:
    about = "lift a forget, on this machine only; the text is not restored"
    parser = add_command(commands, "unforget", _unforget, about, "unforget r-90b7101bc869")
    parser.add_argument("target", metavar="TARGET", help="the id or the key that forget printed")
    parser.add_argument("--reason", metavar="TEXT", help="kept on this machine")
    parser.add_argument("--dry-run", action="store_true", help="change nothing")


def _unforget(args: Args, output: Output) -> None:
    memory = open_memory(args, output)
    output.tell(unforget.unforget(memory, args.target, reason=args.reason, dry_run=args.dry_run))
