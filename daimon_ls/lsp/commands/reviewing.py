"""The actions that a note has because it waits for review, such as settling a duplicate."""

from daimon_ls.lsp.protocol.action import Action
from daimon_ls.lsp.protocol.documents import real_path
from daimon_ls.lsp.render.actions import settling
from daimon_ls.lsp.session import page_contents
from daimon_ls.lsp.session.checkout import Checkout
from daimon_ls.memory.read import review
from daimon_ls.model.notes import NoteKey


async def actions_on_page(project: Checkout, uri: str) -> dict[NoteKey, list[Action]]:
    """Return those actions by note, if the page is the one that lists what needs review."""
    path = real_path(uri)
    if not (path and path.name == page_contents.TO_REVIEW.name):
        return {}
    items = await project.read(review.review)
    return {note.identity: settling(item, note) for item in items for note in item.notes}
