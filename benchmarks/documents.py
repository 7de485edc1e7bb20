"""Measure what reading a checkout's documents costs, in CPU time."""

import argparse
import os
import random
import resource
import statistics
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from daimon_ls import settings
from daimon_ls.code.code_index import CodeIndex
from daimon_ls.code.documents.library import Library

SOURCE_FILES, RECORDS, RULES = 2000, 1000, 200
COMMANDS = (("recall", "invoice"), ("notes", "src/area7/module7.py"), ("brief",))


def write(root: Path, path: str, text: str) -> None:
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_text(text)


def write_source(root: Path) -> None:
    for n in range(SOURCE_FILES):
        steps = (
            f"def step_{n}_{k}(order):\n    total = order.price * {k}\n    return total + {n}\n\n\n"
            for k in range(40)
        )
        write(root, f"src/area{n % 400}/module{n}.py", "".join(steps))


def write_documents(root: Path) -> None:
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=6)) for _ in range(5000)]
    words[0] = "invoices"  # which about 70 of the documents will hold

    def prose() -> str:
        return " ".join(chance.choices(words, k=110)) + "."

    for n in range(RECORDS):
        sections = f"## Context\n\n{prose()}\n\n## Decision\n\nCall `step_{n}_1`. {prose()}\n\n"
        text = f"# {n}. Choice {n}\n\n## Status\n\nAccepted\n\n{sections}## Consequences\n\n"
        write(root, f"docs/adr/{n:04}-choice.md", text + prose())
    for n in range(RULES):
        text = f"---\nglobs: src/area{n}/**/*.py\n---\n# Rule {n}\n\n{prose()}\n\n{prose()}"
        write(root, f".cursor/rules/rule{n}.mdc", text)


def command_seconds(home: Path, root: Path, args: tuple[str, ...], switch: str) -> float:
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "DAIMON_LS_DOCUMENTS": switch}
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-P", "-m", "daimon_ls", *args]
    subprocess.run(command, cwd=root, env=env, capture_output=True, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def compare(label: str, home: Path, root: Path, runs: int) -> None:
    """Print each command's median with documents turned off and on, after a run that warms up."""
    subprocess.run(["git", "add", "."], cwd=root, check=True)
    for args in COMMANDS:
        turns = [[command_seconds(home, root, args, s) for s in "01"] for _ in range(runs + 1)]
        off, on = map(statistics.median, zip(*turns[1:], strict=True))
        print(
            f"| {label} | `{args[0]}` | {off * 1000:.0f} ms | {on * 1000:.0f} ms | {on / off:.2f} |"
        )


def first_reading(root: Path, cache: Path) -> None:
    """Print how long the source files take, and then the documents, which it writes."""
    started = time.process_time()
    CodeIndex(root, cache).refresh()
    print(f"First reading of the source files: {time.process_time() - started:.1f} s")
    write_documents(root)
    started = time.process_time()
    found = Library(root, settings.load({"DAIMON_LS_CACHE_DIR": str(cache)})).documents()
    print(f"First reading of {len(found)} documents: {time.process_time() - started:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=9)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as scratch:
        home, root = Path(scratch, "home"), Path(scratch, "project")
        home.mkdir()
        os.environ["HOME"] = str(home)
        write_source(root)
        subprocess.run(["git", "init", "--quiet"], cwd=root, check=True)
        compare("None", home, root, runs)
        first_reading(root, Path(scratch, "cache"))
        compare("1,200", home, root, runs)


if __name__ == "__main__":
    main()
