"""`diff`."""

import os
from collections.abc import Iterator
from pathlib import Path

from daimon_ls.cli import render
from daimon_ls.cli.invocation import open_memory
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_command
from daimon_ls.memory.change import check, touched
from daimon_ls.memory.change.comparison import Comparison, compare
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import file_notes
from daimon_ls.model.errors import Refused
from daimon_ls.model.notes import Note, note_json
from daimon_ls.model.printable import plural
from daimon_ls.report import ci_job
from daimon_ls.report.change import NOTHING, ChangeReport, report_on, without_team_notes

FORMATS = ("text", "markdown", "github", "gitlab")
_CHECK_FAILED = 3


def register(commands: Commands) -> None:
    about = "list the notes on the code that a change alters or deletes"
    examples = "diff\ndiff --staged --check\ndiff --format markdown main...origin/retry-budget"
    parser = add_command(commands, "diff", _diff, about, examples)
    about = "revisions, `--` and paths, as for `git diff`; default: all that is not committed"
    parser.add_argument("revisions", nargs="*", metavar="REVISION", help=about)
    parser.add_argument("--staged", "--cached", action="store_true", help="only what is staged")
    parser.add_argument("--all", action="store_true", help="list working notes too, as text")
    about = "exit 3 if a teammate's standing note is touched and not confirmed, or may be"
    parser.add_argument("--check", action="store_true", help=about)
    about = "text, or the shared standing notes as a comment, annotations or a Code Quality report"
    parser.add_argument("--format", choices=FORMATS, default="text", help=about)


def _diff(args: Args, output: Output) -> int:
    if args.json and args.format != "text":
        raise Refused("give either --json or --format")
    why_hidden = ci_job.why_notes_are_hidden(os.environ)
    memory = open_memory(args, output, thorough=args.check)
    is_here = not args.project and Path.cwd().is_relative_to(memory.project.root)
    change = compare(
        memory, args.revisions, staged=args.staged, cwd=Path.cwd() if is_here else None
    )
    if args.format == "text" and not output.is_in_ci:
        report = examine(memory, change, output, with_check=args.check)
    else:
        # The check is the user's, as their own notes pass it. What is printed is the team's.
        notes = examine(memory.team_view(), change, output, with_check=False).notes
        report = ChangeReport(change, [], warnings=tuple(memory.snapshot().notices))
        if args.check or args.format == "text":
            report = examine(memory, change, output, with_check=args.check)
        if args.format == "text":
            notes += [n for n in report.notes if not (n.standing or n.own or n.document)]
        report = report._replace(notes=notes)
    if why_hidden:
        report = without_team_notes(report, why_hidden)
    return show(report, output, args.format, everything=args.all)


def examine(
    memory: Memory, change: Comparison, output: Output, *, with_check: bool
) -> ChangeReport:
    """Find the notes that a change touches, and perhaps whether it may go in."""
    is_indexed, verdict = True, check.CheckResult([], [])
    if not memory.snapshot().is_empty:
        with output.progress("Reading code") as progress:
            is_indexed = file_notes.index_code(memory, progress=progress)
    found = touched.on_change(memory, change)
    notes = touched.listed(memory, change, found)
    if with_check:
        verdict = check.check_change(memory, change, found, is_indexed=is_indexed)
    return report_on(memory, change, notes, verdict)


def show(report: ChangeReport, output: Output, form: str, *, everything: bool = False) -> int:
    """Print the report in one of `FORMATS`, or as JSON, and return the exit status."""
    if form != "text":
        _show_for_a_forge(report, output, form)
    else:
        if output.wants_json:
            output.print_json([note_json(note) for note in report.notes])
        elif report.notes or not (report.unchecked or report.remarks):
            output.show(_lines(report.notes, everything))
        output.say(*report.remarks)
        output.warn(*report.warnings, *report.unchecked)
        output.say(*filter(None, [report.advice]))
    return _CHECK_FAILED if report.has_failed else 0


def _show_for_a_forge(report: ChangeReport, output: Output, form: str) -> None:
    from daimon_ls.report import change_markdown, github, gitlab

    if form == "github":
        print(*github.annotations(report), sep="\n")
        if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
            try:
                github.add_to_summary(report, Path(summary))
            except OSError as error:
                output.warn(f"the job's summary could not be written: {error.strerror}")
        return
    if form == "gitlab":
        output.print_json(gitlab.findings(report), keep=("path",))
    else:
        output.print_text(change_markdown.render(report).removesuffix("\n"))
    output.warn(*report.remarks, *report.warnings, *report.failures)  # the report goes to a file


def _lines(notes: list[Note], everything: bool) -> Iterator[render.Line]:
    shown = [note for note in notes if everything or not note.is_working]
    yield from render.placed(shown)
    if folded := len(notes) - len(shown):
        count = plural(folded, "working note")
        yield [(f"{'and ' if shown else ''}{count} on this code (--all shows them)", "dim")]
    elif not shown:
        yield [(NOTHING, "")]
