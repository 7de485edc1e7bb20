"""`ci`: all that a CI job does for a pull request, from fetching the notes to the report."""

import os
import sys
from pathlib import Path

from daimon_ls.cli.commands import diff
from daimon_ls.cli.invocation import folder_of
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_command
from daimon_ls.memory.change.comparison import Comparison
from daimon_ls.memory.teams import in_ci
from daimon_ls.model.errors import explain, is_foreseen
from daimon_ls.model.redaction import redact
from daimon_ls.report import ci_job
from daimon_ls.report.change import ChangeReport, without_team_notes

_KEY = "DAIMON_LS_TEAM_KEY"
_NO_CHANGE = Comparison([], "HEAD")
_NO_KEY = (
    "The team's notes were not read, because this job has no key for their repository, as on a "
    "pull request from a fork. Only the documents in this repository are listed."
)


def register(commands: Commands) -> None:
    about = "fetch the team's notes in a CI job, and report those that its pull request touches"
    url = "git@github.com:acme/team-memory.git"
    examples = f"ci --team {url}\nci --team {url} --base origin/main --format markdown"
    parser = add_command(commands, "ci", _ci, about, examples, json=False)
    about = f"the ssh URL of the team's repository, which is read with the key in {_KEY}"
    parser.add_argument("--team", metavar="URL", required=True, help=about)
    about = "the branch that HEAD is to join; default: as GitHub or GitLab says"
    parser.add_argument("--base", metavar="REVISION", help=about)
    about = "as for `diff`; default: that of the forge, or else text"
    parser.add_argument("--format", choices=diff.FORMATS, help=about)
    about = "keep the clone and its index here between jobs, encrypted with the key"
    parser.add_argument("--cache", metavar="DIR", type=Path, help=about)
    about = "with a key, exit 3 if a standing note is touched and not confirmed, or may be"
    parser.add_argument("--check", action="store_true", help=about)


def _ci(args: Args, output: Output) -> int:
    key = os.environ.pop(_KEY, "").strip()  # no program that we start inherits it
    access = in_ci.TeamAccess(args.team, key, os.environ.get("DAIMON_LS_KNOWN_HOSTS", ""))
    why_hidden = ci_job.why_notes_are_hidden(os.environ)
    faults: list[str] = []
    with in_ci.job_folder(os.environ) as job:
        has_notes = bool(key) and _fetch(job, access, args.cache, faults)
        try:
            report = _report(job, args, output, faults, has_notes=has_notes)
        except Exception as error:  # a job that only advises must not fail for any reason
            if os.environ.get("DAIMON_LS_DEBUG") and not is_foreseen(error):
                raise
            faults.append(redact(explain(error)))
            report = ChangeReport(_NO_CHANGE, [])
        else:
            _save(job, args.cache, output)
    form = args.format or next(iter(ci_job.forges(os.environ)), "text")
    if report is None:
        output.warn(*faults)
        output.print_text(
            "This job is not for a pull request, so nothing was compared.", sys.stderr
        )
        if form == "gitlab":  # a merge request shows only the findings that this report lacks
            output.print_json([])
        return 0
    if why_hidden and has_notes and report.change is not _NO_CHANGE:
        report = without_team_notes(report, why_hidden)
    if not key:
        report = report._replace(remarks=(*report.remarks, _NO_KEY))
    if key and args.check:
        unchecked = (f"not checked: {fault}" for fault in faults)
        report = report._replace(unchecked=(*unchecked, *report.unchecked))
    else:
        report = report._replace(warnings=(*faults, *report.warnings))
    return diff.show(report, output, form)


def _fetch(
    job: in_ci.JobFolder, access: in_ci.TeamAccess, cache: Path | None, faults: list[str]
) -> bool:
    """Fetch the team's notes, and tell whether that worked. If not, add the reason to `faults`."""
    try:
        job.fetch_team(access, cache)
    except Exception as error:
        faults.append(f"the team's notes were not read: {redact(explain(error))}")
        return False
    return True


def _report(
    job: in_ci.JobFolder, args: Args, output: Output, faults: list[str], *, has_notes: bool
) -> ChangeReport | None:
    """Report on the job's pull request, if it has one. Add to `faults` why notes may be missing."""
    memory = job.open_memory(folder_of(args))
    ends = (args.base, "HEAD") if args.base else ci_job.pull_request(os.environ)
    if ends is None:
        return None
    if has_notes and not in_ci.is_known_to_team(memory):
        faults.append("the team's repository does not list this project, and has no notes on it")
    change, doubts = in_ci.pull_request_change(memory, *ends)
    faults += doubts
    return diff.examine(memory, change, output, with_check=args.check and has_notes)


def _save(job: in_ci.JobFolder, cache: Path | None, output: Output) -> None:
    """Fill the cache if it needs that, and tell a GitHub workflow that it has changed."""
    try:
        if cache and job.save(cache) and (outputs := os.environ.get("GITHUB_OUTPUT")):
            with open(outputs, "a", encoding="utf-8") as file:
                file.write("cache-changed=true\n")
    except Exception as error:
        output.warn(f"the cache was not saved: {explain(error)}")
