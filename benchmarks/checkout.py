"""A scratch checkout of any git repository, for the benchmarks that replay its history."""

import contextlib
import os
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from daimon_ls.code.code_index import CodeIndex

T = TypeVar("T")

_ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.startswith("GIT_")},
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
}


def git(cwd: Path, *args: str) -> str:
    command = ["git", "-c", "core.quotePath=false", *args]
    done = subprocess.run(command, cwd=cwd, env=_ENVIRONMENT, capture_output=True)
    if done.returncode:
        raise SystemExit(f"git {args[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout.decode(errors="replace")


class Checkout:
    def __init__(self, repository: Path, scratch: Path) -> None:
        self.root = scratch / "tree"
        source = str(repository.resolve())
        git(scratch, "clone", "--quiet", "--shared", "--no-checkout", source, "tree")
        self.head = self.git("rev-parse", "HEAD").strip()
        self.code = CodeIndex(self.root, scratch / "cache")

    def git(self, *args: str) -> str:
        return git(self.root, *args)

    def switch(self, commit: str) -> None:
        self.git("checkout", "--quiet", "--force", "--detach", commit)
        self.code.refresh()

    def mainline(self) -> list[tuple[str, list[str]]]:
        """Return each first-parent commit, oldest first, with the commits that it brought in."""
        rows = [line.split() for line in self.git("rev-list", "--parents", self.head).splitlines()]
        parents = {commit: rest for commit, *rest in rows}
        steps = []
        for step in self.git("rev-list", "--first-parent", "--reverse", self.head).split():
            landed, pending = [], [step]
            while pending:
                if (commit := pending.pop()) in parents:
                    landed.append(commit)
                    pending += parents.pop(commit)
            steps.append((step, landed))
        return steps


@contextlib.contextmanager
def scratch_checkout(repository: Path) -> Iterator[Checkout]:
    with tempfile.TemporaryDirectory() as scratch:
        checkout = Checkout(repository, Path(scratch))
        try:
            yield checkout
        finally:
            checkout.code.close()


def print_table(
    heads: list[str],
    tallies: Iterable[tuple[Path, Counter[T]]],
    cells: Callable[[Counter[T]], list[object]],
) -> None:
    """Print a Markdown row for each repository as soon as it is measured, and then a total."""

    def row(*values: object) -> None:
        print(f"| {' | '.join(map(str, values))} |", flush=True)

    row("Repository", *heads)
    row(*["---"] * (len(heads) + 1))
    total: Counter[T] = Counter()
    for repository, tally in tallies:
        total += tally
        row(repository, *cells(tally))
    row("all", *cells(total))


def percent(part: int, whole: int, digits: int = 1) -> str:
    return f"{100 * part / whole:.{digits}f}%" if whole else "n/a"
