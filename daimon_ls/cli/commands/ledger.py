"""`ledger repair`."""

from daimon_ls.cli.invocation import open_memory
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_command, add_group
from daimon_ls.memory.write import repair


def register(commands: Commands) -> None:
    group = add_group(commands, "ledger", "repair a ledger on this machine", "ledger repair events")
    about = "move a ledger's bad lines aside"
    parser = add_command(group, "repair", run_repair, about, "ledger repair events")
    parser.add_argument("name", choices=("events", "trust"), help="the ledger")
    parser.add_argument("--dry-run", action="store_true", help="count them and change nothing")


def run_repair(args: Args, output: Output) -> None:
    memory = open_memory(args, output, refresh=False)
    output.tell(repair.repair(memory, args.name, dry_run=args.dry_run))
