"""One clone, through git's plumbing. Nothing here costs more as the clone grows."""

import os
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from daimon_ls.model.printable import one_line
from daimon_ls.model.redaction import redact
from daimon_ls.store import layout
from daimon_ls.system import git
from daimon_ls.team.clone import git_config, stale_locks

FILE_MODE = "100644"
_TREE_MODE = "040000"
_LOCAL_PATIENCE = 300
_PROGRAM_PATIENCE = 30  # for the clone's signer and hooks
_LOCK_WAIT = 3
_LOCKED = re.compile(r"\.lock'?: File exists|could not lock config file")
_NOISE = re.compile(
    r"""hint: | Cloning\ into | To\ \S+$ | Delta\ compression | Everything\ up-to-date
      | (remote:\s*)?( \w+ing\ [\w ]+(:|\.\.\.)\s+\(?\d+(%|/|,\ done|$) | Total\ \d | [\W_]*$ )
      | fatal:\ Could\ not\ read\ from\ remote | Please\ make\ sure\ you\ have\ the\ correct
      | and\ the\ repository\ exists
      # from ssh
      | \*\*\ .*(quantum|decrypt\ later|openssh\.com) | Warning:\ Permanently\ added
      | X11\ forwarding | ssh_askpass: | CreateProcessW | .*no-askpass
    """,
    re.VERBOSE,
)
_REASON = re.compile(r"(?i)error|fatal|denied|reject|refus|declin|block|must|not |cannot|violat")
_MESSAGE_CHARS = 1200


class GitFailed(Exception):
    """A git command failed in a clone. The message is one line that is safe to show and log."""


class Blob(NamedTuple):
    mode: str
    id: str


class FileChange(NamedTuple):
    old: Blob | None
    new: Blob | None


class Commit(NamedTuple):
    id: str
    author: str
    time: float
    paths: list[str]


def meaningful_lines(stderr: str) -> list[str]:
    """Return git's error lines without progress, repeats and the usual advice of git and ssh."""
    lines = (line.removesuffix("\x1b[K").strip() for line in stderr.splitlines())
    return list(dict.fromkeys(line for line in lines if not _NOISE.match(line[:200])))


def complaint(stderr: str) -> str:
    """Return what git and the host said, on one line and without credentials."""
    lines = [
        line.removeprefix("remote:").strip()[:_MESSAGE_CHARS] for line in meaningful_lines(stderr)
    ]
    if sum(map(len, lines)) > _MESSAGE_CHARS:  # a hook's whole log: keep its reasons and its end
        lines = [*[line for line in lines[:-4] if _REASON.search(line)][:6], "…", *lines[-4:]]
    message = re.sub(r"(?<=://)[^\s'\"]*@", "", " ".join(lines))
    return one_line(redact(re.sub(r"\b(fatal|error): ", "", message)), _MESSAGE_CHARS)


