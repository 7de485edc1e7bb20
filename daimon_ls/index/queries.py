"""Queries on the index. Rows may hold withheld notes, so only `memory.snapshot` may use them."""

import json
import os
from collections.abc import Generator, Iterable, Set
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from daimon_ls.index.schema import NEVER_LAPSES, TYPED, Index, ids_of_day
from daimon_ls.model.errors import Problem
from daimon_ls.model.events import StoredPin
from daimon_ls.model.formats import work
from daimon_ls.model.formats.checkpoint import same_moment
from daimon_ls.model.formats.provenance import Provenance, Repository
from daimon_ls.model.notes import KINDS, Work
from daimon_ls.model.printable import encodable
from daimon_ls.model.search.terms import parts_of


class Row(NamedTuple):
    id: int
    source: int
    item_id: str
    kind_number: int
    first_seen: float
    created: float
    order: float  # the place of its last checkpoint among its author's checkpoints
    permanence: int
    position: int
    session: str
    keys: str
    side_keys: str | None
    flags: int
    importance: int | None
    text: str | None  # None when it was forgotten
    because: str | None
    quote: str | None
    stated_by: str | None
    role: str | None
    about: str | None
    versions: str | None  # JSON, on an edit
    stated: float  # the order of the last checkpoint that stated it; 0 if it was only carried
    origin: str | None  # JSON: the files in progress when it was first stated

    @property
    def kind(self) -> str:
        return KINDS[self.kind_number]

    @property
    def value_key(self) -> str:
        """Return the value key of the text as it is shown."""
        return self.keys[:16]


Rows = Generator[Row, None, None]


class SourceRow(NamedTuple):
    id: int
    folder: str
    author: str  # empty when its checkpoints name none
    deferred: bool  # its checkpoints could not read the earlier ones
    written: Provenance
    newest: float  # the order of its last checkpoint
    updated: float
    stated: float  # the latest date that any of its checkpoints claims
    followers: list[int]  # the sources with a checkpoint that knew its last one


SELECT = (
    "SELECT n.id, n.source, item_id, kind, first_seen, f.created, f.ordinal, permanence, position,"
    " f.session, keys, side_keys, flags, importance, text, because, quote, stated_by, role, about,"
    " versions, n.stated, (SELECT json_array(o.stated, body, names)"
    "  FROM origins o JOIN works USING (file) WHERE o.note = n.id)"
)
_FILE = "CROSS JOIN files f ON f.id = n.file"


def among(numbers: Iterable[int]) -> str:
    return f"({','.join(map(str, numbers))})"


def _rows(index: Index, rest: str, *values: object) -> list[Row]:
    return list(map(Row._make, index.all(f"{SELECT} {rest}", values)))


def _rows_in(index: Index, sources: Iterable[int], condition: str, *values: object) -> list[Row]:
    where = f"n.source IN {among(sources)} AND {condition}"
    return _rows(index, f"FROM notes n {_FILE} WHERE {where}", *values)


def lazy_rows(index: Index, rest: str, *values: object) -> Rows:
    """Yield rows as they are read. A caller that stops early must close the iterator."""
    with index.cursor(f"{SELECT} {rest}", values) as cursor:
        yield from map(Row._make, cursor)


def sources(index: Index, folders: Iterable[Path | str]) -> list[SourceRow]:
    """Return the sources in those folders, in the order of their ids."""
    found = index.for_paths(
        "SELECT s.id, path, author, deferred, bucket, checkout_name, origin, clone, place, newest,"
        " updated, stated,"
        " (SELECT json_group_array(source) FROM follows WHERE newest_us = s.newest_us)"
        " FROM folders f CROSS JOIN sources s ON s.folder = f.id",
        folders,
    )
    return list(map(_source_row, sorted(found, key=itemgetter(0))))


def folders_of(index: Index, numbers: Iterable[int]) -> list[Path]:
    joined = "json_each(?) CROSS JOIN sources s ON s.id = value CROSS JOIN folders f"
    query = f"SELECT DISTINCT f.path FROM {joined} WHERE f.id = folder"
    return [Path(os.fsdecode(path)) for (path,) in index.all(query, (json.dumps(list(numbers)),))]


def _source_row(columns: Any) -> SourceRow:
    number, path, author, deferred, bucket, name, *repository = columns[:9]
    written = Provenance(bucket, name, Repository(*repository))
    dates, followers = columns[9:12], json.loads(columns[12]) if columns[12] != "[]" else []
    row = number, os.fsdecode(path), author, deferred, written, *dates, followers
    return SourceRow._make(row)


