"""Times commands beside daimon, each in its own HOME, and checks that we find all that it does."""

import json
from functools import partial

from benchmarks.machines import Tool, together
from benchmarks.targets import idle_sync
from benchmarks.tenfold import common_word, line
from benchmarks.turns import compare, heading, row


def first_contact(tool):
    runs = [tool.run("team", "init", tool.team.url), tool.run("team", "sync"), tool.recall()]
    return together(runs)


def check_same_notes(theirs, ours):
    """Check that we find all of daimon's notes. We also find inflections and longer words."""
    found = [
        {note["text"] for note in json.loads(tool.recall(None, "--limit", "500").output)}
        for tool in (theirs, ours)
    ]
    if not found[0] <= found[1]:
        raise SystemExit("wrong answer: daimon finds notes that we do not")


def measure(workload, runs):
    """Yield the table. The rows that take daimon tens of seconds are measured once."""
    team = workload.team
    tools = Tool(team, "daimon"), Tool(team, "daimon-ls")
    yield heading("daimon", "daimon-ls")
    yield row("Joining, a first sync and a first `recall`", [[*map(first_contact, tools)]])
    check_same_notes(*tools)
    word = team.push_one()
    arrivals = [together([tool.run("team", "sync"), tool.recall(word)]) for tool in tools]
    yield row("A sync that brings one checkpoint, then `recall`", [arrivals])
    yield compare("`brief --team`", *(tool.brief for tool in tools), runs=1, warm_up=1)
    rows = {"`recall`": Tool.recall, "`recall`, of the most common word": common_word}
    for label, read in rows.items():
        yield compare(label, *(partial(read, tool) for tool in tools), runs)
    theirs = partial(tools[0].run, "team", "sync")
    yield compare("A sync with nothing new", theirs, partial(idle_sync, tools[1]), runs)
    yield line("The index on disk", *(one.index_megabytes() for one in tools), "{:.0f} MB".format)
    for tool in tools:
        tool.remove()
