"""`resolve` and `reverify`."""

from daimon_ls.cli import command, output
from daimon_ls.cli.command import Args, Commands
from daimon_ls.memory import lookup, settle
from daimon_ls.model.errors import Refused
from daimon_ls.model.text import one_line


def register(commands: Commands) -> None:
    about = "mark a note of yours, or a teammate's question, as settled"
    examples = 'resolve o-77d64aac491e --answer "Yes, by idempotency key"\nresolve "refund keys"'
    parser = command.add(commands, "resolve", _resolve, about, examples)
    parser.add_argument("target", metavar="TARGET", help="an id, or a query with exactly one match")
    parser.add_argument(
        "--answer", metavar="TEXT", help="record this as a decision that answers it"
    )
    parser.add_argument(
        "--status", default="resolved", help="one that starts with reopen revives it"
    )
    parser.add_argument("--note", metavar="TEXT", help="kept on this machine with the event")
    parser.add_argument("--evidence", metavar="TEXT", help="required with --by agent")
    parser.add_argument("--dry-run", action="store_true", help="show the note and change nothing")
    command.add_by(parser, "it is recorded as a claim, and the note stays open")

    about = "reopen a settled note"
    example = 'reverify o-77d64aac491e --evidence "it failed again today"'
    parser = command.add(commands, "reverify", _reverify, about, example)
    parser.add_argument("target", metavar="ID", help="the note's id")
    parser.add_argument("--evidence", metavar="TEXT", help="needed unless its code is unchanged")


def _resolve(args: Args) -> None:
    if bool(args.by) != bool(args.evidence and args.evidence.strip()):
        raise Refused("--by agent and --evidence go together")
    memory = command.open_memory(args)
    if args.dry_run:
        note = settle.settleable(lookup.one_note(memory.view(), args.target))
        line = f"would resolve {note.item_id}: {one_line(note.text)}"
        output.report({"item_id": note.item_id, "dry_run": True}, [line])
        return
    lookup.rows_of(memory.view(), args.target)  # a teammate's quarantine is the first thing to say
    if not args.by:
        command.require_person(args, "resolve", 'an agent passes --by agent --evidence "…"')
    outcome = settle.resolve(
        memory,
        args.target,
        channel="agent" if args.by else "cli-tty",
        answer=args.answer,
        status=args.status,
        note=args.evidence or args.note,
    )
    output.report(outcome.as_json(), outcome.lines)


def _reverify(args: Args) -> None:
    memory = command.open_memory(args)
    lookup.rows_of(memory.view(), args.target)
    command.require_person(args, "reverify")
    outcome = settle.reverify(memory, args.target, channel="cli-tty", evidence=args.evidence)
    output.report(outcome.as_json(), outcome.lines)
