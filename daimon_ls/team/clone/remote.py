"""Everything that crosses the network."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from daimon_ls.system import files, git
from daimon_ls.team.clone import failures, git_config, stale_locks
from daimon_ls.team.clone.refs import USUAL_BRANCHES, Refs, is_rewritten
from daimon_ls.team.clone.repo import Repo
from daimon_ls.team.scope import clones

SILENCE_SECONDS = 30
# Runs once the connection is open. A remote that was rewound since the probe would take the
# purged commits back as a fast-forward, and a forget may have rebuilt the commit meanwhile.
_PRE_PUSH = b"""\
#!/bin/sh
read -r name ours ref theirs || exit 0
case $theirs in *[!0]*) found=$theirs ;; *) found= ;; esac
if [ "$found" != "$DAIMON_LS_TIP" ] || ! git merge-base --is-ancestor "$ours" HEAD; then
    echo "daimon-ls: moved" >&2
    exit 1
fi
[ -z "$DAIMON_LS_HOOK" ] && exit 0
echo "$name $ours $ref $theirs" | GIT_LITERAL_PATHSPECS=0 "$DAIMON_LS_HOOK" "$@" >/dev/null 2>&1 &&
    exit 0
echo "daimon-ls: declined by the clone's own pre-push hook" >&2
exit 1
"""


class Heads(NamedTuple):
    default: str | None  # the branch that the remote's HEAD names
    tips: dict[str, str]

    def team_branch(self) -> str | None:
        """Choose the team's branch alike on every machine, even if HEAD names a missing one."""
        candidates = (self.default, *USUAL_BRANCHES, *sorted(self.tips))
        return next((name for name in candidates if name in self.tips), None)

    def branch_for(self, current: str) -> str:
        return current if current in self.tips else self.team_branch() or current


class RemoteTip(NamedTuple):
    branch: str
    tip: str | None  # its commits are in the clone
    rewritten: bool
    for_newcomers: str | None  # the branch that `team init` would choose


def _failure(done: git.Result, url: str, patience: float) -> Exception:
    if done.code is None:
        return failures.Offline(f"the remote sent nothing for {patience:g} seconds")
    return failures.failure(done.err, url)


def probe(repo: Repo, patience: float | None = None) -> Heads:
    """Ask the remote for its default branch and the tip of each branch."""
    patience = patience or SILENCE_SECONDS
    env = git_config.for_network(repo.config, repo.scratch)
    args = ("ls-remote", "--symref", "origin", "HEAD", "refs/heads/*")
    done = repo.attempt(*args, env=env, patience=patience)
    if done.code != 0:
        raise _failure(done, repo.url, patience)
    listed = os.fsdecode(done.out)
    default = re.search(r"(?m)^ref: refs/heads/(.+)\tHEAD$", listed)
    tips = {name: tip for tip, name in re.findall(r"(?m)^(\w+)\trefs/heads/(.+)$", listed)}
    return Heads(default[1] if default else None, tips)


def _transfer(repo: Repo, args: list[str], env: dict[str, str]) -> git.Result:
    # Progress output tells a slow transfer from a silent remote. Git is not handed the file that
    # marks it as running, because a shared ssh connection or credential cache would hold it open.
    with stale_locks.guard(repo.path, local=False):
        done = repo.attempt(args[0], "--progress", *args[1:], env=env, patience=SILENCE_SECONDS)
        if done.code is None or done.code < 0:
            raise _failure(done, repo.url, SILENCE_SECONDS)
    return done


def _fetch(repo: Repo, branch: str, into: str) -> str:
    """Bring the branch to a private ref: daimon merges only when its own fetch moves origin's."""
    options = ["--refmap=", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-auto-gc"]
    args = ["fetch", *options, "--no-write-fetch-head", "origin", f"+refs/heads/{branch}:{into}"]
    done = _transfer(repo, args, git_config.for_network(repo.config, repo.scratch))
    if done.code != 0:
        raise _failure(done, repo.url, SILENCE_SECONDS)
    return clones.ref_from_files(repo.path, into) or repo.text("rev-parse", "--verify", into)


def fetch_tip(
    repo: Repo,
    refs: Refs,
    into: str,
    patience: float | None = None,
    on_fetch: Callable[[], None] = lambda: None,
) -> RemoteTip:
    """Ask the remote for its tip, and fetch it if it is new. No branch moves."""

    def once() -> RemoteTip:
        heads = probe(repo, patience)
        branch = heads.branch_for(refs.branch or "main")
        tip = heads.tips.get(branch)
        if tip and tip not in refs.ids.values():
            on_fetch()
            tip = _fetch(repo, branch, into)
        return RemoteTip(branch, tip, is_rewritten(repo, refs, tip), heads.team_branch())

    # A push from this clone that lands just after the probe looks like a rewrite, but only once.
    seen = once()
    return once() if seen.rewritten else seen


def push(repo: Repo, commit: str, branch: str, tip: str | None) -> None:
    """Push a fast-forward, but only while the remote's branch is still at `tip`."""
    hook = repo.scratch / "hooks" / "pre-push"
    files.write_if_changed(hook, _PRE_PUSH)
    hook.chmod(0o700)
    env = git_config.for_network(repo.config, repo.scratch, [("core.hooksPath", str(hook.parent))])
    own_hook = repo.hook("pre-push")
    env |= {"DAIMON_LS_TIP": tip or "", "DAIMON_LS_HOOK": own_hook.as_posix() if own_hook else ""}
    options = ["--porcelain", "--no-follow-tags", "--no-recurse-submodules"]
    done = _transfer(repo, ["push", *options, "origin", f"{commit}:refs/heads/{branch}"], env)
    if done.code == 0:
        return
    # A host that sends its reason beside the branch, as Azure does, may take several lines for it.
    reason = re.search(r"(?ms)^!\t.*?\t(.*?)(^Done$|\Z)", done.out.decode(errors="replace"))
    if not reason and "daimon-ls: " not in done.err:
        raise _failure(done, repo.url, SILENCE_SECONDS)
    if reason and reason[1].startswith("[remote failure]") and "unpack failed" not in done.err:
        raise _failure(done, repo.url, SILENCE_SECONDS)  # the connection ended before its answer
    raise failures.rejection(reason[1] if reason else "", done.err)


def download(url: str, target: Path, config: git_config.GitConfig) -> None:
    """Clone without a work tree. Temporary files go beside `target`."""
    env = git_config.for_network(config, target.parent)
    args = ["clone", "--progress", "--no-checkout", "--no-tags", "--template=", "--", url]
    done = git.run(target.parent, [*args, str(target)], env, patience=SILENCE_SECONDS)
    if done.code != 0:
        raise _failure(done, url, SILENCE_SECONDS)
