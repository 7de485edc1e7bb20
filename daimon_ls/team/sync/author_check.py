"""Comparing the author that a file names with the commit's. A mismatch only gives a notice."""

import unicodedata
from collections.abc import Collection
from typing import NamedTuple

from daimon_ls.model.formats import checkpoint
from daimon_ls.model.printable import one_line
from daimon_ls.model.redaction import redact
from daimon_ls.team.clone.repo import Commit, Repo
from daimon_ls.team.scope.authors import is_checkpoint, is_ledger, owner_of
from daimon_ls.team.sync.state import SyncState

_OPENED = 200  # newest files; past them, one for each pair of directory and git author


class _Touch(NamedTuple):
    commit: Commit
    path: str
    owner: str


def _letters(name: str) -> str:
    """Reduce a name to its letters and digits, since git and folder names drop punctuation."""
    forms = unicodedata.normalize("NFKD", name).casefold()
    return "".join(filter(str.isalnum, forms)) or name.strip()


def _printable(text: str) -> str:
    return one_line(redact(text), 160)


def review(repo: Repo, commits: list[Commit], authors: Collection[str], state: SyncState) -> None:
    """Add a notice for each new mismatch, and for each ledger that another person changed."""
    me = _letters(repo.config.get("user.name") or "")
    touches = [
        _Touch(commit, path, owner)
        for commit in commits
        for path in commit.paths
        if (owner := owner_of(path)) and not (owner in authors and _letters(commit.author) == me)
    ]
    _compare_authors(repo, [touch for touch in touches if is_checkpoint(touch.path)], state)
    for commit, path, owner in touches:
        if is_ledger(path) and _letters(commit.author) != _letters(owner):
            # Somebody whose two names differ would otherwise warn the team at every forget.
            pair = _pair_key(owner, commit.author)
            message = f"{_printable(path)} was changed by {_printable(commit.author)}"
            state.notice(
                f"{message}, who does not own that directory (commit {commit.id[:10]})",
                once=f"{pair if state.has_noticed(pair) else commit.id}:{path}",
            )


def _pair_key(declared: str, in_git: str) -> str:
    return ascii((_letters(declared), _letters(in_git)))


def _compare_authors(repo: Repo, touches: list[_Touch], state: SyncState) -> None:
    one_each = {(touch.owner, touch.commit.author): touch for touch in touches}
    sample = [*touches[:_OPENED], *one_each.values()]
    committers = {f"{commit.id}:{path}": commit.author for commit, path, _ in sample}
    for name, data in repo.contents(committers).items():
        declared, by = _declared_author(data), committers[name]
        if declared and _letters(declared) != _letters(by):
            message = (
                f"notes in the name of {_printable(declared)} were committed by {_printable(by)}"
            )
            state.notice(f"author mismatch: {message}", once=_pair_key(declared, by))


def _declared_author(data: bytes) -> str | None:
    return checkpoint.text_field(checkpoint.decode_or_none(data) or {}, "author")
