"""`team init`: a clone appears whole under its name, or not at all."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from daimon_ls.model import urls
from daimon_ls.model.errors import BadInput
from daimon_ls.model.path_names import AUTHORS, author_slug, path_segments
from daimon_ls.model.printable import one_line
from daimon_ls.settings import Settings
from daimon_ls.store import layout
from daimon_ls.system import files
from daimon_ls.team.clone import failures, remote, repair
from daimon_ls.team.clone.refs import ACCEPTED, read_refs
from daimon_ls.team.clone.repo import GitFailed, Repo
from daimon_ls.team.membership.stage import delete, staging
from daimon_ls.team.scope import clones, config
from daimon_ls.team.sync import signing, worktree
from daimon_ls.team.sync.commit import git_name, identity

_SEED_ATTEMPTS = 3
_README = """\
# Team memory

Checkpoints shared by `daimon-ls` and `daimon`. Keep this repository private: whoever can read it
can read every note. People edit `daimon-team.toml`; the tools write everything else.
"""
_CONFIG = """\
# Only the repositories named in this file share their checkpoints. Edit, commit and push it.
[scope]
repos = [{repos}]

# To pool several repositories under one project:
# [projects."core/payments"]
# repos = ["git@example.com:org/api.git", "git@example.com:org/web.git"]
"""


class AlreadyJoined(BadInput):
    """This machine already has a clone of that team's repository."""


class SeedAuthor(NamedTuple):
    """Who makes the first commit of an empty remote, and from which project."""

    author: str
    origin: str | None


class Cloned(NamedTuple):
    path: Path
    seeded: bool


def checked_url(typed: str) -> str:
    url = typed.strip()
    if not url or not url.isprintable():
        raise BadInput("the team's URL is empty or holds a control character")
    if re.search(r"^-|^[\w+.-]+://([^/]*@)?\[?-|^[^/]*@\[?-|^[^/:]+:-", url):
        raise BadInput("that is not a URL: git or ssh would take it for an option")
    if re.match(r"(?i)[a-z][\w+.-]*::|(ext|fd)://", url):
        raise BadInput("that is not a URL: git would run it as a command. Use ssh, https or a path")
    if url.startswith("~") or ":" not in url.split("/")[0] or os.path.isabs(url):
        return os.path.abspath(os.path.expanduser(url))
    return url


def init(settings: Settings, typed_url: str, founder: SeedAuthor) -> Cloned:
    url = checked_url(typed_url)
    name = urls.clone_name(url)
    if not name or name.lower() == layout.MIRROR or len(name.encode()) > 240:
        raise BadInput("that URL gives no usable name for the clone")
    if AUTHORS in path_segments(settings.team_project or ""):
        raise _reserved_segment_error("DAIMON_TEAM_PROJECT")
    target = settings.team_dir / name
    with staging(settings) as stage:
        _refuse_if_joined(settings, url, target)
        cloned = clone_into(settings, stage / name, url, founder, {})
        files.move_directory(cloned.path, target)
    return cloned._replace(path=target)


def _reserved_segment_error(what: str) -> BadInput:
    return BadInput(
        f"{what} holds the reserved segment `{AUTHORS}`; "
        f"give the project another path in DAIMON_TEAM_PROJECT or {config.FILE_NAME}"
    )


def _refuse_if_joined(settings: Settings, url: str, target: Path) -> None:
    same = (
        c
        for c in clones.all_clones(settings)
        if urls.same_repository(clones.origin_of(c) or "", url)
    )
    if existing := target if os.path.lexists(target) else next(same, None):
        raise AlreadyJoined(
            f"already initialized: this team is cloned in {existing}; run `daimon-ls team sync`"
        )


def clone_into(
    settings: Settings, path: Path, url: str, founder: SeedAuthor, kept: Mapping[str, str]
) -> Cloned:
    """Clone the team's repository, and give it a first commit if it is empty."""
    for _ in range(_SEED_ATTEMPTS):
        repo = Repo(fetch_into(path, url, kept))
        _check_project(settings, founder, config.load(path))
        with _explaining_failures(url):
            if read_refs(repo).head:
                return Cloned(path, seeded=False)
            if _seed(settings, repo, founder):
                return Cloned(path, seeded=True)
    raise BadInput("the remote kept changing while its first commit was being made; try again")


