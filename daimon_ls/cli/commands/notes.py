"""`notes`."""

from pathlib import Path

from daimon_ls.cli import render
from daimon_ls.cli.invocation import open_memory
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_command
from daimon_ls.memory.read import file_notes, hover
from daimon_ls.model.notes import note_json


def register(commands: Commands) -> None:
    about = "list the notes on code, including pinned notes whose code is gone"
    parser = add_command(
        commands,
        "notes",
        _notes,
        about,
        "notes billing/retry.py\nnotes billing/retry.py:10-14 --standing",
    )
    about = "a file, a folder or PATH:START-END; default: the whole project"
    parser.add_argument("paths", nargs="*", metavar="PATH", help=about)
    parser.add_argument(
        "--standing", action="store_true", help="only what people typed or confirmed"
    )


def _notes(args: Args, output: Output) -> None:
    memory = open_memory(args, output, others_later=True)
    with output.progress("Reading code") as progress:
        file_notes.index_code(memory, progress=progress)
    if args.paths:
        notes = hover.notes_at(memory, args.paths, Path.cwd())
    else:
        notes = file_notes.all_notes(memory)
    notes = [note for note in notes if note.standing or not args.standing]
    if args.json:
        output.print_json([note_json(note) for note in notes])
    else:
        output.show(render.placed(notes) if notes else [[("no notes on this code", "")]])
    output.warn(*memory.snapshot().notices)
