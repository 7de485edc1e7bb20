"""The inbox's file. It is in the state directory, which no index, sync or other tool reads."""

from collections.abc import Callable, Collection
from contextlib import suppress
from typing import NamedTuple

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot import page_files
from daimon_ls.model.formats import provenance
from daimon_ls.model.keys import value_key
from daimon_ls.model.notes import Json
from daimon_ls.settings import Settings
from daimon_ls.system.state_files import StateFile, strings

_DROPPED_KEYS = 4000


class Suggestion(NamedTuple):
    """Something that may be a lasting decision. All of its text has been redacted."""

    item_id: str
    kind: str
    text: str
    because: str
    quote: str  # the person's own words
    source: str  # or else the commit or file in which an agent found it
    at: list[str]
    when: list[str]
    projects: str
    pins: Json  # for each place in `at` that names lines, since they may move while it waits
    supersedes: str
    by_agent: bool
    created: float
    written_in: Json  # its repository, as a checkpoint records that

    @property
    def value_keys(self) -> set[str]:
        return {value_key(text) for text in (self.text, self.because, self.quote) if text}

    def is_of(self, memory: Memory) -> bool:
        return memory.project.shows(provenance.provenance_of({provenance.KEY: self.written_in}))


def _suggestions_in(record: Json) -> list[Suggestion]:
    found = []
    with suppress(TypeError):
        for entry in record.get("suggestions", ()):
            with suppress(KeyError, TypeError):
                found.append(Suggestion(*(entry[name] for name in Suggestion._fields)))
    return found


def read(settings: Settings) -> list[Suggestion]:
    """Return the suggestions of every project, oldest first."""
    return _suggestions_in(StateFile(settings.inbox_file).read())


def dropped_keys(settings: Settings) -> set[str]:
    return StateFile(settings.inbox_file).strings("dropped")


def update(
    settings: Settings,
    change: Callable[[list[Suggestion]], list[Suggestion]],
    *,
    dropped: Collection[str] = (),
    restored: Collection[str] = (),
) -> None:
    """Change the suggestions under a lock, and add or remove the keys of dropped ones."""

    def changed(record: Json) -> Json:
        keys = [key for key in (*strings(record, "dropped"), *dropped) if key not in restored]
        suggestions = [one._asdict() for one in change(_suggestions_in(record))]
        return {"suggestions": suggestions, "dropped": keys[-_DROPPED_KEYS:]}

    StateFile(settings.inbox_file).update(changed)


def remove(settings: Settings, gone: list[Suggestion], dropped: Collection[str] = ()) -> None:
    """Delete the suggestions, also from the pages that editors show."""
    if ids := {one.item_id for one in gone}:
        update(settings, lambda had: [s for s in had if s.item_id not in ids], dropped=dropped)
        page_files.empty_all(settings)
