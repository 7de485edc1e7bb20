"""The work around a sync that needs the notes themselves. An idle sync never imports it."""

from contextlib import suppress

from daimon_ls.memory.meaning import model
from daimon_ls.memory.memory import Memory
from daimon_ls.model.errors import UserError
from daimon_ls.model.notes import Progress


def finish_interrupted_write(memory: Memory) -> None:
    if memory.settings.journal_file.exists():
        from daimon_ls.memory.write.transaction import writing

        with suppress(UserError), writing(memory) as transaction:
            transaction.needs_sync = False  # the caller is about to sync


def index_arrivals(memory: Memory, progress: Progress | None) -> bool | None:
    """Index what arrived, and extend the user's forgets to it.

    Return whether that left more to push, or None if the next sync must try again.
    """
    disk = memory.refresh(progress).stored.disk
    is_to_push: bool | None = False
    if disk.forgotten:
        from daimon_ls.memory.write.forgetting import tombstones

        try:
            is_to_push = tombstones.catch_up(memory)
        except (OSError, UserError):
            is_to_push = None
    if disk.renames and _publish_renames(memory):
        is_to_push = True
    if model.in_use(memory.settings):
        from daimon_ls.memory.meaning import vectors

        vectors.catch_up(memory)
    return is_to_push


def _publish_renames(memory: Memory) -> bool:
    """Write the user's change of name for the team. Tell whether that is left to push."""
    from daimon_ls.memory.write import renames
    from daimon_ls.memory.write.transaction import writing

    if renames.unpublished(memory):
        with suppress(OSError, UserError), writing(memory) as transaction:
            is_to_push, transaction.needs_sync = transaction.needs_sync, False
            return is_to_push
    return False
