"""`team`."""

import sys
from typing import TYPE_CHECKING

from daimon_ls.cli.invocation import (
    actor_of,
    agrees,
    confirm,
    folder_of,
    load_settings,
    open_memory,
)
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_command, add_group, add_yes
from daimon_ls.memory.teams import sync
from daimon_ls.memory.teams.summary import PRIVACY
from daimon_ls.system import git

if TYPE_CHECKING:
    from daimon_ls.memory.memory import Memory
    from daimon_ls.memory.write.backfill import BackfillPlan


def register(commands: Commands) -> None:
    team = add_group(commands, "team", "join a team and sync with it", "team status")
    example = "team init git@github.com:acme/team-memory.git --enable"
    init = add_command(team, "init", _init, "clone the team's private repository", example)
    init.add_argument(
        "url", metavar="URL", help="the team's git repository; an empty one starts a new team"
    )
    init.add_argument("--enable", action="store_true", help="also set DAIMON_TEAM=1")
    add_command(team, "sync", _sync, "push your checkpoints and fetch your team's", "team sync")
    about = "show whether you are up to date, who is in the team, and which projects it shares"
    add_command(team, "status", _status, about, "team status")
    about = "list who writes to the team, when they last did, and their standing notes here"
    add_command(team, "members", _members, about, "team members")
    about = "edit the list of repositories that the team shares, then check, commit and sync it"
    editing = add_command(team, "edit", _edit, about, "team edit")
    editing.add_argument("name", metavar="NAME", nargs="?", help="the team, if there are several")
    add_yes(editing)
    about = "publish this project's checkpoints that were held back or written with the team off"
    parser = add_command(team, "backfill", _backfill, about, "team backfill")
    parser.add_argument("--dry-run", action="store_true", help="only show the preview")
    about = "also offer checkpoints that may have been written in another repository at this path"
    parser.add_argument("--include-unknown", action="store_true", help=about)
    add_yes(parser)
    about = "start again from a remote whose history was rewritten"
    rejoin = add_command(team, "rejoin", _rejoin, about, "team rejoin")
    about = "a clone to replace even though its remote was not rewritten"
    rejoin.add_argument("name", metavar="NAME", nargs="?", help=about)
    add_yes(rejoin)
    about = "push what is queued, and remove the team's notes from this machine"
    leaving = add_command(team, "leave", _leave, about, "team leave")
    leaving.add_argument("name", metavar="NAME", nargs="?", help="the clone, if there are several")
    leaving.add_argument("--force", action="store_true", help="leave even if the push fails")
    add_yes(leaving)


def _init(args: Args, output: Output) -> None:
    from daimon_ls.memory.teams import join

    actor_of(args).refuse_agent("joining a team")
    git.end_with_process()
    if sys.stderr.isatty():
        print("cloning…", file=sys.stderr)
    joined = join.join(open_memory(args, output, refresh=False), args.url, enable=args.enable)
    lines = [*joined.lines, PRIVACY]
    output.report({**joined.details, "message": "\n".join(lines)}, lines)


def _sync(args: Args, output: Output) -> None:
    def on_wait() -> None:
        print("waiting for a sync that is already running", file=sys.stderr, flush=True)

    git.end_with_process()
    settings = load_settings(output)
    with output.progress("Indexing notes") as progress:
        synced = sync.sync(settings, folder_of(args), actor_of(args), progress, on_wait)
    output.report([report.as_json() for report in synced.reports], synced.lines)
    output.warn(*synced.warnings)


def _status(args: Args, output: Output) -> None:
    from daimon_ls.memory.teams import reports, status

    memory = open_memory(args, output, refresh=False)
    with output.progress("Indexing notes") as progress:
        found = status.gather(memory, progress)
    output.report(reports.status_json(found), reports.status_lines(found))
    if args.json and not found.remotes:  # an empty array has no place for the problems
        output.say(*reports.status_lines(found))


def _members(args: Args, output: Output) -> None:
    from daimon_ls.memory.teams import members

    found = members.members(open_memory(args, output))
    output.report([member.as_json() for member in found], members.report(found))


def _edit(args: Args, output: Output) -> None:
    from daimon_ls.memory.teams import edit_scope, sharing
    from daimon_ls.system import editor

    memory = open_memory(args, output, refresh=False)
    draft = edit_scope.begin(memory, args.name)
    editor.edit(draft.file, memory.project.root)
    if (text := edit_scope.finished_text(draft)) is None:
        output.report({"committed": False}, [edit_scope.UNCHANGED])
        return
    output.say(*draft.difference(text))
    confirm(args, "Commit this, and send it to the team?")
    edit_scope.commit(memory, draft, text)
    git.end_with_process()
    synced = sync.sync(memory.settings, memory.project.root, memory.actor)
    output.say(edit_scope.COMMITTED, *synced.lines)
    output.warn(*synced.warnings)
    memory.refresh(thorough=True)
    published = _offer_backfill(memory, sharing.offers(memory), output)
    output.report({"committed": True, "backfilled": published, "sync": synced.lines}, [])


def _offer_backfill(memory: "Memory", offers: list["BackfillPlan"], output: Output) -> bool:
    """Ask whether to publish what was held back, even after `--yes`. Tell whether it was."""
    from daimon_ls.memory.write import backfill

    if not any(offer.summary for offer in offers):
        return False
    _preview(offers, output)
    if not agrees("Publish them?"):
        output.say("they stay on this machine; to share them later: daimon-ls team backfill")
        return False
    outcome = backfill.backfill(memory, offers)
    output.say(*outcome.lines)
    output.warn(*outcome.notices, *outcome.failures)
    return True


def _preview(offers: list["BackfillPlan"], output: Output) -> None:
    for offer in offers:
        if offer.summary:
            output.say(f"{offer.summary} would go to {offer.address}, where every member can read:")
            output.say(*(f"  {line}" for line in offer.preview()))
        output.say(*offer.caveats())


def _rejoin(args: Args, output: Output) -> None:
    from daimon_ls.memory.teams import join

    def ask(preview: list[str]) -> None:
        output.say(*preview)
        confirm(args, "Rejoin?")

    actor_of(args).refuse_agent("joining a team")
    git.end_with_process()
    memory = open_memory(args, output, refresh=False)
    synced = join.rejoin(memory, args.name, ask)
    output.report({"message": "\n".join(synced.lines), "warnings": synced.warnings}, synced.lines)
    output.warn(*synced.warnings)


def _leave(args: Args, output: Output) -> None:
    from daimon_ls.memory.teams import leave

    def ask(preview: list[str]) -> None:
        output.say(*preview)
        confirm(args, "Leave the team?")

    actor_of(args).refuse_agent("leaving a team")
    git.end_with_process()
    memory = open_memory(args, output, refresh=False)
    output.tell(leave.leave(memory, args.name, ask, force=args.force))


def _backfill(args: Args, output: Output) -> None:
    from daimon_ls.memory.write import backfill  # with all that reads code, which no sync needs

    if not args.dry_run:
        actor_of(args).refuse_agent("team backfill")
    memory = open_memory(args, output, thorough=True)
    offers = backfill.plans(memory, include_unknown=args.include_unknown)
    _preview(offers, output)
    if not any(offer.summary for offer in offers):
        output.report({"published": 0}, [] if offers else ["nothing is held back in this project"])
        return
    if args.dry_run:
        output.report({"published": 0, "dry_run": True}, [])
        return
    confirm(args, "Publish them?")
    output.tell(backfill.backfill(memory, offers, include_unknown=args.include_unknown))
