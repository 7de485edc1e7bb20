"""`team init`, `team sync`, `team status`, `team rejoin` and `doctor`."""

import sys
from dataclasses import asdict

from daimon_ls.cli import backfill, command, output
from daimon_ls.cli.command import Args, Commands


def register(commands: Commands) -> None:
    team = command.group(commands, "team", "join a team and sync with it", "team status")
    example = "team init git@github.com:acme/team-memory.git"
    init = command.add(team, "init", _init, "clone the team's private repository", example)
    init.add_argument("url", metavar="URL", help="an empty repository is seeded")
    init.add_argument("--enable", action="store_true", help="also set DAIMON_TEAM=1")
    command.add(team, "sync", _sync, "push your checkpoints and fetch your team's", "team sync")
    about = "show freshness, unpushed checkpoints, authors and scope"
    command.add(team, "status", _status, about, "team status")
    backfill.register(team)
    about = "start again from a remote whose history was rewritten"
    rejoin = command.add(team, "rejoin", _rejoin, about, "team rejoin")
    about = "a clone to replace even though its remote was not rewritten"
    rejoin.add_argument("name", metavar="NAME", nargs="?", help=about)
    command.add_yes(rejoin)
    about = "find out why you do not see a teammate's notes, or they yours"
    command.add(commands, "doctor", _doctor, about, "doctor")


def _init(args: Args) -> None:
    from daimon_ls.memory import team

    team.end_git_with_process()
    if sys.stderr.isatty():
        print("cloning…", file=sys.stderr)
    joined = team.join(command.open_memory(args, refresh=False), args.url, enable=args.enable)
    output.report({"clone": joined.name, "message": "\n".join(joined.lines)}, joined.lines)


def _sync(args: Args) -> None:
    from daimon_ls.memory import team

    def on_wait() -> None:
        print("waiting for a sync that is already running", file=sys.stderr, flush=True)

    team.end_git_with_process()
    memory = command.open_memory(args, refresh=False)
    with output.progress("Indexing notes") as progress:
        synced = team.sync(memory, progress, on_wait)
    output.report([asdict(report) for report in synced.reports], synced.lines)
    output.warn(*synced.warnings)


def _status(args: Args) -> None:
    from daimon_ls.memory import team_status

    memory = command.open_memory(args, refresh=False)
    with output.progress("Indexing notes") as progress:
        found = team_status.gather(memory, progress)
    output.report(team_status.as_json(found), team_status.lines(found))
    if args.json and not found.remotes:  # an empty array has no place for the problems
        output.say(*team_status.lines(found))


def _rejoin(args: Args) -> None:
    from daimon_ls.memory import team

    def confirm(preview: list[str]) -> None:
        output.say(*preview)
        command.confirm(args, "Rejoin?")

    team.end_git_with_process()
    memory = command.open_memory(args, refresh=False)
    synced = team.rejoin(memory, args.name, confirm)
    output.report({"message": "\n".join(synced.lines), "warnings": synced.warnings}, synced.lines)
    output.warn(*synced.warnings)


def _doctor(args: Args) -> None:
    from daimon_ls.memory import doctor

    memory = command.open_memory(args, refresh=False)
    with output.progress("Indexing notes") as progress:
        diagnosis = doctor.diagnose(memory, progress)
    output.report(doctor.as_json(diagnosis), doctor.lines(diagnosis))
