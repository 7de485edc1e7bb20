"""Reads the folders and ledgers that a snapshot is made from."""

from daimon_ls.index.schema import Index
from daimon_ls.memory.snapshot import other_projects, page_files
from daimon_ls.memory.snapshot.disk_state import DiskState
from daimon_ls.model.errors import Problem
from daimon_ls.model.formats import names
from daimon_ls.model.path_names import author_slug
from daimon_ls.model.people import folder_keys, person_key, same_people
from daimon_ls.settings import Settings
from daimon_ls.store import layout, ledgers
from daimon_ls.team.scope import folders as team_folders
from daimon_ls.team.scope import own_names
from daimon_ls.team.scope.project import Project
from daimon_ls.team.scope.reads import read_scope


class DiskReader:
    """Reads a ledger again only when it has changed. It is not thread-safe."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._ledgers = settings, ledgers.Reader()
        self.problems: list[Problem] = []  # of the folders, at the last read

    def read(self, project: Project, author: str, index: Index, *, whole: bool) -> DiskState:
        """Return what is on disk.

        Without `whole`, the other projects of a large clone give only the folders that bear on this
        one: the user's own, those with a ledger, and those with a note for other projects.
        """
        settings, scope, self.problems = self._settings, read_scope(self._settings, project), []
        folders, skipped, with_ledgers = team_folders.for_project(
            settings, lambda one: whole or scope.holds(one), self.problems
        )
        keys = folder_keys(author)
        listed = keys | self._keys_written_under() if skipped else keys
        if skipped:
            lending = index.run(lambda: other_projects.folders_that_may_lend(index))
            folders += layout.folders_of_people(skipped, listed, [*with_ledgers, *lending])
        read = self._ledgers.read(settings.checkpoint_dir, folders)
        page_files.empty_if_stale(settings, read)
        stated = ((one.folder.author or "", row) for one in read.published for row in one.names)
        renames = tuple(sorted({*names.agreed(stated), *own_names.renames(settings)}))
        keys = keys.union(*map(folder_keys, same_people(renames).get(person_key(author), ())))
        if skipped and keys - listed:
            folders = list(dict.fromkeys(folders + layout.folders_of_people(skipped, keys)))
        spellings = {f.author for f in folders if f.author and person_key(f.author) in keys}
        stores, own_slugs = layout.local_folders(settings.checkpoint_dir), {author_slug(author)}
        found = [*stores, *folders], read, scope, frozenset(own_slugs | spellings), renames
        return DiskState(*found, skipped=tuple(skipped))

    def _keys_written_under(self) -> set[str]:
        from daimon_ls.team.scope import authors

        return set(map(person_key, authors.writers(self._settings)))
