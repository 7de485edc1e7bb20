import pytest

from daimon_ls import settings
from tests.support.world import files_holding

CLEAN = 'DAIMON_TEAM=1\nDAIMON_AUTHOR="José Núñez"\n'


@pytest.fixture
def load(tmp_path):
    def read(data, **environ):
        (tmp_path / "env").write_bytes(data if isinstance(data, bytes) else data.encode())
        return settings.load({"DAIMON_ENV_FILE": str(tmp_path / "env"), **environ})

    return read


@pytest.mark.parametrize(
    ("data", "daimon_differs"),
    [
        (CLEAN, False),
        (CLEAN.replace("\n", "\r\n"), False),
        ("# team\n\n  export DAIMON_TEAM = yes \nDAIMON_AUTHOR='José Núñez'", False),
        ("# caf\xe9\n".encode("latin-1") + CLEAN.encode(), False),
        (CLEAN.encode("utf-8-sig"), True),
        (CLEAN.encode("utf-16"), True),
        ('DAIMON_TEAM=1\nDAIMON_AUTHOR="José Núñez"   # optional', True),
        ("DAIMON_TEAM=True\nDAIMON_AUTHOR=José Núñez", True),
        ("daimon_team=1\n$env:DAIMON_AUTHOR = “José Núñez”", True),
    ],
)
@pytest.mark.windows
def test_the_env_file_as_people_save_it(load, data, daimon_differs):
    loaded = load(data)
    assert (loaded.team, loaded.author, loaded.problems) == (True, "José Núñez", ())
    assert bool(loaded.daimon_differs) is daimon_differs


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"DAIMON_TEAM=maybe", "must be 1 or 0"),
        (b"DAIMON_TEAM: 1", "expected NAME=VALUE"),
        (b"DAIMON_TAEM=1", "did you mean DAIMON_TEAM?"),
        (b'DAIMON_AUTHOR="Ada', "unclosed quote"),
        (b"DAIMON_AUTHOR=Jos\xe9", "not UTF-8"),
        (b"DAIMON_TEAM_RETENTION_DAYS=1.000", "whole number"),
    ],
)
@pytest.mark.windows
def test_a_doubtful_line_is_named_and_shares_nothing(load, line, cause):
    loaded = load(b"DAIMON_LLM_API_KEY=kept-private\n" + line)
    [problem] = loaded.problems
    assert (problem.line, loaded.team) == (2, False)
    assert cause in problem.cause
    assert "kept-private" not in repr(loaded)


@pytest.mark.windows
def test_a_process_variable_wins_even_when_empty(load):
    loaded = load(CLEAN, DAIMON_TEAM="", DAIMON_AUTHOR="")
    assert (loaded.team, loaded.author) == (False, None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.windows
def test_joining_keeps_the_rest_of_the_file(load, encoding):
    loaded = load("# mine\r\nKEY=é\r\nexport DAIMON_TEAM=0\r\nLAST=1".encode(encoding))
    settings.enable_team(loaded)
    expected = "# mine\r\nKEY=é\r\nexport DAIMON_TEAM=1\r\nLAST=1"
    assert loaded.env_file.read_bytes() == expected.encode(encoding)


@pytest.mark.parametrize(
    "data",
    [
        "DAIMON_DISABLE=1\n" + "#" * 2**20,
        "DAIMON_DISABLE=1\n".encode("utf-16-le"),
        "DAIMON_DISABLE=please",
        'DAIMON_DISABLE="1',
        "DAIMON_DISABLE: 1",
        "DAIMON_DISABLED=1",
        "set -x DAIMON_DISABLE 1",
        "\u200bDAIMON_DISABLE=1",
        "DAIMON_AUTHOR=Ada DAIMON_DISABLE=1",
    ],
    ids=range(9),
)
@pytest.mark.windows
def test_doubt_about_the_off_switch_turns_everything_off(load, data):
    loaded = load(data)
    assert (loaded.disabled, loaded.autosync, len(loaded.unreadable)) == (True, False, 1)


@pytest.mark.parametrize(
    "line",
    [
        'DAIMON_LLM_API_KEY="unclosed',
        "DAIMON_CARRY_MAX=many",
        "# DAIMON_DISABLE: 1",
        "OTHER=$DAIMON_TEAM_DIR/x  # not DAIMON_DISABLE",
        "DAIMON_AUTHOR=Ke$ha",
        "DAIMON_AUTHOR=A$AP Rocky",
        "DAIMON_CHECKPOINT_DIR=~/notes",
        "DAIMON_CHECKPOINT_DIR=$HOME/notes",
    ],
)
@pytest.mark.windows
def test_a_harmless_line_stops_nothing(load, line):
    assert load(line).unreadable == ()


@pytest.mark.windows
def test_a_process_variable_settles_a_doubtful_line(load):
    assert load("DAIMON_DISABLE: 1", DAIMON_DISABLE="0").unreadable == ()


@pytest.mark.parametrize("value", ['"$USER"', "${USER}", "$(whoami)", "`id -un`", "%USERNAME%"])
@pytest.mark.windows
def test_a_variable_is_never_the_author(load, value):
    loaded = load(f"DAIMON_AUTHOR={value}")
    assert loaded.author is None
    assert "not expanded" in loaded.why_not_recording


@pytest.mark.parametrize("name", ["CHECKPOINT_DIR", "TEAM_DIR", "LS_CACHE_DIR", "LS_STATE_DIR"])
@pytest.mark.windows
def test_a_relative_folder_is_refused(load, name):
    for loaded in (load(f"DAIMON_{name}=notes"), load("", **{f"DAIMON_{name}": "./notes"})):
        assert f"DAIMON_{name} is a relative path" in loaded.why_not_recording


@pytest.mark.parametrize(
    ("text", "env", "cause"),
    [
        ("DAIMON_CHECKPOINT_DIR=notes", {}, "env:1: DAIMON_CHECKPOINT_DIR is a relative path"),
        ("", {"DAIMON_ENV_FILE": ".env"}, "DAIMON_ENV_FILE is a relative path"),
        ('DAIMON_AUTHOR="$USER"', {}, "not expanded"),
        ("DAIMON_DISABLE=1\n" + "#" * 2**20, {}, "1 MiB"),
    ],
    ids=["folder", "env file", "author", "size"],
)
@pytest.mark.windows
def test_unreadable_settings_stop_a_write_and_are_named_by_a_read(solo, text, env, cause):
    (solo.home / ".daimon" / "env").write_text(text)
    assert cause in solo.run("remember", "Zanzibar pays late", env=env, code=2).stderr
    assert cause in solo.run("recall", "late", env=env).stderr
    assert not files_holding("zanzibar", solo.home)


def test_a_relative_xdg_folder_puts_nothing_in_the_checkout(solo):
    env = {"XDG_CACHE_HOME": "cache", "XDG_STATE_HOME": "state"}
    solo.run("remember", "Zanzibar pays late", "--private", env=env)
    assert solo.git("status", "--porcelain") == ""
