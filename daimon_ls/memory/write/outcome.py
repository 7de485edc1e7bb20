"""What the user is told after a change. Its lines never hold a note's text."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain

from daimon_ls.model.notes import Json, Overlap, note_json
from daimon_ls.model.printable import message_line
from daimon_ls.model.redaction import redact

QUEUED = "queued"  # starts a line that says that the team will get something
MOST_OVERLAPS = 5  # that are shown; JSON has all
_REDACTED = "redacted"


@dataclass
class Outcome:
    item_id: str | None
    headline: str  # what was done
    more: list[str] = field(default_factory=list)  # where it went, and what follows from it
    details: Json = field(default_factory=dict)  # for programs
    notices: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # sidecars that could not be written
    overlaps: list[Overlap] = field(default_factory=list)  # of a new note with standing ones

    @property
    def lines(self) -> list[str]:
        return [self.headline, *self.more]

    @property
    def message(self) -> str:
        return message_line(
            "; ".join(
                [*self.lines, *self.notices, *self.failures, *filter(None, [self.overlaps_line])]
            )
        )

    @property
    def overlaps_line(self) -> str | None:
        """Return a line that names the notes that the new one overlaps, without their text."""
        named = [
            f"{note.item_id} {'says nearly the same' if why == 'duplicate' else 'is on that code'}"
            for note, why in self.overlaps[:MOST_OVERLAPS]
        ]
        return f"check the standing notes beside it: {', '.join(named)}" if named else None

    @property
    def is_queued(self) -> bool:
        return any(line.startswith(QUEUED) for line in self.more)

    @property
    def cautions(self) -> list[str]:
        """Return the lines that tell of something that the user would not expect."""
        redacted = (line for line in self.more if line.startswith(_REDACTED))
        return [*self.failures, *redacted, *self.notices]

    def as_json(self) -> Json:
        told = {"notices": self.notices, "failures": self.failures, "message": self.message}
        overlaps = [note_json(note) | {"overlap": why} for note, why in self.overlaps]
        return {"item_id": self.item_id, **self.details, **told, "overlaps": overlaps}


def together(outcomes: list[Outcome]) -> Outcome:
    """Merge the outcomes of one act on several notes. A line that they share appears once."""

    def once(lists: Iterable[list[str]]) -> list[str]:
        return list(dict.fromkeys(chain.from_iterable(lists)))

    first, *rest = outcomes
    more = [*(one.headline for one in rest), *once(one.more for one in outcomes)]
    details = {**first.details, "item_ids": [one.item_id for one in outcomes]}
    notices, failures = once(o.notices for o in outcomes), once(o.failures for o in outcomes)
    return Outcome(first.item_id, first.headline, more, details, notices, failures)


def redactions_counted(redactions: Mapping[str, int]) -> list[str]:
    counts = ", ".join(f"{count} {kind}" for kind, count in redactions.items())
    return [f"{_REDACTED}: {counts}"] if counts else []


def redaction_lines(*texts: str | None) -> list[str]:
    """Return a line that counts the secrets that are redacted from these texts, if any are."""
    counts: Counter[str] = Counter()
    for text in filter(None, texts):
        redact(text, counts)
    return redactions_counted(counts)
