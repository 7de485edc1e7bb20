"""Time joining beside `git clone`, and a sync beside `git pull`, in turns. Answers are checked."""

import shutil
import statistics
from operator import attrgetter
from pathlib import Path

from machines import Tool


def join(team, runs):
    """Time joining beside cloning. Return the pairs of runs, and the last two machines."""
    url, pairs, tools = Path(team.remote).as_uri(), [], []
    for _ in range(runs):
        for old in tools:
            shutil.rmtree(old.home)
        ours, git = tools = Tool(team, "daimon-ls"), Tool(team, shutil.which("git"))
        plain = git.run("clone", "-q", url, git.home / "clone")
        joined = ours.run("team", "init", url)
        pairs.append(([joined, ours.recall(team.summary["queries"]["rare"])], plain))
    return pairs, *tools


def sync(team, ours, git, runs):
    pairs = []
    for _ in range(runs):
        word = team.push_one()
        plain = git.run("-C", git.home / "clone", "pull", "-q")
        pairs.append(([ours.run("team", "sync")], plain))
        ours.recall(word)
    return pairs


def row(title, pairs):
    cells = [title]
    for clock in map(attrgetter, ("seconds", "cpu")):
        times = [(sum(map(clock, ours)), clock(plain)) for ours, plain in pairs]
        cells += [f"{statistics.median(column):.2f} s" for column in zip(*times, strict=True)]
        cells.append(f"{statistics.median(ours / plain for ours, plain in times):.1f}×")
    return f"| {' | '.join(cells)} |"


def measure(team, joins=3, syncs=15):
    joined, ours, git = join(team, joins)
    return "\n".join(
        [
            "| | daimon-ls | git | Ratio | CPU: daimon-ls | git | Ratio |",
            "|---|---|---|---|---|---|---|",
            row("`team init` and a first `recall`, beside `git clone`", joined),
            row(
                "A sync that brings one checkpoint, beside `git pull`", sync(team, ours, git, syncs)
            ),
        ]
    )
