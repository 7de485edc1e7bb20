"""Times commands beside the last release, Python's start and plain git. Answers are checked."""

import json
import shutil
import sys
import time
from functools import partial

from benchmarks.machines import Team, Tool, together
from benchmarks.turns import WARM_UP, compare, heading, row

NOTES_IN_A_ROW = 20
SETTLE_SECONDS = 2.5  # until then, a folder that has changed is listed again at each read


def idle_sync(tool):
    run = tool.run("team", "sync")
    if "up to date" not in run.output:
        raise SystemExit(f"wrong answer: an idle sync said {run.output!r}")
    return run


READS = {
    "`recall`": Tool.recall,
    "The hook, on a file with notes": Tool.read_file_with_notes,
    "`brief --team`": Tool.brief,
    "A sync with nothing new": idle_sync,
}


def beside_release(workload, runs):
    tools = workload.release, workload.now
    for tool in tools:
        tool.run("team", "sync")
    time.sleep(SETTLE_SECONDS)
    yield heading("Last release", "daimon-ls")
    for label, read in READS.items():
        yield compare(label, *(partial(read, tool) for tool in tools), runs)


def beside_python(workload, runs):
    now = workload.now
    python = partial(Tool(now.team, sys.executable, now.home).run, "-c", "pass")
    yield heading("`python -c pass`", "daimon-ls")
    yield compare("`--version`", python, partial(now.run, "--version"), 3 * runs)
    other_tool = partial(now.hook, "WebSearch", query="retries")
    yield compare("The hook, for an unrelated tool", python, other_tool, 3 * runs)
    shell = partial(now.hook, "Bash", command="make test")
    yield compare("The hook, for a shell command that uses no file", python, shell, 3 * runs)


def _clone(git):
    return git.run("clone", "-q", git.team.url, git.home / "clone")


def syncing(workload, runs):
    team, ours = workload.team, workload.now
    git, pairs = Tool(team, shutil.which("git")), []
    _clone(git)
    time.sleep(SETTLE_SECONDS)  # or git reads each new file again at every pull
    for _ in range(WARM_UP + runs):
        word = team.push_one()
        pairs.append((git.run("-C", git.home / "clone", "pull", "-q"), ours.run("team", "sync")))
        ours.recall(word)
    git.remove()
    yield heading("`git pull`", "daimon-ls")
    yield row("A sync that brings one checkpoint", pairs[WARM_UP:])


def on_a_new_machine(team, program, work):
    tool = Tool(team, program)
    run = work(tool)
    tool.remove()
    return run


def joining(workload, runs):
    clone = partial(on_a_new_machine, workload.team, shutil.which("git"), _clone)
    join = partial(on_a_new_machine, workload.team, "daimon-ls", Tool.join)
    yield heading("`git clone`", "daimon-ls")
    yield compare("Joining, and the first `recall`", clone, join, runs // 3, warm_up=0)


def recording(workload, runs):
    """Time notes in a row with background syncs on, and check that daimon then reads the last."""
    team = Team(workload.folder / "recording", 2, 100)
    alone, member, reader = (Tool(team, name) for name in ("daimon-ls", "daimon-ls", "daimon"))
    alone.env["DAIMON_TEAM"] = "0"
    reader.env["DAIMON_AUTHOR"] = "Teammate"
    del member.env["DAIMON_LS_AUTOSYNC"]
    member.join()
    reader.run("team", "init", team.url)

    def record(tool):
        texts = [f"Decision {time.time_ns()} number {n}" for n in range(NOTES_IN_A_ROW)]
        run = together([tool.run("remember", text, "--json") for text in texts])
        if tool is member:
            if not json.loads(run.output)["sidecars"]:
                raise SystemExit("wrong answer: the last note was not shared")
            member.run("team", "sync")
            reader.run("team", "sync")
            if texts[-1] not in reader.run("brief", "--team").output:
                raise SystemExit("wrong answer: daimon does not read the last note")
            time.sleep(SETTLE_SECONDS)  # for the background syncs to end
        return run

    yield heading("Without a team", "With a team")
    both = partial(record, alone), partial(record, member)
    yield compare("Twenty shared notes in a row", *both, runs // 3, warm_up=0)
    shutil.rmtree(team.root)
