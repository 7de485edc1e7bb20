"""Tells the team, and the user, that the user's name has changed."""

from collections import Counter

from daimon_ls.memory.memory import Memory
from daimon_ls.model.formats.ledger_folds import SECOND_NS
from daimon_ls.model.notes import Json
from daimon_ls.model.path_names import author_slug
from daimon_ls.model.people import person_key
from daimon_ls.model.printable import one_line
from daimon_ls.model.times import iso_time
from daimon_ls.team.scope import own_names
from daimon_ls.team.scope.same_person import folders_of
from daimon_ls.team.scope.writes import Route


def unpublished(memory: Memory) -> list[tuple[Route, str, Json]]:
    """Return a row of each rename on this machine for the folders of both names that lack it.

    Only this project's teams are told, and only of the name that the user has here.
    """
    disk = memory.snapshot().disk
    ledgers, here = disk.ledgers.published, list(filter(disk.scope.holds, disk.folders))
    copies = Counter((one.folder.sidecar, row["order"]) for one in ledgers for row in one.names)
    rows = []
    for order, was, now in own_names.renames(memory.settings) if memory.settings.team else ():
        if person_key(now) != person_key(memory.author):
            continue
        row = {"version": 1, "ts": iso_time(order // SECOND_NS), "order": order}
        row |= {"author": now, "was": was}
        for sidecar, folder in {f.sidecar: f for f in folders_of(here, was)}.items():
            both = {person_key(name): name for name in (author_slug(now), folder.author or "")}
            if copies[sidecar, order] < len(both):
                route = Route(memory.settings.team_dir / (sidecar or ""), folder.project)
                rows += [(route, name, row) for name in both.values()]
    return rows


def news(memory: Memory) -> list[str]:
    """Return a line for each rename that the user has not been told of, and mark it as told."""
    lines = []
    for order, was, now in () if memory.actor.is_agent else own_names.renames(memory.settings):
        told = f"told of rename {order}"
        if person_key(now) == memory.snapshot().people.me and not own_names.is_done(
            memory.settings, told
        ):
            own_names.mark_done(memory.settings, told)
            change = f"your name has changed from {one_line(was, 80)} to {one_line(now, 80)}"
            lines.append(f"{change}; your earlier notes stay yours, for your teammates too")
    return lines
