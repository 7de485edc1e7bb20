"""`agent install` and `agent uninstall`."""

from functools import partial

from daimon_ls import settings
from daimon_ls.cli.invocation import confirm
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_command, add_group, add_yes
from daimon_ls.hosts import install
from daimon_ls.hosts.table import HOSTS


def register(commands: Commands) -> None:
    about = "bring the team's notes into a coding agent"
    group = add_group(commands, "agent", about, "agent install claude")
    for word, about in {
        "install": "add the hooks and the MCP server to a host's configuration, for all projects",
        "uninstall": "take the hooks and the MCP server out of a host's configuration",
    }.items():
        run = partial(_change, installed=word == "install")
        parser = add_command(group, word, run, about, f"agent {word} codex", project=False)
        parser.add_argument("host", choices=HOSTS, metavar="HOST", help=", ".join(HOSTS))
        add_yes(parser)


def _change(args: Args, output: Output, *, installed: bool) -> None:
    loaded, host = settings.load(), HOSTS[args.host]
    setup = install.wanted(loaded, args.host, installed=installed)
    changes = install.plan(setup)
    for path, lines in changes.items():
        output.say(f"In {path}:", *(f"  {line}" for line in lines))
    if changes:
        if installed:
            output.say(f"{host.title} will send notes to its model, but never a private one.")
        confirm(args, "Make these changes?")
    install.apply(loaded, setup)
    if installed:
        said = f"{host.title} " + (f"is set up. {host.advice}" if changes else "is already set up.")
    else:
        said = f"Removed from {host.title}." if changes else f"{host.title} had nothing of ours."
    if changes and not installed and args.host == "codex":
        said += " If hooks of yours came after ours, trust them again in /hooks."
    changed = {str(path): lines for path, lines in changes.items()}
    output.report({"host": args.host, "changed": changed, "message": said}, [said])
