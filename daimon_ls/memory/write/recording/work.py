"""Records the files that the author of a new checkpoint had in progress."""

from daimon_ls.code.history.record import record_work
from daimon_ls.code.mentions.parse import find_mentions, things_named
from daimon_ls.memory.memory import Memory
from daimon_ls.model.formats import checkpoint, work
from daimon_ls.model.formats.replies import is_reply
from daimon_ls.model.notes import Json, pins_in


def record(memory: Memory, document: Json) -> None:
    """Set the checkpoint's `work` from git, and drop any that it was given with."""
    document.pop(work.KEY, None)
    items = [item for _, item in checkpoint.items(document)]
    for item in items:
        item.pop(work.NAMES, None)
    if all(map(is_reply, items)) or memory.project.git.fault:
        return
    named = [_names_in(item["text"]) for item in items]
    pinned = {str(pin.get("path")) for item in items for pin in pins_in(item.get("code_ref"))}
    previous = memory.snapshot().stored.own_order
    unsaved = memory.placer.code.unsaved(pinned) if pinned else []
    if found := record_work(memory.project.root, previous, pinned, set().union(*named), unsaved):
        document[work.KEY] = found.record
        for item, names in zip(items, named, strict=True):
            if held := [work.name_hash(name) for name in names if name in found.names]:
                item[work.NAMES] = " ".join(held)


def _names_in(text: str) -> list[str]:
    names = (name for mention in find_mentions(text) for name in things_named(mention))
    return list(dict.fromkeys(names))[: work.MOST_NAMES]
