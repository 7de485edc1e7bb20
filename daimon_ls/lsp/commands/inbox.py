"""The confirm, edit and retire commands, when they are given suggestions."""

from collections.abc import Callable
from functools import partial

from daimon_ls.lsp.commands.call import Call
from daimon_ls.lsp.commands.change import write
from daimon_ls.lsp.protocol.form import Form, Typed
from daimon_ls.lsp.render import messages
from daimon_ls.memory.inbox import waiting
from daimon_ls.memory.inbox.store import Suggestion
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.write.acts import suggestions
from daimon_ls.memory.write.outcome import Outcome, together
from daimon_ls.model.errors import Refused
from daimon_ls.model.notes import Json
from daimon_ls.model.printable import revealed


async def named(call: Call, targets: list[str]) -> list[Suggestion]:
    """Return the suggestions that the targets name, or nothing if they name notes."""
    suggested, others = await call.project.read(waiting.split, targets)
    if suggested and (others or call.flag("undo", False)):
        raise Refused("name suggestions by themselves, and take a change to one back with Undo")
    return suggested


async def _write_each(
    call: Call,
    done: str,
    what: str,
    suggested: list[Suggestion],
    act: Callable[[Memory, Suggestion], Outcome],
    *,
    private: bool = True,
) -> Json:
    def change(memory: Memory) -> Outcome:
        current = (suggestions.still_waiting(memory, one.item_id) for one in suggested)
        return together([act(memory, one) for one in current])

    return await write(call, done, change, what, private=private)


async def accept(call: Call, suggested: list[Suggestion], at: list[str]) -> Json:
    accept_one = partial(suggestions.accept, at=at)
    return await _write_each(call, "Accepted", "accepting it", suggested, accept_one, private=False)


async def drop(call: Call, suggested: list[Suggestion]) -> Json:
    return await _write_each(call, "Dropped", "dropping it", suggested, suggestions.drop)


async def edit(call: Call, one: Suggestion, at: list[str]) -> Json | None:
    async def save(text: str | None, because: str | None) -> Json:
        reword = partial(suggestions.reword, text=text, because=because, at=at)
        return await _write_each(call, "Edit saved", "the edit", [one], reword)

    async def save_typed(typed: Typed) -> Json:
        return await save(typed.text, typed.because)

    if (because := call.get("because", str)) is not None or at:
        return await save(call.get("text", str), because)
    about, text = "It waits in your inbox until you accept it.", revealed(one.text)
    form = Form("Edit the suggestion", about, text, messages.PRIVATE, revealed(one.because))
    return await call.with_text("text", form, save_typed)
