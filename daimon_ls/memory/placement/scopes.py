"""Places broad notes: those on a file, a folder, a pattern or the whole repository."""

import os
from bisect import bisect_left
from collections.abc import Collection, Iterator
from itertools import islice, takewhile

from daimon_ls.code.code_index import CodeIndex
from daimon_ls.code.history import moves
from daimon_ls.code.history.past import when_stated
from daimon_ls.code.text import patterns
from daimon_ls.memory.placement import documents
from daimon_ls.memory.placement.current_work import CurrentWork
from daimon_ls.memory.snapshot import selections
from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.model.notes import REPOSITORY, AppliesTo, Location, Note
from daimon_ls.model.order import relevance

_CACHED_FILES = 40


class Scopes:
    def __init__(self, code: CodeIndex, current_work: CurrentWork) -> None:
        self._code, self._current_work = code, current_work
        self._cached: tuple[Snapshot, int, dict[str, list[Note]]] | None = None

    def _moves(self) -> patterns.Moves:
        return self._code.history.ask(moves.present_names) or {}

    def entry_for(self, scope: AppliesTo, path: str) -> str | None:
        """Return the narrowest path or pattern of the scope that covers the file, or None."""
        return patterns.matching_entry(scope, path, self._moves())

    def on_file(self, snapshot: Snapshot, path: str) -> list[Note]:
        """Return the broad notes that show on the file's first line, the narrowest first."""
        cached, version = self._cached, self._code.history.version
        if not (cached and cached[:2] == (snapshot, version) and len(cached[2]) < _CACHED_FILES):
            cached = self._cached = snapshot, version, {}
        if path not in cached[2]:
            cached[2][path] = self.on_files(snapshot, [path])
        return cached[2][path]

    def on_files(self, snapshot: Snapshot, paths: Collection[str]) -> list[Note]:
        """Return each broad note that covers any of the files, once, on the first that it covers.

        A note on the whole repository is on no file.
        """
        in_order = sorted(paths)
        covering = snapshot.select(selections.documents_covering, in_order)
        found = [documents.on_first_covered(note, in_order) for note in covering]
        if not snapshot.select(selections.has_broad_notes):
            return sorted(found, key=relevance)
        renamed = self._moves()
        starts = {start for path in paths for start in ("", path, *patterns.folders_of(path))}
        starts |= {old for old, new in renamed.items() if new in starts}
        for note in snapshot.select(selections.broad, starts, paths):
            scope = note.applies_to or AppliesTo()
            for path in self._candidates(scope, in_order):
                entry = patterns.matching_entry(scope, path, renamed)
                if entry not in (None, REPOSITORY):
                    where = Location(path, 1, 1, "scope", breadth=scope.breadth(entry or ""))
                    placed = note._replace(location=where)
                    found.append(self._current_work.judged(snapshot, placed, None))
                    break
        return sorted(found, key=relevance)

    def _candidates(self, scope: AppliesTo, files: list[str]) -> Iterator[str]:
        """Yield those of the sorted files that start as an entry of the scope does."""
        for entry in scope.paths:
            now = patterns.present_name(scope, entry, self._moves())
            for start in dict.fromkeys(map(scope.fixed_part, (now, entry))):
                yield from _starting_with(start, files)

    def files_in(self, scope: AppliesTo, files: list[str]) -> list[str]:
        return [path for path in files if self.entry_for(scope, path)]

    def places(self, note: Note) -> list[Location]:
        """Return a location for each path and pattern of the note. Only a file's has lines."""
        if note.document:
            return documents.scope_places(note)
        scope, found = note.applies_to or AppliesTo(), []
        for entry in scope.paths:
            if entry == REPOSITORY or (entry.startswith("!") and scope.is_pattern(entry)):
                continue
            now = patterns.present_name(scope, entry, self._moves())
            where = Location(now, None, None, "scope", breadth=scope.breadth(entry))
            is_pattern = scope.is_pattern(entry)
            if not self._has_files(scope, now, is_pattern):
                where = self._without_files(note, where, is_pattern)
            elif not (is_pattern or now.endswith("/")):
                where = where._replace(start=1, end=1)
            found.append(where)
        return found

    def location(self, note: Note) -> Location | None:
        """Return the narrowest place that has files. The note is lost only if all of them are."""
        places = [
            p for p in self.places(note) if not (note.is_repository_wide and p.drift != "none")
        ]
        return min(places, key=lambda p: (p.drift == "lost", p.drift, p.breadth), default=None)

    def _has_files(self, scope: AppliesTo, entry: str, is_pattern: bool) -> bool:
        if not (is_pattern or entry.endswith("/")):
            return os.path.lexists(self._code.root / entry)
        start = scope.fixed_part(entry) if is_pattern else entry

        def is_matched(files: list[str]) -> bool:
            under = _starting_with(start, files)
            return any(not is_pattern or patterns.matches(entry, path) for path in under)

        tracked = self._code.history.ask(moves.tracked_files) or []
        return is_matched(tracked) or is_matched(sorted(self._code.files()))

    def _without_files(self, note: Note, where: Location, is_pattern: bool) -> Location:
        """Return the place as lost, unless its files are yet to come or are in other projects."""
        ask_or = self._code.history.ask_or
        if note.applies_to and note.applies_to.projects:
            return where
        if is_pattern:
            is_lost = ask_or(False, moves.once_matched, where.path)
            return where._replace(drift="lost") if is_lost else where
        if ask_or(True, moves.may_not_have_arrived, where.path, when_stated(note)):
            return where._replace(drift="elsewhere", whereabouts="not in this checkout")
        return where._replace(drift="lost")


def _starting_with(start: str, files: list[str]) -> Iterator[str]:
    rest = islice(files, bisect_left(files, start), None)
    return takewhile(lambda path: path.startswith(start), rest)
