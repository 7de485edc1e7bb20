"""Remaking queued commits for a host that wants them signed, or under another address."""

import re

from daimon_ls.team.clone.failures import Refusal
from daimon_ls.team.clone.refs import commits_beyond, known_tips, read_refs
from daimon_ls.team.clone.repo import GitFailed, Repo
from daimon_ls.team.sync import purge
from daimon_ls.team.sync.commit import address

STARTED = "the host requires signed commits, so this clone now signs them with your key"
_KEY = "commit.gpgsign"


def start_if_asked(repo: Repo, refusal: Refusal) -> bool:
    """Turn signing on if the host asks for it, and the user has set git up to sign."""
    if not (refusal.wants_signatures and repo.config.can_sign and repo.config.own(_KEY) is None):
        return False
    repo.configure({_KEY: "true"})
    try:
        sign_queued(repo)
    except GitFailed as error:  # left on, it would stop merges too, and so teammates' notes
        repo.change("config", "--local", "--unset", _KEY)
        repo.configure({})
        raise type(refusal)(f"{refusal}; signing with your key failed: {error}") from None
    return True


def sign_queued(repo: Repo) -> None:
    """Replace each unpushed commit that is unsigned. The caller holds the work tree's lock."""
    if repo.config.signs:
        _remake_queued(repo, None)


def readdress_if_asked(repo: Repo, refusal: Refusal) -> bool:
    """Rewrite unpushed commits with the current address if the host refused the old one."""
    return refusal.wants_another_address and _remake_queued(repo, address(repo))


def _remake_queued(repo: Repo, email: str | None) -> bool:
    if (refs := read_refs(repo)).head is None:
        return False
    rebuilt: dict[str, str] = {}
    for commit in commits_beyond(
        repo, refs.head, known_tips(repo, refs), "--topo-order", "--reverse"
    ):
        header = repo.read("cat-file", "commit", commit).partition(b"\n\n")[0]
        is_unsigned = repo.config.signs and not re.search(rb"(?m)^gpgsig", header)
        rebuilt[commit] = purge.copy_commit(
            repo, commit, {}, rebuilt, always=is_unsigned, email=email
        )
    if (head := rebuilt.get(refs.head, refs.head)) != refs.head:
        purge.replace_head(repo, refs, head)
    return head != refs.head
