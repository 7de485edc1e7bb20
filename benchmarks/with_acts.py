"""Measures what edits, confirmations, replies and retirements cost a reader."""

import shutil
from functools import partial

from benchmarks.machines import Team, Tool
from benchmarks.team_acts import Acts
from benchmarks.turns import compare, heading

COUNT = 5_000


def measure(workload, runs):
    """Compare two machines with that many typed notes, one of which has as many acts too."""
    team = Team(workload.folder / "acts", 100, 2_000)
    acts, tools = Acts(team.project, team.summary["authors"], team.summary["now"]), []
    for make in (acts.standing, acts.acts):
        team.push(make(COUNT))
        tools.append(tool := Tool(team, "daimon-ls"))
        tool.env["DAIMON_AUTHOR"] = "Dev 001"
        tool.join()
    if "confirmed by" not in tools[1].run("brief", "--team").output:
        raise SystemExit("wrong answer: the brief shows no confirmation")
    typed_word = acts.notes[0][1]["text"].split()[0]
    rows = {
        "`recall`": Tool.recall,
        "`recall`, of a word of the typed notes": lambda tool: tool.run("recall", typed_word),
        "`brief --team`": lambda tool: tool.run("brief", "--team"),
    }
    yield heading("Without acts", f"With {COUNT:,}")
    for label, read in rows.items():
        yield compare(label, *(partial(read, tool) for tool in tools), runs)
    shutil.rmtree(team.root)
