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
        "install": "add the hooks and the MCP server to an agent's configuration, for all projects",
        "uninstall": "take the hooks and the MCP server out of an agent's configuration",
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
    if installed and changes:
        message = f"{host.title} is set up. {host.advice}"
    elif installed:
        message = f"{host.title} is already set up."
    elif changes:
        message = f"Removed from {host.title}."
        if args.host == "codex":
            message += " If your own hooks were listed after these, trust them again in /hooks."
    else:
        message = f"{host.title} was not set up for daimon-ls."
    changed = {str(path): lines for path, lines in changes.items()}
    output.report({"host": args.host, "changed": changed, "message": message}, [message])
