"""Names are declared, not proved. Incoming commits are compared with them, and never blocked."""

import unicodedata
from collections.abc import Collection

from daimon_ls.model import checkpoint
from daimon_ls.model.errors import BadInput
from daimon_ls.model.redaction import redact
from daimon_ls.model.text import one_line
from daimon_ls.team.authors import is_checkpoint, is_ledger, owner_of
from daimon_ls.team.repo import Commit, Repo
from daimon_ls.team.state import State

_OPENED = 200  # newest files; past them, one for each pair of directory and git author


def _person(name: str) -> str:
    """A name and its slug compare equal, in any case and any Unicode form."""
    forms = unicodedata.normalize("NFKD", name).casefold()
    return "".join(filter(str.isalnum, forms)) or name.strip()


def _shown(text: str) -> str:
    return one_line(redact(text), 160)


def review(repo: Repo, commits: list[Commit], authors: Collection[str], state: State) -> None:
    """Add a notice for each new mismatch, and for each ledger that another person changed."""
    me = _person(repo.config.get("user.name") or "")
    sampled: dict[str, str] = {}
    pairs = set()
    for commit in commits:
        person = _person(commit.author)
        for path in commit.paths:
            owner = owner_of(path)
            if owner is None or (owner in authors and person == me):
                continue
            if is_ledger(path) and person != _person(owner):
                by = _shown(commit.author)
                said = f"{_shown(path)} was changed by {by}, who does not own that directory"
                state.notice(f"{said} (commit {commit.id[:10]})", once=f"{commit.id}:{path}")
            elif is_checkpoint(path) and (len(sampled) < _OPENED or (owner, person) not in pairs):
                pairs.add((owner, person))
                sampled[f"{commit.id}:{path}"] = commit.author
    for name, data in repo.contents(sampled).items():
        stamped, by = _stamped_author(data), sampled[name]
        if stamped and _person(stamped) != _person(by):
            state.notice(
                f"author mismatch: checkpoints stamped {_shown(stamped)} "
                f"were committed by {_shown(by)}",
                once=ascii((_person(stamped), _person(by))),
            )


def _stamped_author(data: bytes) -> str | None:
    try:
        return checkpoint.text_field(checkpoint.decode(data), "author")
    except BadInput:
        return None