def problems(index: Index) -> list[Problem]:
    found = index.all(
        "SELECT path, name, problem FROM files JOIN folders ON folders.id = folder"
        " WHERE problem IS NOT NULL ORDER BY path, name"
    )
    return [Problem(os.fsdecode(os.path.join(path, name)), why) for path, name, why in found]


def by_source_and_id(index: Index, pairs: list[tuple[int, str]]) -> list[Row]:
    if not pairs:
        return []
    joined = f"FROM json_each(?) p CROSS JOIN notes n {_FILE}"
    where = "n.source = json_extract(p.value, '$[0]') AND item_id = json_extract(p.value, '$[1]')"
    return _rows(index, f"{joined} WHERE {where}", json.dumps(pairs))


def by_item_ids(
    index: Index, in_sources: Iterable[int], item_ids: Iterable[str], *, untyped: bool = False
) -> list[Row]:
    """Return the rows with those ids. `untyped` leaves out the notes that a person typed."""
    pairs = "json_each(?) s CROSS JOIN json_each(?) i CROSS JOIN notes n"
    where = "n.source = s.value AND item_id = i.value"  # one statement, which is compiled once
    if untyped:
        where += f" AND permanence != {TYPED}"
    wanted = json.dumps(list(in_sources)), json.dumps(list(item_ids))
    return _rows(index, f"FROM {pairs} {_FILE} WHERE {where}", *wanted)


def by_id_prefix(index: Index, in_sources: Iterable[int], prefix: str) -> list[Row]:
    return _rows_in(index, in_sources, "item_id >= ? AND item_id < ? || 'z'", prefix, prefix)


def stated_since(index: Index, in_sources: Iterable[int], moment: float) -> list[Row]:
    return _rows_in(index, in_sources, "first_seen >= ?", moment)


def forgotten(index: Index, in_sources: Iterable[int]) -> list[Row]:
    return _rows_in(index, in_sources, "text IS NULL")


def replies_and_answers(index: Index, in_sources: Iterable[int]) -> list[Row]:
    return _rows_in(index, in_sources, "role IS NOT NULL")


def by_key(index: Index, in_sources: Iterable[int], key: str) -> list[Row]:
    return _rows_in(index, in_sources, "instr(keys, ?)", key)


def by_side_key(index: Index, in_sources: Iterable[int], key: str) -> list[Row]:
    return _rows_in(index, in_sources, "instr(side_keys, ?)", key)


def held_at(index: Index, source: int, order: float, kinds: Iterable[str]) -> list[Row]:
    """Return the source's notes of those kinds whose last checkpoint has that order."""
    joined = "FROM files f CROSS JOIN notes n ON n.file = f.id"
    where = f"f.source = ? AND ordinal IN (?, ?) AND kind IN {among(map(KINDS.index, kinds))}"
    return _rows(index, f"{joined} WHERE {where}", source, *same_moment(order))


def with_full_checkpoints(index: Index, in_sources: Iterable[int]) -> set[int]:
    """Return those of the sources that have a checkpoint with no room for some kind of note."""
    is_full = "SELECT 1 FROM files INDEXED BY files_full WHERE source = value AND full_kinds"
    query = f"SELECT value FROM json_each(?) WHERE EXISTS ({is_full})"
    return {number for (number,) in index.all(query, (json.dumps(list(in_sources)),))}


def next_was_full(index: Index, in_sources: Iterable[int], row: Row) -> bool:
    """Tell whether the checkpoint after the last that holds the row had no room for its kind."""
    following = (
        "SELECT id FROM files WHERE source = s.value AND ordinal > ? ORDER BY ordinal LIMIT 1"
    )
    found = index.all(
        f"SELECT full_kinds FROM json_each(?) s CROSS JOIN files f ON f.id = ({following})"
        " ORDER BY ordinal, full_kinds DESC LIMIT 1",
        (json.dumps(list(in_sources)), row.order),
    )
    return bool(found and found[0][0] >> row.kind_number & 1)


def left_out(index: Index, in_sources: Iterable[int]) -> list[Row]:
    """Return the rows that were last held by the checkpoint before one that was full."""
    sources = among([-1, *in_sources])
    before = "SELECT max(ordinal) FROM files WHERE source = s.id AND ordinal < filled.ordinal"
    joined = (
        "FROM files filled INDEXED BY files_full CROSS JOIN sources s"
        f" CROSS JOIN files f ON f.source = s.id AND f.ordinal = ({before})"
        " CROSS JOIN notes n ON n.file = f.id"
    )
    where = f"""filled.source IN {sources} AND filled.full_kinds AND s.id IN {sources}
                AND filled.full_kinds >> kind & 1"""
    return _rows(index, f"{joined} WHERE {where}")