def fetch_into(path: Path, url: str, kept: Mapping[str, str]) -> Path:
    """Clone the team's branch, and put `kept` in the clone's own configuration."""
    with _explaining_failures(url):
        _check_out_team_branch(_download(path, url, kept))
    return path


@contextmanager
def _explaining_failures(url: str) -> Iterator[None]:
    shown = one_line(urls.without_credentials(url))
    try:
        yield
    except failures.Refusal as error:
        if isinstance(error, failures.Denied):
            what = "credentials are missing or were refused"
        elif isinstance(error, failures.Rejected):
            what = f"{shown} is empty, and refused the first commit"
        else:
            what = f"cannot clone {shown}: git was refused"
        raise BadInput(f"{what} ({error}). {error.cure(f'git ls-remote {shown}')}") from None
    except (failures.Offline, GitFailed) as error:
        raise BadInput(f"cannot clone {shown}: {error}") from None


def _check_project(settings: Settings, founder: SeedAuthor, team: config.Config) -> None:
    if founder.origin and not settings.team_project and not team.mappings(founder.origin):
        derived = urls.normalize(founder.origin).partition("/")[2]
        if AUTHORS in path_segments(derived):
            raise _reserved_segment_error(f"this project's path, {one_line(derived)},")


def _download(path: Path, url: str, kept: Mapping[str, str]) -> Repo:
    # An empty repository comes first, since `includeIf` can depend on the place and the remote.
    delete(path)
    stand_in = Repo(files.private_dir(path))
    stand_in.read("init", "--quiet", "--template=")
    stand_in.configure({"remote.origin.url": url, **kept})
    user_config = stand_in.config
    delete(path)
    remote.download(url, files.private_dir(path), user_config)
    repo = Repo(path)
    repo.configure(kept)
    repair.add_union_rules(repo)
    return repo


def _check_out_team_branch(repo: Repo) -> None:
    refs, prefix = read_refs(repo), "refs/remotes/origin/"
    tips = {
        name.removeprefix(prefix): tip for name, tip in refs.ids.items() if name.startswith(prefix)
    }
    tips.pop("HEAD", None)
    if branch := remote.Heads(refs.branch, tips).team_branch():
        repo.change("symbolic-ref", "HEAD", f"refs/heads/{branch}")
        check_out_at(repo, branch, tips[branch])


def check_out_at(repo: Repo, branch: str, tip: str) -> None:
    if repo.attempt("read-tree", "--reset", "-u", tip).code != 0:  # slower, but takes any name
        worktree.check_out(repo, {path: new for path, (_, new) in repo.diff(None, tip).items()})
    names = (f"refs/heads/{branch}", f"refs/remotes/origin/{branch}", ACCEPTED)
    repo.update_refs(*(f"update {name} {tip}" for name in names))
    repair.track(repo, branch)


def _seed(settings: Settings, repo: Repo, founder: SeedAuthor) -> bool:
    """Push the first commit. Return False if somebody else started the team meanwhile."""
    rules = repair.union_rules(layout.TOMBSTONES, layout.QUARANTINES)
    repos = json.dumps(founder.origin, ensure_ascii=False) if founder.origin else ""
    texts = {
        "README.md": _README,
        config.FILE_NAME: _CONFIG.format(repos=repos),
        ".gitattributes": "".join(f"{rule}\n" for rule in rules),
    }
    blobs = {name: repo.store(text.encode(errors="replace")) for name, text in texts.items()}
    who = identity(repo, git_name(settings, repo, author_slug(founder.author)))
    root = repo.commit(repo.tree_with(None, blobs), [], "Start the team's memory\n", who)
    refs = read_refs(repo)
    branch = refs.branch or "main"
    repo.update_refs(refs.move_to(root))
    if remote.probe(repo).tips:
        return False
    try:
        _push_seed(repo, branch)
    except failures.Rejected:
        if remote.probe(repo).tips:
            return False
        raise
    check_out_at(repo, branch, read_refs(repo).head or root)
    return remote.probe(repo).team_branch() == branch


def _push_seed(repo: Repo, branch: str) -> None:
    try:
        remote.push(repo, f"refs/heads/{branch}", branch, None)
    except failures.Rejected as error:
        if not signing.start_if_asked(repo, error):
            raise
        remote.push(repo, f"refs/heads/{branch}", branch, None)
