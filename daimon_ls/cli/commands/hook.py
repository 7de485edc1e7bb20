"""`hook`, declared for its help and for completion. `cli/entry.py` runs it directly."""

from daimon_ls.cli.parser import Commands, add_command
from daimon_ls.hook.main import run


def register(commands: Commands) -> None:
    about = "answer one event of a coding agent, from standard input, with the notes it lacks"
    example = "hook < event.json"
    add_command(commands, "hook", lambda *_: run(), about, example, json=False, project=False)
