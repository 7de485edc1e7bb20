"""Which notes belong where in the project's code, cached for as long as that cannot change."""

import math
import time
from collections.abc import Callable, Collection, Container, Generator, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from itertools import chain
from pathlib import Path
from threading import Event, Lock
from typing import Any

from daimon_ls.code.catalog.file_names import base_name
from daimon_ls.code.code_index import CodeIndex
from daimon_ls.code.history import inferred
from daimon_ls.code.mentions.parse import member_key
from daimon_ls.code.mentions.resolve import CodeLink
from daimon_ls.code.syntax.definitions import Definition
from daimon_ls.memory.placement import documents
from daimon_ls.memory.placement.current_work import CurrentWork
from daimon_ls.memory.placement.file_cache import VALID_SECONDS, Mentions, gather
from daimon_ls.memory.placement.locator import Locator
from daimon_ls.memory.placement.pinned import PinnedNotes, has_pin, once_per_pin
from daimon_ls.memory.placement.scopes import Scopes
from daimon_ls.memory.snapshot import selections
from daimon_ls.memory.snapshot.selections import FileClues
from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.model import urls
from daimon_ls.model.formats.work import path_hash
from daimon_ls.model.keys import digest
from daimon_ls.model.notes import Location, Note
from daimon_ls.model.order import is_shown_unasked
from daimon_ls.model.touches import END

_CACHED_FILES = 40
_KEPT_ANSWERS = 1_000
_CROWDED = 1_000  # notes that name something in one file
_TOO_SLOW_FOR_A_KEYSTROKE = 0.03


def span(where: Location | None) -> tuple[int, int]:
    """Return a place's first and last line. A note on the file itself is on all of them."""
    if where and where.start and where.end and (where.symbol or where.via != "mention"):
        return where.start, where.end
    return 1, END


def mention_location(
    path: str, symbol: str | None, definitions: dict[str, Definition]
) -> Location | None:
    if symbol is None:
        return Location(path, 1, 1, "mention")
    found = definitions.get(symbol)
    return Location(path, found.start, found.end, "mention", symbol=symbol) if found else None


