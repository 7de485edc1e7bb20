"""`mcp`."""

from daimon_ls.cli.invocation import open_memory
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_command
from daimon_ls.mcp.projects import Projects


def register(commands: Commands) -> None:
    about = "run the MCP server for a coding agent, on standard input and output"
    add_command(commands, "mcp", _mcp, about, "mcp --project .", json=False)


def _mcp(args: Args, output: Output) -> None:
    from daimon_ls.mcp.server import serve  # the SDK is too slow to import for completion

    args.by = "agent"
    memory = open_memory(args, output, refresh=False)
    serve(Projects(memory, is_chosen=bool(args.project or memory.settings.project_dir)))
