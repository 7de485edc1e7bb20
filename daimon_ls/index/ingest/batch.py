"""Turns checkpoint files into rows. It needs no database, so worker processes can do it."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from daimon_ls.code.mentions.parse import mention_keys
from daimon_ls.index.ingest import load
from daimon_ls.index.ingest.load import CheckpointFile
from daimon_ls.index.ingest.merge import Draft, Link, Merger, Pin, full_kinds
from daimon_ls.index.ingest.notes import content_of, searchable, without_forgotten_triggers
from daimon_ls.index.ingest.work import Origins
from daimon_ls.model.formats.checkpoint import CARRY_DEFERRED, follows, text_field
from daimon_ls.model.formats.provenance import provenance_of
from daimon_ls.model.keys import digest
from daimon_ls.model.notes import KINDS, Json
from daimon_ls.model.redaction import redact
from daimon_ls.model.search.terms import terms_of_chunks

_KIND_NUMBERS = {kind: number for number, kind in enumerate(KINDS)}
_NAME_CHARS = 200


class File(NamedTuple):
    folder: int
    name: bytes
    signature: int
    source: int | None
    created: float
    order: float
    session: str | None
    problem: str | None
    full_kinds: int


@dataclass
class NewSource:
    folder: int
    writer: tuple[str | bool, ...]  # the columns of `sources` from `author` to `place`
    newest: float = 0.0
    updated: float = 0.0
    stated: float = 0.0
    follows: set[int] = field(default_factory=set)


# Plain tuples, since a named one costs several times as much to send between processes.
Findable = tuple[str, list[str]]  # terms and mention keys
NoteRow = tuple[
    int,  # its file, as a position in `Batch.files`
    int,  # kind
    float,  # first seen
    int,  # permanence
    int,  # position in the checkpoint
    int,  # the file that its content is from
    bool,  # whether that file stated it, rather than carried it
    tuple[Any, ...],  # `NoteContent`
    Findable | None,  # None when it was forgotten
    dict[str, Pin] | None,  # pins
    dict[Link, float] | None,  # links
]


class Batch(NamedTuple):
    files: list[File]
    sources: dict[int, NewSource]
    notes: dict[int, dict[str, NoteRow]]  # by source and item id
    words: list[str]
    origins: Origins


def _redacted_name(document: Json, key: str) -> str:
    return redact(text_field(document, key) or "").strip()[:_NAME_CHARS]


def prepare(
    checkpoint_files: list[CheckpointFile],
    forgotten: frozenset[str],
    team_dir: Path,
    with_search: bool,
) -> Batch:
    files: list[File] = []
    sources: dict[int, NewSource] = {}
    merger, origins = Merger(), Origins()
    for file, document, problem, created, order, stated in load.load(checkpoint_files, team_dir):
        name, number, session = os.fsencode(file.name), None, None
        if document is not None:
            writer = _writer_of(document)
            # Derived, so that an id held by another process never comes to mean another source.
            number = int(digest(f"{file.folder.path}\0{writer}"), 16) >> 17
            source = sources.setdefault(number, NewSource(file.folder_id, writer))
            source.newest, source.updated = max(source.newest, order), max(source.updated, created)
            source.stated = max(source.stated, stated)
            source.follows.update(follows(document))
            session = _redacted_name(document, "session_id") or redact(
                name[:-5].decode(errors="replace")
            )
            problem = merger.add(number, len(files), (order, name), created, document)
            origins.add(number, len(files), order, document)
        dates, full = (created, order), full_kinds(document) if document else 0
        files.append(
            File(file.folder_id, name, file.signature, number, *dates, session, problem, full)
        )
    chunks: set[str] = set()
    wanted = chunks if with_search else None
    notes = {
        source: {item_id: _note_row(draft, forgotten, wanted) for item_id, draft in drafts.items()}
        for source, drafts in merger.sources.items()
    }
    words = set(terms_of_chunks(chunks).split())
    return Batch(files, sources, notes, sorted(words), origins)


def _writer_of(document: Json) -> tuple[str | bool, ...]:
    """Return what identifies the checkpoint's source: its author and its checkout.

    Each checkpoint of a source knew the one before. One that could not read it starts a new source.
    """
    bucket, name, repository = provenance_of(document)
    deferred = document.get(CARRY_DEFERRED) is True
    return _redacted_name(document, "author"), deferred, bucket, name, *repository


def _note_row(draft: Draft, forgotten: frozenset[str], chunks: set[str] | None) -> NoteRow:
    """Return the row for a note, and add the words of its text to `chunks` unless that is None."""
    content, found = content_of(draft.item, forgotten), None
    if content.text is not None:
        terms = ""
        if chunks is not None:
            pieces = searchable(content.text, content.because, content.quote).split()
            chunks.update(pieces)
            terms = terms_of_chunks(pieces)
        found = terms, list(mention_keys(content.text))
    if forgotten and draft.pins and "scope" in draft.pins:
        stated, held, body = draft.pins.pop("scope")
        if content.text is not None:
            draft.pins["scope"] = stated, held, without_forgotten_triggers(body, forgotten)
    head = draft.file, _KIND_NUMBERS[draft.kind], draft.first_seen, draft.permanence, draft.position
    is_stated = draft.content_version[0]
    return *head, draft.content_file, is_stated, tuple(content), found, draft.pins, draft.links
