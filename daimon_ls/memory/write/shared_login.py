"""Warns a person whose notes would go out under a login name that others have too."""

from daimon_ls.memory.memory import Memory
from daimon_ls.model.path_names import UNKNOWN_AUTHOR
from daimon_ls.team.scope import own_names
from daimon_ls.team.scope.project import FROM_GIT

CURE = 'git config --global user.name "Your Name"'
_COMMON = (
    "root vscode node codespace codespaces coder gitpod devcontainer docker ubuntu debian ec2-user"
    " azureuser vagrant runner jenkins jovyan admin administrator user dev developer app pi abc"
    f" {UNKNOWN_AUTHOR}"
)


def warning(memory: Memory) -> str | None:
    """Return a warning if git has no name for the user, and the login is not theirs alone."""
    if memory.author_source in ("DAIMON_AUTHOR", FROM_GIT):
        return None
    snapshot = memory.snapshot()
    places = {f.is_local for s, f in snapshot.stored.indexed if s.author == memory.author}
    is_taken = places == {False}  # the team has notes under it, and this machine wrote none
    if not is_taken and memory.author.casefold() not in _COMMON.split():
        return None
    return (
        f"git has no user.name here, so your notes go by the login name “{memory.author}”, and "
        "anybody else with that login counts as the same author"
    )


def tell(memory: Memory) -> list[str]:
    """Return the warning with its cure, if it applies, and remember that a person has had it."""
    if not (text := warning(memory)):
        return []
    if not memory.actor.is_agent:
        own_names.mark_done(memory.settings, f"told of login {memory.author}")
    return [f"{text}; to use your own name, run: {CURE}"]


def is_untold(memory: Memory) -> bool:
    """Tell whether the warning applies, and no person on this machine has had it."""
    told = f"told of login {memory.author}"
    return bool(warning(memory)) and not own_names.is_done(memory.settings, told)
