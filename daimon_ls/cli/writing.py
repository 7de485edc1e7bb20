"""`remember` and `write-checkpoint`."""

import sys
from pathlib import Path

from daimon_ls.cli import command, output
from daimon_ls.cli.command import Args, Commands
from daimon_ls.memory import record
from daimon_ls.memory.receipt import Receipt
from daimon_ls.model import checkpoint, limits
from daimon_ls.model.errors import BadInput, NotPublished, Refused
from daimon_ls.model.notes import KINDS


def register(commands: Commands) -> None:
    examples = (
        'remember "Cap retries at three" --because "the gateway bans us" --at retry.py:10-14\n'
        'remember "Are refunds idempotent?" --kind question'
    )
    parser = command.add(commands, "remember", _remember, "record one note", examples)
    parser.add_argument("text", metavar="TEXT", help="the note")
    parser.add_argument("--kind", choices=KINDS, default="decision", help="default: decision")
    parser.add_argument("--because", metavar="TEXT", help="the reason")
    parser.add_argument("--at", metavar="PATH:START-END", help="pin the note to these lines")
    parser.add_argument("--supersedes", metavar="ID", help="the note that this one replaces")
    command.add_by(parser, "the note is marked so")

    about = "store the checkpoint on standard input"
    example = "write-checkpoint < checkpoint.json"
    parser = command.add(commands, "write-checkpoint", _write_checkpoint, about, example)
    parser.add_argument("--source", default="introspection", help="what produced it")
    parser.add_argument("--session", metavar="ID", help="replaces its session_id")
    command.add_by(parser, "its notes are marked so")


def _report(receipt: Receipt) -> int:
    output.report(receipt.as_json(), receipt.lines())
    output.warn(*receipt.notices, *receipt.failures)
    return NotPublished.exit_code if receipt.failures else 0


def _remember(args: Args) -> int:
    receipt = record.remember(
        command.open_memory(args),
        args.text,
        kind=args.kind,
        because=args.because,
        at=args.at,
        cwd=Path.cwd(),
        supersedes=args.supersedes,
        agent=bool(args.by),
    )
    return _report(receipt)


def _write_checkpoint(args: Args) -> int:
    if output.at_terminal():
        raise Refused("write-checkpoint reads JSON from standard input; pipe or redirect it")
    memory = command.open_memory(args)  # first, since standard input can be read only once
    try:
        document = checkpoint.decode(sys.stdin.buffer.read(limits.CHECKPOINT_BYTES + 1))
    except BadInput as error:
        raise BadInput(f"the checkpoint: {error}") from None
    if args.session:
        document["session_id"] = args.session
    agent = bool(args.by)
    return _report(record.write_checkpoint(memory, document, source=args.source, agent=agent))
