"""`brief`."""

from daimon_ls.cli import freshness, render_brief
from daimon_ls.cli.invocation import open_with_code
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_command
from daimon_ls.memory.read import brief
from daimon_ls.model.briefs import brief_json
from daimon_ls.model.search import query


def register(commands: Commands) -> None:
    about = "show where you, and with --team your teammates, left off"
    examples = "brief --team\nbrief --standing\nbrief --since 2w"
    parser = add_command(commands, "brief", _brief, about, examples)
    parser.add_argument("--team", action="store_true", help="add a block for each teammate")
    parser.add_argument(
        "--all",
        action="store_true",
        help="list every open note, not only the first few of each person",
    )
    about = "list the team's standing notes, grouped by the code that they are about"
    parser.add_argument("--standing", action="store_true", help=about)
    about = "list what the team decided, changed and closed since a date, or a span such as 2w"
    parser.add_argument("--since", metavar="WHEN", help=about)


def _brief(args: Args, output: Output) -> None:
    since = query.required_since(args.since) if args.since is not None else None
    memory = open_with_code(args, output, others_later=True)
    if args.standing:
        result = brief.standing(memory, since)
    else:
        result = brief.brief(
            memory, team=args.team, room=None if args.all else brief.ROOM, since=since
        )
    if args.json:
        output.print_json(brief_json(result))
    else:
        output.show(render_brief.brief(result))
        if not (result.own or result.teammates):
            from daimon_ls.memory.teams import elsewhere

            output.say(*elsewhere.hints(memory))
    if args.team or args.standing or since:
        freshness.catch_up(memory, output)
    output.warn(*result.notices)
