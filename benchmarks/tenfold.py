"""Times commands at ten times the usual size, and in a repository of 100,000 files."""

import shutil
import subprocess
import time
from functools import partial

from benchmarks.machines import Tool, together
from benchmarks.make_team import fast_import
from benchmarks.targets import SETTLE_SECONDS, idle_sync
from benchmarks.turns import compare, duration, heading
from benchmarks.workload import Workload

FILES = 100_000


def common_word(tool):
    return tool.recall(tool.team.summary["queries"]["common"])


def one_checkpoint(tool):
    word = tool.team.push_one()
    run = tool.run("team", "sync")
    tool.recall(word)
    return run


def first_index(tool):
    """Return the seconds until a first answer, and until every project is indexed."""
    shutil.rmtree(tool.home / ".cache", ignore_errors=True)
    first = tool.recall()
    return first.seconds, together([first, tool.run("team", "sync")]).seconds


def line(label, usual, large, form=duration):
    return f"| {label} | {form(usual)} | {form(large)} | {large / usual:.2f} | |"


def team(workload, runs):
    tools = workload.now, Workload(workload.folder / "tenfold", 1_000, 200_000, 50).now
    yield heading("Usual size", "Ten times")
    answers, indexes = zip(*map(first_index, tools), strict=True)
    yield line("The first `recall` after joining", *answers)
    yield line("The first index of every project", *indexes)
    notes = (one.team.summary["new_items"] for one in tools)
    yield line("Distinct notes", *notes, "{:,}".format)
    yield line("The index on disk", *(one.index_megabytes() for one in tools), "{:.0f} MB".format)
    rows = {
        "`recall`": Tool.recall,
        "`recall`, of the most common word": common_word,
        "`brief`": lambda tool: tool.run("brief"),
        "`brief --team`": Tool.brief,
        "A sync with nothing new": idle_sync,
        "A sync that brings one checkpoint": one_checkpoint,
        "The hook, on a file with notes": Tool.read_file_with_notes,
    }
    for label, read in rows.items():
        yield compare(label, *(partial(read, tool) for tool in tools), runs)


def with_more_files(workload, count):
    """Return the member's machine, in a checkout of the project that has that many files."""
    tool = Tool(workload.team, workload.now.program, workload.now.home)
    usual, tool.project = tool.project, workload.folder / f"checkout-{count}"
    if not tool.project.exists():
        listed = subprocess.check_output(["git", "-C", usual, "ls-files"], text=True).split()
        files = {path: (usual / path).read_text() for path in listed}
        for n in range(count - len(files)):
            body = "".join(f"def step_{n}_{m}(n):\n    return n + {n * m}\n\n\n" for m in range(5))
            files[f"lib/area{n // 2000}/part{n // 20}/unit_{n}.py"] = body
        fast_import(tool.project, [("Architect", workload.team.summary["now"] - 10**8, files)])
        for step in ("reset -q --hard", "remote add origin git@github.com:acme/shop.git"):
            subprocess.run(["git", "-C", tool.project, *step.split()], check=True)
        time.sleep(SETTLE_SECONDS)
        subprocess.run(["git", "-C", tool.project, "status"], check=True, capture_output=True)
    return tool


def checkout(workload, runs):
    usual = workload.now
    tenth, large = (with_more_files(workload, count) for count in (FILES // 10, FILES))
    shutil.rmtree(usual.home / ".cache" / "daimon-ls" / "code", ignore_errors=True)
    yield heading("Usual size", f"{FILES:,} files")
    firsts = tenth.recall().seconds, large.recall().seconds
    yield line(f"The first `recall`, beside that with {FILES // 10:,} files", *firsts)

    def git_status(tool):
        git = Tool(tool.team, shutil.which("git"), tool.home)
        return git.run("-C", tool.project, "status", "--porcelain", "--untracked-files=all")

    rows = {
        "`git status`": git_status,
        "`recall`": Tool.recall,
        "`brief --team`": Tool.brief,
        "The hook, on a file with notes": Tool.read_file_with_notes,
    }
    for label, read in rows.items():
        yield compare(label, partial(read, usual), partial(read, large), runs)
