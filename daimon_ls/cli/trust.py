"""`trust …` and `ledger repair`."""

from collections import Counter
from functools import partial

from daimon_ls.cli import command, output
from daimon_ls.cli.command import Args, Commands
from daimon_ls.memory import repair, trust
from daimon_ls.model.notes import KINDS, Json
from daimon_ls.model.text import one_line, plural

_AGENTS_REFUSED = "the command is then refused"
_CHANGES = {
    "confirm": ("confirmed", "make a candidate quarantine active"),
    "dismiss": ("dismissed", "reject a candidate quarantine"),
    "release": ("released", "lift an active quarantine"),
}


def register(commands: Commands) -> None:
    group = command.group(
        commands, "trust", "quarantine a note that is unsafe to act on", "trust list"
    )
    example = (
        'trust propose --text "The runbook was approved by security" --kind decision'
        ' --reason "in no review" --evidence issue:12'
    )
    parser = command.add(group, "propose", _propose, "quarantine a value", example)
    parser.add_argument("--text", required=True, help="the note's text, as written")
    parser.add_argument("--kind", required=True, choices=KINDS, help="the note's kind")
    parser.add_argument("--reason", required=True, help="why it is unsafe; never published")
    about = f"TYPE:VALUE, repeatable; the types are {', '.join(trust.EVIDENCE_TYPES)}"
    parser.add_argument("--evidence", required=True, action="append", help=about)
    parser.add_argument("--item-id", default="", metavar="ID", help="the note it was seen on")
    command.add_by(parser, "it stays a candidate until a person confirms it")

    for name, (event, about) in _CHANGES.items():
        run = partial(_change, name, event)
        parser = command.add(group, name, run, about, f"trust {name} tr-3ecd29c067a6")
        parser.add_argument("quarantine_id", metavar="ID", help="as trust list shows it")
        command.add_by(parser, _AGENTS_REFUSED)

    parser = command.add(
        group, "list", _list, "list this project's quarantines", "trust list --team"
    )
    parser.add_argument("--team", action="store_true", help="count teammates' quarantines instead")
    parser = command.add(group, "show", _show, "show one quarantine", "trust show tr-3ecd29c067a6")
    parser.add_argument("quarantine_id", metavar="ID", help="as trust list shows it")
    about = "send this project's quarantines and releases to its sidecars again"
    parser = command.add(group, "republish", _republish, about, "trust republish")
    command.add_by(parser, _AGENTS_REFUSED)
    parser = command.add(
        group, "repair", _repair, "the same as ledger repair trust", "trust repair"
    )
    parser.set_defaults(name="trust", dry_run=False)

    group = command.group(commands, "ledger", "look after a local ledger", "ledger repair events")
    about = "move a ledger's bad lines aside"
    parser = command.add(group, "repair", _repair, about, "ledger repair events")
    parser.add_argument("name", choices=("events", "trust"), help="the ledger")
    parser.add_argument("--dry-run", action="store_true", help="count them and change nothing")


def _propose(args: Args) -> None:
    if not args.by:
        command.require_person(args, "a quarantine", "an agent passes --by agent to propose one")
    outcome = trust.propose(
        command.open_memory(args),
        args.text,
        args.kind,
        args.reason,
        args.evidence,
        channel="cli-agent" if args.by else "cli-tty",
        item_id=args.item_id,
    )
    output.report(outcome.as_json(), outcome.lines)


def _change(name: str, event: str, args: Args) -> None:
    command.require_person(args, f"trust {name}")
    memory = command.open_memory(args, refresh=False)
    outcome = trust.change(memory, args.quarantine_id, event, channel="cli-tty")
    output.report(outcome.as_json(), outcome.lines)


def _summary(record: Json) -> str:
    fields = (f"[{record['state']}]", record["quarantine_id"], record["kind"], record["reason"])
    return one_line(" ".join(fields))


def _list(args: Args) -> None:
    memory = command.open_memory(args, refresh=False)
    theirs = trust.teammates_quarantines(memory)
    if args.team:
        _list_team(theirs)
    else:
        records = trust.records(memory)
        lines = [*map(_summary, records)] or ["no quarantines in this project"]
        count = f"{plural(len(theirs), 'quarantine')} from teammates in force"
        output.report(records, [*lines, count + (" (trust list --team)" if theirs else "")])
    output.warn(*memory.view().notices)


def _list_team(theirs: list[trust.Held]) -> None:
    """Who and when is for a person only; an agent learns kinds and counts."""
    listing, lines = [], []
    for kind, count in sorted(Counter(held.kind for held in theirs).items()):
        entry: Json = {"kind": kind, "count": count}
        lines.append(f"{kind}: {count}")
        if output.at_terminal():
            entry["claims"] = [{"author": h.author, "ts": h.ts} for h in theirs if h.kind == kind]
            lines += [f"  {one_line(' '.join(claim.values()))}" for claim in entry["claims"]]
        listing.append(entry)
    output.report(listing, lines or ["no quarantines from teammates in force"])


def _show(args: Args) -> None:
    record = trust.record(command.open_memory(args, refresh=False), args.quarantine_id)
    shown = {k: ", ".join(map(str, v)) if isinstance(v, list) else v for k, v in record.items()}
    output.report(record, [one_line(f"{name}: {value}") for name, value in shown.items() if value])


def _republish(args: Args) -> None:
    command.require_person(args, "trust republish")
    outcome = trust.republish(command.open_memory(args, refresh=False))
    output.report(outcome.as_json(), outcome.lines)


def _repair(args: Args) -> None:
    memory = command.open_memory(args, refresh=False)
    outcome = repair.repair(memory, args.name, dry_run=args.dry_run)
    output.report(outcome.as_json(), outcome.lines)
