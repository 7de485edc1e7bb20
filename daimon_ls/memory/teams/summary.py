"""The team's status from local files alone, and starting a team task for an editor."""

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
NO_TEAM = "this machine has joined no team; to join one, run: daimon-ls team init URL"


class Summary(NamedTuple):
    state: str  # off, syncing, fresh, offline or attention
    last_sync: float | None
    unpushed: int  # acts
    warnings: list[str]


def git_warnings(settings: Settings) -> list[str]:
    unfit = git.why_unfit(settings.cache_dir)
    return [f"{unfit}, so sync is skipped"] if unfit else []


def has_team(settings: Settings) -> bool:
    return bool(clones.all_clones(settings))


def is_off_by_environment(settings: Settings) -> bool:
    return not settings.team and settings.sources["DAIMON_TEAM"].origin == "environment"


def enabling(settings: Settings) -> str:
    """Return the instruction for turning sharing on."""
    if is_off_by_environment(settings):
        return "set DAIMON_TEAM=1 in the environment, which wins over the env file"
    return f"put DAIMON_TEAM=1 in {settings.env_file}"


def summary(settings: Settings) -> Summary:
    """Return the sync status of all teams, without using the network."""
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
        unpushed += status.count_queued(settings, clone, own)
        fresh = fresh and remembered.outcome == state.FRESH and not remembered.running
        times.append(remembered.last_sync or 0)
        texts = [*remembered.warnings, *remembered.untold(), *map(str, config.load(clone).problems)]
        prefix = f"{clones.address_of(clone)}: " if texts and len(found) > 1 else ""
        warnings += [one_line(prefix + text) for text in texts]
    word = "syncing" if syncing else "attention" if warnings else "fresh" if fresh else "offline"
    return Summary(word, min(times) or None, unpushed, warnings)


def in_child(settings: Settings, task: str, root: Path, **arguments: str) -> Any:
    """Run a task that uses the network in a detached process, and return its result."""
    from daimon_ls.system import spawn

    request = {"root": str(root), **arguments}
    return spawn.answer_of(spawn.start(task, request, settings.as_variables(), detached=True))
