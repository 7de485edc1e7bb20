"""`recall`."""

import argparse
from collections.abc import Iterator

from daimon_ls.cli import freshness
from daimon_ls.cli.invocation import open_memory
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_command, nearest
from daimon_ls.memory.read import recall
from daimon_ls.model.errors import BadInput
from daimon_ls.model.labels import matches_heading
from daimon_ls.model.notes import KINDS, note_json
from daimon_ls.model.search import query as queries
from daimon_ls.model.search.terms import fold

_OPTIONS = ("--limit", "--all-projects", "--author", "--kind", "--since", "--standing", "--json")
_FILTERS = {"kind": ", ".join(KINDS), "since": "a date, or a span such as 2w", "is": "standing"}


def register(commands: Commands) -> None:
    examples = (
        "recall retry budget\nrecall 'why do we stop after three tries?'\n"
        "recall '\"rate limit\"' author:ada since:2w"
    )
    parser = add_command(commands, "recall", _recall, "search your notes and the team's", examples)
    parser.add_argument("query", nargs="*", metavar="QUERY", help="words, or a question")
    parser.add_argument("--limit", type=_positive, default=20, metavar="N", help="default 20")
    parser.add_argument("--all-projects", action="store_true", help="search every project")
    parser.add_argument("--author", action="append", default=[], help="a name, part of one, or me")
    parser.add_argument("--kind", action="append", default=[], help=", ".join(KINDS))
    parser.add_argument("--since", metavar="WHEN", help="a date, or a span such as 3d or 2w")
    parser.add_argument(
        "--standing", action="store_true", help="only what people typed or confirmed"
    )


def _positive(text: str) -> int:
    if not (text.isascii() and text.isdigit() and 0 < len(text) < 10 and int(text)):
        raise argparse.ArgumentTypeError("must be a whole number, 1 or more")
    return int(text)


def _query(args: Args) -> queries.Query:
    parsed = queries.parse(" ".join(args.query))
    kinds = [queries.parse_kind(kind) for kind in args.kind]
    if None in kinds:
        raise BadInput(f"--kind must be one of {', '.join(KINDS)}")
    since = queries.parse_since(args.since) if args.since else parsed.since
    if args.since and since is None:
        raise BadInput("--since must be a date such as 2026-03-01, or a span such as 3d or 2w")
    return parsed._replace(
        authors=(*parsed.authors, *map(fold, args.author)),
        kinds=(*parsed.kinds, *filter(None, kinds)),
        since=since,
        standing=parsed.standing or args.standing,
    )


def _recall(args: Args, output: Output) -> None:
    query = _query(args)
    memory = open_memory(args, output, others_later=not args.all_projects)
    found = recall.find(memory, query, limit=args.limit, all_projects=args.all_projects)
    with output.progress("Reading code") as progress:
        found = found._replace(notes=recall.read_code_and_locate(memory, found.notes, progress))
    output.say(*found.notices)
    if args.json:
        output.print_json([note_json(note) for note in found.notes])
    elif found.notes:
        from daimon_ls.cli import render

        if heading := matches_heading(found.notes):
            output.show([[(heading, "dim")]])
        output.show(render.results(found.notes, found.terms, args.all_projects))
    else:
        output.say("no matches")
    freshness.catch_up(memory, output)
    output.warn(*_likely_mistakes(query), *memory.snapshot().notices)


def _likely_mistakes(query: queries.Query) -> Iterator[str]:
    """Yield a warning for each search word that looks like a mistyped option or filter."""
    for word in (piece.written for piece in query.words if not piece.quoted):
        name, _, value = word.lower().partition(":")
        if value and name in _FILTERS:
            yield f"searched for {word} as a word: {name}: takes {_FILTERS[name]}"
        elif word.startswith("--") and (meant := nearest(word.partition("=")[0], _OPTIONS)):
            yield f"searched for {word} as a word; did you mean {meant}?"
