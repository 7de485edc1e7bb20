"""Measure what edits, confirmations, replies and retirements cost a reader."""

import statistics

from benchmarks.machines import Tool
from benchmarks.team_acts import Acts

RUNS = 15


def measure(team, count):
    """Compare two machines with that many typed notes, one of which has as many events too."""
    acts = Acts(team.project, team.summary["authors"], team.summary["now"])
    tools = []
    for make in (acts.standing, acts.acts):
        team.push(make(count))
        tools.append(tool := Tool(team, "daimon-ls"))
        tool.env["DAIMON_AUTHOR"] = "Dev 001"
        tool.run("team", "init", f"file://{team.remote}")
        tool.run("brief", "--team")
    queries = team.summary["queries"]
    rows = {
        "`brief --team`": lambda tool: tool.run("brief", "--team"),
        "`recall`, rare word": lambda tool: tool.recall(queries["rare"]),
        "`recall`, common word": lambda tool: tool.recall(queries["common"]),
        "`recall`, a word of the typed notes": lambda tool: tool.run(
            "recall", acts.notes[0][1]["text"].split()[0]
        ),
    }
    if "confirmed by" not in tools[1].run("brief", "--team").output:
        raise SystemExit("wrong answer: the brief shows no confirmation")
    lines = [f"| | Without acts | With {count:,} | Ratio |", "|---|---|---|---|"]
    for name, run in rows.items():
        times = [[run(tool).seconds for tool in tools] for _ in range(RUNS)]
        before, after = map(statistics.median, zip(*times, strict=True))
        lines.append(f"| {name} | {before:.2f} s | {after:.2f} s | {after / before:.2f}× |")
    return "\n".join(lines)
