"""Makes notes of the checkout's documents. They are never stored, but stored notes link to them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from daimon_ls.index import queries
from daimon_ls.index.schema import Index
from daimon_ls.memory.snapshot.event_reader import EventReader
from daimon_ls.memory.snapshot.ledger_state import LedgersOf
from daimon_ls.memory.snapshot.sources import Person, Sources
from daimon_ls.model.events import Replaced, Stated
from daimon_ls.model.fold import Closing, fold
from daimon_ls.model.keys import digest, value_key
from daimon_ls.model.notes import (
    DOCUMENT,
    DOCUMENT_ID_START,
    AppliesTo,
    DocumentPart,
    Note,
    NoteKey,
)
from daimon_ls.model.search.terms import spellings
from daimon_ls.model.times import parse_time

if TYPE_CHECKING:
    from daimon_ls.code.documents.document import Document
    from daimon_ls.code.documents.library import Library

T = TypeVar("T")

_NAME_IN_LINKS = "a document"  # a file's name often repeats its title, and so is not shared
_ABSENT = "[a document that this checkout does not have]"


class _StoredNotes(Protocol):
    """What a document needs from the loader, which holds this module's class."""

    index: Index
    sources: Sources
    reader: EventReader
    ledgers_of: LedgersOf

    def thread(self, roles: dict[NoteKey, str]) -> tuple[Note, ...]: ...

    def closing_of(self, key: NoteKey) -> Closing | None: ...


class _Listing(NamedTuple):
    library: Library
    version: int
    documents: list[Document]


