import pytest

from daimon_ls.team.scope import config
from tests.support.world import ORIGIN

pytestmark = pytest.mark.portable

CLEAN = f'# équipe\n[projects."core/shop"]\nrepos = ["{ORIGIN}"]\n'


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace(ORIGIN, " HTTPS://GitHub.com/Acme/Shop.git/ ").encode(),
    ],
)
def test_as_people_save_it(tmp_path, data):
    (tmp_path / config.FILE_NAME).write_bytes(data)
    loaded = config.load(tmp_path)
    assert (loaded.mappings(ORIGIN), loaded.problems) == (["core/shop"], [])


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('[scope]\nrepos = "{}"', 2, "must be a list"),
        ('[scope]\n\nrepo = ["{}"]', 3, "repo in [scope] is ignored"),
        ('# team\n[Scope]\nrepos = ["{}"]', 2, "Scope is ignored"),
        ('repos = ["{}"]', 1, "repos is ignored"),
        ('[scope]\nrepos = ["{}, a/b"]', 2, "not one URL"),
        ('[scope]\nrepos = ["*"]', 2, "not one URL"),
        ('[projects.core.shop]\nrepos = ["{}"]', 1, "in quotes"),
        ('\n[projects."a/authors"]\nrepos = ["{}"]', 2, "reserved"),
        ('[scope]\nrepos = ["{}"]\n[scope', 3, "not valid TOML"),
    ],
)
def test_a_mistake_is_reported_and_grants_nothing(text, line, cause):
    parsed = config.parse(text.format(ORIGIN), "f")
    [problem] = parsed.problems
    assert (problem.line, parsed.admits(ORIGIN)) == (line, False)
    assert cause in problem.cause


@pytest.mark.parametrize(
    ("table", "line"),
    [
        ('[projects."api"]\nrepos = "git@example.invalid:a/b"', 8),
        ('[projects."api"]\n# repos\nrepo = []', 9),
        ("[projects]\napi.repos = [\n  3,\n]", 8),
        ("[projects]\napi = { repos = 3 }", 8),
        ('[projects."api/authors"]', 7),
    ],
)
def test_a_fault_is_named_at_its_own_line(table, line):
    scope = (
        '[scope]\nrepos = ["git@example.invalid:a/api", # repos\n"git@example.invalid:a/repo",\n]'
    )
    [problem] = config.parse(f"{scope}\n\n\n{table}\n", "team.toml").problems
    assert problem.line == line
