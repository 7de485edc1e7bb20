"""Asks the person, in their agent's own window, whether to keep a suggestion.

An answer counts as the person's, so only hosts that cannot make one up are asked.
"""

import asyncio
from contextlib import suppress
from typing import Any

from mcp import MCPError, types
from mcp.server.mcpserver import Context

from daimon_ls.hosts import elicitation
from daimon_ls.memory.inbox import waiting
from daimon_ls.memory.inbox.store import Suggestion
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.write.acts import suggestions
from daimon_ls.model.actor import EDITOR
from daimon_ls.model.errors import UserError, explain
from daimon_ls.model.printable import one_line

_SECONDS = 45  # Codex gives up on a tool after a minute
_LATER, _KEEP, _DROP = "Decide later", "Keep and share", "Drop"
# It has no default and starts with the harmless choice, so an automatic "accept" keeps nothing.
_CHOICE = {"type": "string", "title": "This decision", "enum": [_LATER, _KEEP, _DROP]}
_FORM = {"type": "object", "properties": {"choice": _CHOICE}, "required": ["choice"]}


class Questions:
    """The questions of one connection. After one goes unanswered, no more are asked."""

    def __init__(self) -> None:
        self._open: dict[str, tuple[Memory, Suggestion]] = {}
        self._is_unwanted = False

    async def ask(
        self, context: Context[Any, Any], memory: Memory, item_id: str
    ) -> str | types.InputRequiredResult | None:
        """Return what the person chose, or a result that has the host ask and call again."""
        offered, client = context.client_capabilities, context.session.client_params
        if self._is_unwanted or self._open or not (offered and offered.elicitation and client):
            return None
        if not elicitation.needs_a_person(client.client_info.name, memory.project.root):
            return None
        one = waiting.find(memory, item_id)
        if not (one and one.quote):  # the many of a first day are for `review`
            return None
        form = types.ElicitRequestFormParams(message=_question(memory, one), requested_schema=_FORM)
        request, answer = types.ElicitRequest(params=form), None
        self._open[item_id] = memory, one
        if not context.session.can_send_request:
            return types.InputRequiredResult(input_requests={item_id: request})
        with suppress(MCPError, TimeoutError, ValueError):
            async with asyncio.timeout(_SECONDS):
                answer = await context.session.send_request(request, types.ElicitResult)
        return await self._act_on(item_id, answer)

    async def answered(self, context: Context[Any, Any] | None) -> str | None:
        """Act on the answer that came with a repeated call, if one did."""
        for item_id, answer in ((context and context.input_responses) or {}).items():
            if item_id in self._open:
                return await self._act_on(item_id, answer)
        return None

    async def _act_on(self, item_id: str, answer: object) -> str:
        memory, shown = self._open.pop(item_id)
        choice = None
        if isinstance(answer, types.ElicitResult) and answer.action == "accept":
            choice = (answer.content or {}).get("choice")
        if choice in (_KEEP, _DROP):
            return await asyncio.to_thread(_carry_out, memory, shown, choice == _KEEP)
        self._is_unwanted = True
        return f"suggested {item_id}; it waits for the user in daimon-ls review, so do not ask them"


def _question(memory: Memory, one: Suggestion) -> str:
    lines = ["Keep this as your decision, for the team?", one.text]
    if one.because:
        lines.append(f"Because: {one.because}")
    lines.append(f"({waiting.describe(memory, one)})")
    return "\n".join(one_line(line, len(line) * 8) for line in lines)


def _carry_out(agents: Memory, shown: Suggestion, keep: bool) -> str:
    """Do as the person chose. The agent is told nothing that came from their private notes."""
    memory = Memory.at(str(agents.project.root), EDITOR)
    try:
        if suggestions.still_waiting(memory, shown.item_id) != shown:
            return f"{shown.item_id} changed meanwhile, so it waits in daimon-ls review"
        if not keep:
            return f"the user {suggestions.drop(memory, shown).headline}"
        outcome = suggestions.accept(memory, shown)
    except UserError as error:
        return f"{shown.item_id} was not accepted: {explain(error)}"
    return "the user " + "; ".join([*outcome.lines, *outcome.failures])