def never_lapsing(index: Index, in_sources: Iterable[int], least: int = NEVER_LAPSES) -> list[Row]:
    """Return the notes whose permanence is at least `least`, apart from replies."""
    joined = f"FROM json_each(?) s CROSS JOIN notes n INDEXED BY notes_lasting {_FILE}"
    where = """n.source = s.value AND permanence AND permanence >= ?
               AND ifnull(role, 'answers') = 'answers'"""
    return _rows(index, f"{joined} WHERE {where}", json.dumps(sorted(in_sources)), least)


def typed_ids(index: Index, in_sources: Iterable[int]) -> list[str]:
    """Return the ids of the notes that a person typed, apart from topics and replies."""
    where = f"""source IN {among([-1, *in_sources])} AND permanence AND permanence = {TYPED}
                AND kind != {KINDS.index("topic")} AND ifnull(role, 'answers') = 'answers'"""
    query = f"SELECT json_group_array(item_id) FROM notes INDEXED BY notes_lasting WHERE {where}"
    return list(json.loads(index.all(query)[0][0]))


def files_before(index: Index, created: float) -> int:
    return int(index.all("SELECT count(*) FROM files WHERE created < ?", (created,))[0][0])


def checkpoint_paths(index: Index, in_sources: Iterable[int], order: float) -> list[Path]:
    return _checkpoints(index, in_sources, "ordinal IN (?, ?)", *same_moment(order))


def checkpoints_since(index: Index, in_sources: Iterable[int], order: float) -> list[Path]:
    return _checkpoints(index, in_sources, "ordinal >= ?", order)


def _checkpoints(
    index: Index, in_sources: Iterable[int], condition: str, *values: object
) -> list[Path]:
    found = index.all(
        "SELECT path, name FROM files JOIN folders ON folders.id = folder"
        f" WHERE source IN {among(in_sources)} AND {condition} ORDER BY ordinal DESC, name DESC",
        values,
    )
    return [Path(os.fsdecode(os.path.join(path, name))) for path, name in found]


def mentioning(index: Index, in_sources: Iterable[int], key: str) -> Rows:
    """Yield the notes that mention the name with that key, newest first."""
    joined = f"FROM mentions m CROSS JOIN notes n ON n.id = m.note {_FILE}"
    where = f"m.key = ? AND +n.source IN {among(in_sources)}"
    return lazy_rows(index, f"{joined} WHERE {where} ORDER BY m.note", key)


_MENTIONS = "mentions WHERE key IN (SELECT value FROM json_each(?))"


def mentioning_any(
    index: Index, in_sources: Iterable[int], keys: Iterable[str], item_ids: Iterable[str] | None
) -> Rows:
    """Yield the notes that have one of those mention keys, and one of the ids if any are given."""
    where = f"n.id IN (SELECT note FROM {_MENTIONS}) AND +n.source IN {among(in_sources)}"
    lists = [keys] if item_ids is None else [keys, item_ids]
    if item_ids is not None:
        where += " AND +item_id IN (SELECT value FROM json_each(?))"
    values = (json.dumps(list(one)) for one in lists)
    return lazy_rows(index, f"FROM notes n {_FILE} WHERE {where}", *values)


def count_mentions(index: Index, keys: Iterable[str], most: int) -> int:
    query = f"SELECT count(*) FROM (SELECT 1 FROM {_MENTIONS} LIMIT ?)"
    return int(index.all(query, (json.dumps(list(keys)), most))[0][0])


def matching(index: Index, condition: str, expression: str) -> Rows:
    """Yield the matches of a full-text query, newest first. `condition` is SQL on the note `n`."""
    joined = f"FROM search CROSS JOIN notes n ON n.id = search.rowid {_FILE}"
    where = f"search MATCH ? AND {condition}"
    return lazy_rows(index, f"{joined} WHERE {where} ORDER BY search.rowid", expression)


