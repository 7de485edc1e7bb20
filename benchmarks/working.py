"""Measure the CPU time of the commands that read a project's code, including git's.

`--against` names another copy of the source, which takes turns with this one.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.checkout import git, scratch_checkout
from daimon_ls.code.catalog.file_names import is_source

HERE = Path(__file__).resolve().parents[1]


def run(source: Path, home: Path, root: Path, *args: str, stdin: str = "") -> tuple[float, float]:
    """Run a command, and return its CPU and elapsed seconds."""
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "PYTHONPATH": str(source)}
    command = [sys.executable, "-P", "-m", "daimon_ls", *args]
    before, started = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.monotonic()
    subprocess.run(
        command, cwd=root, env=env, input=stdin, text=True, stdout=subprocess.DEVNULL, check=True
    )
    after = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    return after - before, time.monotonic() - started


def many_pins(root: Path, turn: int) -> str:
    paths = [path for path in git(root, "ls-files").splitlines() if is_source(path)]
    long = [path for path in paths if (root / path).read_bytes().count(b"\n") > 60]
    notes = [
        {"text": f"Note {turn}.{n}", "trust": "inferred", "at": f"{long[n * 7 % len(long)]}:40-44"}
        for n in range(150)
    ]
    topic = {"text": "Pins", "trust": "inferred"}
    working = {"active_topic": topic, "open_questions": [], "recent_decisions": notes}
    return json.dumps({"working_context": working, "epistemic_snapshot": {}})


def large_project(root: Path) -> Path:
    for n in range(10_000):
        file = root / f"part{n // 100}" / f"unit{n}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"def settle_order_{n}(order):\n    return ledger.entry_{n}(order)\n")
    identity = "-c", "user.name=b", "-c", "user.email=b@example.invalid"
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Start"]):
        git(root, *command)
    return root


def compare(label: str, sources: list[Path], root: Path, turns: int, command: list[str]) -> None:
    """Time a command for each source, in a home of its own with a warm cache and two notes."""
    time.sleep(1)
    git(root, "status")  # until its index is newer than the files, git reads them all each time
    homes = [root.parent / f"home-{label}-{n}" for n in range(len(sources))]
    for source, home in zip(sources, homes, strict=True):
        for first in (["remember", "settle_order_5 is slow"], ["remember", "Use UTC"], ["notes"]):
            run(source, home, root, *first)
    times: list[list[tuple[float, float]]] = [[] for _ in sources]
    for turn in range(turns):
        stdin = many_pins(root, turn) if command == ["write-checkpoint"] else ""
        args = [part.format(turn) for part in command]
        for source, home, taken in zip(sources, homes, times, strict=True):
            taken.append(run(source, home, root, *args, stdin=stdin))
    medians = ([statistics.median(each) for each in zip(*taken, strict=True)] for taken in times)
    cells = [f"{cpu:.2f} s ({elapsed:.2f} s elapsed)" for cpu, elapsed in medians]
    print(f"| {' | '.join([label, *cells])} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, metavar="REPOSITORY")
    parser.add_argument("--against", type=Path, action="append", default=[], metavar="SOURCE")
    args = parser.parse_args()
    sources = [HERE, *(path.resolve() for path in args.against)]
    remember = ["remember", "settle_order_7 must not retry, take {}"]
    with scratch_checkout(args.repository) as checkout:
        root = checkout.root
        checkout.git("checkout", "--quiet", "--force", "-B", "timed", checkout.head)
        for path in list(filter(is_source, checkout.git("ls-files").splitlines()))[:10]:
            (root / path).write_bytes((root / path).read_bytes() + b"\n")
        compare("remember, ten files changed", sources, root, 9, remember)
        compare("150 pins", sources, root, 3, ["write-checkpoint"])
        large = large_project(root.parent / "large")
        compare("remember, 10,000 files", sources, large, 9, remember)
        compare("notes, 10,000 files", sources, large, 3, ["notes"])


if __name__ == "__main__":
    main()
