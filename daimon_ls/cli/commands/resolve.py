"""`resolve`."""

from daimon_ls.cli.invocation import open_memory
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_by, add_command
from daimon_ls.memory.read import lookup
from daimon_ls.memory.write.acts import resolve
from daimon_ls.model.errors import Refused
from daimon_ls.model.printable import one_line


def register(commands: Commands) -> None:
    about = "mark a note of yours, or a teammate's question, as settled"
    examples = 'resolve o-77d64aac491e --answer "Yes, by idempotency key"\nresolve "refund keys"'
    parser = add_command(commands, "resolve", _resolve, about, examples)
    parser.add_argument("target", metavar="TARGET", help="an id, or a query with exactly one match")
    parser.add_argument(
        "--answer", metavar="TEXT", help="record this as a decision that answers it"
    )
    parser.add_argument(
        "--status",
        default="resolved",
        help="the status to record; one that starts with reopen reopens the note",
    )
    parser.add_argument("--note", metavar="TEXT", help="kept on this machine with the event")
    parser.add_argument("--evidence", metavar="TEXT", help="required with --by agent")
    parser.add_argument("--dry-run", action="store_true", help="show the note and change nothing")
    add_by(parser, "it is recorded as a claim, and the note stays open")


def _resolve(args: Args, output: Output) -> int | None:
    memory = open_memory(args, output)
    has_evidence = bool(args.evidence and args.evidence.strip())
    if memory.actor.variable and not (has_evidence or args.by):
        memory.actor.refuse_agent("resolve", 'an agent leaves a claim with --evidence "…"')
    if memory.actor.is_agent != has_evidence:
        raise Refused("--by agent and --evidence go together")
    if args.dry_run:
        note = resolve.settleable(lookup.one_note(memory.snapshot(), args.target))
        line = f"would resolve {note.item_id}: {one_line(note.text)}"
        output.report({"item_id": note.item_id, "dry_run": True}, [line])
        return None
    outcome = resolve.resolve(
        memory,
        args.target,
        answer=args.answer,
        status=args.status,
        note=args.evidence or args.note,
    )
    return output.tell(outcome)
