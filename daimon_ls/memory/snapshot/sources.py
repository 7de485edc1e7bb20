"""Decides which sources a reader may see, whose each is, and which are their author's latest.

A source is what one author wrote from one checkout into one folder.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from daimon_ls.index.queries import Row, SourceRow
from daimon_ls.memory.snapshot.disk_state import DiskState
from daimon_ls.memory.snapshot.other_projects import Borrowed
from daimon_ls.model.formats.provenance import Provenance
from daimon_ls.model.notes import NoteKey
from daimon_ls.model.path_names import UNKNOWN_AUTHOR
from daimon_ls.model.people import Rename, is_filed_under, person_key, same_people
from daimon_ls.model.printable import encodable
from daimon_ls.model.redaction import redact
from daimon_ls.store import layout
from daimon_ls.store.layout import Folder
from daimon_ls.team.scope.reads import ReadScope


class Person:
    """One author in one project, whose notes may lie in several folders."""

    def __init__(
        self, key: str, project: str | None, project_key: str, is_borrowed: bool = False
    ) -> None:
        self.key, self.project = key, project
        self.project_key = project_key  # empty for this project, as in `NoteKey`
        self.is_borrowed = is_borrowed  # of another project, of which only a few notes are read
        self.name = ""
        self.newest = 0.0  # the order of their last checkpoint
        self.updated = 0.0
        self.folders: set[str] = set()
        self.source_ids: list[int] = []


class Writer(NamedTuple):
    """Somebody who has written to the team, in any project."""

    name: str
    names: set[str]
    updated: float


class People:
    """Who wrote what. The name in a checkpoint tells apart two people who share a folder."""

    def __init__(
        self, author: str, disk: DiskState, sources: list[tuple[SourceRow, Folder]]
    ) -> None:
        own_slugs, self._scope, self._sources = disk.own_slugs, disk.scope, sources
        self.author, self.me, self.own_slugs = author, person_key(author), own_slugs
        self._same = same_people(disk.renames)
        self._keys = {
            key: self.me if self.me in (keys := set(map(person_key, names))) else min(keys)
            for key, names in self._same.items()
        }
        self._present_names = self._latest_names(disk.renames) if disk.renames else {}
        self._own_names = {self.me, *(self.key(s.author) for s, f in sources if not f.sidecar)}
        self._names: dict[str, dict[str, str]] = defaultdict(dict)  # by folder, then by person
        written_as = {(row.author, f.author) for row, f in sources if f.sidecar != layout.MIRROR}
        for name, folder in sorted(
            (name, folder) for name, folder in written_as if name and folder
        ):
            if is_filed_under(name, folder):
                self._names[folder][self.key(name)] = name
        for folder in own_slugs:
            self._names[folder][self.me] = author

    def _latest_names(self, renames: Iterable[Rename]) -> dict[str, str]:
        """Return the name that each renamed person took or wrote under last."""
        used = [(rename.order / 1e9, redact(rename.now)) for rename in renames]
        used += [(row.updated, row.author) for row, _ in self._sources]
        renamed = (name for _, name in sorted(used) if person_key(name) in self._same)
        latest = {self.key(name): name for name in renamed}
        return latest | {self.me: self.author} if self.me in latest else latest

    def key(self, name: str) -> str:
        """Return the key of the person who has, or once had, that name."""
        key = person_key(name)
        return self._keys.get(key, key)

    def present_name(self, name: str) -> str:
        return self._present_names.get(self.key(name), name) if self._present_names else name

    def names_of_user(self) -> set[str]:
        return {self.author, *self._same.get(self.me, ())}

    def other_local_names(self) -> list[str]:
        """Return the names, not the user's, that this machine has written under in this project.

        A name that the user has only in another project may be kept apart on purpose.
        """
        local = ((row, f) for row, f in self._sources if f.is_local and row.author)
        others = ((row, f) for row, f in local if self.key(row.author) != self.me)
        return sorted({row.author for row, f in others if self._scope.covers(f, row.written, True)})

    @cached_property
    def writers(self) -> dict[str, Writer]:
        """Return everybody who has written to a team of this project's, by their key."""
        shared = [(row, folder) for row, folder in self._sources if folder.in_clone]
        teams = {folder.sidecar for _, folder in shared}
        if len(teams) > 1:
            teams = {folder.sidecar for _, folder in shared if self._scope.holds(folder)}
        found: dict[str, Writer] = {}
        for row, folder in sorted(shared, key=lambda pair: pair[0].updated):
            if folder.sidecar in teams:
                key = self.who(row.author, folder)
                name = row.author if self.key(row.author) == key else self.name_of(folder)
                name = self.present_name(encodable(name))
                found[key] = Writer(
                    name, {name, *map(redact, self._same.get(key, ()))}, row.updated
                )
        return found

    def teammates_names(self) -> dict[str, str]:
        """Return each name that a teammate has had, with the one that they have now."""
        others = (writer for key, writer in self.writers.items() if key != self.me)
        return {name: writer.name for writer in others for name in writer.names}

    def who(self, author_name: str, folder: Folder) -> str:
        """Return a checkpoint's person key. A name that does not fit its folder is ignored."""
        if folder.author is None:
            return self.key(author_name or UNKNOWN_AUTHOR)
        names = self._names.get(folder.author, {})
        if self.key(author_name) in names or (
            author_name and is_filed_under(author_name, folder.author)
        ):
            return self.key(author_name)
        return (
            self.me
            if folder.author in self.own_slugs
            else min(names or [person_key(folder.author)])
        )

    def name_of(self, folder: Folder) -> str:
        return min(self._names.get(folder.author or "", {}).values(), default=folder.author or "")

    def is_namesake(self, author_name: str | None, folder: Folder) -> bool:
        """Tell whether a file in one of the user's folders was written by somebody else."""
        name = author_name or ""
        fits = bool(name and folder.author and is_filed_under(name, folder.author))
        return fits and self.key(name) not in self._own_names

    def shared_folders(self) -> dict[str, list[str]]:
        """Return each folder that several people write to, with their names."""
        shared = {folder: names for folder, names in self._names.items() if len(names) > 1}
        return {folder: sorted(names.values()) for folder, names in shared.items()}

    def warning(self) -> str | None:
        """Return a warning if the user shares a folder with somebody else."""
        shared = self.shared_folders()
        names = {name for folder in self.own_slugs for name in shared.get(folder, ())}
        if others := sorted(names - {self.author}):
            return (
                f"{' and '.join(others)} has the same folder in the team's repository as you, "
                f"{self.author}, and daimon takes you for one person; if you are, use one name "
                "everywhere, and if not, set DAIMON_AUTHOR to a name with other letters"
            )
        return None


