"""`diff`."""

from collections.abc import Iterator
from pathlib import Path

from daimon_ls.cli import render
from daimon_ls.cli.invocation import open_memory
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_command
from daimon_ls.memory.change import check, touched
from daimon_ls.memory.change.comparison import compare
from daimon_ls.memory.read import file_notes
from daimon_ls.model.notes import Note, note_json
from daimon_ls.model.printable import plural

_CHECK_FAILED = 3
_WHAT_NOW = (
    "This changes code that a teammate's note is on. If the note no longer holds, retire or "
    "replace it. If it still does, confirm it: daimon-ls confirm"
)


def register(commands: Commands) -> None:
    about = "list the notes on the code that a change alters or deletes"
    examples = "diff\ndiff --staged --check\ndiff main...origin/retry-budget"
    parser = add_command(commands, "diff", _diff, about, examples)
    about = "revisions, `--` and paths, as for `git diff`; default: all that is not committed"
    parser.add_argument("revisions", nargs="*", metavar="REVISION", help=about)
    parser.add_argument("--staged", "--cached", action="store_true", help="only what is staged")
    parser.add_argument("--all", action="store_true", help="list working notes too")
    about = "exit 3 if a teammate's standing note is touched and not confirmed, or may be"
    parser.add_argument("--check", action="store_true", help=about)


def _diff(args: Args, output: Output) -> int:
    memory, is_indexed = open_memory(args, output, thorough=args.check), True
    if not memory.snapshot().is_empty:
        with output.progress("Reading code") as progress:
            is_indexed = file_notes.index_code(memory, progress=progress)
    is_here = not args.project and Path.cwd().is_relative_to(memory.project.root)
    change = compare(
        memory, args.revisions, staged=args.staged, cwd=Path.cwd() if is_here else None
    )
    found = touched.on_change(memory, change)
    notes, verdict = touched.listed(memory, change, found), check.CheckResult([], [])
    if args.check:
        verdict = check.check_change(memory, change, found, is_indexed=is_indexed)
    if args.json:
        output.print_json([note_json(note) for note in notes])
    elif notes or not verdict.unchecked:
        output.show(_lines(notes, args.all))
    output.warn(*memory.snapshot().notices, *(f"not checked: {why}" for why in verdict.unchecked))
    if verdict.unconfirmed:
        output.say(" ".join([_WHAT_NOW, *(note.item_id for note in verdict.unconfirmed)]))
    return _CHECK_FAILED if verdict.unconfirmed or verdict.unchecked else 0


def _lines(notes: list[Note], everything: bool) -> Iterator[render.Line]:
    shown = [note for note in notes if everything or note.standing]
    yield from render.placed(shown)
    if folded := len(notes) - len(shown):
        count = plural(folded, "working note")
        yield [(f"{'and ' if shown else ''}{count} on this code (--all shows them)", "dim")]
    elif not shown:
        yield [("no notes on the code that changes", "")]
