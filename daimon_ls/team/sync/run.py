"""One pass over one clone: commit, take in what the remote has, push."""

import os
import re
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from daimon_ls.model.errors import explain, is_foreseen
from daimon_ls.model.printable import one_line, plural
from daimon_ls.model.times import DAY
from daimon_ls.settings import Settings
from daimon_ls.team.clone import failures, remote, repair
from daimon_ls.team.clone.refs import ACCEPTED, INCOMING, Refs, read_refs, reread_if_moved
from daimon_ls.team.clone.repo import GitFailed, Repo
from daimon_ls.team.scope import clones, config
from daimon_ls.team.scope.authors import is_checkpoint, own_directories, owner_of, record_authors
from daimon_ls.team.sync import state
from daimon_ls.team.sync.commit import commit_own, git_name, identity, uncommitted

PUSH_ATTEMPTS = 3
REWRITE_WARNING = (
    "THE SHARED HISTORY WAS REWRITTEN. Nothing is pushed or merged, and your copy is untouched. "
    "Ask your team why, then run: daimon-ls team rejoin"
)
_REFUSED_PUSH = "the push was refused; `daimon-ls team status` says why"
_DAMAGED_INDEX = re.compile(r"index file (corrupt|smaller than expected)|bad index (file|version)")
_DAMAGED_CLONE = re.compile(r"corrupt|bad (object|tree|config)|is empty|not a git repository")


class Rewritten(Exception):
    pass


@dataclass
class Report:
    name: str
    outcome: str = state.FRESH
    detail: str | None = None  # why the remote was not reached
    committed: int = 0
    received: int = 0
    pushed: bool = False
    held_back: int = 0
    warnings: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def line(self) -> str:
        done = []
        if self.committed:
            done.append(f"{self.committed} committed")
        if self.received:
            done.append(f"{plural(self.received, 'checkpoint')} received")
        if self.held_back:
            done.append(f"{self.held_back} held back")
        if self.pushed:
            done.append("pushed")
        if self.outcome == state.OFFLINE:
            done.append(f"offline, sync deferred ({self.detail})")
        elif self.outcome != state.FRESH:
            done.append("not synced")
        return f"{self.name}: {', '.join(done) or 'up to date'}"

    def named_warnings(self) -> list[str]:
        return [f"{self.name}: {text}" for text in self.warnings + self.notices]


def run_pass(settings: Settings, clone: Path, authors: Collection[str], *, typed: bool) -> Report:
    """The caller holds the pass lock. A failure is put in the report, not raised."""
    remembered = state.load(settings, clone)
    remembered.running = True
    state.save(settings, remembered)
    one = _Pass(settings, Repo(clone), authors, remembered, Report(one_line(clone.name)))
    report = one.run()
    if remembered.outcome == state.REWRITTEN and not one.saw_sound_history:
        report.outcome = state.REWRITTEN  # being offline does not make it better
    if report.outcome == state.REWRITTEN:
        report.warnings.insert(0, REWRITE_WARNING)
    report.notices = remembered.untold()
    if typed:
        remembered.mark_told()
    remembered.running, remembered.outcome, remembered.warnings = (
        False,
        report.outcome,
        report.warnings,
    )
    state.save(settings, remembered)
    if report != Report(report.name):
        refused = f"{report.name}: {remembered.refused_push}"  # a host's hook may quote a note
        said = (_REFUSED_PUSH if text == refused else text for text in report.named_warnings())
        state.log(settings, [report.line(), *said])
    return report


