"""Time `daimon-ls ci` beside joining and a first `recall`, in turns. Answers are checked."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from benchmarks.machines import Team, Tool

CHANGED_FILES = 30


def open_pull_request(team):
    """Commit a change to every line that returns something, in some of the project's files."""
    for file in sorted(Path(team.project).glob("shop/*/*.py"))[:CHANGED_FILES]:
        file.write_text(file.read_text().replace("return ", "return 1 + "))
    git = Tool(team, shutil.which("git"))
    git.run("commit", "-qam", "Change")


def job(team, key, cache):
    """Run one job on a new machine. The remote is a folder, so the key only opens the cache."""
    tool = Tool(team, "daimon-ls")
    tool.env |= {"DAIMON_LS_TEAM_KEY": key, "RUNNER_TEMP": str(team.root)}
    options = "--base", "HEAD^", "--format", "gitlab", "--cache", cache
    return tool.run("ci", "--team", team.url, *options)


def one_round(team, key):
    cache, member = team.root / "cache", Tool(team, "daimon-ls")
    shutil.rmtree(cache, ignore_errors=True)
    joined = member.join()
    expected = member.run("diff", "--format", "gitlab", "HEAD^!").output
    shutil.rmtree(member.home)
    os.sync()
    fresh = job(team, key, cache)
    team.push_one()
    cached = job(team, key, cache)
    if not (json.loads(expected) and expected == fresh.output == cached.output):
        raise SystemExit("wrong answer: a job's report is empty, or differs from a member's")
    megabytes = sum(file.stat().st_size for file in cache.iterdir()) / 1e6
    print(f"{len(json.loads(expected))} findings, and a cache of {megabytes:.0f} MB", flush=True)
    return joined, fresh, cached


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--authors", type=int, default=100)
    parser.add_argument("--checkpoints", type=int, default=20_000)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        team = Team(root, args.authors, args.checkpoints, standing=args.checkpoints // 10)
        open_pull_request(team)
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", root / "key"], check=True)
        rounds = [one_round(team, (root / "key").read_text()) for _ in range(args.runs)]
    titles = "`team init` and a first `recall`", "`ci`, saving its cache", "`ci`, from the cache"
    print("| | Elapsed | CPU |\n|---|---|---|")
    for title, timed in zip(titles, zip(*rounds, strict=True), strict=True):
        elapsed = statistics.median(run.seconds for run in timed)
        cpu = statistics.median(run.cpu for run in timed)
        print(f"| {title} | {elapsed:.1f} s | {cpu:.1f} s |")


if __name__ == "__main__":
    main()
