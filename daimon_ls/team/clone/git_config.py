"""What of the user's git configuration a sync sees.

Local commands see none of it. Commands that reach the remote also get the settings for
credentials, proxies, URL rewrites and ssh, through the environment, so that no secret is copied to
a file or a command line.
"""

import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from daimon_ls.system import files
from daimon_ls.team.scope import git_identity

Pair = tuple[str, str]

_NOTHING = "/dev/null"  # as git spells it on Windows too
_FIXED: tuple[Pair, ...] = (
    ("core.attributesFile", _NOTHING),
    ("core.excludesFile", _NOTHING),
    ("core.hooksPath", _NOTHING),
    ("core.fsmonitor", ""),
    ("core.fsync", "committed"),
    ("core.logAllRefUpdates", "true"),
    ("core.longpaths", "true"),
    ("core.safecrlf", "false"),
    ("checkout.workers", "0"),
    ("index.version", "4"),  # half the size, with our long paths, and every pass writes it
    ("color.ui", "false"),
    ("i18n.commitEncoding", "UTF-8"),
    ("i18n.logOutputEncoding", "UTF-8"),
    ("log.showSignature", "false"),
    ("maintenance.auto", "false"),
    ("init.defaultBranch", "main"),
    ("protocol.ext.allow", "never"),
)
_CONNECTING = re.compile(
    r"credential\..*|url\..*|ssh\.variant|core\.(sshcommand|gitproxy|askpass)"
    r"|remote\.origin\.proxy\w*|http\.(?!(.*\.)?(lowspeed\w+|maxrequests|minsessions)$).*"
)
# Any other section belongs to another program, such as a credential helper, and is passed on.
_GITS_SECTIONS = re.compile(
    r"(advice|alias|attr|author|branch|bundle|checkout|clone|color|column|commit|commitgraph"
    r"|committer|core|diff|extensions|fastimport|feature|fetch|filter|fsck|fsmonitor|gc|gpg|help"
    r"|hook|http|i18n|include|includeif|index|init|lfs|log|lsrefs|mailmap|maintenance|merge|notes"
    r"|pack|pager|promisor|protocol|pull|push|receive|reftable|remote|remotes|repack|safe|sendpack"
    r"|sideband|sparse|splitindex|submodule|tag|trace2|transfer|uploadpack|versionsort|worktree)\."
)
_SIGNING = re.compile(r"gpg\..*|user\.signingkey")
_BY_GIT = re.compile(
    r"(branch|extensions|daimon-ls)\..*|remote\.origin\.(url|fetch|tagopt|promisor|partial\w+)"
    r"|core\.(repositoryformatversion|bare|worktree|sparse\w+|filemode|logallrefupdates)"
)
# Lists that the clone's own file has already begun; an empty value starts them again, in order.
_RESTARTED: tuple[Pair, ...] = (("credential.helper", ""), ("http.extraHeader", ""))


class ConfigEntry(NamedTuple):
    scope: str
    key: str
    value: str

    @property
    def is_own(self) -> bool:
        return self.scope in ("local", "worktree")


class GitConfig(NamedTuple):
    entries: list[ConfigEntry]
    fault: str | None = None  # why the user's files were left out

    def get(self, key: str) -> str | None:
        return next((e.value for e in reversed(self.entries) if e.key == key), None)

    def own(self, key: str) -> str | None:
        """Return the key's value in the clone's own file."""
        return next((e.value for e in reversed(self.entries) if e.key == key and e.is_own), None)

    def added_by_hand(self) -> dict[str, str]:
        """Return the settings that a fresh clone would lack, such as an ssh command or signing."""
        return {e.key: e.value for e in self.entries if e.is_own and not _BY_GIT.fullmatch(e.key)}

    @property
    def signs(self) -> bool:
        return _is_true(self.own("commit.gpgsign"))

    @property
    def can_sign(self) -> bool:
        return _is_true(self.get("commit.gpgsign")) or bool(self.get("user.signingkey"))

    def for_signing(self) -> list[Pair]:
        return [(key, value) for _, key, value in self.entries if _SIGNING.fullmatch(key)]

    def for_network(self) -> list[Pair]:
        kept = (
            (key, value)
            for _, key, value in self.entries
            if _CONNECTING.fullmatch(key) or not _GITS_SECTIONS.match(key)
            if value or key != "core.sshcommand"  # git would try to run a program with no name
        )
        return [*_RESTARTED, *kept]


