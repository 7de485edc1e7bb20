"""Making a clone fit for a pass, whoever made it and however its last pass ended."""

import os
import time
from contextlib import suppress

from daimon_ls.store import layout
from daimon_ls.system import files
from daimon_ls.team.clone import stale_locks
from daimon_ls.team.clone.refs import USUAL_BRANCHES, Refs, read_refs
from daimon_ls.team.clone.repo import GitFailed, Repo

BRANCH_KEY = "daimon-ls.branch"
_ORPHAN_SECONDS = 60
_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
}


def union_rules(*ledgers: str) -> list[str]:
    """Return the attributes that make daimon and `git pull` keep both sides' ledger rows."""
    places = ("authors/*", "projects/**/authors/*")
    patterns = [f"{place}/{name}" for place in places for name in ledgers]
    return [f"{pattern} merge=union" for pattern in (*patterns, "/.gitattributes")]


def rules_missing(repo: Repo) -> list[str]:
    held = _attributes(repo).decode(errors="replace").splitlines()
    rules = union_rules(*layout.PUBLISHED_LEDGERS)
    return [rule for rule in rules if rule not in held]


def _attributes(repo: Repo) -> bytes:
    try:
        return (repo.git_dir / "info" / "attributes").read_bytes()
    except FileNotFoundError:
        return b""


def add_union_rules(repo: Repo) -> None:
    if missing := rules_missing(repo):
        lines = [*_attributes(repo).splitlines(), *map(str.encode, missing), b""]
        files.write_atomic(repo.git_dir / "info" / "attributes", b"\n".join(lines))


def track(repo: Repo, branch: str) -> None:
    """Remember the team's branch, and let daimon and `git pull` follow it."""
    section = f"branch.{branch}"
    merge = f"refs/heads/{branch}"
    repo.configure({f"{section}.remote": "origin", f"{section}.merge": merge, BRANCH_KEY: branch})


def obstacle(repo: Repo, refs: Refs) -> str | None:
    """Describe any work that a person has begun in the clone, which a pass must not disturb."""
    git = f'git -C "{repo.path}"'
    for marker, command in _UNFINISHED.items():
        if (repo.git_dir / marker).exists():
            return f"a {command} is unfinished; finish it, or run: {git} {command} --abort"
    likely = (repo.config.own(BRANCH_KEY), *USUAL_BRANCHES)
    team = next((name for name in likely if f"refs/heads/{name}" in refs.ids), None)
    if refs.branch is None or (team and refs.branch not in likely):
        return f"the clone is not on the team's branch; run: {git} switch {team or '-'}"
    return None


def prepare(repo: Repo) -> Refs:
    """Repair the clone under the pass lock, and return its refs, or raise GitFailed."""
    stale_locks.wait_for_orphans(repo.path, _ORPHAN_SECONDS)
    stale_locks.sweep(repo.path)
    _remove_old_scratch_files(repo)
    add_union_rules(repo)
    _name_the_remote(repo)
    refs = read_refs(repo)
    merging = repo.git_dir / "MERGE_HEAD"
    if refs.head and merging.exists() and repo.is_ancestor("MERGE_HEAD", refs.head):
        repo.change("merge", "--quit")  # its commit was made
    if reason := obstacle(repo, refs):
        raise GitFailed(reason)
    if refs.head and not (repo.git_dir / "index").exists():
        rebuild_index(repo)
    return refs


def rebuild_index(repo: Repo) -> None:
    """Replace git's index, which only caches the last commit."""
    (repo.git_dir / "index").unlink(missing_ok=True)
    repo.change("read-tree", "HEAD")
    repo.attempt_change("update-index", "-q", "--refresh")


def _name_the_remote(repo: Repo) -> None:
    """Rename a lone remote to origin. daimon's clone may follow clone.defaultRemoteName."""
    if repo.url:
        return
    remotes = repo.text("remote").split()
    if len(remotes) != 1 or remotes[0].startswith("-"):  # older git takes no `--` before it
        raise GitFailed(f'the clone has no origin; run: git -C "{repo.path}" remote add origin URL')
    repo.change("remote", "rename", remotes[0], "origin")
    repo.configure({})


def _remove_old_scratch_files(repo: Repo) -> None:
    for path in repo.scratch.glob(f".*{files.TEMPORARY_SUFFIX}"):
        with suppress(OSError):
            if time.time() - os.path.getmtime(path) > _ORPHAN_SECONDS:
                path.unlink()
