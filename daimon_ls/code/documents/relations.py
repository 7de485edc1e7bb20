"""Compares the files with each other: which record replaces which, and which rules are copies."""

from collections.abc import Callable, Iterable, Mapping

from daimon_ls.code.documents.document import Document, DocumentText
from daimon_ls.code.documents.entries import Entry, Reading
from daimon_ls.code.documents.ids import ids_of
from daimon_ls.code.text.patterns import folders_of

_Key = tuple[str, int]  # a document's path and line


def relate(
    readings: Mapping[str, Reading],
    links: Mapping[str, str],
    load_text: Callable[[str], DocumentText],
) -> list[Document]:
    """Return the documents of all files, by path and line. `links` gives each link's target."""
    records, others = [], []
    # Of several copies the first is shown, which should be a real file and have a scope.
    for path in sorted(readings, key=lambda one: (bool(links.get(one)), one.startswith("."), one)):
        for entry in readings[path].entries:
            if entry.kind != "record":
                others.append((path, entry))
            elif links.get(path) not in readings:
                records.append((path, entry))
    successors = _successors(records)
    found: list[tuple[str, Entry, str | None, tuple[str, ...]]] = []
    for path, entry in records:
        successor = successors.get((path, entry.line)) if successors else None
        entry = entry._replace(status="replaced") if successor else entry
        found.append((path, entry, successor, ()))
    found += [(*first, None, copies) for first, copies in _without_copies(others, readings)]
    found.sort(key=lambda one: (one[0], one[1].line))
    ids = ids_of([(path, entry.kind, entry.title) for path, entry, _, _ in found])
    return [
        Document(item_id, path, *entry[:8], successor, copies, entry.fingerprint, load_text)
        for item_id, (path, entry, successor, copies) in zip(ids, found, strict=True)
    ]


def _successors(records: list[tuple[str, Entry]]) -> dict[_Key, str]:
    """Return the path of each replaced record's successor, whichever of the two says so."""
    speaking = [(path, entry) for path, entry in records if entry.replaced_by or entry.replaces]
    wanted = {
        n for _, e in speaking for one in (*e.replaced_by, *e.replaces) for n in one.split("\n")
    }
    named: dict[str, list[_Key]] = {}
    for path, entry in records if speaking else ():
        for name in wanted.intersection((f"/{path}", *entry.names)):
            named.setdefault(name, []).append((path, entry.line))

    def find(source: _Key, names: Iterable[str]) -> _Key | None:
        for name in names:
            if found := _nearest(source, named.get(name, []), is_number="#" in name):
                return found
        return None

    successors = {}
    for path, entry in speaking:
        if found := find((path, entry.line), entry.replaced_by):
            successors[path, entry.line] = found[0]
    for path, entry in speaking:
        # A proposal has replaced nothing yet, and a rejected one never will.
        if entry.status == "standing" or entry.replaced_by:
            for names in entry.replaces:
                if found := find((path, entry.line), names.split("\n")):
                    successors.setdefault(found, path)
    return successors


def _nearest(source: _Key, candidates: list[_Key], is_number: bool) -> _Key | None:
    """Return the one candidate that is nearest to the source, or None if that is in doubt."""
    own = set(folders_of(source[0]))

    def distance(key: _Key) -> int:
        return -1 if key[0] == source[0] else len(own.symmetric_difference(folders_of(key[0])))

    ranked = sorted((distance(key), key) for key in candidates[:100] if key != source)
    if not ranked or (len(ranked) > 1 and ranked[0][0] == ranked[1][0]):
        return None
    # Each folder of records has its own numbers, though it may have subfolders such as `archive`.
    return None if is_number and ranked[0][0] > 2 else ranked[0][1]


def _without_copies(
    entries: list[tuple[str, Entry]], readings: Mapping[str, Reading]
) -> list[tuple[tuple[str, Entry], tuple[str, ...]]]:
    """Return each rule and passage once, with the hosts and scopes and paths of all its copies."""
    importers: dict[str, list[str]] = {}
    for path, reading in readings.items():
        for imported in reading.imports:
            importers.setdefault(imported, []).append(path)
    groups: dict[str, list[tuple[str, Entry]]] = {}
    for path, entry in sorted(entries, key=lambda one: one[1].kind != "rule"):
        key = next((name for name in entry.names if name in groups), entry.names[0])
        if key in groups and not _can_join(groups[key][0][1], entry):
            key += " ".join(entry.scope)
        groups.setdefault(key, []).append((path, entry))
    found: list[tuple[tuple[str, Entry], tuple[str, ...]]] = []
    for group in groups.values():
        path, entry = group[0]
        if len(group) == 1 and path not in importers:
            found.append((group[0], ()))
            continue
        paths = [one for one, _ in group]
        importing = [importer for one in paths for importer in importers.get(one, ())]
        hosts = {host for one in (*paths, *importing) for host in readings[one].hosts}
        scope = dict.fromkeys(pattern for _, copy in group for pattern in copy.scope)
        copies = {*paths, *(one for one in importing if not readings[one].entries)} - {path}
        entry = entry._replace(hosts=tuple(sorted(hosts)), scope=tuple(scope))
        found.append(((path, entry), tuple(sorted(copies))))
    return found


def _can_join(first: Entry, second: Entry) -> bool:
    """Tell whether one list of patterns can stand for both scopes, which an exclusion prevents."""
    patterns = (*first.scope, *second.scope)
    return first.scope == second.scope or not any(one.startswith("!") for one in patterns)