def typed_or_among(
    index: Index, in_sources: Iterable[int], notes: list[int], condition: str, expression: str
) -> Rows:
    """Do as `matching` does, for the typed notes and the given ones. All match no expression.

    Typed topics and replies are left out.
    """
    given = "SELECT value FROM json_each(?1)"
    if not expression:
        wanted = f"""SELECT id FROM notes INDEXED BY notes_lasting WHERE permanence
            AND permanence = {TYPED} AND source IN {among([-1, *in_sources])} UNION ALL {given}"""
    else:
        wanted = "SELECT rowid FROM typed WHERE typed MATCH ?2"
        if notes:
            wanted += " UNION ALL SELECT rowid FROM search WHERE search MATCH ?2"
            wanted += f" AND +rowid IN ({given})"
    is_note = f"kind != {KINDS.index('topic')} AND ifnull(role, 'answers') = 'answers'"
    where = f"({is_note} OR n.id IN ({given})) AND n.id IN ({wanted}) AND {condition}"
    values = [json.dumps(notes), *filter(None, [expression])]
    return lazy_rows(index, f"FROM notes n {_FILE} WHERE {where} ORDER BY n.id", *values)


def spelling(index: Index, in_sources: Iterable[int], phrase: Iterable[str]) -> Rows:
    """Yield the notes that contain every word of the phrase."""
    if expression := " AND ".join(f'"{part}"' for part in parts_of(" ".join(phrase)).split()):
        yield from matching(index, f"+n.source IN {among(in_sources)}", expression)


def containing(index: Index, condition: str, piece: str) -> Rows:
    """Yield the notes that contain the piece, newest first. Punctuation needs this scan."""
    fields = "text || ' ' || ifnull(because, '') || ' ' || ifnull(quote, '')"
    where = f"instr({fields}, ?) AND {condition}"
    return lazy_rows(index, f"FROM notes n NOT INDEXED {_FILE} WHERE {where} ORDER BY n.id", piece)


def pinned(index: Index, in_sources: Iterable[int]) -> list[Row]:
    where = (
        f"n.id IN (SELECT note FROM pins WHERE via != 'scope') AND +n.source IN {among(in_sources)}"
    )
    return _rows(index, f"FROM notes n {_FILE} WHERE {where}")


def pins(index: Index, notes: Iterable[int]) -> dict[int, dict[str, StoredPin]]:
    """Return the `pin`, the `anchor` and the `scope` of each of those notes that has any."""
    found: dict[int, dict[str, StoredPin]] = {}
    rows = index.all(
        "SELECT note, via, stated, held, body FROM json_each(?) CROSS JOIN pins ON note = value",
        (json.dumps(list(notes)),),
    )
    bodies = json.loads(f"[{','.join(row[-1] for row in rows)}]")
    for (note, via, stated, held, _), body in zip(rows, bodies, strict=True):
        found.setdefault(note, {})[via] = StoredPin(stated, held, body)
    return found


def _scoped(index: Index, condition: str, *values: object) -> list[Row]:
    where = f"n.id IN (SELECT note FROM scopes WHERE {condition})"
    return _rows(index, f"FROM notes n {_FILE} WHERE {where}", *values)


def with_paths(index: Index) -> list[Row]:
    return _scoped(index, "kind = 'path'")


def under_paths(index: Index, starts: Iterable[str], paths: Iterable[str]) -> list[Row]:
    """Return the notes with a path or pattern that has one of those starts, and may match."""
    condition = "kind = 'path' AND key IN (SELECT value FROM json_each(?)) AND instr(?, detail)"
    return _scoped(index, condition, json.dumps(list(starts)), encodable("\n".join(paths)))


def triggered_by(index: Index, text: str) -> list[Row]:
    return _scoped(index, "kind = 'when' AND instr(?, key)", encodable(text))


def has_scopes(index: Index, kind: str) -> bool:
    return bool(index.all("SELECT 1 FROM scopes WHERE kind = ? LIMIT 1", (kind,)))


def for_projects(index: Index) -> list[tuple[int, str, str]]:
    """Return the source, the id and the prefix of each note that is also for other projects."""
    joined = "scopes s CROSS JOIN notes n ON n.id = s.note"
    return index.all(f"SELECT source, item_id, key FROM {joined} WHERE s.kind = 'for'")


def linked_with(index: Index, item_ids: Iterable[str]) -> list[tuple[int, str]]:
    """Return the source and the id of each note that links to one of those ids."""
    joined = "json_each(?) j CROSS JOIN links l CROSS JOIN notes n ON n.id = l.note"
    query = f"SELECT source, item_id FROM {joined} WHERE l.target = j.value"
    return index.all(query, (json.dumps(list(item_ids)),))


def work_of(rows: Iterable[Row]) -> Work | None:
    """Return the earliest record of files in progress that any of the rows has."""
    if not (found := [json.loads(row.origin) for row in rows if row.origin]):
        return None
    _, body, names = min(found, key=itemgetter(0))
    return work.decode(body)._replace(names=names)


