"""The grouped help, and the answer to a word that a newcomer would try."""

import re
import shlex
from importlib import import_module
from pkgutil import iter_modules, resolve_name

import pytest

from daimon_ls import child
from daimon_ls.cli import commands, overview
from daimon_ls.cli.main import build_parser

RELEASED = """brief recall notes show remember write-checkpoint reply edit confirm retire review
resolve reverify forget unforget trust ledger team meaning doctor diff agent hook serve mcp demo
completion"""


def parses(line):
    return build_parser().parse_args(shlex.split(re.split(r" [<>(]", line)[0])).run


def test_help_lists_every_command_once_with_an_example_that_parses(solo):
    shown = solo.run("--help").stdout
    assert shown == solo.run("help").stdout == solo.run("--json", "-h").stdout
    assert re.findall(r"^(\w.*):$", shown, re.M)[0] == "Every day"
    listed = re.findall(r"^  (\S+) +\S.*\n +daimon-ls (.*)", shown, re.M)
    names = [name for name, _ in listed]
    assert names[:2] == ["remember", "recall"]
    modules = [module.name.replace("_", "-") for module in iter_modules(commands.__path__)]
    assert sorted(names) == sorted(modules) == sorted(overview.COMMANDS)
    assert set(RELEASED.split()) <= set(names)
    for name, example in listed:
        assert example.split()[0] == name and parses(example)
    assert max(map(len, shown.splitlines())) <= 100


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("add", "remember"),
        ("search", "recall"),
        ("serach", "recall"),
        ("list", "brief"),
        ("ask", "remember TEXT --kind question"),
        ("answer", "resolve ID --answer"),
        ("delete", "retire"),
        ("reopen", "reverify"),
        ("sync", "team sync"),
        ("status", "team status"),
        ("init", "team init"),
    ],
)
def test_a_guess_gets_one_line_that_names_the_command(solo, typed, meant):
    for rest in ([], ["some words", "--flag", "--help"]):
        done = solo.run(typed, *rest, code=2)
        [line] = done.stderr.splitlines()
        command = line.partition("run: daimon-ls ")[2]
        assert command.startswith(meant) and parses(command) and not done.stdout


def test_help_with_a_topic_names_that_commands_help(solo):
    topics = {"remember": "remember ", "add": "remember ", "sync": "team sync ", "zzz": ""}
    for topic, meant in topics.items():
        [line] = solo.run("help", topic, code=2).stderr.splitlines()
        assert line.endswith(f"run: daimon-ls {meant}--help")


def test_reverify_takes_a_query(solo):
    solo.run("remember", "Amounts are cents")
    note = solo.json("remember", "Cap retries at three")["item_id"]
    solo.at_terminal("resolve", "cap retries")
    assert "Cap retries" not in solo.run("brief").stdout.partition("Your notes")[2]
    assert note in solo.at_terminal("reverify", "cap retries", "--evidence", "it is back")
    assert "Cap retries" in solo.run("brief").stdout.partition("Your notes")[2]


def test_every_name_that_is_dispatched_by_string_leads_to_a_function():
    tables = {
        "daimon_ls": child._TASKS,
        "daimon_ls.lsp": import_module("daimon_ls.lsp.server")._HANDLERS,
        "daimon_ls.lsp.commands": import_module("daimon_ls.lsp.commands").COMMANDS,
    }
    for package, table in tables.items():
        assert table
        for name in table.values():
            assert callable(resolve_name(f"{package}.{name}")), name
