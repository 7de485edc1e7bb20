"""`export`."""

import os
import sys
import time
from pathlib import Path

from daimon_ls.cli.invocation import open_memory
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_command
from daimon_ls.memory.read import export
from daimon_ls.model.errors import Refused
from daimon_ls.model.printable import message_line, plural
from daimon_ls.model.times import age
from daimon_ls.report import ci_job
from daimon_ls.report.export import contents, log, page, target

_FORMATS = {"markdown": log.render, "html": page.render, "json": contents.render}
_BY_EXTENSION = {".html": "html", ".htm": "html", ".json": "json"}
_FRESH_SECONDS = 3600
_OUT_OF_REACH = "A later `daimon-ls forget` cannot reach this copy."


def register(commands: Commands) -> None:
    about = "write the team's standing notes for people who have no checkout"
    examples = "export --output decisions.md\nexport --all-projects --output decisions.html"
    parser = add_command(commands, "export", _export, about, examples)
    about = "default: by the extension of --output, or else markdown"
    parser.add_argument("--format", choices=list(_FORMATS), help=about)
    about = "every project of the team; this needs no checkout"
    parser.add_argument("--all-projects", action="store_true", help=about)
    about = "a new file, or an earlier export to replace (default: standard output)"
    parser.add_argument("--output", "-o", metavar="PATH", help=about)


def _path(given: str | None) -> Path | None:
    """Return the file that `--output` names, or None for standard output."""
    if given is None or given == "-":
        return None
    if given.endswith(("/", os.sep)):  # `Path` would drop the slash, and name a file
        raise Refused(f"{given} names a folder; give --output a file, such as {given}decisions.md")
    return Path(given).expanduser()


def _format(args: Args, path: Path | None) -> str:
    if args.json and args.format not in (None, "json"):
        raise Refused(f"--json and --format {args.format} do not go together")
    by_extension = _BY_EXTENSION.get(path.suffix.lower()) if path else None
    return "json" if args.json else args.format or by_extension or "markdown"


def _export(args: Args, output: Output) -> None:
    path = _path(args.output)
    render = _FORMATS[_format(args, path)]
    if path:
        target.check(path)
    why_hidden = ci_job.why_notes_are_hidden(os.environ)
    memory = open_memory(args, output, thorough=True)
    with output.progress("Reading code") as progress:
        found = export.gather(
            memory, all_projects=args.all_projects, why_hidden=why_hidden, progress=progress
        )
    if why_hidden:  # a job's files are as easy to read as its log
        output.warn(f"{found.hidden} To allow more, set {ci_job.SETTING}.")
    synced = memory.last_sync()
    text = render(contents.as_json(found, synced))
    if path:
        target.write(path, text)
    else:
        output.print_text(text.removesuffix("\n"))
    output.warn(*(f"notes may be missing: {gap}" for gap in found.gaps), *found.advice)
    if synced and time.time() - synced > _FRESH_SECONDS:
        output.warn(f"the last sync was {age(synced)}; for newer notes, run: daimon-ls team sync")
    done = f"Exported {plural(len(found.notes), 'note')}" + (f" to {path}" if path else "")
    output.print_text(message_line(f"{done}. {_OUT_OF_REACH}"), sys.stderr)
