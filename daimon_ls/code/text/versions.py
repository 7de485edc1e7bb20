"""A project's files in other versions, from git: which differ, and what they held."""

from collections.abc import Iterable, Sequence
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from daimon_ls.code.text.git_dir import own_git_dir
from daimon_ls.code.text.lines import MAX_BYTES, is_inside
from daimon_ls.code.text.local_git import LocalGit
from daimon_ls.model.errors import BadInput
from daimon_ls.system import git

ON_DISK = "on disk"

_DIFF = "diff --raw -z --no-abbrev --no-ext-diff --no-textconv --ignore-submodules=all"
_TRUNKS = (
    *(f"refs/remotes/origin/{name}" for name in ("HEAD", "main", "master")),
    *(f"refs/heads/{name}" for name in ("main", "master")),
)
_LFS_POINTER = "version https://git-lfs.github.com/spec/"


class Unreadable(Enum):
    """Why a version of a file has no lines to compare."""

    BINARY = "it is binary, or cannot be read"
    HUGE = f"it is over {MAX_BYTES // 2**20} MiB"
    FILTERED = "git stores it through a filter"
    MISSING = "this clone lacks a version of it, which `git diff` would fetch"


class FileChange(NamedTuple):
    """A changed file. Each version is a blob id or `COMMIT:PATH`, or empty if there is no file."""

    old_path: str
    new_path: str
    old: str
    new: str  # or ON_DISK
    others: tuple[str, ...] = ()  # in the other parents of a merge


class ChangedFiles(NamedTuple):
    files: list[FileChange]
    base: str  # the commit of the old version


def changed_files(
    root: Path, arguments: Sequence[str] = (), *, staged: bool = False, cwd: Path | None = None
) -> ChangedFiles:
    """Return what `git diff` compares when run in `cwd`. With no revision, HEAD is the old."""
    checkout = LocalGit(root)
    named = _revisions(checkout, arguments, cwd)
    if len(named) == 1 and arguments[0].endswith("^!"):
        if "\nparent " in checkout.require("cat-file", "commit", named[0]).partition("\n\n")[0]:
            raise BadInput(
                "this shallow clone lacks that commit's parent; run git fetch --deepen=1"
            )
        return ChangedFiles([], "HEAD")  # a first commit
    compared = [*(["--cached"] if staged else []), *([] if named else [_head(checkout)])]

    def listed(renames: str) -> str:
        command = *_DIFF.split(), renames, *compared, *(arguments or ["--"])
        return checkout.require(*command, cwd=cwd, index=_callers_index(root))

    try:
        found = _parse(listed("-M"))
    except BadInput:  # renames that are not exact need the files, which a partial clone may lack
        found = _parse(listed("-M100%"))
    if not staged and len(named) < 2:  # git gives a renamed file on disk an id, but stores no blob
        found = [
            f._replace(new=ON_DISK) if f.old_path != f.new_path and f.new != f.old else f
            for f in found
        ]
    if not named:
        found = [one._replace(others=_being_merged(root, one.new_path)) for one in found]
    excluded = [name[1:] for name in named if name.startswith("^")]
    # Of three revisions or more, the first is a merge and the rest are its parents.
    bases = excluded or (named[1:] if len(named) > 2 else named) or ["HEAD"]
    return ChangedFiles(found, bases[0])


class BranchStart(NamedTuple):
    trunk: str  # such as `origin/main`
    commit: str  # the newest that the trunk and HEAD share


def branch_start(root: Path) -> BranchStart | None:
    """Return where HEAD left the main branch, or None if it has no commits of its own."""
    checkout = LocalGit(root)
    listing = "for-each-ref", "--format=%(refname) %(symref)", *_TRUNKS
    targets = dict(line.partition(" ")[::2] for line in checkout.ask(*listing).splitlines())
    if not (trunk := next((targets[ref] or ref for ref in _TRUNKS if ref in targets), None)):
        return None
    shared = checkout.ask("merge-base", trunk, "HEAD").strip()
    if not shared or shared == _head(checkout):
        return None
    return BranchStart(trunk.split("/", 2)[-1], shared)


