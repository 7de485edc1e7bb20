"""`meaning on`, `off` and `status`."""

from pathlib import Path

from daimon_ls.cli.invocation import open_memory
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_command, add_group
from daimon_ls.memory.meaning import switch
from daimon_ls.memory.memory import Memory


def register(commands: Commands) -> None:
    about = "let recall also search by meaning, with a small model on this machine"
    group = add_group(commands, "meaning", about, "meaning on")
    about = f"download {switch.REPOSITORY} (23 MB) from huggingface.co, and search with it"
    parser = add_command(group, "on", _on, about, "meaning on\nmeaning on --from ~/MiniLM")
    about = "copy the model from this folder, and download nothing"
    parser.add_argument("--from", dest="source", metavar="DIR", type=Path, help=about)
    add_command(group, "off", _off, "remove the model and its vectors", "meaning off")
    add_command(
        group, "status", _status, "say whether recall searches by meaning", "meaning status"
    )


def _on(args: Args, output: Output) -> None:
    memory = open_memory(args, output)
    with output.progress("Indexing by meaning") as progress:
        switch.turn_on(memory, args.source and args.source.expanduser(), progress)
    _report(memory, output)


def _off(args: Args, output: Output) -> None:
    memory = open_memory(args, output)
    switch.turn_off(memory)
    _report(memory, output)


def _status(args: Args, output: Output) -> None:
    _report(open_memory(args, output), output)


def _report(memory: Memory, output: Output) -> None:
    status = switch.status(memory)
    output.report(status._asdict(), [status.message])
