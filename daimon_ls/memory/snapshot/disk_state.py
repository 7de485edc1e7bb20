"""What was read from disk for one snapshot."""

from typing import NamedTuple

from daimon_ls.index.changes import Wanted
from daimon_ls.model.formats import names
from daimon_ls.model.people import Rename
from daimon_ls.store.layout import Folder
from daimon_ls.store.ledgers import Ledgers, Published
from daimon_ls.team.scope.reads import ReadScope


class DiskState(NamedTuple):
    folders: list[Folder]
    ledgers: Ledgers
    scope: ReadScope
    own_slugs: frozenset[str]  # the names of the reader's folders, in every spelling
    renames: tuple[Rename, ...] = ()
    is_team_view: bool = False  # see `as_team_sees_it`
    skipped: tuple[Folder, ...] = ()  # other projects; `folders` has only what bears on this one

    @property
    def forgotten(self) -> frozenset[str]:
        return self.ledgers.forgotten(self.own_slugs)

    def to_index(self, *, thorough: bool = False) -> Wanted:
        return Wanted(self.folders, self.forgotten, bool(self.skipped), thorough)

    @property
    def own_published(self) -> list[Published]:
        """Return the ledgers in the user's own folders in every sidecar."""
        return [one for one in self.ledgers.published if one.folder.author in self.own_slugs]

    def as_team_sees_it(self) -> "DiskState":
        """Return only what the team's repository holds, for a reader who wrote none of it.

        This machine's ledgers still withhold, but they no longer resolve or confirm anything.
        """
        local = [
            one._replace(
                events=one.events._replace(rows=[]),  # its forgets are already folded
                confirmations=one.confirmations._replace(rows=[]),
            )
            for one in self.ledgers.local
        ]
        published = [one for one in self.ledgers.published if one.folder.in_clone]
        stated = ((one.folder.author or "", row) for one in published for row in one.names)
        return DiskState(
            [folder for folder in self.folders if folder.in_clone],
            Ledgers(local, published),
            self.scope,
            frozenset(),
            tuple(sorted(names.agreed(stated))),
            is_team_view=True,
            skipped=self.skipped,
        )