def _is_true(value: str | None) -> bool:
    return (value or "").lower() in ("true", "yes", "on", "1")


def parse(listing: bytes) -> list[ConfigEntry]:
    """Parse the output of `git config --list --show-scope -z`. A key with no value is true."""
    fields = os.fsdecode(listing).split("\0")
    settings = (field.partition("\n") for field in fields[1::2])
    return [
        ConfigEntry(scope, key, value if has_value else "true")
        for scope, (key, has_value, value) in zip(fields[::2], settings, strict=False)
    ]


def with_identity(entries: list[ConfigEntry], scratch: Path) -> list[ConfigEntry]:
    """Add the name and address that git last gave in this clone, if they are hidden now."""
    if not any(entry.is_own for entry in entries):  # the clone is gone, or has yet to be made
        return entries
    latest, added = {entry.key: entry for entry in entries}, []
    for key in ("user.name", "user.email"):
        given = latest.get(key, ConfigEntry("", key, ""))
        value = git_identity.resolve(scratch / "identity.json", key, given.scope, given.value)
        if value != given.value:
            added.append(ConfigEntry("global", key, value))
    return [*entries, *added]


def isolated(extra: Iterable[Pair] = ()) -> dict[str, str]:
    """Return variables that make git read only the clone's file, our fixed values and `extra`."""
    pairs = [*_FIXED, *extra]
    env = {
        "GIT_CONFIG_GLOBAL": _NOTHING,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CONFIG_PARAMETERS": "",
        "GIT_CONFIG_COUNT": str(len(pairs)),
        "GIT_ATTR_NOSYSTEM": "1",
        "GIT_LITERAL_PATHSPECS": "1",
    }
    for number, (key, value) in enumerate(pairs):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return env


def for_network(config: GitConfig, scratch: Path, extra: Iterable[Pair] = ()) -> dict[str, str]:
    env = isolated([*config.for_network(), *extra]) | without_prompts(scratch, sys.platform)
    # A remote on a shared disk is served by a local git, which takes this list only from a file.
    if trusted := [e.value for e in config.entries if e.key == "safe.directory" and not e.is_own]:
        quoted = (re.sub(r'[\\"]', r"\\\g<0>", path).replace("\n", r"\n") for path in trusted)
        text = "[safe]\n" + "".join(f'directory = "{path}"\n' for path in quoted)
        files.write_if_changed(scratch / "trusted.gitconfig", os.fsencode(text))
        env["GIT_CONFIG_GLOBAL"] = str(scratch / "trusted.gitconfig")
    return env


def without_prompts(scratch: Path, platform: str) -> dict[str, str]:
    """Return variables that keep password dialogs from opening at every sync. Scripts still run."""
    env = {"GCM_INTERACTIVE": "never"}
    if os.environ.get("SSH_ASKPASS_REQUIRE") != "force":
        env |= {"SSH_ASKPASS_REQUIRE": "never", "SSH_ASKPASS": ""}
        if platform == "win32":  # ssh would ask on git's hidden console; a missing program fails
            env |= {"SSH_ASKPASS_REQUIRE": "force", "SSH_ASKPASS": str(scratch / "no-askpass")}
    editors = os.path.dirname(os.environ.get("VSCODE_GIT_ASKPASS_MAIN", ""))
    if editors and os.path.dirname(os.environ.get("GIT_ASKPASS", "")) == editors:
        env["GIT_ASKPASS"] = ""
    return env
