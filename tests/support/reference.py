"""The commands in docs/reference/commands.md. Run this to rewrite them from the parser."""

import argparse
from pathlib import Path

from daimon_ls.cli.main import build_parser

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "commands.md"
START, END = "<!-- commands: `make docs` writes these -->", "<!-- end of commands -->"
_EVERYWHERE = ("help", "project", "json")


def commands(parser=None, words=()):
    """Yield each command's words and parser, also for groups such as `team`."""
    for action in (parser or build_parser())._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, child in action.choices.items():
                yield (*words, name), child
                yield from commands(child, (*words, name))


def _spelling(action):
    value = action.metavar or "|".join(action.choices or ()) or action.dest.upper()
    if not action.option_strings:
        return {"?": f"[{value}]", "*": f"[{value}…]"}.get(action.nargs, value)
    return action.option_strings[0] + ("" if action.nargs == 0 else f" {value}")


def _section(words, parser):
    actions = [action for action in parser._actions if action.dest not in _EVERYWHERE]
    arguments = [f"- `{_spelling(action)}`: {action.help}" for action in actions]
    return [f"### `{' '.join(words)}`", "", parser.description, *arguments, ""]


def page():
    text = PAGE.read_text(encoding="utf-8")
    runnable = [(words, parser) for words, parser in commands() if parser.get_default("run")]
    body = [line for words, parser in runnable for line in _section(words, parser)]
    return "\n".join([text.split(START)[0] + START, "", *body, END + text.split(END)[1]])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