def _revisions(checkout: LocalGit, arguments: Sequence[str], cwd: Path | None) -> list[str]:
    """Return the ids of the arguments that git takes as revisions. An excluded one has a `^`."""
    leading = arguments[: arguments.index("--")] if "--" in arguments else arguments
    for argument in leading:
        if argument.startswith("-"):
            raise BadInput(f"{argument!r:.80} is not a revision")
    if not leading:
        return []
    named = checkout.require("rev-parse", "--revs-only", *arguments, cwd=cwd).split()
    if any(":" in argument for argument in leading):
        found = checkout.objects(name.removeprefix("^") for name in named)
        if any(one.kind in ("tree", "blob") for one in found.values()):
            raise BadInput("notes belong to paths, so write REVISION -- PATH, not REVISION:PATH")
    return named


def _head(checkout: LocalGit) -> str:
    """Return the id of HEAD, or that of the empty tree before the first commit."""
    if head := checkout.require("rev-parse", "--revs-only", "HEAD").strip():
        return head
    checkout.require("symbolic-ref", "HEAD")  # fails if the branch is damaged, and not just new
    return checkout.require("hash-object", "-t", "tree", "--stdin").strip()


def _callers_index(root: Path) -> str:
    """Return the index in which `git commit --all` shows its hooks what it will commit."""
    index = Path(git.CALLERS_INDEX).resolve()
    return str(index) if git.CALLERS_INDEX and index.parent == own_git_dir(root).resolve() else ""


def uncommitted(root: Path, path: str) -> FileChange:
    """Describe a file that may differ from HEAD only in an editor."""
    return FileChange(path, path, f"HEAD:{path}", ON_DISK, _being_merged(root, path))


def _being_merged(root: Path, path: str) -> tuple[str, ...]:
    """Return the file's version in the commit that is being merged, if a merge is under way."""
    return (f"MERGE_HEAD:{path}",) if (own_git_dir(root) / "MERGE_HEAD").exists() else ()


def _parse(raw: str) -> list[FileChange]:
    """Read records of a colon for each parent, the modes, the blobs, a status, and the paths."""
    fields, found = iter(raw.split("\0")[:-1]), []
    for record in fields:
        *columns, status = record.lstrip(":").split()
        modes, blobs = columns[: len(columns) // 2], columns[len(columns) // 2 :]
        old_path = next(fields)
        new_path = next(fields) if len(modes) == 2 and status[0] in "RC" else old_path
        old, *others, new = (
            "" if not mode.startswith("100") else blob if blob.strip("0") else ON_DISK
            for mode, blob in zip(modes, blobs, strict=True)
        )
        if status == "U":  # the index has no version of a file in conflict
            new = ON_DISK
        if is_inside(old_path) and is_inside(new_path):
            found.append(FileChange(old_path, new_path, old, new, tuple(others)))
    return found


def read(root: Path, wanted: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str | Unreadable]:
    """Return each version, given with its path, as its text would be in the checkout."""
    pairs = {(name, path) for name, path in wanted if name not in ("", ON_DISK)}
    checkout = LocalGit(root)
    having = checkout.paths_with({path for _, path in pairs}, "filter", "working-tree-encoding")
    objects = checkout.objects(name for name, path in pairs if path not in having["filter"])
    contents = checkout.contents(objects.values())

    def version(name: str, path: str) -> str | Unreadable:
        if path in having["filter"]:
            return Unreadable.FILTERED
        if (found := objects.get(name)) and found.size > MAX_BYTES:
            return Unreadable.HUGE
        text = contents.get(found.id) if found else None
        if found and path in having["working-tree-encoding"]:
            text = checkout.as_checked_out(found.id, path)
        if text is None:
            return Unreadable.MISSING
        if text.startswith(_LFS_POINTER):
            return Unreadable.FILTERED
        return Unreadable.BINARY if "\0" in text else text

    return {pair: version(*pair) for pair in pairs}


def texts(root: Path, commit: str, paths: Iterable[str]) -> dict[str, str]:
    """Return by path those of a commit's files that can be read."""
    try:
        found = read(root, ((f"{commit}:{path}", path) for path in paths))
    except BadInput:
        return {}
    return {path: text for (_, path), text in found.items() if isinstance(text, str)}
