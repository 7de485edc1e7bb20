"""`confirm`."""

from pathlib import Path

from daimon_ls.cli.invocation import open_with_code
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_at, add_command, add_target, add_undo
from daimon_ls.memory.write.acts import confirm
from daimon_ls.model.errors import Refused


def register(commands: Commands) -> None:
    about = "say that a note is still true of its code as it is now"
    examples = "confirm r-90b7 r-4ce9\nconfirm r-90b7 --at billing/retry.py:20-24"
    parser = add_command(commands, "confirm", _confirm, about, examples)
    add_target(parser, several=True)
    add_at(parser, "move it here")
    add_undo(parser, "take back your last confirmation")


def _confirm(args: Args, output: Output) -> int:
    if args.undo and args.at:
        raise Refused("--undo takes no --at (see daimon-ls confirm --help)")
    memory = open_with_code(args, output)
    if args.undo:
        return output.tell(confirm.withdraw(memory, args.targets))
    return output.tell(confirm.confirm(memory, args.targets, at=args.at, cwd=Path.cwd()))
