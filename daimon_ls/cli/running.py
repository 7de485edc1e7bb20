"""`serve`, `mcp`, `demo` and `completion`. Each imports what it needs only when it runs."""

from pathlib import Path

from daimon_ls.cli import command
from daimon_ls.cli.command import Args, Commands

_SHELLS = ("bash", "zsh", "fish", "powershell")


def register(commands: Commands) -> None:
    about = "run the language server on standard input and output"
    parser = command.add(commands, "serve", _serve, about, "serve", json=False)
    parser.add_argument("--stdio", action="store_true", help="the default; clients pass it")
    parser.add_argument("--clientProcessId", metavar="PID", help="ignored; clients pass it")

    about = "run the MCP server for a coding agent, on standard input and output"
    command.add(commands, "mcp", _mcp, about, "mcp --project .", json=False)

    about = "build a sample team in a scratch folder, and show what an editor gets"
    parser = command.add(commands, "demo", _demo, about, "demo", project=False)
    about = "a new or empty folder (default: a temporary one)"
    parser.add_argument("directory", nargs="?", metavar="DIR", type=Path, help=about)

    about = "print the script that completes commands in your shell"
    example = "completion bash >> ~/.bashrc"
    parser = command.add(
        commands, "completion", _completion, about, example, json=False, project=False
    )
    parser.add_argument("shell", choices=_SHELLS, help="your shell")


def _serve(args: Args) -> int:
    from daimon_ls.lsp.main import serve

    return serve()


def _mcp(args: Args) -> None:
    from daimon_ls.mcp.server import serve

    serve(command.open_memory(args, refresh=False).project.root)


def _demo(args: Args) -> None:
    from daimon_ls.cli.demo import run

    run(args.directory)


def _completion(args: Args) -> None:
    from argcomplete.shell_integration import shellcode

    print(shellcode(["daimon-ls"], shell=args.shell))