class Placer:
    def __init__(self, root: Path, cache_dir: Path, origin: Callable[[], str | None]) -> None:
        self.code = CodeIndex(root, cache_dir / "code")
        self._origin = origin
        self._locator = Locator(self.code)
        self._pinned = PinnedNotes(self.code, lambda: self.repository)
        self.current_work = CurrentWork(self.code)
        self.scopes = Scopes(self.code, self.current_work)
        self._mentions: dict[str, Mentions] = {}
        self._placing: dict[str, Lock] = {}
        self._catching_up = Lock()
        self._hovered: tuple[str, Event] | None = None  # the file, and the hover's end
        self._kept: tuple[object, dict[object, Any]] = None, {}
        self._history_version = 0  # the history's version at the last `catch_up`
        self._texts_version = ""  # and that of the saved files' texts

    @property
    def repository(self) -> str | None:
        """Return a digest of this repository's origin. A pin into another one is not lost."""
        origin = self._origin()
        return digest(urls.repository(origin), 8) if origin else None

    def pin_location(self, note: Note) -> Location | None:
        """Return where the note's newest pin or anchor that is not lost is now, if any applies."""
        return min(
            self._pinned.locations(note), key=lambda where: where.start is None, default=None
        )

    def locate(self, note: Note) -> Note:
        """Return the note with its location and its gone names, which say whether it is stale.

        A pinned note is where its author put it, whatever else it names.
        """
        if note.is_document:
            named = filter(None, map(self.place_of, documents.links(self.code, note)))
            return note._replace(location=next(chain(documents.scope_places(note), named), None))
        resolved = self._locator.read(note)
        where = self.pin_location(note) if has_pin(note) else None
        if note.is_broad:
            if not (where and where.start):
                where = self.scopes.location(note)
        elif where is None:
            places = map(self.place_of, self._locator.links(note, resolved))
            where = next(filter(None, places), None)
        return note._replace(location=where, gone_names=resolved.gone)

    def pinned_lines(self, note: Note, path: str) -> list[range]:
        """Return the lines of that file that the note's pins are on."""
        places = (where for where in self._pinned.locations(note) if where.path == path)
        return [range(where.start, where.end + 1) for where in places if where.start and where.end]

    def place_of(self, link: CodeLink) -> Location | None:
        span = self.code.span(link.path, link.symbol) if link.symbol else (1, 1)
        return Location(link.path, *span, "mention", symbol=link.symbol) if span else None

    def places(self, note: Note) -> list[Location]:
        """Return every place of the note: each of its pins, or else what it names."""
        pinned = list(self._pinned.locations(note))
        return pinned or list(filter(None, map(self.place_of, self.links(note)[1])))

    def was_changed_by_user(self, note: Note, user: str) -> bool:
        """Tell whether the user's commits or uncommitted work made a located note stale."""
        return any(
            self._pinned.locator.was_changed_by_user(one, user) for one in once_per_pin(note)
        )

    def read_an_old_version(self) -> None:
        """Take the buffers as an earlier version, which lacks what was confirmed since."""
        self._pinned.locator.reads_an_old_version = True

    def at(self, note: Note, where: Location | None) -> Note:
        """Return a copy of the note with that location and its gone names."""
        gone = () if note.is_document else self._locator.read(note).gone
        return note._replace(location=where, gone_names=gone)

    def judged(self, snapshot: Snapshot, note: Note) -> Note:
        """Return a located note with whether it is current work there."""
        where = note.location
        named = (where.path, where.symbol) if where and where.via == "mention" else None
        return self.current_work.judged(snapshot, note, named)

    def shown(self, snapshot: Snapshot, notes: Iterable[Note]) -> Iterator[Note]:
        """Yield those notes, found by a name in them, that are not stale or are shown even so."""
        kept = self._kept_answers(snapshot)
        for note in notes:
            if has_pin(note) or note.identity not in kept:  # a pin depends on its file's text
                placed = self.at(note, self.pin_location(note) if has_pin(note) else None)
                kept[note.identity] = is_shown_unasked(placed) and self.judged(snapshot, placed)
            if found := kept[note.identity]:
                yield found

    def _kept_answers(self, snapshot: Snapshot) -> dict[object, Any]:
        """Return what an editor's hovers and lenses have worked out since anything changed."""
        if self.code.history.may_wait:
            return {}
        state = snapshot, self.code.version, time.time() // VALID_SECONDS
        if (kept := self._kept)[0] != state or len(kept[1]) > _KEPT_ANSWERS:
            kept = self._kept = state, {}
        return kept[1]

    def documents_on(self, snapshot: Snapshot, name: str) -> Iterator[Note]:
        """Yield the documents that are placed on a definition with that name, in any file."""
        for note in snapshot.select(selections.documents_mentioning, {name, member_key(name)}):
            for link in documents.links(self.code, note):
                if (link.symbol or "").rpartition(".")[2] == name:
                    yield note._replace(location=self.place_of(link))

    def definitions(self, path: str) -> dict[str, Definition]:
        return self.code.outline(path).by_name

    def pinned_notes(self, snapshot: Snapshot) -> list[Note]:
        """Return each open pinned note, once for each of its pins."""
        return self._pinned.every(snapshot)

    def pins_in(
        self, snapshot: Snapshot, path: str, only: Container[str] | None = None
    ) -> Iterable[tuple[Note, Location]]:
        """Return the pinned notes on the file, with their locations. `only` limits them by id."""
        if only is not None:
            return self._find_pins_in(snapshot, path, only)
        kept, key = self._kept_answers(snapshot), ("pins", path)
        texts = self.code.sources.edits, self.code.sources.revision(path)
        if (known := kept.get(key)) is None or known[0] != texts:
            known = kept[key] = texts, list(self._find_pins_in(snapshot, path, None))
        found: list[tuple[Note, Location]] = known[1]
        return found

    def _find_pins_in(
        self, snapshot: Snapshot, path: str, only: Container[str] | None
    ) -> Iterator[tuple[Note, Location]]:
        for note in self._pinned.maybe_in(snapshot, path):
            if only is None or note.item_id in only:
                where = self.pin_location(note)
                if where and where.path == path and where.start is not None:
                    placed = self.at(note, where)
                    if is_shown_unasked(placed):
                        yield self.judged(snapshot, placed), where

    def mentioning(
        self,
        snapshot: Snapshot,
        path: str,
        ignored: Collection[str] = (),
        only: Container[str] | None = None,
        *,
        is_awaited: bool = True,
    ) -> Iterator[tuple[Note, str | None]]:
        """Yield each unpinned note on the file, with the symbol that it is on.

        One that names nothing there but `ignored` definitions may be left out.
        `only` are the ids that are wanted. Work that no answer awaits pauses for any hover.
        """
        with closing(self._candidates(snapshot, path, ignored, only)) as candidates:
            for note in candidates:
                self._wait_for_hover(path if is_awaited else None)
                read, links = self.links(note, path)
                for link in links:
                    yield self.current_work.judged(snapshot, read, (path, link.symbol)), link.symbol

    @contextmanager
    def before_other_files(self, path: str) -> Iterator[None]:
        """Pause `catch_up` and the placing of other files, which would slow a hover on this one."""
        self._hovered = path, (ended := Event())
        try:
            yield
        finally:
            self._hovered = None
            ended.set()

    def _wait_for_hover(self, unless_for: str | None = None) -> None:
        """Pause while a hover is being answered, unless that hover is on the file `unless_for`."""
        if (hovered := self._hovered) and hovered[0] != unless_for:
            hovered[1].wait()

    def _candidates(
        self, snapshot: Snapshot, path: str, ignored: Collection[str], only: Container[str] | None
    ) -> Generator[Note, None, None]:
        history, (keys, phrases) = self.code.history, self.code.wanted(path)
        keys = keys.difference(ignored)
        yield from snapshot.select(selections.documents_mentioning, keys, only)
        if not snapshot.has_stored_notes:
            return
        from daimon_ls.code.history import removals

        former = history.ask(removals.former_names, path) or removals.FormerNames([], set())
        keys |= {*former.names, *map(member_key, former.names), *map(base_name, former.paths)}
        people = {person.name: person for person in snapshot.teammates()}
        author = snapshot.stored.people.author
        found = history.ask(inferred.work_periods_on, path, author, tuple(sorted(people)))
        periods = [(people.get(name or ""), first, last) for name, first, last in found or ()]
        path_hashes = [path_hash(each) for each in (path, *former.paths)]
        yield from snapshot.select(
            selections.for_file, FileClues(keys, phrases, path_hashes, periods), only
        )

    def links(self, note: Note, within: str | None = None) -> tuple[Note, list[CodeLink]]:
        """Return the note with its gone names, and where it gets a lens for what it names."""
        if not note.is_open or note.is_broad or (has_pin(note) and self.pin_location(note)):
            return note, []
        if note.is_document:
            return note, [x for x in documents.links(self.code, note) if within in (None, x.path)]
        resolved = self._locator.read(note)
        if resolved.gone:
            note = note._replace(gone_names=resolved.gone)
        return note, self._locator.links(note, resolved, within) if is_shown_unasked(note) else []

    def mentions(self, snapshot: Snapshot, path: str) -> Mentions:
        """Return the notes that name the file's code.

        A slow file's old result is used until `catch_up`, unless something was withheld since.
        A crowded file's first result leaves the older working notes to `catch_up`, and says so.
        """
        history = self.code.history
        if history.may_wait:
            history.catch_up()
        if not history.on_question:  # nobody will catch up
            return self._current_mentions(snapshot, path)
        # A lens must not queue behind a thread that is waiting for git.
        with nullcontext() if history.may_wait else self._placing.setdefault(path, Lock()):
            known = self._mentions.get(path)
            is_slow = known and known.seconds > _TOO_SLOW_FOR_A_KEYSTROKE
            if known and is_slow and not snapshot.withholds_more_than(known.snapshot):
                return known
            if not (known or history.may_wait) and self._is_crowded(snapshot, path):
                return self._without_older_work(snapshot, path, history.on_question)
            return self._current_mentions(snapshot, path)

    def _is_crowded(self, snapshot: Snapshot, path: str) -> bool:
        keys = self.code.wanted(path).keys
        return snapshot.select(selections.are_mentioned_often, keys, _CROWDED)

    def _without_older_work(
        self, snapshot: Snapshot, path: str, ask_for_catch_up: Callable[[], object]
    ) -> Mentions:
        only = snapshot.select(selections.standing_ids) | self.current_work.candidate_ids(snapshot)
        found = gather(snapshot, self.code.version, self.mentioning(snapshot, path, only=only))
        found.lacks_older_work, found.seconds = True, math.inf
        self._mentions[path] = found
        ask_for_catch_up()
        return found

    def _current_mentions(
        self, snapshot: Snapshot, path: str, *, is_awaited: bool = True
    ) -> Mentions:
        known, version = self._mentions.get(path), self.code.version
        if not (known and known.is_valid(snapshot, version)):
            placed = self.mentioning(snapshot, path, is_awaited=is_awaited)
            known = self._mentions[path] = gather(snapshot, version, placed)
            for oldest in list(self._mentions)[:-_CACHED_FILES]:
                self.forget_file(oldest)
        return known

    def naming(self, snapshot: Snapshot, path: str, symbol: str | None) -> list[Note]:
        """Return all the notes on one symbol, of which `mentions` keeps only the best."""
        if (found := self.mentions(snapshot, path)).lacks_older_work:
            found = self._current_mentions(snapshot, path)
        keys = found.ids.get(symbol, {})
        linked = (self.links(note, path) for note in snapshot.select(selections.by_keys, keys))
        named = (note for note, links in linked if CodeLink(path, symbol) in links)
        return [self.current_work.judged(snapshot, note, (path, symbol)) for note in named]

    def forget_file(self, path: str) -> None:
        self._mentions.pop(path, None)

    def catch_up(self, snapshot: Snapshot) -> bool:
        """Redo what `mentions` put off, and follow moved pins. Tell whether anything changed."""
        with self._catching_up:  # or two threads would each place the same file
            pin_paths, history = dict(self._pinned.found_in), self.code.history
            history.catch_up()
            changed, self._history_version = (
                history.version != self._history_version,
                history.version,
            )
            for note in self.pinned_notes(snapshot):
                self._wait_for_hover()
                self.pin_location(note)
            for path, known in list(self._mentions.items()):
                if known.seconds > _TOO_SLOW_FOR_A_KEYSTROKE:
                    changed |= self._current_mentions(snapshot, path, is_awaited=False) is not known
                elif known.snapshot is not snapshot:
                    self.forget_file(path)
                elif changed:  # one answer leads to the next question
                    self._current_mentions(snapshot, path, is_awaited=False)
            self._kept = None, {}  # a pin may have come from another file
            # An edit to a file that is not open, as by an agent, can make a note stale.
            texts, self._texts_version = self._texts_version, self.code.catalog.state().texts
            return changed or pin_paths != self._pinned.found_in or texts != self._texts_version
