"""A CI job's clone of the team's repository. It is fetched with a deploy key, and never pushed."""

import os
import re
import shlex
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from daimon_ls.model.errors import BadInput
from daimon_ls.team.clone import failures, remote
from daimon_ls.team.clone.refs import INCOMING, read_refs
from daimon_ls.team.clone.repo import GitFailed, Repo
from daimon_ls.team.membership import join
from daimon_ls.team.membership.stage import delete

# The keys that GitHub and GitLab publish for these hosts.
_KNOWN_HOSTS = """\
github.com ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl
gitlab.com ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAfuCHKVTjquxvt6CM6tdG4SLp1Btn/nOeHHE5UOzRdf
"""
_SSH_OPTIONS = (
    *("BatchMode=yes", "IdentitiesOnly=yes", "IdentityAgent=none"),
    *("StrictHostKeyChecking=yes", "UpdateHostKeys=no", f"GlobalKnownHostsFile={os.devnull}"),
)


class TeamAccess(NamedTuple):
    url: str
    key: str  # a private ssh key
    known_hosts: str = ""  # lines to add to those above

    def checked(self) -> "TeamAccess":
        """Return it with the key as ssh needs it, however a web form stored it. Raises BadInput."""
        url = join.checked_url(self.url)
        if re.match(r"(?i)(https?|git)://", url):
            raise BadInput("the key is for ssh, so give the team's URL as git@HOST:PATH")
        lines = [line.strip() for line in self.key.strip().splitlines()]
        if len(lines) < 3 or not all("PRIVATE KEY-----" in end for end in (lines[0], lines[-1])):
            raise BadInput("the key must be the whole text of a private ssh key, with its lines")
        return self._replace(url=url, key="\n".join([*lines, ""]))


@contextmanager
def using_key(access: TeamAccess, scratch: Path) -> Iterator[None]:
    """Make git connect with that key alone, and only to a known host. Then delete the key."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        key, hosts = Path(folder, "key"), Path(folder, "known_hosts")
        key.touch(0o600)
        key.write_bytes(os.fsencode(access.key))
        hosts.write_bytes(os.fsencode(f"{_KNOWN_HOSTS}{access.known_hosts}\n"))
        options = (*_SSH_OPTIONS, f'UserKnownHostsFile="{hosts}"')
        command = ["ssh", "-F", os.devnull, "-i", str(key), *(f"-o{one}" for one in options)]
        before = os.environ.get("GIT_SSH_COMMAND", "")
        os.environ["GIT_SSH_COMMAND"] = shlex.join(command)
        try:
            yield
        finally:
            os.environ["GIT_SSH_COMMAND"] = before


def catch_up(clone: Path) -> set[Path] | None:
    """Check out the remote's tip in a clone that has only its `.git`, and return what changed.

    Return None, and delete the clone, if that fails or the team has rewritten its history.
    """
    with suppress(failures.Offline, failures.Refusal, GitFailed):
        repo = Repo(clone)
        refs = read_refs(repo)
        found = remote.fetch_tip(repo, refs, INCOMING)
        if found.tip and not found.rewritten and found.branch == found.for_newcomers == refs.branch:
            join.check_out_at(repo, found.branch, found.tip)
            return {clone / path for path in repo.diff(refs.head, found.tip)}
    delete(clone)
    return None
