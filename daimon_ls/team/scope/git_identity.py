"""The name and address that git last gave in a repository, for shells that hide them."""

from contextlib import suppress
from pathlib import Path

from daimon_ls.system import git
from daimon_ls.system.state_files import StateFile


def resolve(record: Path, key: str, scope: str, value: str) -> str:
    """Return the value of a setting that git has just given from `scope`, or the one it last gave.

    A shell that hides the user's configuration also hides which file that is, so the usual file
    may say nothing, or name somebody else.
    """
    file = StateFile(record, durable=False)
    last = str(file.read().get(key, ""))
    if git.is_user_config_hidden():
        return value if scope in ("local", "worktree", "command") else last or value
    if value != last:
        with suppress(OSError):
            file.write(file.read() | {key: value})
    return value
