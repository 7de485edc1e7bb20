"""What git says of the checkout that holds a folder, and the id that we keep in it."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from daimon_ls.model import urls
from daimon_ls.model.printable import encodable, one_line
from daimon_ls.system import files, git

_ID_FILE = "daimon-ls-id"


class GitCheckout(NamedTuple):
    root: Path
    git_dir: Path | None  # the one that all its worktrees share
    origins: tuple[str, ...] = ()  # one origin's spellings, without credentials
    fault: str | None = None  # why git cannot read it
    others: tuple[tuple[str, str], ...] = ()  # the name and a spelling of each other remote
    user: tuple[str, str] | None = None  # the scope and value of user.name; None if not asked
    email: str = ""


def top_of(path: Path) -> Path | None:
    """Return the innermost folder around the path that has a `.git`, even a damaged one.

    A Jujutsu workspace counts too.
    """
    tops = (
        top
        for top in (path, *path.parents)
        if os.path.lexists(top / ".git") or _behind_workspace(top)
    )
    return next(tops, None)


def _behind_workspace(top: Path) -> Path | None:
    if not os.path.lexists(top / ".jj"):
        return None
    from daimon_ls.team.scope import jujutsu

    return jujutsu.git_dir_of(top)


def inspect(start: Path) -> GitCheckout:
    top = top_of(start)
    if top is None:
        return GitCheckout(start, None)
    if not os.path.lexists(top / ".git") and (behind := _behind_workspace(top)):
        return _described(top, behind, _settings(top, f"--git-dir={behind}"))
    try:
        found = git.output(start, "rev-parse", "--show-toplevel", "--git-common-dir")
    except git.Failed as error:
        return _unreadable_checkout(top, str(error))
    named, _, common = found.rpartition("\n")
    root, git_dir = Path(named).resolve(), (start / common).resolve()
    if not root.is_relative_to(top):  # git stepped over a damaged repository to the one around it
        return _unreadable_checkout(top, f"{top / '.git'} is not a git repository")
    return _described(root, git_dir, _settings(root))


def _described(root: Path, git_dir: Path, settings: list[tuple[str, str, str]]) -> GitCheckout:
    remotes = _remotes(settings)
    origins = remotes.pop("origin", ())
    others = tuple((name, url) for name, spellings in remotes.items() for url in spellings)
    return GitCheckout(root, git_dir, origins, None, others, _user(settings), _email(settings))


def _settings(root: Path, *options: str) -> list[tuple[str, str, str]]:
    """Ask git for the scope, key and value of each setting that names a remote or the user."""
    keys = r"^remote\..*\.url$|\.insteadof$|^user\.(name|email)$"
    fields = (
        git.query(root, *options, "config", "-z", "--show-scope", "--get-regexp", keys) or ""
    ).split("\0")
    pairs = (field.partition("\n") for field in fields[1::2])
    return [(scope, key, value) for scope, (key, _, value) in zip(fields[::2], pairs, strict=False)]


def _user(settings: list[tuple[str, str, str]]) -> tuple[str, str]:
    names = [(scope, value.strip()) for scope, key, value in settings if key == "user.name"]
    return names[-1] if names else ("", "")


def _email(settings: list[tuple[str, str, str]]) -> str:
    return next((value.strip() for _, key, value in settings[::-1] if key == "user.email"), "")


def email_in(root: Path) -> str:
    return _email(_settings(root))


def user_in(root: Path) -> tuple[str, str]:
    """Ask git for the scope and value of `user.name` in a folder."""
    return _user(_settings(root))


def _remotes(settings: list[tuple[str, str, str]]) -> dict[str, tuple[str, ...]]:
    """Return the URL of each remote, as it is configured and as `insteadOf` rewrites it."""
    configured: dict[str, str] = {}
    rewrites: dict[str, str] = {}
    for _, key, value in settings:
        if key.startswith("remote."):
            configured.setdefault(key.removeprefix("remote.").removesuffix(".url"), value)
        elif key.startswith("url."):
            rewrites.setdefault(value, key.removeprefix("url.").removesuffix(".insteadof"))
    return {name: _url_spellings(url, rewrites) for name, url in configured.items()}


def _url_spellings(url: str, rewrites: dict[str, str]) -> tuple[str, ...]:
    """Return a URL as configured and as rewritten, first the one that teammates would know."""
    start = max(filter(url.startswith, rewrites), key=len, default="")
    used = rewrites.get(start, "") + url.removeprefix(start)
    is_aliased = urls.has_real_host(url) and not urls.same_repository(url, used)
    return _distinct_urls(url, used) if is_aliased else _distinct_urls(used, url)


def _unreadable_checkout(top: Path, reason: str) -> GitCheckout:
    """Describe a checkout that git cannot read. That shows its notes, but shares none."""
    git_dir = top / ".git"
    with suppress(OSError):
        git_dir = top / os.fsdecode(git_dir.read_bytes()).removeprefix("gitdir:").strip()
        git_dir /= os.fsdecode((git_dir / "commondir").read_bytes()).strip()
    origins = _distinct_urls(_configured_origin(git_dir))
    return GitCheckout(top, git_dir.resolve(), origins, one_line(reason, 1000))


def _distinct_urls(*spellings: str | None) -> tuple[str, ...]:
    known = (urls.without_credentials(url) for url in spellings if url)
    return tuple(dict.fromkeys(encodable(url) for url in known))


def _configured_origin(git_dir: Path) -> str | None:
    from configparser import Error, RawConfigParser

    config = RawConfigParser(strict=False, allow_no_value=True, inline_comment_prefixes=("#", ";"))
    with suppress(OSError, Error):
        lines = os.fsdecode(files.read_bounded(git_dir / "config", 2**20, follow=True)).splitlines()
        config.read_file(line.strip() for line in lines)
    return (config.get('remote "origin"', "url", fallback=None) or "").strip('"') or None


def worktrees(git_dir: Path) -> list[Path]:
    roots = [git_dir.parent] if git_dir.name == ".git" else []
    for link in git_dir.glob("worktrees/*/gitdir"):
        with suppress(OSError):
            roots.append((link.parent / os.fsdecode(link.read_bytes()).strip()).resolve().parent)
    return roots


def _read_id(git_dir: Path) -> tuple[str, Path]:
    """Return the checkout's id, and where its git directory was at the last write."""
    try:
        text = os.fsdecode(files.read_bounded(git_dir / _ID_FILE, 8192))
    except OSError:
        return "", git_dir
    name, _, place = text.removesuffix("\n").partition("\n")
    return name if name.isascii() and name.isalnum() else "", Path(place)


def clone_id(git_dir: Path) -> str:
    """Return the checkout's id. It survives a move, but a copy has none beside its original."""
    name, place = _read_id(git_dir)
    if name and place != git_dir and _read_id(place)[0] == name and not place.samefile(git_dir):
        return ""
    return name


def ensure_clone_id(git_dir: Path) -> str:
    """Return the checkout's id, creating it if needed. It is empty if it cannot be written."""
    name = clone_id(git_dir) or os.urandom(8).hex()
    with suppress(OSError):
        files.write_if_changed(git_dir / _ID_FILE, os.fsencode(f"{name}\n{git_dir}\n"))
    return clone_id(git_dir)