@dataclass
class _Pass:
    """The steps of a pass. Each imports what it needs once it has work, since most have none."""

    settings: Settings
    repo: Repo
    authors: Collection[str]
    remembered: state.SyncState
    report: Report
    saw_sound_history: bool = False

    def run(self) -> Report:
        try:
            self.exchange()
        except Rewritten:
            self.report.outcome = state.REWRITTEN
        except failures.Offline as error:
            self.report.outcome, self.report.detail = state.OFFLINE, str(error)
        except failures.Rejected as error:
            self.end(state.FAILED, self.about(error))
        except failures.Denied as error:
            self.end(state.DENIED, self.about(error))
        except failures.Refusal as error:
            self.end(state.REFUSED, self.about(error))
        except GitFailed as error:
            cure = f". To clone it afresh, run: daimon-ls team rejoin -- {self.report.name}"
            self.end(state.FAILED, f"{error}{cure if _DAMAGED_CLONE.search(str(error)) else ''}")
        except Exception as error:
            if os.environ.get("DAIMON_LS_DEBUG") and not is_foreseen(error):
                raise
            self.end(state.FAILED, one_line(explain(error)))
        return self.report

    def about(self, refusal: failures.Refusal) -> str:
        said = failures.warning(refusal, self.repo.path)
        is_retried = isinstance(refusal, failures.Rejected)
        return f"push still rejected after {PUSH_ATTEMPTS} attempts: {said}" if is_retried else said

    def end(self, outcome: str, warning: str) -> None:
        self.report.outcome = outcome
        self.warn(warning)

    def warn(self, warning: str) -> None:
        if warning not in self.report.warnings:
            self.report.warnings.append(warning)

    def exchange(self) -> None:
        refs = repair.prepare(self.repo)
        if fault := self.repo.config.fault:
            self.warn(f"your git configuration cannot be read, so it is not used ({fault})")
        try:
            with clones.worktree_lock(self.repo.path):
                refs = self.commit() or refs
        except GitFailed as error:  # teammates' notes can still come in
            self.end(state.FAILED, str(error))
        for attempt in range(1, PUSH_ATTEMPTS + 1):
            began = time.monotonic()
            refs, tip = self.take_in(refs)
            try:
                self.send_as_the_host_asks(refs, tip)
                break
            except failures.Refusal as error:
                is_race = isinstance(error, failures.PushRace)
                self.remembered.refused_push = None if is_race else self.about(error)
                if attempt == PUSH_ATTEMPTS or not isinstance(error, failures.Rejected):
                    raise
                if is_race:
                    _back_off(attempt, time.monotonic() - began)
                refs = read_refs(self.repo)
        self.remembered.refused_push = None
        is_due = abs(time.time() - self.remembered.last_packed) > DAY
        if is_due and (self.report.pushed or self.report.received):
            self.remembered.last_packed = time.time()
            with suppress(OSError):  # git decides whether to pack, and then detaches
                self.repo.attempt("gc", "--auto", "--quiet")

    def commit(self) -> Refs | None:
        """The caller holds the work tree's lock. Returns the refs if the branch may have moved."""
        try:
            paths = uncommitted(self.repo, self.authors)
        except GitFailed as error:
            if not _DAMAGED_INDEX.search(str(error)):
                raise
            repair.rebuild_index(self.repo)
            paths = uncommitted(self.repo, self.authors)
        if not paths:
            return None
        from daimon_ls.team.sync import purge

        purge.scrub_files(self.repo, purge.forgotten_by(self.settings, self.authors), paths)
        committed = commit_own(self.settings, self.repo, paths)
        record_authors(self.settings, {owner_of(path) or "" for path in paths})
        self.report.committed += committed.checkpoints
        for warning in committed.refused:
            self.warn(warning)
        return read_refs(self.repo)

    def take_in(self, refs: Refs) -> tuple[Refs, str | None]:
        """Afterwards the branch holds the remote's tip, which is returned."""
        branch, tip, rewritten, for_newcomers = remote.look(self.repo, refs, INCOMING)
        if rewritten:
            raise Rewritten
        if for_newcomers not in (None, branch):
            said = f"this clone syncs the branch {branch}, but new members join {for_newcomers}"
            self.warn(one_line(f"{said}; make the team's branch the default on your git host"))
        self.saw_sound_history = True
        ancestor = refs.head if refs.head == refs.accepted else None  # or it would be a rewrite
        if branch != self.repo.config.own(repair.BRANCH_KEY) or branch != refs.branch:
            refs = self.follow(refs, branch)
        if tip and {refs.accepted, refs.ids.get(refs.tracking_ref), refs.head} != {tip}:
            self.note_arrivals(refs, tip)
            with clones.worktree_lock(self.repo.path):
                refs = self.merge(reread_if_moved(self.repo, refs), tip, ancestor)
        self.remembered.last_sync = time.time()
        return refs, tip

    def follow(self, refs: Refs, branch: str) -> Refs:
        with clones.worktree_lock(self.repo.path):
            if branch != refs.branch and refs.head:
                self.repo.change("branch", "--move", "--", branch)
            elif branch != refs.branch:
                self.repo.change("symbolic-ref", "HEAD", f"refs/heads/{branch}")
            repair.track(self.repo, branch)
        return read_refs(self.repo)

    def note_arrivals(self, refs: Refs, tip: str) -> None:
        """Saved before the tip is accepted, so that a kill loses no notice."""
        from daimon_ls.team.sync import author_check, pushed

        since = refs.accepted or refs.head
        commits = self.repo.log(f"{since}..{tip}", "--") if since and since != tip else []
        paths = [path for commit in commits for path in commit.paths]
        if not refs.accepted and (directories := own_directories(self.repo.path, self.authors)):
            paths += self.repo.listing(tip, *directories)
        pushed.record(self.settings, self.repo.url, pushed.own_names(paths, self.authors))
        known = len(self.remembered.noticed)
        author_check.review(self.repo, commits, self.authors, self.remembered)
        if len(self.remembered.noticed) != known:
            state.save(self.settings, self.remembered)

    def merge(self, refs: Refs, tip: str, ancestor: str | None) -> Refs:
        """Merge the remote's tip into the branch, and return the refs as they are afterwards.

        `ancestor` is a commit that the tip is known to hold. The caller holds the work tree's lock.
        """
        from daimon_ls.team.sync import merge, worktree

        repo, base = self.repo, refs.head
        if refs.head and refs.head != ancestor:
            base = repo.merge_base(refs.head, tip)
        accepted = refs.ids | {ACCEPTED: tip, refs.tracking_ref: tip}
        accept = [f"update {ACCEPTED} {tip}", f"update {refs.tracking_ref} {tip}"]
        if base == tip:
            repo.update_refs(*accept)
            return refs._replace(ids=accepted)
        target, notices = tip, []
        if refs.head and base != refs.head:
            merging = merge.Merge(self.settings, repo, self.authors)
            name = git_name(self.settings, repo, min(self.authors))
            tree = merging.tree(base, refs.head, tip)
            parents = [tip, refs.head] if base else [tip]
            message = "Merge with the team's checkpoints\n"
            target = repo.commit(tree, parents, message, identity(repo, name))
            notices = merging.notices
        changes = repo.diff(refs.head, target)
        if self.collides(changes):
            return self.merge(read_refs(repo), tip, ancestor)
        for notice in notices + worktree.update(repo, changes, self.authors):
            self.remembered.notice(notice)
        repo.update_refs(*accept, refs.move_to(target))
        self.report.received += sum(not old and is_checkpoint(p) for p, (old, _) in changes.items())
        return refs._replace(ids=accepted | {refs.branch_ref: target})

    def collides(self, paths: Collection[str]) -> bool:
        """Commit what was written during the fetch, if the merge would replace it or its scope."""
        if not any(owner_of(path) in self.authors or path == config.FILE_NAME for path in paths):
            return False
        before = read_refs(self.repo).head
        return (after := self.commit()) is not None and after.head != before

    def hold_back(self) -> None:
        from daimon_ls.team.sync import held_back

        if count := held_back.hold_back(self.settings, self.repo, self.authors):
            self.report.held_back += count
            self.remembered.notice(
                f"held back {plural(count, 'checkpoint')} that the team's scope no longer admits; "
                "nothing is lost, and once it does, run: daimon-ls team backfill"
            )

    def send_as_the_host_asks(self, refs: Refs, tip: str | None) -> None:
        try:
            self.send(refs, tip)
        except failures.Rejected as error:
            from daimon_ls.team.sync import signing

            with clones.worktree_lock(self.repo.path):
                if signing.start_if_asked(self.repo, error):
                    self.remembered.notice(signing.STARTED)
                elif not signing.readdress_if_asked(self.repo, error):
                    raise
            self.send(read_refs(self.repo), tip)

    def send(self, refs: Refs, tip: str | None) -> None:
        if refs.head in (None, tip):
            return
        from daimon_ls.team.sync import purge, signing

        with clones.worktree_lock(self.repo.path):
            forgotten = purge.forgotten_by(self.settings, self.authors, anyone=True)
            purge.rebuild(self.repo, forgotten, self.authors)
            self.hold_back()
            signing.sign_queued(self.repo)
            refs = read_refs(self.repo)
        if (head := refs.ids[refs.branch_ref]) == tip:
            return
        remote.push(self.repo, head, refs.branch or "", tip)
        self.report.pushed = True
        self.note_arrivals(refs, head)
        self.repo.update_refs(f"update {ACCEPTED} {head}", f"update {refs.tracking_ref} {head}")


def _back_off(attempt: int, seconds_taken: float) -> None:
    """Spread the losers over a window wide enough for several of their attempts to fit."""
    import random

    window = min(max(1.0, 6 * seconds_taken) * attempt, 10)
    time.sleep(random.SystemRandom().uniform(0, window))
