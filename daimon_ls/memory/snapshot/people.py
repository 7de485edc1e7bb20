"""Who wrote what. The name in a checkpoint tells apart two people who share a folder."""

from collections import defaultdict

from daimon_ls.index.queries import SourceRow
from daimon_ls.model.path_names import UNKNOWN_AUTHOR
from daimon_ls.model.people import is_filed_under, person_key
from daimon_ls.store import layout
from daimon_ls.store.layout import Folder


class People:
    def __init__(
        self, author: str, own_slugs: frozenset[str], sources: list[tuple[SourceRow, Folder]]
    ) -> None:
        self.author, self.me, self.own_slugs = author, person_key(author), own_slugs
        self._own_names = {self.me, *(person_key(s.author) for s, f in sources if not f.sidecar)}
        self._names: dict[str, dict[str, str]] = defaultdict(dict)  # by folder, then by person
        written_as = {(row.author, f.author) for row, f in sources if f.sidecar != layout.MIRROR}
        for name, folder in sorted(
            (name, folder) for name, folder in written_as if name and folder
        ):
            if is_filed_under(name, folder):
                self._names[folder][person_key(name)] = name
        for folder in own_slugs:
            self._names[folder][self.me] = author

    def who(self, author_name: str, folder: Folder) -> str:
        """Return a checkpoint's person key. A name that does not fit its folder is ignored."""
        if folder.author is None:
            return person_key(author_name or UNKNOWN_AUTHOR)
        names = self._names.get(folder.author, {})
        if person_key(author_name) in names or (
            author_name and is_filed_under(author_name, folder.author)
        ):
            return person_key(author_name)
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
        return fits and person_key(name) not in self._own_names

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
