"""Removes forgotten values from the user's own files. A teammate's are never rewritten."""

from collections.abc import Collection, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from daimon_ls.memory.memory import Memory
from daimon_ls.model.errors import BadInput, UserError, explain
from daimon_ls.model.formats import checkpoint
from daimon_ls.model.formats.ledger_folds import Reach
from daimon_ls.model.formats.provenance import Provenance, provenance_of
from daimon_ls.model.formats.scrub import keys_of, without_items, without_values
from daimon_ls.model.notes import Json
from daimon_ls.store import checkpoints, layout, local_ledgers
from daimon_ls.store.layout import Folder
from daimon_ls.system import files
from daimon_ls.team.scope import clones


class Request(NamedTuple):
    """What to erase. It is stored in the journal, so it holds only JSON's types."""

    keys: list[str]
    reach: Reach = "everywhere"
    spared: Collection[list[str]] = ()  # where the user shared a note that has the value


class Holdings(NamedTuple):
    """What the user's own files hold of a note that is about to be forgotten."""

    keys: set[str]  # of every text that its ids have had
    folders: list[Folder]  # the user's folders in sidecars that hold the value
    was_shared: bool  # a clone holds the note, or a remote did before the user left it
    shared_elsewhere: list[list[str]]  # for `Request.spared`


class Erased(NamedTuple):
    files: int
    unreadable: list[str]  # a line for each file of one's own that could not be checked
    failures: list[str]


def _own_folders(memory: Memory) -> list[Folder]:
    own = memory.own_authors()
    return [folder for folder in memory.snapshot().disk.folders if folder.author in own]


def _is_own(memory: Memory, folder: Folder, document: Json) -> bool:
    return not memory.snapshot().people.is_namesake(
        checkpoint.text_field(document, "author"), folder
    )


def _own_documents(memory: Memory) -> Iterator[tuple[Folder, Path, Json]]:
    for folder in (*layout.local_folders(memory.settings.checkpoint_dir), *_own_folders(memory)):
        for path in layout.checkpoint_files(folder.path):
            document = checkpoints.read_or_none(path)
            if document and _is_own(memory, folder, document):
                yield folder, path, document


def find(memory: Memory, keys: Collection[str], ids: Collection[str]) -> Holdings:
    """Return what the user's files hold of those values and ids. The index lacks older texts."""
    from daimon_ls.team.sync import pushed

    scope, pushed_names = memory.snapshot().disk.scope, pushed.to_any_remote(memory.settings)
    texts: set[str] = set()
    holding: dict[Folder, None] = {}
    elsewhere: set[Provenance] = set()
    was_shared = False
    for folder, path, document in _own_documents(memory):
        written, is_pushed = provenance_of(document), path.name in pushed_names
        in_project = scope.covers(folder, written, own=True)
        same = [i for k, i in checkpoint.items(document) if checkpoint.id_of(k, i) in ids]
        if in_project and same:
            texts.update(key for item in same for key in keys_of(item["text"]))
            is_stated = any("carried_from" not in item for item in same)
            was_shared = was_shared or folder.in_clone or (is_pushed and is_stated)
        if not (folder.sidecar or is_pushed):
            continue
        if not folder.sidecar:  # the local copy also carries notes that the pushed one did not
            document = without_items(document, lambda _, item: "carried_from" in item)
        if (in_project and same) or without_values(document, keys) != document:
            if folder.sidecar:
                holding[folder] = None
            if (folder.in_clone or is_pushed) and not in_project:
                elsewhere.add(written)
    spared = [[written.bucket, *written.repository] for written in elsewhere]
    return Holdings(texts, list(holding), was_shared, spared)


def _is_spared(document: Json, spared: Collection[list[str]]) -> bool:
    """Tell whether the checkpoint was written in one of those repositories."""
    bucket, _, repository = provenance_of(document)
    for other_bucket, *other in spared:
        if any(repository) and any(other):
            if any(part and part == same for part, same in zip(repository, other, strict=True)):
                return True
        elif bucket == other_bucket:  # daimon records only the path
            return True
    return False


def erase(memory: Memory, request: Request) -> Erased:
    """Remove the values. The sidecars come first, since they are what could be pushed."""
    from daimon_ls.team.sync import purge  # every write imports this module, and few erase

    keys, count, unreadable, failures = set(request.keys), 0, [], []

    def scrub(folder: Folder, paths: list[Path], scratch: Path | None = None) -> None:
        nonlocal count
        for path in paths:
            try:
                document = checkpoints.read(path)
            except BadInput as error:
                unreadable.append(f"could not check {path}: {error}")
                continue
            if folder.private or not _is_spared(document, request.spared):
                clean = without_values(document, keys)
                if clean != document and _is_own(memory, folder, document):
                    files.write_atomic(path, checkpoint.encode(clean), scratch=scratch)
                    count += 1

    settings = memory.settings
    for sidecar in _sidecars_within(memory, request.reach):
        folders = [folder for folder in _own_folders(memory) if folder.sidecar == sidecar.name]
        try:
            with clones.worktree_lock(sidecar):
                for folder in folders:
                    scrub(folder, layout.checkpoint_files(folder.path), layout.scratch_dir(sidecar))
                remove_temporary_files(layout.scratch_dir(sidecar))
            if sidecar in clones.all_clones(settings):
                purge.purge_forgotten(settings, sidecar)
        except (OSError, UserError) as error:
            failures.append(f"{clones.address_of(sidecar)} ({explain(error)})")
    for store in layout.local_folders(settings.checkpoint_dir):
        if request.reach == "private" and not store.private:
            continue
        scrub(store, layout.checkpoint_files(store.path))
        for directory in chain([store.path], layout.directories(store.path)):
            if pointers := layout.pointer_files(directory):
                with checkpoints.pointer_lock(directory):
                    scrub(store, pointers)
            local_ledgers.scrub(directory, keys)
            remove_temporary_files(directory)
    if request.reach != "everywhere":  # a tombstone makes the index do this by itself
        memory.scrub_index()
    return Erased(count, unreadable, failures)


def _sidecars_within(memory: Memory, reach: Reach) -> list[Path]:
    sidecars = layout.directories(memory.settings.team_dir)
    if reach == "unshared":
        return [sidecar for sidecar in sidecars if sidecar.name == layout.MIRROR]
    return sidecars if reach == "everywhere" else []


def remove_temporary_files(directory: Path) -> None:
    """Delete what a killed write left behind, which may hold a note. No write is running now."""
    for path in directory.glob(f".*{files.TEMPORARY_SUFFIX}"):
        path.unlink(missing_ok=True)
