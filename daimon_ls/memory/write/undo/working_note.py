"""Brings back the working note that an undone Remember had restated.

The two are stored as one note, so taking the Remember back hides both. The working note is then
recorded again as it was last stated, which gives it a new id.
"""

from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.memory.write.acts import resolutions
from daimon_ls.memory.write.recording.checkpoint_write import Audience, CheckpointWrite
from daimon_ls.memory.write.transaction import Transaction
from daimon_ls.model.formats import checkpoint, new_checkpoint
from daimon_ls.model.notes import Json, Note
from daimon_ls.store import checkpoints, layout
from daimon_ls.store.layout import Folder


def record_again(transaction: Transaction, working: Note) -> None:
    """Record the working note anew, for only those teams that already had all of it."""
    stated = _as_last_stated(transaction.snapshot, working)
    if not stated:
        return
    item = stated[max(stated, key=lambda folder: folder.is_local)]  # a local copy is whole
    teams = [folder.sidecar for folder, there in stated.items() if there == item]
    document = new_checkpoint.holding([(working.kind, item | {"id": working.item_id})])
    write = CheckpointWrite(transaction.memory, document, "undo", Audience(working.private, teams))
    write.carries_every_kind = True
    write.commit(transaction)
    if working.is_settled:
        [(kind, stored)] = checkpoint.items(write.document)
        for note in transaction.snapshot.by_id(checkpoint.id_of(kind, stored), own=True):
            transaction.commit(resolutions.record(transaction, note, working.state))


def _as_last_stated(snapshot: Snapshot, working: Note) -> dict[Folder, Json]:
    """Return the note's last item in each folder, apart from those that a person typed."""
    found = {}
    for folder in {copy.folder for copy in snapshot.stored.copies_of(working.identity)}:
        documents = map(checkpoints.read_or_none, layout.checkpoint_files(folder.path))
        dated = [
            (("carried_from" not in item, checkpoint.created_at(document) or 0), item)
            for document in filter(None, documents)
            for kind, item in checkpoint.items(document)
            if checkpoint.id_of(kind, item) == working.item_id
            if not item.get("remembered") or item.get("recorded_by") == "agent"
        ]
        if dated:
            found[folder] = max(dated, key=lambda pair: pair[0])[1]
    return found
