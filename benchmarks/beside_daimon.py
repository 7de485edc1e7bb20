"""Time daimon-ls beside others on generated teams, check the answers, and print Markdown tables."""

import argparse
import json
import shutil
import statistics
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import beside_git
import change
import server
import with_acts

from benchmarks.machines import Team, Tool


class Size(NamedTuple):
    authors: int
    checkpoints: int
    slow_runs: int  # of the rows for which daimon rebuilds its index


ROWS = (
    "Clone, first sync, first recall",
    "Sync that brings one checkpoint, then recall",
    "`brief --team`",
    "`recall`, rare word",
    "`recall`, common word",
    "Sync with nothing to do",
    "Index on disk",
    "Peak memory",
)
SIZES = {
    "small": Size(2, 100, 7),
    "medium": Size(20, 2_000, 3),
    "large": Size(100, 20_000, 1),
}
RUNS = 7
ACTS = 5_000


def first_contact(tool):
    cloned = tool.run("team", "init", Path(tool.team.remote).as_uri())
    rest = [tool.run("team", "sync"), tool.recall(tool.team.summary["queries"]["rare"])]
    return cloned.seconds + sum(run.seconds for run in rest), max(run.megabytes for run in rest)


def brief(tool):
    run = tool.run("brief", "--team")
    names = [f"Dev {n:03}" for n in range(tool.team.summary["authors"])]
    if not all(name in run.output for name in names):
        raise SystemExit(f"wrong answer: a teammate is missing from {tool.program}'s brief")
    return run.seconds


def check_same_notes(ours, theirs, word):
    """Check that we find all of daimon's notes. We also find inflections and longer words."""
    found = [
        {note["text"] for note in json.loads(tool.recall(word, "--limit", "500").output)}
        for tool in (ours, theirs)
    ]
    if not found[0] >= found[1]:
        raise SystemExit(f"wrong answer: daimon finds notes on {word} that we do not")


def measure(team, size):
    """Return the median of each row, for daimon-ls and for daimon, which take turns."""
    samples = {program: [[] for _ in ROWS] for program in ("daimon-ls", "daimon")}
    tools = []
    for _ in range(min(size.slow_runs, 3)):
        for old in tools:
            shutil.rmtree(old.home)
        tools = [Tool(team, program) for program in samples]
        for tool in tools:
            seconds, megabytes = first_contact(tool)
            for row, value in ((0, seconds), (6, tool.index_megabytes()), (7, megabytes)):
                samples[tool.program][row].append(value)
    queries = team.summary["queries"]
    check_same_notes(*tools, queries["rare"])
    for run in range(RUNS):
        word = team.push_one()
        for tool in tools:
            rows = samples[tool.program]
            if tool.program == "daimon-ls" or run < size.slow_runs:
                rows[1].append(tool.run("team", "sync").seconds + tool.recall(word).seconds)
                rows[2].append(brief(tool))
            rows[3].append(tool.recall(queries["rare"]).seconds)
            rows[4].append(tool.recall(queries["common"]).seconds)
    for tool in tools:
        tool.run("team", "sync")
    for _ in range(RUNS):
        for tool in tools:
            samples[tool.program][5].append(tool.run("team", "sync").seconds)
    return [[statistics.median(row) for row in rows] for rows in samples.values()]


def table(ours, theirs):
    lines = ["| | daimon-ls | daimon | Better by |", "|---|---|---|---|"]
    for row in range(len(ROWS)):
        ratio, form = theirs[row] / ours[row], "{:.2f} s" if row < 6 else "{:.0f} MB"
        cells = [ROWS[row], form.format(ours[row]), form.format(theirs[row]), f"{ratio:.1f}×"]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def growth(medium, large):
    rows = [f"| {ROWS[row]} | {large[row] / medium[row]:.1f}× |" for row in range(6)]
    return "\n".join(["| | Growth |", "|---|---|", *rows])


@cache
def joined(team):
    tool = Tool(team, "daimon-ls")
    first_contact(tool)
    return tool


def the_server(team):
    env = joined(team).env
    figures = server.measure(team.project, env, team.summary, before_sync=team.push_one, idle=10)
    return server.table(figures)


# Each has a title, and makes its table. The last one adds thousands of notes to the team.
PARTS = {
    "change": ("The hook and `diff`", lambda team: change.table(change.measure(joined(team)))),
    "server": ("The language server", the_server),
    "git": ("Beside git", beside_git.measure),
    "acts": ("With acts", lambda team: with_acts.measure(team, ACTS)),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", action="append", choices=SIZES, help="default: all three")
    about = "only these tables, by default at the large size"
    parser.add_argument("--part", action="append", choices=["daimon", *PARTS], help=about)
    args = parser.parse_args()
    results = {}
    for name in args.size or (["large"] if args.part else SIZES):
        size = SIZES[name]
        with tempfile.TemporaryDirectory(prefix="daimon-ls-bench-") as scratch:
            team = Team(Path(scratch), size.authors, size.checkpoints)
            print(f"### {size.authors} authors, {size.checkpoints:,} checkpoints\n", flush=True)
            if not args.part or "daimon" in args.part:
                results[name], theirs = measure(team, size)
                print(table(results[name], theirs), end="\n\n", flush=True)
            for part, (title, make) in PARTS.items():
                if part in (args.part or (PARTS if name == "large" else ())):
                    print(f"### {title}\n\n{make(team)}", end="\n\n", flush=True)
    if {"medium", "large"} <= results.keys():
        print(
            f"### From 2,000 to 20,000 checkpoints\n\n{growth(results['medium'], results['large'])}"
        )


if __name__ == "__main__":
    main()
