"""What was read from disk for one snapshot."""

from typing import NamedTuple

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

    @property
    def forgotten(self) -> frozenset[str]:
        return self.ledgers.forgotten(self.own_slugs)

    @property
    def own_published(self) -> list[Published]:
        """Return the ledgers in the user's own folders in every sidecar."""
        return [one for one in self.ledgers.published if one.folder.author in self.own_slugs]
