"""One sync pass over one clone: commit, fetch and merge, then push."""

import os
import re
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from daimon_ls.model.errors import explain, is_foreseen
from daimon_ls.model.notes import Json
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
SCOPE_UNCOMMITTED = (
    f"your edit of {config.FILE_NAME} is not committed, so only this machine shares by it; "
    "to check and commit it, run: daimon-ls team edit"
)
_REFUSED_PUSH = "the push was refused; `daimon-ls team status` says why"
_DAMAGED_INDEX = re.compile(r"index file (corrupt|smaller than expected)|bad index (file|version)")
_DAMAGED_CLONE = re.compile(r"corrupt|bad (object|tree|config)|is empty|not a git repository")


class Rewritten(Exception):
    pass


class Report:  # not a dataclass, whose import would slow every sync
    def __init__(self, name: str, team: str) -> None:
        self.name = name  # of the clone's folder
        self.team = team  # its address, as people see it
        self.outcome = state.FRESH
        self.detail: str | None = None  # why the remote was not reached
        self.committed = 0
        self.received = 0
        self.pushed = False
        self.held_back = 0
        self.warnings: list[str] = []
        self.notices: list[str] = []

    def as_json(self) -> Json:
        return dict(vars(self))

    def line(self) -> str:
        done = []
        if self.committed:
            done.append(f"{plural(self.committed, 'checkpoint')} committed")
        if self.received:
            done.append(f"{plural(self.received, 'checkpoint')} received")
        if self.held_back:
            done.append(f"{self.held_back} held back")
        if self.pushed:
            done.append("pushed")
        if self.outcome == state.OFFLINE:
            done.append(f"offline, so it will sync later ({self.detail})")
        elif self.outcome != state.FRESH:
            done.append("not synced")
        if SCOPE_UNCOMMITTED in self.warnings:
            done.append(f"your edit of {config.FILE_NAME} is not committed")
        return f"{self.team}: {', '.join(done) or 'up to date'}"

    def named_warnings(self) -> list[str]:
        return [f"{self.team}: {text}" for text in self.warnings + self.notices]


def run_pass(
    settings: Settings,
    clone: Path,
    authors: Collection[str],
    *,
    typed: bool,
    on_fetch: Callable[[], None] = lambda: None,
) -> Report:
    """Sync one clone, and report a failure without raising. The caller holds the pass lock."""
    remembered = state.load(settings, clone)
    remembered.running = True
    state.save(settings, remembered)
    report = Report(one_line(clone.name), one_line(str(clone)))
    one = _Pass(settings, authors, remembered, report, on_fetch)
    one.run()
    with suppress(GitFailed, OSError):  # a damaged clone is known by its path
        report.team = clones.address_of(clone, one.repo.url)
    if remembered.outcome == state.REWRITTEN and not one.saw_sound_history:
        report.outcome = state.REWRITTEN  # being offline does not make it better
    if report.outcome == state.REWRITTEN:
        report.warnings.insert(0, REWRITE_WARNING)
    report.notices = remembered.untold()
    if typed:
        remembered.mark_told()
    remembered.running = False
    remembered.outcome, remembered.warnings = report.outcome, report.warnings
    state.save(settings, remembered)
    if report.as_json() != Report(report.name, report.team).as_json():
        refused = f"{report.team}: {remembered.refused_push}"  # a host's hook may quote a note
        logged = (_REFUSED_PUSH if text == refused else text for text in report.named_warnings())
        state.log(settings, [report.line(), *logged])
    return report


