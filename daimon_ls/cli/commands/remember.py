"""`remember`."""

from pathlib import Path

from daimon_ls.cli.invocation import open_memory
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import (
    Args,
    Commands,
    add_at,
    add_by,
    add_command,
    add_to,
    add_when_and_for,
)
from daimon_ls.memory.write import remember
from daimon_ls.model.notes import KINDS


def register(commands: Commands) -> None:
    examples = (
        'remember "Cap retries at three" --because "the gateway bans us" --at retry.py:10-14\n'
        'remember "Log, never print" --at billing/ --when "print("\n'
        'remember "Are refunds idempotent?" --kind question'
    )
    parser = add_command(commands, "remember", _remember, "record one note", examples)
    parser.add_argument("text", metavar="TEXT", help="the note")
    parser.add_argument("--kind", choices=KINDS, default="decision", help="default: decision")
    parser.add_argument("--because", metavar="TEXT", help="the reason")
    add_at(parser, "where it applies")
    add_when_and_for(parser)
    parser.add_argument("--supersedes", metavar="ID", help="the note that this one replaces")
    parser.add_argument("--private", action="store_true", help="keep it on this machine for good")
    add_to(parser)
    add_by(parser, "the note is marked as an agent's")


def _remember(args: Args, output: Output) -> int:
    outcome = remember.remember(
        open_memory(args, output),
        args.text,
        kind=args.kind,
        because=args.because,
        at=args.at,
        when=args.when,
        projects=args.projects,
        cwd=Path.cwd(),
        supersedes=args.supersedes,
        private=args.private,
        to=args.to,
    )
    status = output.tell(outcome)
    if outcome.overlaps and not args.json:
        from daimon_ls.cli import render

        output.show(render.overlaps(outcome.overlaps, outcome.item_id or ""))
    return status