def filed_under(index: Index, key: str, notes: Set[int]) -> list[int]:
    """Return those of the notes that have that mention key, newest first."""
    query = "SELECT json_group_array(note) FROM mentions WHERE key = ?"
    return sorted(notes & set(json.loads(index.all(query, (key,))[0][0]))) if notes else []


def everything(index: Index, in_sources: Iterable[int]) -> Rows:
    return lazy_rows(index, f"FROM notes n {_FILE} WHERE +n.source IN {among(in_sources)}")


def working_on(index: Index, in_sources: Iterable[int], keys: Iterable[str]) -> Rows:
    """Yield the notes whose author had one of those files in progress, given by path hash."""
    stated = "SELECT note FROM json_each(?) j CROSS JOIN worked w ON w.key = j.value"
    where = f"n.id IN ({stated} JOIN origins USING (file)) AND +n.source IN {among(in_sources)}"
    return lazy_rows(index, f"FROM notes n {_FILE} WHERE {where}", json.dumps(list(keys)))


def stated_between(index: Index, in_sources: Iterable[int], first: float, last: float) -> Rows:
    """Yield the notes from that period that have no record of files in progress."""
    where = f"""n.id >= ? AND n.id < ? AND first_seen BETWEEN ? AND ?
                AND +n.source IN {among(in_sources)} AND n.id NOT IN (SELECT note FROM origins)"""
    span = ids_of_day(last).start, ids_of_day(first).stop, first, last
    return lazy_rows(index, f"FROM notes n {_FILE} WHERE {where}", *span)


def working_statements(
    index: Index, in_sources: Iterable[int], since: float
) -> list[tuple[int, str, float, str]]:
    """Return the source, id, last statement and session of each newer note that nobody typed."""
    return index.all(
        "SELECT n.source, item_id, n.stated, f.session"
        " FROM notes n CROSS JOIN files f ON f.id = content_file"
        f" WHERE n.id < ? AND first_seen >= ? AND n.stated AND +n.source IN {among(in_sources)}"
        f" AND permanence != {TYPED} AND ifnull(role, 'answers') = 'answers'",
        (ids_of_day(since).stop, since),
    )


def link_targets(index: Index) -> set[str]:
    """Return every id and value key that a link names."""
    return {target for (target,) in index.all("SELECT DISTINCT target FROM links")}


def link_targets_starting(index: Index, start: str) -> set[str]:
    query = "SELECT DISTINCT target FROM links WHERE target >= ? AND target < ? || 'z'"
    return {target for (target,) in index.all(query, (start, start))}


def links_from(index: Index, notes: Iterable[int]) -> dict[int, list[tuple[float, str, str]]]:
    """Return the date, the type and the target or the addressee of each link of those notes."""
    found: dict[int, list[tuple[float, str, str]]] = {}
    for note, stated, link_type, target in index.all(
        "SELECT note, stated, l.type, iif(l.type = 'to', whose, target)"
        " FROM json_each(?) j CROSS JOIN links l ON note = j.value",
        (json.dumps(list(notes)),),
    ):
        found.setdefault(note, []).append((stated, link_type, target))
    return found


class LinkRow(NamedTuple):
    row: Row  # of the note that has the link
    stated: float  # when it was last stated
    type: str
    target: str
    whose: str  # the name of the target's author; empty from daimon and earlier versions


def links_to(index: Index, targets: Iterable[str]) -> list[LinkRow]:
    """Return the links that name one of those ids or value keys, apart from edits."""
    joined = f"FROM json_each(?) j CROSS JOIN links l CROSS JOIN notes n ON n.id = l.note {_FILE}"
    where = "l.target = j.value AND l.type != 'edits'"
    query = f"{SELECT}, l.stated, l.type, l.target, l.whose {joined} WHERE {where}"
    found = index.all(query, (json.dumps(list(targets)),))
    return [LinkRow(Row._make(row[:-4]), *row[-4:]) for row in found]


def edits(index: Index) -> list[tuple[float, int, str, str, str]]:
    """Return each edit by a person, oldest first: its date, source, new id, old id and `whose`."""
    return index.all(
        "SELECT l.stated, source, item_id, target, whose"
        " FROM links l CROSS JOIN notes n ON n.id = l.note"
        f" WHERE type = 'edits' AND permanence = {TYPED} ORDER BY l.stated, item_id, target"
    )
