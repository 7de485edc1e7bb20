"""`serve`."""

from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_command


def register(commands: Commands) -> None:
    about = "run the language server on standard input and output"
    parser = add_command(commands, "serve", _serve, about, "serve", json=False)
    parser.add_argument("--stdio", action="store_true", help="the default; clients pass it")
    parser.add_argument("--clientProcessId", metavar="PID", help="ignored; clients pass it")


def _serve(args: Args, output: Output) -> int:
    from daimon_ls.lsp.main import serve  # pygls is too slow to import for completion

    return serve()
