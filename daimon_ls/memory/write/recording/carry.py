"""Chooses what a new checkpoint repeats from the last one, since daimon's brief reads only one."""

from collections.abc import Callable, Collection
from functools import cached_property
from pathlib import Path

from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.model.fold import may_supersede
from daimon_ls.model.formats import applies_to, checkpoint
from daimon_ls.model.formats.new_checkpoint import NEVER_PRUNED, Statement, statement
from daimon_ls.model.keys import value_key
from daimon_ls.model.notes import Json, Note, as_code_ref
from daimon_ls.store import checkpoints

CARRIED_KINDS = ("question", "decision", "uncertainty")

Carried = list[tuple[str, Json]]  # each item with its kind


class Previous:
    """The author's last checkpoints in the project, from every worktree and machine."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.last = snapshot.stored.last_checkpoints()
        self._cleaned = snapshot.stored.privacy_filter.cleaned
        self._documents: dict[Path, Json] = {}

    def _read(self, paths: list[Path]) -> list[Json]:
        # The local copy is the whole one, so it comes before a sidecar's of the same name.
        local = {folder.path for folder in self.snapshot.disk.folders if folder.is_local}
        paths = sorted(paths, key=lambda path: path.parent not in local)
        for path in paths:
            if path not in self._documents:
                self._documents[path] = checkpoints.read_or_none(path) or {}
        return [self._documents[path] for path in paths]

    @cached_property
    def notes(self) -> list[tuple[Note, Json]]:
        found: dict[str, tuple[Note, Json]] = {}
        for document in (each for paths in self.last.values() for each in self._read(paths)):
            for kind, item in checkpoint.items(document):
                item_id = checkpoint.id_of(kind, item)
                if item_id not in found and (cleared := self._cleaned(kind, item)):
                    for note in self.snapshot.by_id(item_id, own=True):
                        if note.current and note.item_id == item_id and not note.about:
                            found[item_id] = note, self._as_carried(note, cleared, document)
        return list(found.values())

    def by_statement(self) -> dict[Statement, Json]:
        return {statement(note.kind, item): item for note, item in self.notes}

    def carried(self, document: Json, kinds: Collection[str], most: int, *, lend: bool) -> Carried:
        """Return the unsettled notes that the new checkpoint neither restates nor replaces.

        With `lend`, those that it restates come first, so that it can take their reasons.
        """
        stated = {statement(*each) for each in checkpoint.items(document)}
        ids = {item.get("id") for _, item in checkpoint.items(document)}
        restated = [(note.kind, item) for note, item in self.notes if lend and note.item_id in ids]
        is_replaced = _superseded_by(document, self.snapshot.people.key)

        def is_restated(note: Note, item: Json) -> bool:
            # A pinned note can have the same words as another; see `same_words.py`.
            return note.item_id in ids or (statement(note.kind, item) in stated and not note.pin)

        live = [
            (note, item)
            for note, item in self.notes
            if not (note.is_settled or is_restated(note, item) or is_replaced(note))
        ]
        live.sort(key=lambda pair: ((pair[0].importance or 0) < NEVER_PRUNED, -pair[0].first_seen))
        by_kind = {kind: [pair for pair in live if pair[0].kind == kind] for kind in kinds}
        return restated + [
            (kind, item)
            for kind, pairs in by_kind.items()
            for item in _standing_first(pairs, 1 if kind == "topic" else most)
        ]

    def _as_carried(self, note: Note, item: Json, document: Json) -> Json:
        carried = {"trust": "inferred", "carried_from": document.get("session_id"), **item}
        if note.kind != "topic":
            carried["id"] = note.item_id
        # daimon drops a pin when it restates the note.
        if note.pin and (pins := self.snapshot.stored.authors_fields(note.identity).pins):
            carried["code_ref"] = as_code_ref(pins)
        if note.applies_to:  # and a scope
            scope = self.snapshot.stored.authors_fields(note.identity).applies_to
            carried[applies_to.KEY] = applies_to.as_stored(scope)
        return carried

    def as_shared(self, carried: Carried, sidecar: str) -> Carried:
        """Return the carried notes that the sidecar has, as it has them, so none is published."""
        shared = []
        for kind, item in carried:
            item_id = checkpoint.id_of(kind, item)
            documents = self._read(self.snapshot.stored.last_shared_in(sidecar, item_id))
            stored = (i for d in documents for k, i in checkpoint.items(d) if k == kind)
            same = next((i for i in stored if checkpoint.id_of(kind, i) == item_id), None)
            if same and (cleared := self._cleaned(kind, same)):
                origin = cleared.get("carried_from") or documents[0].get("session_id")
                named = cleared if kind == "topic" else cleared | {"id": item_id}
                shared.append((kind, {"trust": "inferred", **named, "carried_from": origin}))
        return shared


def _superseded_by(document: Json, person_key: Callable[[str], str]) -> Callable[[Note], bool]:
    by_agent: dict[str, bool] = {}  # for each id and key that a link names
    for _, item in checkpoint.items(document):
        for link in item.get("links") or ():
            whose = person_key(checkpoint.text_field(link, "whose") or document["author"])
            if link["type"] == "supersedes" and whose == person_key(document["author"]):
                names = link["target"], value_key(link["target"])
                by_agent.update(dict.fromkeys(names, "recorded_by" in item))

    def is_replaced(note: Note) -> bool:
        agent = by_agent.get(note.item_id, by_agent.get(note.value_key))
        if agent is None:
            return False
        return may_supersede(note.kind, note.standing, by_author=True, by_agent=agent)

    return is_replaced


def _standing_first(live: list[tuple[Note, Json]], most: int) -> list[Json]:
    """Choose `most` items, standing ones first. A third is kept for working notes, which lapse."""
    first = [at for at, (note, _) in enumerate(live) if note.standing][: most - most // 3]
    chosen = list(dict.fromkeys([*first, *range(len(live))]))[:most]
    return [live[at][1] for at in sorted(chosen)]
