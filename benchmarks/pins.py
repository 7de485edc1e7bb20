"""Measure how well pins survive a repository's history, judged by git blame.

Random ranges of 1 to 8 lines are pinned in source files that later change, move or go, and are
looked for some hundreds of commits later.
"""

import argparse
import bisect
import itertools
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.checkout import Checkout, percent, print_table, scratch_checkout
from daimon_ls.code.catalog.file_names import is_source
from daimon_ls.code.pins.create import make_pin
from daimon_ls.code.pins.locate import locate_pin
from daimon_ls.code.text.lines import split_lines
from daimon_ls.code.text.locations import Spot

Line = tuple[str, int]  # a path and a line number
BLAME_ROW = re.compile(
    r"^([0-9a-f]{40,64}) (\d+) (\d+)[^\n]*\n(?:[^\t][^\n]*\n)*?filename ([^\n]*)\n\t", re.M
)


class Sample(NamedTuple):
    lines: list[Line]  # the non-blank ones
    pin: object


class Blame:
    """Maps old lines to new ones with git blame. Whitespace is ignored, and moves are followed."""

    def __init__(self, checkout: Checkout, old: str, new: str) -> None:
        # One step from tree to tree: a line that was changed and changed back has survived.
        commit = ["-c", "user.name=b", "-c", "user.email=b@example.invalid", "commit-tree", "-mb"]
        self.old = checkout.git(*commit, f"{old}^{{tree}}").strip()
        new = checkout.git(*commit, "-p", self.old, f"{new}^{{tree}}").strip()
        self.origin: dict[Line, Line] = {}
        self.heirs: dict[Line, list[Line]] = defaultdict(list)
        self.changed = set(changed_sources(checkout, self.old, new, "AM"))
        for path in self.changed:
            report = checkout.git("blame", "--line-porcelain", "-w", "-M", "-C", new, "--", path)
            for commit_id, old_line, new_line, old_path in BLAME_ROW.findall(report):
                if commit_id == self.old:
                    self.origin[path, int(new_line)] = old_path, int(old_line)
                    self.heirs[old_path, int(old_line)].append((path, int(new_line)))

    def survived(self, lines: list[Line]) -> bool:
        """Tell whether every line is still there, in one file and within 20 lines of the rest."""
        return any(
            all(
                any(path == home and abs(n - first) <= 20 for path, n in self.heirs[line])
                for line in lines
            )
            for home, first in self.heirs[lines[0]]
        )

    def origin_of(self, line: Line) -> Line | None:
        return self.origin.get(line) if line[0] in self.changed else line


def changed_sources(checkout: Checkout, old: str, new: str, kinds: str) -> list[str]:
    options = ["-z", "--name-only", "--no-renames", f"--diff-filter={kinds}"]
    return list(filter(is_source, checkout.git("diff", *options, old, new).split("\0")))


def filled_lines(checkout: Checkout, path: str, start: int, end: int) -> list[Line]:
    lines = split_lines(checkout.code.text(path) or "")
    return [(path, n) for n, line in enumerate(lines[start - 1 : end], start) if line.strip()]


def draw(checkout: Checkout, paths: list[str], count: int, rng: random.Random) -> Iterator[Sample]:
    """Yield random ranges. Every non-blank line is equally likely to begin one."""
    own = sorted(set(paths) & set(checkout.code.files()))
    starts = [line for path in own for line in filled_lines(checkout, path, 1, 10**9)]
    for path, start in sorted(rng.sample(starts, min(count, len(starts)))):
        lines = filled_lines(checkout, path, start, start + rng.randrange(8))
        pin = make_pin(checkout.code, path, start, lines[-1][1])
        yield Sample(lines, json.loads(json.dumps(pin)))


def judge(checkout: Checkout, blame: Blame, sample: Sample, spot: Spot | None) -> str:
    survived = blame.survived(sample.lines)
    if spot is None or spot.start is None or spot.end is None:
        return "missed" if survived else "lost"
    shown = filled_lines(checkout, spot.path, spot.start, spot.end)
    origins = [blame.origin_of(line) for line in shown]
    if set(origins) & set(sample.lines):
        return "found" if survived else "followed"
    if survived:
        return "misplaced"
    # Edited or deleted. On new lines it may well be right, but blame cannot say.
    return "unknown" if None in origins else "on a neighbour"


def windows(checkout: Checkout, distance: int, count: int) -> Iterator[tuple[str, str]]:
    """Yield consecutive pairs of mainline commits at least `distance` apart, newest first."""
    steps = checkout.mainline()
    totals = list(itertools.accumulate(len(landed) for _, landed in steps))
    new = len(steps) - 1
    for _ in range(count):
        old = bisect.bisect(totals, totals[new] - distance) - 1
        if old < 0:
            return
        yield steps[old][0], steps[new][0]
        new = old


def measure(repository: Path, args: argparse.Namespace) -> Counter[str]:
    tally: Counter[str] = Counter()
    rng = random.Random(args.seed)
    with scratch_checkout(repository) as checkout:
        for old, new in windows(checkout, args.commits, args.windows):
            checkout.switch(old)
            samples = list(
                draw(checkout, changed_sources(checkout, old, new, "DM"), args.pins, rng)
            )
            checkout.switch(new)
            blame = Blame(checkout, old, new)
            for sample in samples:
                spot = locate_pin(checkout.code, sample.pin)
                verdict = judge(checkout, blame, sample, spot)
                tally[verdict] += 1
                if spot and spot.path != sample.lines[0][0] and verdict == "found":
                    tally["moved"] += 1
    return tally


def cells(tally: Counter[str]) -> list[object]:
    pins = tally.total() - tally["moved"]
    surviving = tally["found"] + tally["missed"] + tally["misplaced"]
    return [
        pins,
        surviving,
        percent(tally["found"], surviving),
        tally["moved"],
        percent(tally["misplaced"] + tally["on a neighbour"], pins, 2),
        " / ".join(str(tally[verdict]) for verdict in ("followed", "unknown", "lost")),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path, metavar="REPOSITORY")
    parser.add_argument("--commits", type=int, default=300, help="between pinning and looking")
    parser.add_argument("--windows", type=int, default=3, help="stretches of history to replay")
    parser.add_argument("--pins", type=int, default=700, help="in each stretch")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    heads = ["Pins", "Surviving", "Found", "Found in another file", "Misplaced"]
    tallies = ((repository, measure(repository, args)) for repository in args.repositories)
    print_table([*heads, "Edited: followed / on new lines / lost"], tallies, cells)


if __name__ == "__main__":
    main()
