"""The commands about people and their notes: members, adopt and keep."""

from daimon_ls.lsp.commands import team
from daimon_ls.lsp.commands.call import Call
from daimon_ls.lsp.commands.change import Undo, note_of, write
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import review
from daimon_ls.memory.teams import members as listing
from daimon_ls.memory.write.acts import adopt as adopting
from daimon_ls.memory.write.acts import decide
from daimon_ls.memory.write.outcome import Outcome
from daimon_ls.model.errors import Refused
from daimon_ls.model.notes import Json


async def members(call: Call) -> list[Json]:
    found = await call.project.read(listing.members)
    if call.flag("show", False):
        await team.open_report(call, "Team members", listing.report(found))
    return [member.as_json() for member in found]


async def adopt(call: Call) -> Json:
    undo = Undo("the adoption", lambda m, done: adopting.give_back(m, done.details["targets"]))
    if name := call.get("from", str):
        return await write(call, "Adopted", lambda m: adopting.adopt_from(m, name), undo)
    ids = call.texts("ids") or [call.target()]
    if call.flag("undo", False):
        return await write(call, "Given back", lambda m: adopting.give_back(m, ids))
    return await write(call, "Adopted", lambda m: adopting.adopt(m, ids), undo)


async def keep(call: Call) -> Json:
    """Settle a duplicate or a conflict: keep that note and retire the others, or keep `all`."""
    note, keeps_all, done = await note_of(call), call.flag("all", False), []

    def settle(memory: Memory) -> Outcome:
        for item in review.review(memory):
            if item.others and note.identity in (one.identity for one in item.notes):
                done.append(
                    decide.keep(memory, item) if keeps_all else decide.keep_only(memory, item, note)
                )
                return done[0].outcome
        raise Refused("that note is in no duplicate or conflict that waits for review")

    undo = Undo("that choice", lambda *_: done[0].undo())
    return await write(call, "Settled", settle, undo, private=note.private)