class DocumentNotes:
    """The documents as one snapshot has them. The checkout is read only when one is asked for."""

    def __init__(self, loader: _StoredNotes, library: Callable[[], Library] | None) -> None:
        self._loader, self._library = loader, library
        self._notes: dict[str, Note | None] = {}

    @cached_property
    def _listing(self) -> _Listing | None:
        library = self._library() if self._library else None
        return _Listing(library, library.version, library.documents()) if library else None

    @property
    def listed(self) -> list[Document]:
        """Return what the files hold, without what people did to it."""
        return self._listing.documents if self._listing else []

    @property
    def is_outdated(self) -> bool:
        """Tell whether the documents have changed since they were first asked for."""
        listing = vars(self).get("_listing")
        if listing is None:
            return False
        if listing.library.version != listing.version:
            return True
        return "_renames" in vars(self) and self._renames != listing.library.newest_paths()

    @cached_property
    def _by_id(self) -> dict[str, Document]:
        return {document.item_id: document for document in self.listed}

    @cached_property
    def _linked(self) -> set[str]:
        return queries.link_targets_starting(self._loader.index, DOCUMENT_ID_START)

    @cached_property
    def _renames(self) -> Mapping[str, str]:
        return self._listing.library.newest_paths() if self._listing else {}

    @cached_property
    def _moved(self) -> dict[str, str]:
        """Map each linked id whose file was renamed to its document's present id.

        Git's history is read only if a note links to an id that no document has.
        """
        if not (self._linked and self.listed and (absent := self._linked - self._by_id.keys())):
            return {}
        from daimon_ls.code.documents.ids import former_ids

        former = former_ids(self.listed, self._renames)
        return {old: former[old] for old in sorted(absent) if old in former}

    def digest(self) -> str:
        """Return a digest of what the files say, and of the states that stored notes give them."""
        written = [(one.path, one.fingerprint, one.status, one.scope) for one in self.listed]
        answered = [(note.item_id, note.state) for note in self.by_ids(sorted(self._linked))]
        return digest(str((written, answered)))

    def ids(self) -> Collection[str]:
        return self._by_id.keys()

    def ids_starting(self, start: str) -> set[str]:
        if not start.startswith(DOCUMENT_ID_START):
            return set()
        absent = (one for one in self._linked if one.startswith(start) and self.by_ids([one]))
        return {*absent, *(one for one in self._by_id if one.startswith(start))}

    def by_ids(self, ids: Iterable[str]) -> list[Note]:
        """Return those documents. One that is absent has a stand-in, if people replied to it."""
        asked = (item_id for item_id in ids if item_id.startswith(DOCUMENT_ID_START))
        wanted = dict.fromkeys(self._moved.get(item_id, item_id) for item_id in asked)
        for item_id in wanted:
            if item_id not in self._notes:
                self._notes[item_id] = self._note(item_id)
        return [note for item_id in wanted if (note := self._notes[item_id])]

    def notes(
        self, documents: Iterable[Document], only: Container[str] | None = None
    ) -> Iterator[Note]:
        """Yield the note of each document, unless it is withheld. `only` limits them by id."""
        for document in documents:
            if only is None or document.item_id in only:
                yield from self.by_ids([document.item_id])

    def ask(self, question: Callable[[Library], Iterable[T]]) -> Iterable[T]:
        """Return what the library finds, or nothing if the checkout has no documents."""
        return question(self._listing.library) if self._listing and self.listed else []

    def words_starting(self, start: str) -> list[tuple[str, str]]:
        """Return the documents' words that start so, each folded and as it was written."""
        return list(map(spellings, sorted(self.ask(lambda library: library.terms_starting(start)))))

    def _note(self, item_id: str) -> Note | None:
        document = self._by_id.get(item_id)
        if not (document or item_id in self._linked):
            return None
        note = Note(item_id, "decision", _ABSENT, _NAME_IN_LINKS, 0, 0)
        note = note._replace(
            identity=NoteKey("", DOCUMENT, item_id),
            written_as=_NAME_IN_LINKS,
            project=self._loader.sources.project,
        )
        if document:
            note = self._as_written(note, document)
        earlier_ids = [old for old, new in self._moved.items() if new == item_id]
        if item_id in self._linked or earlier_ids:
            note = self._as_answered(note, [*earlier_ids, item_id])
        privacy_filter = self._loader.ledgers_of(Person(DOCUMENT, None, "")).privacy_filter
        is_shown = privacy_filter.visibility(note.kind, item_id, [note.value_key]) == "shown"
        return note if is_shown and (document or note.thread) else None

    def _as_written(self, note: Note, document: Document) -> Note:
        """Return the note with what its file says."""
        title, decision = document.title, document.decision
        text = decision if decision.startswith(title) else f"{title}: {decision}".removesuffix(": ")
        date = parse_time(document.date) or 0.0
        part = DocumentPart(document.path, document.line, document.kind, title, document.status)
        note = note._replace(
            text=text,
            because=document.reason,
            author=_file_name(document.path),
            first_seen=date,
            created=date,
            value_key=value_key(text),
            standing=document.status == "standing",
            applies_to=AppliesTo(document.scope) if document.scope else None,
            document=part._replace(
                hosts=document.hosts, mentions=document.mentions, body=document.body
            ),
        )
        if document.status != "replaced":
            return note
        later = self._by_id.get(later_id := self._first_in_file.get(document.successor or "", ""))
        if not later:
            return note._replace(state="retired")
        return note._replace(
            state="superseded",
            superseded_by=later_id,
            settled_by=_file_name(later.path),
            settled_at=parse_time(later.date) or 0.0,
        )

    @cached_property
    def _first_in_file(self) -> dict[str, str]:
        return {one.path: item_id for item_id, one in reversed(self._by_id.items())}

    def _as_answered(self, note: Note, ids: list[str]) -> Note:
        """Return the note with its thread, and closed if a person's note supersedes it.

        Its file still says that it stands, so it comes back when that other note is retired.
        """
        loader, part = self._loader, note.document
        events = [
            event
            for item_id in ids
            for event in loader.reader.links_to_document(NoteKey("", DOCUMENT, item_id))
            if not (isinstance(event, Replaced) and self._is_withdrawn(event))
        ]
        state = fold([Stated(note.item_id, typed=True), *events])
        note = note._replace(thread=loader.thread(dict(state.thread)), last_event=state.last_event)
        if not (state.closing and part and part.kind == "record" and note.is_open):
            return note
        return note._replace(
            standing=False,
            document=part._replace(status="replaced"),
            state="superseded",
            superseded_by=state.closing.successor,
            settled_by=state.closing.by,
            settled_at=state.closing.at,
        )

    def _is_withdrawn(self, link: Replaced) -> bool:
        closing = self._loader.closing_of(link.note)
        return link.retires or (closing is not None and closing.state != "superseded")


def _file_name(path: str) -> str:
    return path.rpartition("/")[2]
