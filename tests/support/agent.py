"""A coding agent: the MCP SDK's client, on a real server process."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import dataclass

from mcp import Client, StdioServerParameters

from tests.support import warm
from tests.support.world import BIN


@dataclass
class Agent:
    client: Client

    async def ask(self, tool, /, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result
        return "\n".join(block.text for block in result.content)


@asynccontextmanager
async def agent_of(machine, cwd=None, **options):
    command, *args = warm.command([BIN / "daimon-ls", "mcp"], machine.env)
    server = StdioServerParameters(
        command=command, args=args, env=machine.env, cwd=cwd or machine.project
    )
    async with Client(server, **options) as client:
        yield Agent(client)


def call_tool(machine, tool, /, **arguments):
    """Call one tool from a test that is not asynchronous, and return its answer."""

    async def call():
        async with agent_of(machine) as agent:
            return await agent.ask(tool, **arguments)

    return asyncio.run(call())
