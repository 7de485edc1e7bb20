"""`team init` and `team rejoin`."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.teams.summary import NO_TEAM, enabling, is_off_by_environment
from daimon_ls.memory.teams.sync import Synced, sync
from daimon_ls.memory.write import shared_login
from daimon_ls.memory.write.outcome import Outcome
from daimon_ls.model import urls
from daimon_ls.model.errors import BadInput
from daimon_ls.model.notes import Json
from daimon_ls.model.printable import one_line, plural
from daimon_ls.settings import enable_team
from daimon_ls.system.spawn import Parent
from daimon_ls.team.membership.join import AlreadyJoined, SeedAuthor, checked_url, init
from daimon_ls.team.membership.rejoin import RejoinPlan, replace_clone
from daimon_ls.team.scope import clones, config, writes
from daimon_ls.team.sync import state, status


def join(memory: Memory, url: str, *, enable: bool = False) -> Outcome:
    settings = memory.settings
    _refuse_the_project_itself(memory, checked_url(url))
    try:
        clone, seeded = init(settings, url, SeedAuthor(memory.author, memory.project.origin))
    except AlreadyJoined as error:  # people run it again when their notes do not arrive
        raise BadInput(one_line("; ".join([str(error), *_why_unshared(memory, False)]))) from None
    state.save(settings, state.just_cloned(clone))
    lines = []
    if seeded:
        lines.append(f"the remote was empty, and now holds a first commit with {config.FILE_NAME}")
    if re.match(r"\s*\w+://[^/@]*:[^@]*@", url):
        lines.append("git keeps the URL's password in the clone; a credential helper is safer")
    if enable:
        enable_team(settings)
    lines += _why_unshared(memory, enable, clone)
    lines += shared_login.tell(memory)
    headline = one_line(f"joined {clones.address_of(clone)}, and cloned it to {clone}")
    return Outcome(None, headline, list(map(one_line, lines)), {"clone": clone.name})


def _refuse_the_project_itself(memory: Memory, url: str) -> None:
    """Raise BadInput if the URL is the project's own repository, which outsiders may read."""
    checkout = memory.project.git
    remotes = [str(checkout.root), *checkout.origins, *(other for _, other in checkout.others)]
    is_own = any(urls.same_repository(url, remote) for remote in remotes)
    if is_own and not (checkout.root / config.FILE_NAME).exists():
        raise BadInput(
            "that is this project's own repository, and whoever reads the code would read the "
            "notes. Give the URL of a separate, private one"
        )


def _why_unshared(memory: Memory, just_enabled: bool, joined: Path | None = None) -> Iterator[str]:
    settings, project = memory.settings, memory.project
    if not settings.team and (not just_enabled or is_off_by_environment(settings)):
        yield f"you can read the team's notes; to share yours, {enabling(settings)}"
    if reason := writes.route(settings, project).held_because:
        clone = joined or next(iter(clones.all_clones(settings)), None)
        if clone and project.origin and not project.git.fault and writes.TO_SHARE not in reason:
            reason += writes.TO_SHARE + writes.how_to_list(clone, project.origin)
        yield f"this project's notes stay on this machine: {reason}"


def join_for(parent: Parent, root: str, url: str) -> Json:
    """Join a team in a child process, for an editor."""
    return join(Memory.at(root), url, enable=True).as_json()


def rejoin(memory: Memory, name: str | None, confirm: Callable[[list[str]], None]) -> Synced:
    """Start again from each rewritten remote, or from the named clone's.

    `confirm` gets the preview, and raises to decline.
    """
    settings, own = memory.settings, memory.own_authors()
    found = clones.all_clones(settings)
    if not found:
        raise BadInput(NO_TEAM)
    if name is not None:
        if not (chosen := [clone for clone in found if clone.name == name]):
            known = ", ".join(clone.name for clone in found)
            raise BadInput(one_line(f"no clone is named {name}; the names are: {known}"))
    else:
        states = {clone: status.status_of(settings, clone, own).state for clone in found}
        if not (chosen := [clone for clone in found if states[clone] == state.REWRITTEN]):
            how = "; ".join(f"{clones.address_of(clone)}: {word}" for clone, word in states.items())
            return Synced([], [one_line(f"no rewrite was found ({how}), so nothing was changed")])
    lines = []
    founder = SeedAuthor(memory.author, memory.project.origin)
    for clone in chosen:
        plan = replace_clone(settings, clone, founder, own, lambda p: confirm(_preview(p)))
        lines.append(
            one_line(f"rejoined {clones.address_of(clone)}; the old clone is kept in {plan.aside}")
        )
    synced = sync(settings, memory.project.root, memory.actor)
    return Synced(synced.reports, lines + synced.lines)


def _preview(plan: RejoinPlan) -> list[str]:
    rows = sum(map(len, plan.rows.values()))
    lines = [
        f"Your clone of {plan.team} will be replaced by a fresh one.",
        f"Carried over and pushed: {plural(len(plan.checkpoints), 'checkpoint')} "
        f"and {plural(rows, 'ledger row')} that never left this machine.",
        *(f"- {path}" for path in plan.checkpoints),
    ]
    if plan.held:
        held = plural(len(plan.held), "checkpoint")
        lines.append(f"Kept on this machine: {held} that the team's scope no longer admits.")
    if plan.stripped:
        lines.append(
            f"Taken out of those: {plural(plan.stripped, 'note')} that the rewrite removed."
        )
    if plan.removed:
        lines.append(
            f"Not restored: {plural(plan.removed, 'checkpoint')} of yours that it removed."
        )
    if plan.left_behind:
        lines.append(f"Not carried over: your unpushed commits to {', '.join(plan.left_behind)}.")
    lines.append(f"The old clone, with all that was removed, moves to {plan.aside}")
    return [one_line(line) for line in lines]
