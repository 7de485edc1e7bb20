"""Which project a folder is. A project is a repository, never one checkout's location."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from daimon_ls.model import urls
from daimon_ls.model.errors import BadInput
from daimon_ls.model.formats.provenance import Provenance, Relation, Repository
from daimon_ls.model.keys import digest
from daimon_ls.model.notes import Json
from daimon_ls.model.path_names import UNKNOWN_AUTHOR, slug
from daimon_ls.model.printable import encodable
from daimon_ls.model.redaction import redact
from daimon_ls.settings import Settings
from daimon_ls.system import git
from daimon_ls.system.state_files import StateFile, strings
from daimon_ls.team.scope import clones, config, git_checkout, git_identity
from daimon_ls.team.scope.git_checkout import GitCheckout

FROM_GIT = "git config user.name"


class Project(NamedTuple):
    root: Path  # the top level of this checkout
    bucket: str
    buckets: frozenset[str]  # of every checkout of the repository on this machine
    git: GitCheckout
    clone: str  # its id, once a note has been written in it
    folder: str
    earlier: tuple[str, ...] = ()  # the origins that this clone had before

    @property
    def origin(self) -> str | None:
        """Return the origin's URL without credentials."""
        return next(iter(self.git.origins), None)

    @property
    def checkout_name(self) -> str:
        return redact(encodable(self.root.name))

    def repository_to_record(self) -> Repository:
        """Return what names this repository in a checkpoint, and give the checkout its id."""
        git_dir = None if self.git.fault else self.git.git_dir
        named = Repository(
            self.origin or "", git_checkout.ensure_clone_id(git_dir) if git_dir else self.clone
        )
        return named if any(named) else Repository(folder=self.folder)

    def relation_to(self, written: Provenance) -> Relation:
        """Tell whether a checkpoint was written in this repository, an earlier one, or another."""
        origin, clone, folder = written.repository
        if origin and any(urls.same_repository(origin, ours) for ours in self.git.origins):
            return Relation.SAME
        if clone and clone == self.clone:
            return Relation.EARLIER if origin else Relation.SAME
        if origin or clone:
            return Relation.OTHER
        if not folder:
            return Relation.UNKNOWN if self._is_at_our_path(written) else Relation.OTHER
        if self.git.git_dir and not self.git.fault:
            return Relation.EARLIER if folder == self.folder else Relation.OTHER
        # Restoring a backup changes the inode, and the path is all that a plain folder has.
        same_path = folder.partition("-")[0] == self.folder.partition("-")[0]
        return Relation.SAME if same_path else Relation.OTHER

    def _is_at_our_path(self, written: Provenance) -> bool:
        """Tell whether it was written at our path. `shop.web` and `shop-web` share a bucket."""
        name, ours = written.checkout_name, self.checkout_name
        is_twin = written.bucket == self.bucket and name != ours and slug(name) == slug(ours)
        return written.bucket in self.buckets and not is_twin

    def shows(self, written: Provenance) -> bool:
        """Tell whether a checkpoint that was written there belongs among this project's notes."""
        return self.relation_to(written) is not Relation.OTHER


def bucket_of(root: Path) -> str:
    return slug(str(root)) or "-"


def identify(settings: Settings, folder: Path | None = None) -> Project:
    start = (folder or settings.project_dir or Path.cwd()).resolve()
    if not start.is_dir():
        raise BadInput(f"the project {start} is not a directory")
    found = _prefer_listed_origin(settings, git_checkout.inspect(start))
    root, git_dir, bucket = found.root, found.git_dir, bucket_of(found.root)
    buckets = {bucket, *map(bucket_of, git_checkout.worktrees(git_dir) if git_dir else ())}
    clone = git_checkout.clone_id(git_dir) if git_dir else ""
    earlier: tuple[str, ...] = ()
    if git_dir and not found.fault:
        known, earlier = _record_checkout(settings, bucket, found, clone)
        buckets |= known
    place = f"{digest(str(root))}-{os.stat(root).st_ino}"
    return Project(root, bucket, frozenset(buckets), found, clone, place, earlier)


def _prefer_listed_origin(settings: Settings, found: GitCheckout) -> GitCheckout:
    """Put first the spelling of the origin that a team's scope lists."""
    if len(found.origins) < 2 or urls.same_repository(*found.origins):
        return found
    teams = [config.load(clone) for clone in clones.all_clones(settings)]
    ranked = sorted(found.origins, key=lambda url: not any(team.admits(url) for team in teams))
    return found._replace(origins=tuple(ranked))


def _checkouts_file(settings: Settings) -> StateFile:
    return StateFile(settings.state_dir / "checkouts.json")


def _entries(record: Json) -> dict[str, Json]:
    known = record.get("checkouts")
    entries = known.items() if isinstance(known, dict) else ()
    return {bucket: entry for bucket, entry in entries if isinstance(entry, dict)}


def _record_checkout(
    settings: Settings, bucket: str, found: GitCheckout, clone: str
) -> tuple[set[str], tuple[str, ...]]:
    """Record this checkout, and return its repository's buckets and its earlier origins.

    The buckets, a removed worktree's included, only place what has no record of its repository.
    """
    origin = next(iter(found.origins), None)
    repository = urls.repository(origin) if origin else str(found.git_dir)
    known = _entries(_checkouts_file(settings).read())
    before = known.get(bucket, {})
    same_clone = bool(clone) and before.get("clone") == clone
    reused = before.get("reused") or not (
        same_clone or before.get("repository", repository) == repository
    )
    ours = {name: other for name, other in known.items() if clone and other.get("clone") == clone}
    had = {url for one in ours.values() for url in (one.get("origin"), *strings(one, "earlier"))}
    earlier = sorted(url for url in had - {*found.origins} if isinstance(url, str))
    facts = {"repository": repository, "origin": origin, "clone": clone, "reused": reused}
    entry = {bucket: {name: fact for name, fact in (*facts.items(), ("earlier", earlier)) if fact}}
    with suppress(OSError):
        _checkouts_file(settings).update(lambda record: {"checkouts": _entries(record) | entry})
    same = {name for name, other in known.items() if other.get("repository") == repository}
    moved = {name for name, other in ours.items() if not (origin or other.get("origin"))}
    return same | moved, tuple(earlier)


def reused_buckets(settings: Settings) -> set[str]:
    """Return the buckets that have served more than one repository."""
    return {
        bucket
        for bucket, entry in _entries(_checkouts_file(settings).read()).items()
        if entry.get("reused")
    }


def branch_of(project: Project) -> str | None:
    return git.query(project.root, "symbolic-ref", "--quiet", "--short", "HEAD")


def user_name(settings: Settings, root: Path, known: tuple[str, str] | None = None) -> str:
    """Return git's `user.name` in a checkout, or an empty string. `known` is git's fresh answer."""
    scope, name = known or git_checkout.user_in(root)
    record = settings.state_dir / "identities" / f"{digest(str(root))}.json"
    return git_identity.resolve(record, "user.name", scope, name)


def author_of(settings: Settings, project: Project) -> tuple[str, str]:
    """Return the name that checkpoints are filed under, and where it came from."""
    if settings.author:
        name, source = settings.author, "DAIMON_AUTHOR"
    elif configured := user_name(settings, project.root, project.git.user):
        name, source = configured, FROM_GIT
    elif login := _login():
        name, source = login, "the operating system's user"
    else:
        name, source = UNKNOWN_AUTHOR, "default"
    return redact(encodable(name)), source


def _login() -> str | None:
    import getpass

    try:
        return getpass.getuser().strip()
    except (OSError, KeyError):
        return None
