"""What one reader may see at one moment. It is the only way to ask for notes."""

import time
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from daimon_ls.index import queries
from daimon_ls.index.schema import TYPED, Index
from daimon_ls.memory.snapshot import ledger_state, other_projects, selections
from daimon_ls.memory.snapshot.disk_state import DiskState
from daimon_ls.memory.snapshot.ledger_state import LedgerState
from daimon_ls.memory.snapshot.loader import Loader
from daimon_ls.memory.snapshot.sources import People, Person, Sources
from daimon_ls.model.notes import Note, NoteKey
from daimon_ls.model.printable import encodable
from daimon_ls.model.times import DAY
from daimon_ls.store.layout import Folder

if TYPE_CHECKING:
    from daimon_ls.code.documents.library import Library
    from daimon_ls.memory.snapshot.stored import Stored

P = ParamSpec("P")
T = TypeVar("T")

_KEPT_ANSWERS = 100


class Reader(NamedTuple):
    """Whose snapshot it is, and how much it takes in."""

    author: str
    retention_days: int  # 0 keeps everything
    with_private: bool  # never for an agent
    all_projects: bool = False


class Snapshot:
    def __init__(
        self,
        index: Index,
        disk: DiskState,
        reader: Reader,
        library: "Callable[[], Library] | None" = None,
    ) -> None:
        """Take a snapshot. `library` is called only if the checkout's documents are needed."""
        self._index, self.disk, self._reader = index, disk, reader
        days = reader.retention_days
        folders = {str(folder.path): folder for folder in disk.folders}
        indexed = [(row, folders[row.folder]) for row in queries.sources(index, folders)]
        self.people = People(reader.author, disk, indexed)
        self._ledgers = ledger_state.read(disk, self.people, in_project=True)
        borrowed = other_projects.Borrowed()
        if not reader.all_projects:
            borrowed = other_projects.borrowed(index, indexed, disk.scope)
        self._sources = Sources(indexed, disk.scope, self.people, self._admits, borrowed)
        oldest = time.time() - days * DAY if days else 0.0
        self._loader = Loader(
            index,
            self._sources,
            self._ledgers_of,
            oldest,
            standing_only=disk.is_team_view,
            library=library,
        )
        self._ledgers_by_path: dict[str, LedgerState] = {}
        self._indexed = indexed
        self._answers: dict[object, Any] = {}

    @cached_property
    def stored(self) -> "Stored":
        """Return the files and ledgers behind the notes, which a search does not need."""
        from daimon_ls.memory.snapshot.stored import Stored

        return Stored(self.disk, self._indexed, self.people, self._ledgers, self._loader)

    @cached_property
    def _ledgers_elsewhere(self) -> LedgerState:
        """Return the ledgers of all other projects, which cannot all be told apart from here."""
        return ledger_state.read(self.disk, self.people, in_project=False)

    @cached_property
    def _ledgers_everywhere(self) -> LedgerState:
        return ledger_state.read(self.disk, self.people, in_project=None)

    def _ledgers_of(self, person: Person | None) -> LedgerState:
        if person is None or person.is_borrowed:
            return self._ledgers_everywhere
        if self.disk.is_team_view and person.project_key and (path := person.project):
            if path not in self._ledgers_by_path:  # published rows do say which project is meant
                state = ledger_state.read(self.disk, self.people, in_project=False, path=path)
                self._ledgers_by_path[path] = state
            return self._ledgers_by_path[path]
        return self._ledgers_elsewhere if person.project_key else self._ledgers

    def _admits(self, folder: Folder, in_project: bool) -> bool:
        if folder.private and not self._reader.with_private:
            return False
        if not (in_project or self._reader.all_projects):
            return False
        ledgers = self._ledgers if in_project else self._ledgers_elsewhere
        return ledgers.privacy_filter.admits_author(folder.author)

    def get(self, key: NoteKey) -> Note | None:
        """Return that note, unless it is withheld or too old."""
        return next(iter(selections.by_keys(self._loader, [key])), None)

    def by_id(self, item_id: str, *, own: bool = False) -> list[Note]:
        """Return the notes that have or once had that id. People who wrote the same share one."""
        loader = self._loader
        found = loader.fold_ids([encodable(item_id)], self._sources.own() if own else self._sources)
        stored = [loader.note(one) for one in found if loader.visibility(one) == "shown"]
        return stored if own else stored + loader.documents.by_ids([item_id])

    def select(
        self, selection: Callable[Concatenate[Loader, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Return what a function of `selections.py` or `search/` finds."""
        return selection(self._loader, *args, **kwargs)

    def select_once(
        self, selection: Callable[Concatenate[Loader, P], T], /, *args: P.args, **_: P.kwargs
    ) -> T:
        """Do as `select` does, but keep the latest answers for an hour, for a server to give again.

        The arguments must be hashable, and the caller must not change the answer.
        """
        key, answers = (selection, args, time.time() // 3600), self._answers
        if key not in answers:
            if len(answers) >= _KEPT_ANSWERS:
                answers = self._answers = {}
            answers[key] = selection(self._loader, *args, **_)
        answer: T = answers[key]
        return answer

    def teammates(self) -> list[Person]:
        """Return the teammates, newest first. One who has left counts while a note stands."""
        return list(self._teammates)

    @cached_property
    def _teammates(self) -> list[Person]:
        loader = self._loader

        def is_present(person: Person) -> bool:
            if person.updated >= loader.oldest:
                return True
            rows = queries.never_lapsing(self._index, person.source_ids, TYPED)
            return any(
                loader.notes(
                    rows + loader.confirmed_rows(person) + loader.adopted_rows(person),
                    any_revision=True,
                )
            )

        others = {
            source.person
            for source in self._sources.values()
            if not (source.own or source.person.is_borrowed)
        }
        return sorted(filter(is_present, others), key=lambda person: (-person.updated, person.key))

    def owner_last_wrote(self, note: Note) -> float:
        """Return when the note's owner last wrote in its project, or adopted it."""
        owner = self._sources.people.get((note.identity.project, self.people.key(note.owner)))
        return max(owner.updated if owner else 0.0, *(one.when for one in note.adoptions[-1:]), 0.0)

    @property
    def project(self) -> str | None:
        """Return the project's path in the team's repository, if it has one."""
        return self.disk.scope.name

    @property
    def has_stored_notes(self) -> bool:
        return bool(self._sources)

    @property
    def is_empty(self) -> bool:
        """Tell whether it has no stored note and no document."""
        return not (self._sources or self._loader.documents.listed)

    @property
    def has_outdated_documents(self) -> bool:
        return self._loader.documents.is_outdated

    @property
    def notices(self) -> list[str]:
        """Return a line for each reason why notes may be missing."""
        return ledger_state.notices(self.disk.ledgers, self._ledgers.local, self.people)

    @cached_property
    def privacy_version(self) -> str:
        """Return a digest that changes when a ledger withholds anything more or less."""
        return self.disk.ledgers.privacy_version()

    def withholds_more_than(self, earlier: "Snapshot") -> bool:
        """Tell whether a note of the earlier snapshot may no longer be shown."""
        has_lost_a_source = not earlier._sources.keys() <= self._sources.keys()
        return has_lost_a_source or self.privacy_version != earlier.privacy_version

    @cached_property
    def without_retention(self) -> "Snapshot | None":
        """Return the same snapshot with the notes that are too old, or None if there are none."""
        oldest = self._loader.oldest
        if not (oldest and queries.files_before(self._index, oldest)):
            return None
        return Snapshot(self._index, self.disk, self._reader._replace(retention_days=0))
