"""The commands for the checkout's decision records, rules and instructions."""

from daimon_ls.lsp.commands.call import Call
from daimon_ls.lsp.commands.change import note_of
from daimon_ls.lsp.commands.note_json import for_client
from daimon_ls.lsp.commands.read import open_page
from daimon_ls.lsp.session import page_contents
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import documents
from daimon_ls.model import labels
from daimon_ls.model.errors import BadInput
from daimon_ls.model.notes import Json


async def listing(call: Call) -> Json:
    """Return every document, with the stale ones marked, and what they reach."""

    def answer(memory: Memory) -> Json:
        counts = documents.counts(memory)
        return {
            "counts": counts and counts._asdict(),
            "summary": labels.found_label(counts) if counts else labels.NO_DOCUMENTS,
            "notes": [for_client(call.project, note) for note in documents.listing(memory)],
        }

    found = await call.project.read_on(call.project.pools.waiting, answer)  # it reads history
    if call.flag("show", True):
        found |= await open_page(call, page_contents.DOCUMENTS)
    return found


async def open_file(call: Call) -> Json:
    """Open a document's file at its first line, which is how one edits it."""
    note = await note_of(call)
    if not (part := note.document):
        raise BadInput(f"{note.item_id} is not read from a file of this checkout")
    if call.flag("show", True):
        call.editor.show(call.project.spelled_root / part.path, part.line - 1)
    return {"uri": call.project.uri(part.path), "line": part.line - 1}
