"""The commands about people and their notes: members, adopt and keep."""

from daimon_ls.lsp.commands import team
from daimon_ls.lsp.commands.call import Call
from daimon_ls.lsp.commands.change import note_of, write
from daimon_ls.lsp.session import reports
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
        await team.open_report(call, reports.MEMBERS, listing.report(found))
    return [member.as_json() for member in found]


async def adopt(call: Call) -> Json:
    if name := call.get("from", str):
        return await write(call, "Adopted", lambda m: adopting.adopt_from(m, name), "the adoption")
    ids = call.texts("ids") or [call.target()]
    if call.flag("undo", False):
        return await write(
            call, "Given back", lambda m: adopting.give_back(m, ids), "giving it back"
        )
    return await write(call, "Adopted", lambda m: adopting.adopt(m, ids), "the adoption")


async def keep(call: Call) -> Json:
    """Settle a duplicate or a conflict: keep that note and retire the others, or keep `all`."""
    note, keeps_all = await note_of(call), call.flag("all", False)

    def settle(memory: Memory) -> Outcome:
        for item in review.review(memory):
            if item.others and note.identity in (one.identity for one in item.notes):
                if keeps_all:
                    return decide.keep(memory, item)
                return decide.keep_only(memory, item, note)
        raise Refused("that note is in no duplicate or conflict that waits for review")

    return await write(call, "Settled", settle, "that choice", private=note.private)
