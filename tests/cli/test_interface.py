"""The command line as a whole: help, errors, completion, the demo and the reference page."""

import json
import re
import shlex
import sys

import pytest

from daimon_ls import __version__, settings
from daimon_ls.cli.main import build_parser
from tests.support import reference
from tests.support.world import BIN

COMMANDS = {" ".join(words): parser for words, parser in reference.commands()}


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.portable
def test_help_has_an_example_that_parses(name):
    examples = re.findall(
        r"^  daimon-ls (.*)", COMMANDS[name].format_help().split("example:")[1], re.M
    )
    assert examples
    for example in examples:
        assert example.startswith(name)
        assert build_parser().parse_args(shlex.split(re.split(" [<>]+ ", example)[0])).run


@pytest.mark.posix("on Windows every test starts one")
def test_each_command_starts_in_a_fresh_interpreter(solo):
    """Most tests fork one that has imported everything, which could hide a missing import."""
    for word in {name.split()[0] for name in COMMANDS}:
        assert "usage:" in solo.call(sys.executable, "-P", "-m", "daimon_ls", word, "-h").stdout


@pytest.mark.portable
def test_the_reference_is_current():
    text = reference.PAGE.read_text(encoding="utf-8")
    assert text == reference.page(), "run: make docs"
    documented = set(re.findall(r"^\| `(DAIMON_\w+)`", text, re.M))
    not_in_the_env_file = {"DAIMON_LS_DEBUG", "DAIMON_LS_SHOW_IN_CI", "DAIMON_LS_TEAM_KEY"}
    assert documented == {*settings.load({}).sources, *not_in_the_env_file}


@pytest.mark.windows
def test_json_is_printed_even_for_an_error(world):
    ada = world.machine("Ada")
    assert ada.json("forget", "nothing", code=1) == {"error": "no note matches", "exit_code": 1}
    assert "--limit" in ada.json("recall", "x", "--limit", "0", code=2)["error"]
    assert ada.json("recall", "x") == ada.json("notes") == ada.json("team", "status") == []
    assert "not a directory" in ada.json("brief", "--project", "nowhere", code=1)["error"]


def test_version_and_no_arguments_at_a_terminal(world):
    ada = world.machine("Ada")
    assert ada.run("--version").stdout == f"daimon-ls {__version__}\n"
    assert "examples:" in ada.at_terminal()
    assert "run: daimon-ls --help" in ada.run("zzz", code=2).stderr


@pytest.mark.portable
def test_a_mistyped_command_option_or_filter_is_named(solo):
    assert "did you mean remember?" in solo.run("remeber", code=2).stderr
    assert "did you mean --limit?" in solo.run("recall", "--limt", "3", "retry").stderr
    assert "since: takes a date" in solo.run("recall", "since:never").stderr
    assert solo.run("recall", "--no-verify", '"kind:x"').stderr == ""


@pytest.mark.windows
def test_any_locale(world):
    ada = world.machine("José")
    ada.env.update(LANG="C", LC_ALL="C")
    ada.run("remember", "缓存 año")
    assert "缓存 año" in ada.run("brief").stdout


def test_completion_in_a_real_shell(world):
    ada = world.machine("Ada")
    script = (
        'eval "$(daimon-ls completion bash)"; COMP_LINE="daimon-ls team s"; COMP_POINT=16;'
        ' _python_argcomplete daimon-ls; echo "${COMPREPLY[*]}"'
    )
    done = ada.call("bash", "-c", script, env={"PATH": f"{BIN}:{ada.env['PATH']}"})
    assert sorted(done.stdout.split()) == ["status", "sync"]


def test_a_search_imports_nothing_heavy(ada):
    done = ada.run("recall", "anything", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "sqlite3" in imported
    assert imported.isdisjoint({"git", "pygls", "mcp", "rich", "tree_sitter", "asyncio"})


def test_the_demo_touches_nothing_of_the_users(world):
    ada = world.machine("Ada")
    ada.env.update(DAIMON_AUTHOR="Real Name", DAIMON_TEAM_DIR=str(ada.team_dir))
    before = sorted(ada.home.rglob("*"))
    demo = json.loads(ada.run("demo", world.root / "mi año #2", "--json").stdout)
    assert "Cap retries at three" in dict(demo["lenses"])[demo["line"]]
    assert "Ada Lovelace" in demo["hover"] and demo["symbols"]
    moment = demo["diagnostics"][0][1], demo["diff"], demo["hook"]
    assert all("Keep the jitter" in shown for shown in moment)
    assert "never print" in demo["diagnostics"][1][1] and "never print" in demo["diff"]
    assert "Grace Hopper" in ada.call("sh", "-c", demo["terminal"][0]).stdout
    assert sorted(ada.home.rglob("*")) == before
    assert "not an empty directory" in ada.run("demo", ada.home, code=1).stderr
