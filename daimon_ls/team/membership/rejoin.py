"""`team rejoin`: a fresh clone, which takes from the old one only what was never pushed."""

import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

from daimon_ls.model.errors import BadInput
from daimon_ls.model.formats import checkpoint
from daimon_ls.model.formats.scrub import publishable, without_values
from daimon_ls.model.keys import value_key
from daimon_ls.model.notes import Json
from daimon_ls.settings import Settings
from daimon_ls.store import checkpoints, jsonl, layout
from daimon_ls.system import files
from daimon_ls.team.clone.refs import last_shared, read_refs
from daimon_ls.team.clone.repo import GitFailed, Repo
from daimon_ls.team.membership import join
from daimon_ls.team.membership.stage import staging
from daimon_ls.team.scope import clones, config
from daimon_ls.team.scope.authors import is_checkpoint, is_ledger, own_directories, owner_of
from daimon_ls.team.sync import held_back, purge, pushed, state, worktree
from daimon_ls.team.sync.commit import unpushed_paths
from daimon_ls.team.sync.locks import pass_lock

_TEXT_FIELDS = ("text", "quote", "scene", "because")


@dataclass
class RejoinPlan:
    team: str  # its address
    aside: Path  # where the old clone goes
    checkpoints: dict[str, Json] = field(default_factory=dict)  # by path in the clone
    rows: dict[str, list[Json]] = field(default_factory=dict)  # by ledger
    removed: int = 0  # own checkpoints that the remote no longer has
    held: dict[str, Json] = field(default_factory=dict)  # those that its scope no longer admits
    stripped: int = 0  # notes left out of those carried over
    left_behind: list[str] = field(default_factory=list)  # files of unpushed hand commits


def replace_clone(
    settings: Settings,
    clone: Path,
    founder: join.SeedAuthor,
    authors: Collection[str],
    confirm: Callable[[RejoinPlan], None],
) -> RejoinPlan:
    """Replace the clone by a fresh one. If `confirm` raises, nothing has changed."""
    url = clones.origin_of(clone)
    if not url:
        raise BadInput(f"{clone} names no remote; move it away and run `daimon-ls team init URL`")
    old, kept = Repo(clone), {}
    with suppress(GitFailed):
        kept = old.config.added_by_hand()
    name = f"{clone.name}-{time.strftime('%Y%m%d-%H%M%S')}"
    aside = settings.team_dir.with_name(f"{settings.team_dir.name}-old") / name
    while aside.exists():
        aside = aside.with_name(f"{aside.name}+")
    with staging(settings) as stage:
        # Seeding a remote that was emptied changes it, so that too waits for the answer.
        fresh = join.fetch_into(stage / clone.name, url, kept)
        confirm(_plan(settings, old, fresh, authors, aside))
        if read_refs(Repo(fresh)).head is None:
            join.clone_into(settings, fresh, url, founder, kept)
        files.private_dir(aside.parent)
        with ExitStack() as locks:
            locks.enter_context(pass_lock(clone))
            locks.enter_context(clones.worktree_lock(clone))
            plan = _plan(settings, old, fresh, authors, aside)  # more may have been written
            _carry_over(settings, plan, fresh, authors)
            if sys.platform == "win32":
                locks.close()  # it cannot move a directory that holds an open file
            _swap(clone, fresh, aside)
            afresh = state.just_cloned(clone)
            afresh.noticed = state.load(settings, clone).noticed
            state.save(settings, afresh)
    return plan


def _swap(clone: Path, fresh: Path, aside: Path) -> None:
    files.move_directory(clone, aside)
    try:
        files.move_directory(fresh, clone)
    except OSError:
        if not clone.exists():
            files.move_directory(aside, clone)
        raise


def _own_files(clone: Path, authors: Collection[str]) -> list[str]:
    found = (p for folder in own_directories(clone, authors) for p in (clone / folder).iterdir())
    return sorted(path.relative_to(clone).as_posix() for path in found if not path.is_symlink())


def _own_checkpoints(clone: Path, authors: Collection[str]) -> dict[str, Json]:
    paths = filter(is_checkpoint, _own_files(clone, authors))
    return {path: read for path in paths if (read := checkpoints.read_or_none(clone / path))}


def _text_keys(documents: Collection[Json]) -> Iterator[str]:
    for document in documents:
        for _, item in checkpoint.items(document):
            texts = (checkpoint.text_field(item, name) for name in _TEXT_FIELDS)
            yield from map(value_key, filter(None, texts))


def _plan(
    settings: Settings, old: Repo, fresh: Path, authors: Collection[str], aside: Path
) -> RejoinPlan:
    was_pushed = pushed.ever_pushed(settings, old.path, authors)
    before, now = _own_checkpoints(old.path, authors), _own_checkpoints(fresh, authors)
    was_out = {path: d for path, d in before.items() if path.rpartition("/")[2] in was_pushed}
    new = {path: d for path, d in before.items() if path not in was_out and path not in now}
    plan = RejoinPlan(clones.address_of(old.path), aside, removed=len(was_out.keys() - now.keys()))
    scopes = config.load(old.path), config.load(fresh)
    plan.held = {p: d for p, d in new.items() if not held_back.is_admitted(settings, d, *scopes)}
    new = {path: document for path, document in new.items() if path not in plan.held}

    # A rewrite may remove a whole file, one note, or only the reason given for it.
    purged = set(_text_keys(was_out.values())) - set(_text_keys(now.values()))
    stated = [without_values(publishable(document, ()), purged) for document in new.values()]
    allowed = set[str]().union(*map(checkpoint.value_keys, [*now.values(), *stated]))
    for path, document in new.items():
        plan.checkpoints[path] = without_values(publishable(document, allowed), purged)
    kept = set[str]().union(*map(checkpoint.value_keys, plan.checkpoints.values()))
    plan.stripped = len(set[str]().union(*map(checkpoint.value_keys, new.values())) - kept)

    ledgers = list(filter(is_ledger, _own_files(old.path, authors)))
    sent: dict[str, bytes] = {}
    with suppress(GitFailed):  # from a damaged clone every row goes over; they hold only hashes
        refs = read_refs(old)
        plan.left_behind = sorted(p for p in unpushed_paths(old, refs) if not owner_of(p))
        sent = old.contents(f"{tip}:{p}" for tip in last_shared(old, refs) for p in ledgers)
    for path in ledgers:
        known = [data for name, data in sent.items() if name.partition(":")[2] == path]
        seen = {
            line.text for data in [*known, jsonl.load(fresh / path)] for line in jsonl.lines(data)
        }
        lines = jsonl.lines(jsonl.load(old.path / path))
        if rows := [line.row for line in lines if line.row and line.text not in seen]:
            plan.rows[path] = rows
    return plan


def _carry_over(
    settings: Settings, plan: RejoinPlan, fresh: Path, authors: Collection[str]
) -> None:
    scratch = layout.scratch_dir(fresh)
    for path in [*plan.checkpoints, *plan.rows]:
        if not worktree.is_inside(fresh, path):
            raise BadInput(f"on the remote, the way to {path} {layout.LINK_CAUSE}")
    for path, document in plan.checkpoints.items():
        files.write_atomic(fresh / path, checkpoint.encode(document), scratch=scratch)
    for path, document in plan.held.items():
        held_back.keep_in_mirror(settings, path, document)
    for path, rows in plan.rows.items():
        jsonl.append(fresh / path, rows, scratch=scratch)
    forgotten = purge.forgotten_by(settings, authors)
    purge.scrub_files(Repo(fresh), forgotten, _own_files(fresh, authors))
