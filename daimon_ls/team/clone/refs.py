"""Where a clone stands, decided from commits alone so that any pass can finish another's work."""

import os
from typing import NamedTuple

from daimon_ls.team.clone.repo import Repo
from daimon_ls.team.scope.clones import ref_from_files

ACCEPTED = "refs/daimon-ls/accepted"  # the last tip of the remote that was no rewrite
INCOMING = "refs/daimon-ls/incoming"
USUAL_BRANCHES = ("main", "master")
_HEADS = "refs/heads/"
_REFLOG_DEPTH = 500


class Refs(NamedTuple):
    branch: str | None  # None when HEAD is detached
    ids: dict[str, str]

    @property
    def branch_ref(self) -> str:
        return f"{_HEADS}{self.branch}"

    @property
    def tracking_ref(self) -> str:
        return f"refs/remotes/origin/{self.branch}"

    @property
    def head(self) -> str | None:
        return self.ids.get(self.branch_ref) if self.branch else None

    @property
    def accepted(self) -> str | None:
        return self.ids.get(ACCEPTED)

    def move_to(self, commit: str) -> str:
        """Return the `update_refs` command that moves the branch, unless daimon moves it first."""
        if self.head is None:
            return f"create {self.branch_ref} {commit}"
        return f"update {self.branch_ref} {commit} {self.head}"


def read_refs(repo: Repo) -> Refs:
    shape = "--format=%(objectname) %(refname) %(HEAD)"
    listed = repo.text("for-each-ref", shape, _HEADS, "refs/remotes/origin/", "refs/daimon-ls/")
    rows = [line.split(" ") for line in listed.split("\n") if line]
    current = next((row[1] for row in rows if row[-1] == "*"), None)
    current = current or os.fsdecode(repo.attempt("symbolic-ref", "-q", "HEAD").out).strip()
    return Refs(current.removeprefix(_HEADS) or None, {row[1]: row[0] for row in rows})


def reread_if_moved(repo: Repo, refs: Refs) -> Refs:
    """Return the same refs while git's files show that the branch is where they say."""
    ends = {ref_from_files(repo.path, name) for name in ("HEAD", refs.branch_ref)}
    return refs if refs.head and ends == {refs.head} else read_refs(repo)


def known_tips(repo: Repo, refs: Refs) -> set[str]:
    """Return commits that were on the remote at some time.

    `origin/<branch>` cannot say what is there now, but daimon and a plain `git pull` leave in its
    log what they exchanged without us.
    """
    tips = {refs.ids[name] for name in (ACCEPTED, refs.tracking_ref) if name in refs.ids}
    walk = ("log", "--walk-reflogs", "--ignore-missing")
    if refs.tracking_ref in refs.ids:
        recent = repo.attempt(*walk, f"-{_REFLOG_DEPTH}", "--format=%H", refs.tracking_ref, "--")
        tips.update(recent.out.decode().split())
    if refs.head and not refs.accepted:
        cloned = repo.attempt(*walk, "--grep-reflog=^clone: ", "--format=%H", refs.branch_ref, "--")
        tips.update(cloned.out.decode().split())
    return tips


def commits_beyond(repo: Repo, head: str, tips: set[str], *options: str) -> list[str]:
    """Return the lines of `git rev-list` for the commits in `head` and in none of the tips."""
    request = "".join(f"^{tip}\n" for tip in tips).encode()
    listed = repo.text("rev-list", *options, head, "--stdin", stdin=request)
    return listed.split("\n") if listed else []


def never_pushed(repo: Repo, refs: Refs) -> list[str]:
    if refs.head in (None, refs.accepted):
        return []
    return commits_beyond(repo, refs.ids[refs.branch_ref], known_tips(repo, refs))


def is_rewritten(repo: Repo, refs: Refs, tip: str | None) -> bool:
    """Tell whether the branch holds a commit that the remote once had and, at `tip`, lacks."""
    if refs.head is None or refs.head == tip:
        return False
    missing = commits_beyond(repo, refs.head, {tip} if tip else set())
    return bool(missing) and not set(missing) <= set(never_pushed(repo, refs))


def last_shared(repo: Repo, refs: Refs) -> list[str]:
    """Return the newest commits of the branch that were on the remote."""
    if refs.head is None:
        return []
    listed = commits_beyond(repo, refs.head, known_tips(repo, refs), "--boundary")
    return [line[1:] for line in listed if line.startswith("-")] if listed else [refs.head]
