"""The command `daimon.inVersion`, which gives the notes on one side of a diff editor."""

from daimon_ls.lsp.commands.call import Call
from daimon_ls.lsp.commands.note_json import as_thread
from daimon_ls.lsp.commands.read import file_of
from daimon_ls.lsp.render import titles
from daimon_ls.memory.change import touched
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import file_notes
from daimon_ls.model.notes import Json


async def in_version(call: Call) -> list[Json]:
    """Return the lenses of a file as it is, or as they would be on another `text` of it."""
    project, path, mode = call.project, file_of(call), call.workspace.options.lenses
    text, revision = call.get("text", str), call.get("revision", str) or "HEAD"

    def lenses(memory: Memory) -> list[Json]:
        return [
            {
                "line": place.line - 1,
                "title": titles.place_title(place),
                "notes": [as_thread(project, note) for note in place.notes],
            }
            for place in file_notes.file_notes(memory, path).places
            if mode == "all" or place.whole_file
        ]

    def answer(memory: Memory) -> list[Json]:
        if text is None:
            return lenses(memory)
        with touched.as_it_was(memory, revision, {path: (text, lambda *_: True)}) as past:
            return lenses(past)

    # It waits for git, which must not hold up the lenses of other editors.
    return [] if mode == "off" else await project.read_on(project.pools.waiting, answer)
