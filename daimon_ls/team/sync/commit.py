"""Committing one's own files, and nothing else that lies or is staged in the clone."""

import os
import re
from collections.abc import Collection, Iterable
from itertools import chain
from typing import NamedTuple

from daimon_ls.model.errors import BadInput
from daimon_ls.model.formats.checkpoint import text_field
from daimon_ls.model.notes import Json
from daimon_ls.model.path_names import author_slug, slug
from daimon_ls.model.printable import one_line, plural
from daimon_ls.settings import Settings
from daimon_ls.store import checkpoints, layout
from daimon_ls.team.clone.refs import Refs, never_pushed, read_refs
from daimon_ls.team.clone.repo import FILE_MODE, Blob, Repo, nul_separated
from daimon_ls.team.scope import config
from daimon_ls.team.scope.authors import is_checkpoint, is_ledger, own_directories, owner_of
from daimon_ls.team.scope.project import user_name


class Committed(NamedTuple):
    checkpoints: int
    refused: list[str]


def uncommitted(repo: Repo, authors: Collection[str], *, with_scope: bool = False) -> list[str]:
    """Return the user's new or changed checkpoints and ledgers. Deletions are left out.

    `with_scope` adds the team's scope file, if that has been edited.
    """
    directories = own_directories(repo.path, authors) + ([config.FILE_NAME] if with_scope else [])
    if not directories:
        return []
    options = ("--porcelain", "-z", "--untracked-files=all", "--ignored", "--no-renames")
    paths = {row[3:] for row in repo.fields("status", *options, "--", *directories)}
    shared = (
        path for path in paths if is_checkpoint(path) or is_ledger(path) or path == config.FILE_NAME
    )
    return sorted(
        p for p in shared if (repo.path / p).is_file() and not (repo.path / p).is_symlink()
    )


def address(repo: Repo) -> str:
    return repo.config.get("user.email") or os.environ.get("EMAIL") or "daimon-ls@invalid"


def identity(repo: Repo, name: str) -> dict[str, str]:
    """Return the variables that give a commit its name and address, even if git has none."""
    name = name if re.search(r"\w", name) else "unknown"
    email, roles = address(repo), ("AUTHOR", "COMMITTER")
    return {f"GIT_{role}_{k}": v for role in roles for k, v in (("NAME", name), ("EMAIL", email))}


def git_name(settings: Settings, repo: Repo, author: str, documents: Iterable[Json] = ()) -> str:
    """Return the name to commit under. git's is preferred, since teammates compare the two."""
    name = (repo.config.get("user.name") or "").strip()
    if name and author_slug(name) == author:
        return name
    from daimon_ls.team.scope import own_names

    if former := own_names.former_name(settings, author):
        return former
    for document in documents:  # a project can have a user.name of its own
        bucket = slug(text_field(document, "project_slug") or "")
        root = checkpoints.recorded_root(settings.checkpoint_dir / bucket) if bucket else None
        there = user_name(settings, root) if root else None
        return there or name or text_field(document, "author") or author
    return name or author


def commit_own(settings: Settings, repo: Repo, paths: Iterable[str]) -> Committed:
    """Commit those paths, one commit for each author, and leave out any unreadable checkpoint.

    The caller gives only the user's own paths, and holds the work tree's lock.
    """
    by_author: dict[str, dict[str, Json | None]] = {}
    refused = []
    for path in paths:
        try:
            document = checkpoints.read(repo.path / path) if is_checkpoint(path) else None
            by_author.setdefault(owner_of(path) or "", {})[path] = document
        except BadInput as error:
            refused.append(f"{one_line(str(repo.path / path))} is not committed: {error}")
    count = sum(
        _commit_for_author(settings, repo, author, own) for author, own in by_author.items()
    )
    return Committed(count, refused)


def _commit_for_author(
    settings: Settings, repo: Repo, author: str, own: dict[str, Json | None]
) -> int:
    refs = read_refs(repo)
    blobs = stage(repo, own)
    before = repo.listing(refs.head, *_parent_folders(own)) if refs.head else {}
    changed = {path: blob for path, blob in blobs.items() if before.get(path) != blob}
    if not changed:
        return 0
    repo.run_hook("pre-commit")
    count = len([path for path in changed if is_checkpoint(path)])
    beside = (
        file
        for folder in _parent_folders(own)
        for file in layout.checkpoint_files(repo.path / folder)
    )
    documents = chain(own.values(), map(checkpoints.read_or_none, beside))
    name = git_name(settings, repo, author, filter(None, documents))
    what = plural(count, "checkpoint") if count else plural(len(changed), "ledger")
    tree, parents = repo.tree_with(refs.head, changed), filter(None, [refs.head])
    commit = repo.commit(tree, parents, f"Share {what} from {author}\n", identity(repo, name))
    repo.update_refs(refs.move_to(commit))
    return count


def _parent_folders(paths: Iterable[str]) -> set[str]:
    return {path.rpartition("/")[0] or path for path in paths}


def stage(repo: Repo, paths: Collection[str]) -> dict[str, Blob]:
    """Store the files and put them in git's index, whatever a .gitignore says."""
    options = ("--add", "--replace", "--chmod=-x", "-z", "--stdin")
    repo.change("update-index", *options, stdin=nul_separated(paths))
    rows = (
        row.split("\t", 1) for row in repo.fields("ls-files", "-sz", "--", *_parent_folders(paths))
    )
    return {path: Blob(FILE_MODE, about.split()[1]) for about, path in rows if path in paths}


def unpushed_paths(repo: Repo, refs: Refs) -> set[str]:
    """Return the files that were added or changed by commits that were never pushed."""
    commits = never_pushed(repo, refs)
    if not commits:
        return set()
    request = "\n".join([*commits, ""]).encode()
    logged = repo.log("--no-walk", "--stdin", stdin=request)
    return {path for commit in logged for path in commit.paths}
