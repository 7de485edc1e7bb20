"""What an agent may do about a note that exists."""

from tests.support.agent import agent_of
from tests.support.people import CHARGE


async def test_an_agent_shows_replies_replaces_and_reports(ada, bob):
    standing = ada.json("remember", "Cap retries at three", "--at", CHARGE)["item_id"]
    working = [
        ada.json("remember", t, "--by", "agent")["item_id"] for t in ("Poll often", "Use Redis")
    ]
    bob.run("remember", "Globex is about to leave us", "--private")
    ada.sync()
    bob.sync()
    async with agent_of(bob) as agent:
        brief = await agent.ask("brief")
        assert "Cap retries at three" in brief and "Globex" not in brief
        await agent.ask("reply", id=standing, text="The tests retry five times")
        assert "it stands" in await agent.ask("report_outdated", id=standing, because="Now 5")
        assert "retired" in await agent.ask("report_outdated", id=working[0], because="No polling")
        await agent.ask("remember", text="Use Postgres", supersedes=working[1])
        shown = await agent.ask("show", id=standing)
        assert "standing" in shown and '"Now 5"' in shown and "The tests retry five times" in shown
    bob.sync()
    ada.sync()
    states = [ada.json("show", item_id)["state"] for item_id in (standing, *working)]
    assert states == ["open", "retired", "superseded"]
    [doubted] = ada.json("review")
    assert (doubted["item_id"], doubted["proposal"]["text"]) == (standing, "Now 5")
    async with agent_of(ada) as agent:
        assert (await agent.ask("brief")).count('"Bob Stone"\'s agent') == 4
    ada.at_terminal("review", typed="r")
    assert ada.json("show", standing)["state"] == "retired"
