"""The one way to ask git about the user's checkout. It never fetches or takes a lock."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from daimon_ls.code.text.lines import MAX_BYTES
from daimon_ls.model.errors import BadInput
from daimon_ls.system import files, git

PATCH = ("-p", "-U0", "--no-ext-diff", "--no-textconv", "--no-color", "--no-prefix")

# A partial clone would fetch what it lacks. Older versions of git know only the second of these.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_LITERAL_PATHSPECS": "1"}
_SETTINGS = (
    *("core.fsmonitor=", "core.quotePath=false", "core.bigFileThreshold=512k"),
    *("log.showSignature=false", "log.showRoot=false", "log.follow=false"),
    *("diff.autoRefreshIndex=false", "diff.submodule=short", "diff.interHunkContext=0"),
    *("log.mailmap=false", "i18n.logOutputEncoding=UTF-8"),
    *("color.ui=never", "color.diff=never", "color.grep=never", "submodule.recurse=false"),
    *("diff.relative=false", "diff.renameLimit=1000", "diff.orderFile=/dev/null"),
    *("core.safecrlf=false", "grep.fullName=true"),
)
_DESCRIBED = re.compile(rb"([0-9a-f]+) (\w+) (\d+)")
_FILE_PATCH = r"(?m)^--- (.*?)\t?\n\+\+\+ (.*?)\t?\n(@@.*\n(?:[-+@\\].*\n)*)"


class PathChange(NamedTuple):
    """A change to one file. A new file has no old blob, and a deleted one has no path."""

    old_path: str
    path: str
    old_blob: str
    blob: str  # also empty for a file that is only on disk


class CheckoutStatus(NamedTuple):
    commit: str | None
    branch: str | None
    changes: list[PathChange]  # not committed
    untracked: list[str]  # and not ignored


class Patch(NamedTuple):
    old_path: str
    path: str
    removed: list[str]
    added: list[str]


def blob_id(named: str) -> str:
    """Return the id, or "" for the all-zero id by which git means no file."""
    return named if named.strip("0") else ""


def patches(diff: str) -> Iterator[Patch]:
    """Yield the removed and added lines of each file in a diff."""
    for old_path, path, hunks in re.findall(_FILE_PATCH, diff):
        removed, added = (re.findall(f"\n{sign}(.*)", hunks) for sign in ("-", r"\+"))
        yield Patch(old_path, path, removed, added)


class GitObject(NamedTuple):
    id: str
    kind: str
    size: int


def _input(lines: Iterable[str], ending: str = "\n") -> bytes:
    return os.fsencode("".join(f"{line}{ending}" for line in lines))


class LocalGit:
    """Runs git in the checkout. If git fails or is silent for `patience` seconds, output is empty.

    The user's settings do not affect the output, and only `id_if_added` runs a program that they
    name.
    """

    def __init__(self, root: Path, patience: float = 60) -> None:
        self._root, self._patience = root, patience

    def _run(
        self,
        args: Sequence[str],
        stdin: bytes = b"",
        *,
        with_filters: bool = False,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
    ) -> git.Result:
        if not os.path.lexists(self._root / ".git"):
            return git.Result(None, b"", "this is not a git repository")
        filters = [] if with_filters else [f"{n}=" for n in self.config if n.startswith("filter.")]
        command = [*(part for one in (*_SETTINGS, *filters) for part in ("-c", one)), *args]
        environment, folder = {**_OFFLINE, **(env or {})}, cwd or self._root
        try:
            return git.run(
                folder, command, environment, patience=self._patience, stdin=stdin or None
            )
        except (OSError, ValueError) as error:
            return git.Result(None, b"", str(error))

    @cached_property
    def config(self) -> dict[str, str]:
        """Return the git settings about filters, the user and sparse checkouts."""
        args = "config", "-z", "--get-regexp", r"^(filter\.|user\.|core\.sparsecheckout$)"
        entries = os.fsdecode(self._run(args, with_filters=True).out).split("\0")
        return dict(entry.partition("\n")[::2] for entry in entries)

    def ask(self, *args: str, lines: Iterable[str] = ()) -> str:
        """Return git's output, or nothing if it fails. `lines` go to its standard input."""
        done = self._run(args, _input(lines))
        return os.fsdecode(done.out) if done.code == 0 else ""

    def require(
        self, *args: str, stdin: bytes = b"", cwd: Path | None = None, index: str = ""
    ) -> str:
        """Return git's output, or raise BadInput with its reason. Paths may be patterns."""
        env = {"GIT_LITERAL_PATHSPECS": "0"} | ({"GIT_INDEX_FILE": index} if index else {})
        done = self._run(args, stdin, cwd=cwd, env=env)
        if done.code == 0:
            return os.fsdecode(done.out)
        output = (line for line in done.err.splitlines() if not line.startswith("warning:"))
        reason = next(output, "it gave no answer").removeprefix("fatal: ")
        if reason.startswith("usage:"):
            reason = "it cannot compare those revisions"
        raise BadInput(f"git: {reason}")

    def files(self) -> list[str]:
        """Return the files that git tracks or does not ignore, or none if it fails."""
        options = "-z", "--cached", "--others", "--exclude-standard"
        done = self._run(("ls-files", *options), with_filters=True)  # it reads no file's content
        listed = os.fsdecode(done.out) if done.code == 0 else ""
        return [path for path in listed.split("\0") if path]

    def status(self) -> CheckoutStatus:
        options = "--porcelain=v2 -z --branch --no-ahead-behind -uall --ignore-submodules --renames"
        entries = iter(self.ask("status", *options.split()).split("\0"))
        head: dict[str, str] = {}
        changes, untracked = [], []
        for entry in entries:
            kind, _, rest = entry.partition(" ")
            if kind == "#":
                head.update([rest.partition(" ")[::2]])
            elif kind == "?" and not rest.endswith("/"):  # that would be another repository
                untracked.append(rest)
            elif kind in ("1", "2", "u"):
                fields = rest.split(" ", {"1": 7, "2": 8, "u": 9}[kind])
                old_path = next(entries) if kind == "2" else fields[-1]
                path = "" if kind != "u" and "D" in fields[0] else fields[-1]
                changes.append(
                    PathChange(old_path, path, blob_id(fields[7 if kind == "u" else 5]), "")
                )
        named = (head.get(f"branch.{name}") for name in ("oid", "head"))
        commit, branch = (None if name in ("(initial)", "(detached)") else name for name in named)
        return CheckoutStatus(commit, branch, changes, untracked)

    def objects(self, names: Iterable[str]) -> dict[str, GitObject]:
        """Describe objects by id or `COMMIT:PATH`. One that this clone lacks is left out."""
        pending, found = sorted(set(names) - {""}), {}
        while pending:
            # A line cannot hold every file name, but an argument can.
            lines = [n if n.isprintable() else self._resolve(n) or "?" for n in pending]
            done = self._run(("cat-file", "--batch-check"), _input(lines))
            answers = done.out.splitlines()
            for name, answer in zip(pending, answers, strict=False):
                if match := _DESCRIBED.fullmatch(answer):
                    found[name] = GitObject(match[1].decode(), match[2].decode(), int(match[3]))
            # In a partial clone, some versions of git stop at the first object that they lack.
            pending = pending[len(answers) + 1 :] if "promisor" in done.err else []
        return found

    def _resolve(self, name: str) -> str:
        return self.ask("rev-parse", "--verify", "-q", name).strip()

    def text(self, name: str) -> str | None:
        """Return the text of a blob or `COMMIT:PATH`, or None if it is missing, binary or huge."""
        return self.texts([name]).get(name)

    def texts(self, names: Iterable[str]) -> dict[str, str]:
        """Do as `text` does, for many at once."""
        found = self.objects(names)
        contents = self.contents(found.values())
        texts = {name: contents.get(one.id, "\0") for name, one in found.items()}
        return {name: text for name, text in texts.items() if "\0" not in text}

    def contents(self, objects: Iterable[GitObject]) -> dict[str, str]:
        """Return by id what those blobs hold, except the huge ones."""
        sizes = {one.id: one.size for one in objects if one.kind == "blob"}
        sizes = {blob: size for blob, size in sizes.items() if size <= MAX_BYTES}
        if not sizes or (done := self._run(("cat-file", "--batch"), _input(sizes))).code != 0:
            return {}
        at, found = 0, {}
        for blob, size in sizes.items():
            at = done.out.index(b"\n", at) + 1
            found[blob] = files.source_text(done.out[at : at + size])
            at += size + 1
        return found

    def as_checked_out(self, blob: str, path: str) -> str | None:
        """Return a blob's text as we would read it from disk, in its working-tree encoding."""
        done = self._run(("cat-file", "--filters", f"--path={path}", blob))
        return files.source_text(done.out) if done.code == 0 else None

    def paths_with(self, paths: Collection[str], *attributes: str) -> dict[str, set[str]]:
        """Return, for each attribute, the paths that give it a value. Raises BadInput."""
        found: dict[str, set[str]] = {attribute: set() for attribute in attributes}
        if paths:
            output = self.require(
                "check-attr", "-z", "--stdin", *attributes, stdin=_input(paths, "\0")
            )
            fields = iter(output.split("\0"))
            for path, attribute, value in zip(fields, fields, fields, strict=False):
                if value not in ("unspecified", "unset", "set", ""):
                    found[attribute].add(path)
        return found

    def id_if_added(self, path: str) -> str:
        """Return the id that `git add` would give a file. Like that, it runs a clean filter."""
        done = self._run(("hash-object", "--", path), with_filters=True)
        return done.out.decode().strip() if done.code == 0 else ""

    def is_skipped(self, path: str) -> bool:
        """Tell whether a sparse checkout leaves the file out."""
        return self.ask("ls-files", "-t", "--", path).startswith("S ")

    def has_commit(self, commit: str) -> bool:
        return " commit " in self.ask("cat-file", "--batch-check", lines=[commit])
