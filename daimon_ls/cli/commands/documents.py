"""`documents`."""

from collections.abc import Iterator
from contextlib import suppress

from daimon_ls.cli import render
from daimon_ls.cli.invocation import open_memory, open_with_code
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_command
from daimon_ls.memory.read import documents
from daimon_ls.model import labels
from daimon_ls.model.errors import UserError
from daimon_ls.model.notes import Note, note_json
from daimon_ls.model.printable import one_line, plural
from daimon_ls.model.scope_labels import scope_label


def register(commands: Commands) -> None:
    about = "list the repository's decision records, rules and instructions, and mark stale ones"
    parser = add_command(commands, "documents", _documents, about, "documents\ndocuments --stale")
    about = "only records that name code which is gone, and rules that match no file"
    parser.add_argument("--stale", action="store_true", help=about)


def _documents(args: Args, output: Output) -> None:
    memory = open_with_code(args, output, thorough=True)
    notes = [note for note in documents.listing(memory) if note.stale or not args.stale]
    if args.json:
        output.print_json([note_json(note) for note in notes])
    elif counts := documents.counts(memory):
        output.show([*_lines(notes), [(labels.found_label(counts), "bold")]])
        if stale := sum(note.stale is not None for note in notes):
            output.show([[(f"{plural(stale, 'document')} may be out of date.", "yellow")]])
    else:
        is_on = memory.settings.documents
        output.show([[(labels.NO_DOCUMENTS if is_on else "DAIMON_LS_DOCUMENTS is off.", "")]])
    if skipped := memory.library.skipped():
        output.warn(*(f"not read: {one.path} {one.cause}" for one in skipped))
    output.warn(*memory.snapshot().notices)


def say_what_is_here(output: Output) -> None:
    """End the list of commands with what the current repository holds, if it holds anything."""
    with suppress(UserError):  # the list is what was asked for
        memory = open_memory(Args(project=None), output, refresh=False)
        if memory.project.git.git_dir and memory.library.documents():
            counts = documents.counts(open_with_code(Args(project=None), output))
            if counts:
                found = labels.found_label(counts)
                output.show([[], [(found, "bold")], [(labels.SEE_DOCUMENTS, "")]])


def _lines(notes: list[Note]) -> Iterator[render.Line]:
    for heading, listed in labels.document_sections(notes).items():
        yield [(heading, "bold")]
        for note in listed:
            stale, title = labels.stale_label(note), note.document.title if note.document else ""
            marks = [mark for mark in labels.status_labels(note) if mark != stale]
            yield [
                (f"  {one_line(title)}", ""),
                (f"  stale: {one_line(stale)}" if stale else "", "yellow"),
            ]
            is_placed = note.is_open and note.stale != "lost"
            place = (scope_label(note) or render.place_of(note)) if is_placed else None
            about = (
                labels.byline(note),
                labels.when(note),
                *marks,
                place and f"on {one_line(place, 200)}",
            )
            yield [("    ", ""), render.details(*about, note.item_id)]
        yield []
