"""Gives each document its id, and finds the ids that it had before its file was renamed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from daimon_ls.code.documents.document import Document, Kind
from daimon_ls.model.keys import digest
from daimon_ls.model.notes import DOCUMENT_ID_START


def ids_of(documents: list[tuple[str, Kind, str]]) -> Iterator[str]:
    """Yield an id for each path, kind and title. The title counts only where a file has several."""
    in_file = Counter(path for path, _, _ in documents)
    seen: Counter[str] = Counter()
    for path, kind, title in documents:
        name = path
        if kind == "passage" or in_file[path] > 1:
            name += f"\0{title}"
            seen[name] += 1
            name += f"\0{seen[name]}"
        yield DOCUMENT_ID_START + digest(name, 12)


def former_ids(documents: Iterable[Document], newest_paths: Mapping[str, str]) -> dict[str, str]:
    """Map the id that a document had under each earlier path to the id that it has now."""
    by_path = defaultdict(list)
    for document in documents:
        by_path[document.path].append(document)
    found: dict[str, str] = {}
    for old, new in newest_paths.items():
        if moved := by_path.get(new):
            before = ids_of([(old, one.kind, one.title) for one in moved])
            found.update(zip(before, (one.item_id for one in moved), strict=True))
    return found
