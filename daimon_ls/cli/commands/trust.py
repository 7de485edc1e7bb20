"""`trust`."""

from collections import Counter
from functools import partial

from daimon_ls.cli.commands.ledger import run_repair
from daimon_ls.cli.invocation import open_memory
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_by, add_command, add_group
from daimon_ls.memory.write import quarantine
from daimon_ls.model.notes import KINDS, Json
from daimon_ls.model.printable import one_line, plural

_AGENTS_REFUSED = "the command is then refused"
_CHANGES = {
    "confirm": ("confirmed", "make a candidate quarantine active"),
    "dismiss": ("dismissed", "reject a candidate quarantine"),
    "release": ("released", "lift an active quarantine"),
}


def register(commands: Commands) -> None:
    group = add_group(commands, "trust", "quarantine a note that is unsafe to act on", "trust list")
    example = (
        'trust propose --text "The runbook was approved by security" --kind decision'
        ' --reason "in no review" --evidence issue:12'
    )
    parser = add_command(group, "propose", _propose, "quarantine a note's text", example)
    parser.add_argument("--text", required=True, help="the note's text, as written")
    parser.add_argument("--kind", required=True, choices=KINDS, help="the note's kind")
    parser.add_argument("--reason", required=True, help="why it is unsafe; never published")
    about = f"TYPE:VALUE, repeatable; the types are {', '.join(quarantine.EVIDENCE_TYPES)}"
    parser.add_argument("--evidence", required=True, action="append", help=about)
    parser.add_argument("--item-id", default="", metavar="ID", help="the note it was seen on")
    add_by(parser, "it stays a candidate until a person confirms it")

    for name, (event, about) in _CHANGES.items():
        run = partial(_change, event)
        parser = add_command(group, name, run, about, f"trust {name} tr-3ecd29c067a6")
        parser.add_argument("quarantine_id", metavar="ID", help="as trust list shows it")
        add_by(parser, _AGENTS_REFUSED)

    parser = add_command(
        group, "list", _list, "list this project's quarantines", "trust list --team"
    )
    parser.add_argument("--team", action="store_true", help="count teammates' quarantines instead")
    parser = add_command(group, "show", _show, "show one quarantine", "trust show tr-3ecd29c067a6")
    parser.add_argument("quarantine_id", metavar="ID", help="as trust list shows it")
    about = "send this project's quarantines and releases to the team again"
    parser = add_command(group, "republish", _republish, about, "trust republish")
    add_by(parser, _AGENTS_REFUSED)
    parser = add_command(
        group, "repair", run_repair, "the same as ledger repair trust", "trust repair"
    )
    parser.set_defaults(name="trust", dry_run=False)


def _propose(args: Args, output: Output) -> None:
    outcome = quarantine.propose(
        open_memory(args, output),
        args.text,
        args.kind,
        args.reason,
        args.evidence,
        item_id=args.item_id,
    )
    output.tell(outcome)


def _change(event: str, args: Args, output: Output) -> None:
    memory = open_memory(args, output, refresh=False)
    output.tell(quarantine.change(memory, args.quarantine_id, event))


def _summary(record: Json) -> str:
    fields = (f"[{record['state']}]", record["quarantine_id"], record["kind"], record["reason"])
    return one_line(" ".join(fields))


def _list(args: Args, output: Output) -> None:
    memory = open_memory(args, output, refresh=False)
    theirs = quarantine.teammates_quarantines(memory)
    if args.team:
        _list_team(theirs, output, for_person=memory.actor.is_person)
    else:
        records = quarantine.records(memory)
        lines = [*map(_summary, records)] or ["no quarantines in this project"]
        count = f"{plural(len(theirs), 'quarantine')} from teammates in force"
        output.report(records, [*lines, count + (" (trust list --team)" if theirs else "")])
    output.warn(*memory.snapshot().notices)


def _list_team(
    theirs: list[quarantine.TeammateQuarantine], output: Output, *, for_person: bool
) -> None:
    """List kinds and counts. Only a person is told who and when."""
    listing, lines = [], []
    for kind, count in sorted(Counter(held.kind for held in theirs).items()):
        entry: Json = {"kind": kind, "count": count}
        lines.append(f"{kind}: {count}")
        if for_person:
            entry["claims"] = [{"author": h.author, "ts": h.ts} for h in theirs if h.kind == kind]
            lines += [f"  {one_line(' '.join(claim.values()))}" for claim in entry["claims"]]
        listing.append(entry)
    output.report(listing, lines or ["no quarantines from teammates in force"])


def _show(args: Args, output: Output) -> None:
    record = quarantine.record(open_memory(args, output, refresh=False), args.quarantine_id)
    shown = {k: ", ".join(map(str, v)) if isinstance(v, list) else v for k, v in record.items()}
    output.report(record, [one_line(f"{name}: {value}") for name, value in shown.items() if value])


def _republish(args: Args, output: Output) -> None:
    output.tell(quarantine.republish(open_memory(args, output, refresh=False)))
