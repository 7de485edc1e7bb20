"""How the team stands, from files alone, and the tasks that an editor leaves to a child."""

from pathlib import Path
from typing import Any, NamedTuple

from daimon_ls.model.printable import one_line
from daimon_ls.settings import Settings
from daimon_ls.system import git
from daimon_ls.team.scope import authors, clones, config
from daimon_ls.team.sync import state

PRIVACY = (
    "The team's repository must be private: whoever can read it can read every note that every "
    "member shares, and only secrets with a recognisable shape are redacted."
)
NO_TEAM = "no team remote configured; join one with: daimon-ls team init URL"


class Summary(NamedTuple):
    state: str  # off, syncing, fresh, offline or attention
    last_sync: float | None
    unpushed: int
    warnings: list[str]


def git_warnings(settings: Settings) -> list[str]:
    unfit = git.why_unfit(settings.cache_dir)
    return [f"{unfit}, so sync is skipped"] if unfit else []


def has_team(settings: Settings) -> bool:
    return bool(clones.all_clones(settings))


def is_off_by_environment(settings: Settings) -> bool:
    return not settings.team and settings.sources["DAIMON_TEAM"].origin == "environment"


def enabling(settings: Settings) -> str:
    if is_off_by_environment(settings):
        return "set DAIMON_TEAM=1 in the environment, which wins over the env file"
    return f"put DAIMON_TEAM=1 in {settings.env_file}"


def summary(settings: Settings) -> Summary:
    """From files alone, in a few milliseconds for each clone."""
    from daimon_ls.team.sync import status

    found = clones.all_clones(settings)
    if not found:
        return Summary("off", None, 0, [])
    own, unpushed, syncing, fresh = authors.own_authors(settings), 0, False, True
    warnings, times = git_warnings(settings), []
    for clone in found:
        remembered = state.load(settings, clone)
        if status.is_syncing(clone, remembered):
            syncing = True
        elif remembered.running:  # killed, unless it has only just ended
            remembered = state.load(settings, clone)
        backlog = status.local_backlog(clone, own)
        unpushed += backlog.committed + backlog.uncommitted
        fresh = fresh and remembered.outcome == state.FRESH and not remembered.running
        times.append(remembered.last_sync or 0)
        said = [*remembered.warnings, *remembered.untold(), *map(str, config.load(clone).problems)]
        warnings += [one_line(f"{clone.name}: {t}" if len(found) > 1 else t) for t in said]
    word = "syncing" if syncing else "attention" if warnings else "fresh" if fresh else "offline"
    return Summary(word, min(times) or None, unpushed, warnings)


def in_child(settings: Settings, task: str, root: Path, **arguments: str) -> Any:
    """Wait for a task that reaches a remote. It outlives the caller, and keeps git out of it."""
    from daimon_ls.system import spawn

    request = {"root": str(root), **arguments}
    return spawn.answer_of(spawn.start(task, request, settings.as_variables(), detached=True))