def nul_separated(fields: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{field}\0" for field in fields))


class Repo:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.git_dir = path / ".git"
        self.scratch = layout.scratch_dir(path)
        # Named outright, so that a damaged clone never falls through to a repository above it.
        self._place = {"GIT_DIR": str(self.git_dir), "GIT_WORK_TREE": str(path)}

    def attempt(
        self,
        *args: str,
        stdin: bytes | None = None,
        env: Mapping[str, str] | None = None,
        patience: float = _LOCAL_PATIENCE,
        inherit: tuple[int, ...] = (),
    ) -> git.Result:
        """Run git in the clone and return its result, even if it fails."""
        variables = {**(git_config.isolated() if env is None else env), **self._place}
        return git.run(self.path, args, variables, stdin=stdin, patience=patience, inherit=inherit)

    def read(self, *args: str, stdin: bytes | None = None) -> bytes:
        return _output_or_raise(args[0], self.attempt(*args, stdin=stdin))

    def text(self, *args: str, stdin: bytes | None = None) -> str:
        return os.fsdecode(self.read(*args, stdin=stdin)).strip()

    def fields(self, *args: str, stdin: bytes | None = None) -> list[str]:
        """Run git and return its NUL-separated output."""
        return os.fsdecode(self.read(*args, stdin=stdin)).split("\0")[:-1]

    def change(self, *args: str, stdin: bytes | None = None) -> None:
        """Run a command that takes git's locks. daimon takes them too, and no other."""
        _output_or_raise(args[0], self.attempt_change(*args, stdin=stdin))

    def attempt_change(self, *args: str, stdin: bytes | None = None) -> git.Result:
        """Run a command that takes git's locks, retrying briefly while another git holds them."""
        deadline = time.monotonic() + _LOCK_WAIT
        while True:
            with stale_locks.guard(self.path, local=True) as descriptors:
                done = self.attempt(*args, stdin=stdin, inherit=descriptors)
                if done.code is None or done.code < 0:
                    raise GitFailed(f"git {args[0]} was ended before it finished")
            if done.code == 0 or not _LOCKED.search(done.err) or time.monotonic() > deadline:
                return done
            stale_locks.sweep(self.path)
            time.sleep(0.05)

    @cached_property
    def config(self) -> git_config.GitConfig:
        """Return the whole configuration, as the user's git sees it in this clone."""
        listing = ("config", "--list", "--show-scope", "-z")
        done = self.attempt(*listing, env={}, patience=5)
        if done.code == 0:
            return git_config.GitConfig(
                git_config.with_identity(git_config.parse(done.out), self.scratch)
            )
        entries = [entry for entry in git_config.parse(self.read(*listing)) if entry.is_own]
        return git_config.GitConfig(entries, complaint(done.err) or "git never finished reading it")

    @property
    def url(self) -> str:
        """Return the remote's URL, which may hold a password."""
        return self.config.own("remote.origin.url") or ""

    @cached_property
    def empty_tree(self) -> str:
        return self.text("hash-object", "-t", "tree", "--stdin", stdin=b"")

    def configure(self, values: Mapping[str, str]) -> None:
        for key, value in values.items():
            self.change("config", "--local", "--replace-all", "--", key, value)
        with suppress(AttributeError):
            del self.config

    def hook(self, name: str) -> Path | None:
        """Return a hook's path, if the clone's own configuration names a directory that has it."""
        directory = self.config.own("core.hookspath")
        path = self.path / os.path.expanduser(directory) / name if directory else None
        return path if path and path.is_file() and os.access(path, os.X_OK) else None

    def run_hook(self, name: str) -> None:
        if path := self.hook(name):
            # An alias runs in git's own shell, on every system and with every version.
            env = git_config.isolated([("alias.run-hook", '!"$DAIMON_LS_HOOK"')])
            env |= {"DAIMON_LS_HOOK": path.as_posix(), "GIT_LITERAL_PATHSPECS": "0"}
            if self.attempt("run-hook", env=env, patience=_PROGRAM_PATIENCE).code != 0:
                # Its output is left out, since a scanner quotes what it found.
                raise GitFailed(f"the clone's own {name} hook refused or did not finish ({path})")

    def update_refs(self, *commands: str) -> None:
        """Apply commands of `git update-ref --stdin`, all together or not at all."""
        lines = os.fsencode("".join(f"{command}\n" for command in commands))
        self.change("update-ref", "-m", "daimon-ls", "--stdin", stdin=lines)

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.attempt("merge-base", "--is-ancestor", older, newer).code == 0

    def merge_base(self, one: str, other: str) -> str | None:
        done = self.attempt("merge-base", one, other)
        return None if done.code == 1 else _output_or_raise("merge-base", done).decode().strip()

    def log(self, *args: str, stdin: bytes | None = None) -> list[Commit]:
        """Return commits, newest first. A merge lists only paths that differ from every parent."""
        shape = ("-z", "-c", "--root", "--no-renames", "--name-only", "--format=/%H %at %an")
        commits: list[Commit] = []
        for field in filter(None, self.fields("log", *shape, *args, stdin=stdin)):
            if field.startswith("/"):  # as no path does
                commit, when, author = field[1:].split(" ", 2)
                commits.append(Commit(commit, author, float(when or 0), []))
            else:
                commits[-1].paths.append(field.removeprefix("\n"))
        return commits

    def diff(self, old: str | None, new: str) -> dict[str, FileChange]:
        """Return the change to each path between two commits. Without `old`, all is new."""
        fields = self.fields("diff-tree", "-r", "-z", "--no-renames", old or self.empty_tree, new)
        changes = {}
        for header, path in zip(fields[::2], fields[1::2], strict=True):
            old_mode, new_mode, old_id, new_id, status = header[1:].split()
            changes[path] = FileChange(
                None if status == "A" else Blob(old_mode, old_id),
                None if status == "D" else Blob(new_mode, new_id),
            )
        return changes

    def listing(self, tree: str, *directories: str) -> dict[str, Blob]:
        """Return the top level of a tree, or every file under the given directories."""
        deep = ["-r"] if directories else []
        rows = (
            row.split("\t", 1) for row in self.fields("ls-tree", "-z", *deep, tree, *directories)
        )
        return {path: Blob(*about.split()[::2]) for about, path in rows}

    def contents(self, names: Iterable[str]) -> dict[str, bytes]:
        """Read files by object id or `COMMIT:PATH`, leaving out what is missing or not a file."""
        try:
            return git.blobs(self.path, names, git_config.isolated() | self._place)
        except git.Failed as error:
            raise GitFailed(str(error)) from None

    def store(self, data: bytes) -> Blob:
        return Blob(FILE_MODE, self.text("hash-object", "-w", "--stdin", stdin=data))

    def tree_with(self, base: str | None, changes: Mapping[str, Blob | None]) -> str:
        """Return the id of the tree of `base` with those paths replaced, or removed for None."""
        return self._write_subtree(base, changes) or self.empty_tree

    def _write_subtree(self, base: str | None, changes: Mapping[str, Blob | None]) -> str | None:
        entries: dict[str, Blob | None] = {**self.listing(base)} if base else {}
        below: dict[str, dict[str, Blob | None]] = {}
        for path, blob in changes.items():
            name, is_nested, rest = path.partition("/")
            if is_nested:
                below.setdefault(name, {})[rest] = blob
            else:
                entries[name] = blob
        for name, nested in below.items():
            old = entries.get(name)
            old_tree = old.id if old and old.mode == _TREE_MODE else None
            if tree := self._write_subtree(old_tree, nested):
                entries[name] = Blob(_TREE_MODE, tree)
            elif old_tree:
                del entries[name]
        kinds = {_TREE_MODE: "tree", "160000": "commit"}
        rows = [
            f"{blob.mode} {kinds.get(blob.mode, 'blob')} {blob.id}\t{name}"
            for name, blob in entries.items()
            if blob
        ]
        return self.text("mktree", "-z", "--missing", stdin=nul_separated(rows)) if rows else None

    def commit(
        self, tree: str, parents: Iterable[str], message: str, identity: Mapping[str, str]
    ) -> str:
        """Make a commit object, signed if the clone's own configuration says so."""
        links = [part for parent in parents for part in ("-p", parent)]
        sign = "--gpg-sign" if self.config.signs else "--no-gpg-sign"
        env = {**git_config.isolated(self.config.for_signing()), **identity}
        args = ("commit-tree", sign, *links, tree)
        done = self.attempt(*args, stdin=os.fsencode(message), env=env, patience=_PROGRAM_PATIENCE)
        return _output_or_raise("commit-tree", done).decode().strip()


def _output_or_raise(command: str, done: git.Result) -> bytes:
    if done.code != 0:
        raise GitFailed(f"git {command} failed: {complaint(done.err) or 'it did not finish'}")
    return done.out


_MAX_PATHSPECS = 50  # each one slows the walk, and Windows bounds a command line


def commit_times(clone: Path, relative_paths: Iterable[str]) -> dict[str, float]:
    """Return when each file was first committed, leaving out those that never were."""
    wanted = set(relative_paths)
    if not wanted:
        return {}
    limit = sorted(wanted) if len(wanted) <= _MAX_PATHSPECS else []
    try:
        commits = Repo(clone).log("--diff-filter=A", "HEAD", "--", *limit)
    except (GitFailed, OSError):
        return {}
    return {path: commit.time for commit in commits for path in commit.paths if path in wanted}
