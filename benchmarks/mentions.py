"""Measure how well notes find their code by name, with commit messages as the notes.

A link is right if the commit touched that file. Precision is the share of links that are right;
coverage is the share of notes with a right link. Each message is tried as its subject line and in
full, on the commit's own tree and on a later one.
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.checkout import Checkout, percent, print_table, scratch_checkout
from daimon_ls.code.catalog.file_names import is_source

TRAILER = re.compile(r"^(?:[\w-]+-(?:by|url|id)|refs?|fixes): .*$", re.IGNORECASE | re.MULTILINE)
COLUMNS = [(form, tree) for form in ("message", "subject") for tree in ("own", "later")]


class Note(NamedTuple):
    commit: str
    later: str
    subject: str
    message: str
    touched: set[str]


def read_notes(checkout: Checkout, count: int, lag: int, every: bool) -> Iterator[Note]:
    """Read as notes the newest commits that have `lag` more after them, except merges and bots."""
    steps = checkout.mainline()
    later = len(steps) - 1
    for at in reversed(range(len(steps))):
        if sum(len(landed) for _, landed in steps[at + 1 : later + 1]) < lag:
            continue
        while sum(len(landed) for _, landed in steps[at + 1 : later]) >= lag and later > at:
            later -= 1
        for commit in steps[at][1]:
            shown = checkout.git(
                "show", "-z", "--name-only", "--format=%P%x00%an%x00%s%x00%B", commit
            )
            parents, author, subject, message, *paths = shown.split("\0")
            touched = {path.strip("\n") for path in paths} - {""}
            if " " in parents or "[bot]" in author or not (every or any(map(is_source, touched))):
                continue
            yield Note(commit, steps[later][0], subject, TRAILER.sub("", message), touched)
            if (count := count - 1) == 0:
                return


def touched_now(checkout: Checkout, note: Note, tree: str) -> set[str]:
    """Return the files that the commit touched, under the names they have in `tree`."""
    options = ["-z", "--name-status", "--find-renames", "--diff-filter=R"]
    fields = checkout.git("diff", *options, note.commit, tree).split("\0")
    renamed = dict(zip(fields[1::3], fields[2::3], strict=True))
    return {renamed.get(path, path) for path in note.touched}


def measure(repository: Path, args: argparse.Namespace) -> Counter[tuple[str, ...]]:
    tally: Counter[tuple[str, ...]] = Counter()
    with scratch_checkout(repository) as checkout:
        trials = defaultdict(list)
        for note in read_notes(checkout, args.notes, args.lag, args.every_commit):
            trials[note.later].append((note, "later"))
            trials[note.commit].append((note, "own"))
        history = checkout.git("rev-list", "--topo-order", checkout.head).split()
        for commit in filter(trials.__contains__, history):
            checkout.switch(commit)
            for note, tree in trials[commit]:
                touched = touched_now(checkout, note, commit) if tree == "later" else note.touched
                for form, text in (("subject", note.subject), ("message", note.message)):
                    right = [link.path in touched for link in checkout.code.links(text)]
                    tally[form, tree, "notes"] += 1
                    tally[form, tree, "covered"] += any(right)
                    tally[form, tree, "links"] += len(right)
                    tally[form, tree, "right"] += sum(right)
    return tally


def cells(tally: Counter[tuple[str, ...]]) -> list[object]:
    row: list[object] = [tally["subject", "own", "notes"]]
    for column in COLUMNS:
        precision = percent(tally[*column, "right"], tally[*column, "links"])
        coverage = percent(tally[*column, "covered"], tally[*column, "notes"])
        row.append(f"{precision} / {coverage}")
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path, metavar="REPOSITORY")
    parser.add_argument("--notes", type=int, default=400, help="for each repository")
    parser.add_argument("--lag", type=int, default=50, help="commits until the later tree")
    parser.add_argument(
        "--every-commit", action="store_true", help="also those that touch no source file"
    )
    args = parser.parse_args()
    heads = [f"{form.title()}, {tree} tree" for form, tree in COLUMNS]
    print("Precision / coverage\n")
    tallies = ((repository, measure(repository, args)) for repository in args.repositories)
    print_table(["Notes", *heads], tallies, cells)


if __name__ == "__main__":
    main()
