"""Lists the checkout's documents, and counts what they reach."""

from collections import Counter
from contextlib import suppress

from daimon_ls import __version__
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot import selections
from daimon_ls.model.briefs import DocumentCounts
from daimon_ls.model.keys import digest
from daimon_ls.model.notes import Note
from daimon_ls.system.state_files import StateFile


def located(memory: Memory) -> list[Note]:
    """Return every document in the order of their files, with its location."""
    return list(map(memory.placer.locate, memory.snapshot().select(selections.documents)))


def listing(memory: Memory) -> list[Note]:
    """Return every document as `located` does, and marked if it is stale."""
    return checked(memory, located(memory))


def standing(memory: Memory, since: float = 0) -> list[Note]:
    """Return the records and rules that stand, with their locations."""
    found = memory.snapshot().select(selections.documents)
    wanted = (note for note in found if note.standing and note.gets_a_lens)
    return [memory.placer.locate(note) for note in wanted if note.last_activity >= int(since)]


def checked(memory: Memory, notes: list[Note]) -> list[Note]:
    """Return the located notes, with each document marked if it is stale. This reads history."""
    if not any(note.document for note in notes):
        return notes
    from daimon_ls.memory.placement import documents

    files = memory.placer.code.present_files()
    return [documents.checked(memory.placer.code, note, files) for note in notes]


def counts(memory: Memory) -> DocumentCounts | None:
    """Count the documents, and the files that open records and rules are on. None is for none.

    Placing them all is slow, so the answer is kept for as long as nothing that it rests on changes.
    """
    snapshot = memory.snapshot()
    if not (documents := snapshot.select(selections.documents_digest)):
        return None
    code, name = memory.placer.code, f"counts-{digest(str(memory.project.root))}.json"
    files = code.present_files() if snapshot.select(selections.has_scoped_documents) else []
    if code.sources.buffers():
        return _counted(memory, files)
    cache = StateFile(memory.settings.cache_dir / "documents" / name, durable=False)
    key = digest(
        str((__version__, documents, snapshot.privacy_version, code.catalog.state(), files))
    )
    if (known := cache.read()).get("key") == key:
        return DocumentCounts(*known["counts"])
    found = _counted(memory, files)
    with suppress(OSError):
        cache.write({"key": key, "counts": found})
    return found


def _counted(memory: Memory, files: list[str]) -> DocumentCounts:
    from daimon_ls.memory.placement import documents

    notes = memory.snapshot().select(selections.documents)
    kinds = Counter(note.document.kind for note in notes if note.document)
    shown = [note for note in notes if note.is_open and note.gets_a_lens]
    reached = {link.path for note in shown for link in documents.links(memory.placer.code, note)}
    for note in (note for note in shown if note.is_broad):
        files = [path for path in files if path not in reached]
        reached.update(documents.covered(note, files))
    return DocumentCounts(kinds["record"], kinds["rule"], kinds["passage"], len(reached))
