"""Finds where a pull request left its target, in a CI job's checkout. Only this module fetches."""

import re
from pathlib import Path
from typing import NamedTuple

from daimon_ls.code.text.local_git import LocalGit
from daimon_ls.model.errors import BadInput
from daimon_ls.system import git

_SILENT_SECONDS = 120
_FETCH = "fetch --progress --no-tags --no-recurse-submodules --no-write-fetch-head --no-auto-gc"
_ADVICE = "check out the whole history, or leave git its credentials for origin"


class Branched(NamedTuple):
    base: str  # the merge base
    head: str
    is_shallow: bool  # the history could not be completed


def find(root: Path, target: str, head: str) -> Branched:
    """Return the merge base, after fetching what the checkout lacks. No file in it changes.

    A shallow clone gets its whole history: with less, git can take an older commit for the merge
    base, and a note would not follow a folder that was renamed before the cut.
    """
    checkout = LocalGit(root)

    def commit(name: str) -> str:
        named = "--verify", "-q", "--end-of-options", f"{name}^{{commit}}"
        return checkout.ask("rev-parse", *named).strip()

    def is_shallow() -> bool:
        return checkout.require("rev-parse", "--is-shallow-repository").startswith("true")

    def with_network(*args: str) -> None:
        git.run(root, ["-c", "core.hooksPath=/dev/null", *args], {}, patience=_SILENT_SECONDS)

    ends = [commit(name) or name for name in (target, head)]
    for name in ends:
        if not re.fullmatch(r"[0-9a-f]{40,64}", name):
            raise BadInput(f"{name!r:.80} names no commit in this checkout; fetch it first")
    if (deepen := ["--unshallow"] if is_shallow() else []) or not all(map(commit, ends)):
        with_network(*_FETCH.split(), *deepen, "origin", *ends)
    if not (base := checkout.ask("merge-base", *ends).strip()):
        raise BadInput(f"git finds no merge base for this change; {_ADVICE}")
    # This makes a partial clone fetch both versions of the changed files.
    with_network("diff", "--shortstat", "--no-ext-diff", "--no-textconv", base, ends[1], "--")
    return Branched(base, ends[1], is_shallow())
