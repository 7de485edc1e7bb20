"""`team members`: who writes to the team, under which names, and when they last did."""

import time
from collections import Counter
from typing import NamedTuple

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot import selections
from daimon_ls.model.notes import Json
from daimon_ls.model.people import LEFT_AFTER
from daimon_ls.model.printable import one_line, plural
from daimon_ls.model.times import age, iso_time


class Member(NamedTuple):
    name: str
    names: list[str]  # every name that they have written under
    own: bool
    last_wrote: float  # in any project of the team
    standing: int  # the open standing notes that they own in this project

    @property
    def is_active(self) -> bool:
        return self.last_wrote > time.time() - LEFT_AFTER

    def as_json(self) -> Json:
        return self._asdict() | {"last_wrote": iso_time(self.last_wrote), "active": self.is_active}

    def line(self) -> str:
        earlier = ", ".join(name for name in self.names if name != self.name)
        facts = [
            f"{self.name} (you)" if self.own else self.name,
            "active" if self.is_active else "not active",
            f"last wrote {age(self.last_wrote)}",
            f"{plural(self.standing, 'standing note')} here",
        ]
        return one_line(" · ".join([*facts, f"also wrote as {earlier}"] if earlier else facts))


def members(memory: Memory) -> list[Member]:
    """Return the team's members, the one who wrote last first."""
    people, notes = memory.everybody(), memory.snapshot().select(selections.standing)
    owned = [(people.key(note.owner), note) for note in notes if note.is_open and not note.private]
    counts = Counter(key for key, _ in owned)
    found = {
        key: Member(one.name, sorted(one.names), key == people.me, one.updated, counts[key])
        for key, one in people.writers.items()
    }
    for key, note in owned:  # somebody may have adopted notes without ever writing one
        if key not in found and note.adoptions:
            when = note.adoptions[-1].when
            found[key] = Member(note.owner, [note.owner], key == people.me, when, counts[key])
    return sorted(found.values(), key=lambda member: (-member.last_wrote, member.name))


def report(found: list[Member]) -> list[str]:
    lines = [member.line() for member in found] or ["nobody has shared a note with a team yet"]
    if any(member.standing and not (member.is_active or member.own) for member in found):
        lines.append("to take over the notes of somebody who has left: daimon-ls adopt --from NAME")
    return lines