class _Pass:
    """The steps of a pass. Each imports what it needs once it has work, since most have none."""

    def __init__(
        self,
        settings: Settings,
        authors: Collection[str],
        remembered: state.SyncState,
        report: Report,
        on_fetch: Callable[[], None],
    ) -> None:
        self.settings, self.repo, self.authors = settings, Repo(Path(remembered.clone)), authors
        self.remembered, self.report, self.on_fetch = remembered, report, on_fetch
        self.saw_sound_history = False

    def run(self) -> None:
        try:
            self.exchange()
        except Rewritten:
            self.report.outcome = state.REWRITTEN
        except failures.Offline as error:
            self.report.outcome, self.report.detail = state.OFFLINE, str(error)
        except failures.Rejected as error:
            self.fail(state.FAILED, self.describe(error))
        except failures.Denied as error:
            self.fail(state.DENIED, self.describe(error))
        except failures.Refusal as error:
            self.fail(state.REFUSED, self.describe(error))
        except GitFailed as error:
            cure = f". To clone it afresh, run: daimon-ls team rejoin -- {self.report.name}"
            self.fail(state.FAILED, f"{error}{cure if _DAMAGED_CLONE.search(str(error)) else ''}")
        except Exception as error:
            if os.environ.get("DAIMON_LS_DEBUG") and not is_foreseen(error):
                raise
            self.fail(state.FAILED, one_line(explain(error)))

    def describe(self, refusal: failures.Refusal) -> str:
        message = failures.warning(refusal, self.repo.path)
        if isinstance(refusal, failures.Rejected):
            return f"push still rejected after {PUSH_ATTEMPTS} attempts: {message}"
        return message

    def fail(self, outcome: str, warning: str) -> None:
        self.report.outcome = outcome
        self.warn(warning)

    def warn(self, warning: str) -> None:
        if warning not in self.report.warnings:
            self.report.warnings.append(warning)

    def exchange(self) -> None:
        """Commit, merge and push, and start again if somebody else pushed first."""
        refs = repair.prepare(self.repo)
        if fault := self.repo.config.fault:
            self.warn(f"your git configuration cannot be read, so it is not used ({fault})")
        acts = state.queued_acts(self.settings, self.repo.path)
        try:
            with clones.worktree_lock(self.repo.path):
                refs = self.commit() or refs
        except GitFailed as error:  # teammates' notes can still come in
            acts = {}
            self.fail(state.FAILED, str(error))
        for attempt in range(1, PUSH_ATTEMPTS + 1):
            began = time.monotonic()
            refs, tip = self.fetch_and_merge(refs)
            try:
                self.push_meeting_host_rules(refs, tip)
                break
            except failures.Refusal as error:
                is_race = isinstance(error, failures.PushRace)
                self.remembered.refused_push = None if is_race else self.describe(error)
                if attempt == PUSH_ATTEMPTS or not isinstance(error, failures.Rejected):
                    raise
                if is_race:
                    _back_off(attempt, time.monotonic() - began)
                refs = read_refs(self.repo)
        self.remembered.refused_push = None
        state.mark_pushed(self.settings, self.repo.path, acts)
        is_due = abs(time.time() - self.remembered.last_packed) > DAY
        if is_due and (self.report.pushed or self.report.received):
            self.remembered.last_packed = time.time()
            with suppress(OSError):  # git decides whether to pack, and then detaches
                self.repo.attempt("gc", "--auto", "--quiet")

    def commit(self) -> Refs | None:
        """Commit the user's files under the work tree's lock. Return the refs if there were any."""
        try:
            paths = uncommitted(self.repo, self.authors, with_scope=True)
        except GitFailed as error:
            if not _DAMAGED_INDEX.search(str(error)):
                raise
            repair.rebuild_index(self.repo)
            paths = uncommitted(self.repo, self.authors, with_scope=True)
        if config.FILE_NAME in paths:
            paths.remove(config.FILE_NAME)
            self.warn(SCOPE_UNCOMMITTED)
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

    def fetch_and_merge(self, refs: Refs) -> tuple[Refs, str | None]:
        """Bring the remote's tip into the branch, and return the new refs and that tip."""
        branch, tip, rewritten, for_newcomers = remote.fetch_tip(
            self.repo, refs, INCOMING, on_fetch=self.on_fetch
        )
        if rewritten:
            raise Rewritten
        if for_newcomers not in (None, branch):
            message = f"this clone syncs the branch {branch}, but new members join {for_newcomers}"
            self.warn(one_line(f"{message}; make the team's branch the default on your git host"))
        self.saw_sound_history = True
        ancestor = refs.head if refs.head == refs.accepted else None  # or it would be a rewrite
        if branch != self.repo.config.own(repair.BRANCH_KEY) or branch != refs.branch:
            refs = self.switch_branch(refs, branch)
        if tip and {refs.accepted, refs.ids.get(refs.tracking_ref), refs.head} != {tip}:
            self.note_arrivals(refs, tip)
            with clones.worktree_lock(self.repo.path):
                refs = self.merge(reread_if_moved(self.repo, refs), tip, ancestor)
        self.remembered.last_sync = time.time()
        return refs, tip

    def switch_branch(self, refs: Refs, branch: str) -> Refs:
        with clones.worktree_lock(self.repo.path):
            if branch != refs.branch and refs.head:
                self.repo.change("branch", "--move", "--", branch)
            elif branch != refs.branch:
                self.repo.change("symbolic-ref", "HEAD", f"refs/heads/{branch}")
            repair.track(self.repo, branch)
        return read_refs(self.repo)

    def note_arrivals(self, refs: Refs, tip: str) -> None:
        """Record the new commits' files and notices, before a kill could lose them."""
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
        if self.commit_if_affected(changes):
            return self.merge(read_refs(repo), tip, ancestor)
        for notice in notices + worktree.update(repo, changes, self.authors):
            self.remembered.notice(notice)
        repo.update_refs(*accept, refs.move_to(target))
        self.report.received += len([p for p in changes if is_checkpoint(p) and not changes[p].old])
        return refs._replace(ids=accepted | {refs.branch_ref: target})

    def commit_if_affected(self, paths: Collection[str]) -> bool:
        """Commit what was written during the fetch, if these paths affect it. Tell if any was."""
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

    def push_meeting_host_rules(self, refs: Refs, tip: str | None) -> None:
        try:
            self.push(refs, tip)
        except failures.Rejected as error:
            from daimon_ls.team.sync import signing

            with clones.worktree_lock(self.repo.path):
                if signing.start_if_asked(self.repo, error):
                    self.remembered.notice(signing.STARTED)
                elif not signing.readdress_if_asked(self.repo, error):
                    raise
            self.push(read_refs(self.repo), tip)

    def push(self, refs: Refs, tip: str | None) -> None:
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
    """Sleep for a random time, so that members who lost a push race do not collide again."""
    import random

    window = min(max(1.0, 6 * seconds_taken) * attempt, 10)
    time.sleep(random.SystemRandom().uniform(0, window))