class Source(NamedTuple):
    folder: Folder
    bucket: str  # as it is stored, and not redacted
    author: str
    newest: float
    own: bool
    person: Person
    is_latest: bool  # no checkpoint in the same place knew its last one
    written_as: str  # its author's name at the time


class Sources(dict[int, Source]):
    """The sources that the reader may see, by their number in the index."""

    def __init__(
        self,
        stored: list[tuple[SourceRow, Folder]],
        scope: ReadScope,
        people: People,
        admits: Callable[[Folder, bool], bool],
        borrowed: Borrowed,
    ) -> None:
        """Keep each source that `admits(folder, is_in_this_project)` accepts."""
        self.names, self.project = people, scope.name
        self.people: dict[tuple[str, str], Person] = {}  # by project key and person key
        self.borrowed_ids, self.teams = borrowed.ids, scope.teams
        self.own_order = 0.0  # of the user's last checkpoint here, even one that may not be seen
        logical = {
            _project_identity(row.written): folder.project
            for row, folder in stored
            if folder.project and (folder.author in people.own_slugs or any(row.written.repository))
        }
        admitted: dict[Person, list[tuple[SourceRow, Folder]]] = defaultdict(list)
        for row, folder in sorted(stored, key=lambda pair: pair[0].newest):
            who, home = people.who(row.author, folder), _project_identity(row.written)
            own = folder.is_local or who == people.me
            in_project = scope.covers(folder, row.written, own)
            if own and in_project:
                self.own_order = max(self.own_order, row.newest, row.stated)
            is_borrowed = folder in borrowed.folders and not in_project
            if admits(folder, in_project or is_borrowed):
                project = scope.name if in_project else folder.project or logical.get(home)
                project_key = "" if in_project else project or home or "unknown"
                key = project_key, who
                person = self.people.setdefault(key, Person(who, project, project_key, is_borrowed))
                person.folders |= people.own_slugs if own else {folder.author or ""}
                self._add(row, folder, person, own)
                admitted[person] += [] if folder.private else [(row, folder)]
        for number in chain.from_iterable(map(_followed, admitted.values())):
            self[number] = self[number]._replace(is_latest=False)

    def _add(self, row: SourceRow, folder: Folder, person: Person, own: bool) -> None:
        written_as = row.author or encodable(folder.author or UNKNOWN_AUTHOR)
        person.name = self.names.present_name(written_as)
        person.newest = person.newest if folder.private else row.newest
        person.updated = max(person.updated, row.updated)
        person.source_ids.append(row.id)
        bucket, is_latest = row.written.bucket, not folder.private
        self[row.id] = Source(
            folder, bucket, person.name, row.newest, own, person, is_latest, written_as
        )

    def own(self, sidecar: str | None = None) -> list[int]:
        """Return the numbers of the user's sources, everywhere or only in that sidecar."""
        return [
            n
            for n, s in self.items()
            if s.own and not s.person.is_borrowed and sidecar in (None, s.folder.sidecar)
        ]

    def holds(self, row: Row) -> bool:
        source = self.get(row.source)
        return source is not None and (
            not source.person.is_borrowed or row.item_id in self.borrowed_ids
        )

    def not_private(self, person: Person) -> list[int]:
        return [number for number in person.source_ids if not self[number].folder.private]

    def author_of(self, note: NoteKey) -> Person:
        return self.people[note.project, note.person]

    def latest(self, among: Iterable[int]) -> list[int]:
        """Return those of the sources whose last checkpoint no other has followed, newest first."""
        return sorted((n for n in among if self[n].is_latest), key=lambda n: -self[n].newest)


def _project_identity(written: Provenance) -> str:
    """Return what tells another project apart when it has no path in a sidecar."""
    return next(filter(None, written.repository), written.bucket)


def _followed(sources: list[tuple[SourceRow, Folder]]) -> Iterator[int]:
    """Yield those of one person's sources whose last checkpoint was known to a later one.

    Only one in the same place counts: a sidecar's copy lacks what stayed on its machine. daimon
    and earlier versions do not say what they knew, but they did know their own bucket.
    """
    places = {row.id: folder.sidecar for row, folder in sources}
    newest_in_bucket = {
        (folder.sidecar, row.written.bucket): row.newest  # the sources come oldest first
        for row, folder in sources
        if not (any(row.written.repository) or row.deferred)
    }
    for row, folder in sources:
        named = (places[other] for other in row.followers if other in places and other != row.id)
        after = newest_in_bucket.get((folder.sidecar, row.written.bucket), 0) > row.newest
        if after or folder.sidecar in named:
            yield row.id
