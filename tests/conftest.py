import os

import pytest
from hypothesis import settings

from daimon_ls.model.actor import AGENT_VARIABLES, CI_VARIABLES
from tests.support import clock, warm
from tests.support.world import WINDOWS, World, home_variables

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.register_profile("long", max_examples=20_000, deadline=None, database=None)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))

collect_ignore = [] if WINDOWS else ["windows"]


def pytest_xdist_auto_num_workers():
    """Return more workers than there are cores, since many tests wait for a server."""
    return os.cpu_count() + (1 if WINDOWS else 2)


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    """Keep each test away from the real home directory and from the caller's settings."""
    for name in list(os.environ):
        prefixes = ("DAIMON_", "XDG_", "GIT_", "CLAUDE_", "CODEX_", "COPILOT_", "GEMINI_")
        prefixes += ("GITHUB_", "CI_", "RUNNER_")
        if name.startswith(prefixes) or name in (*AGENT_VARIABLES, *CI_VARIABLES):
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    for name, value in home_variables(home).items():
        monkeypatch.setenv(name, value)
    return home


@pytest.fixture(autouse=True)
def shortcuts(request, monkeypatch):
    """Fork commands and skip the product's waits, unless the test or the whole run is cold."""
    if request.node.get_closest_marker("cold"):
        monkeypatch.setattr(warm, "enabled", False)
    elif warm.enabled:
        clock.never_wait(monkeypatch.setattr)


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)


@pytest.fixture
def solo(world):
    """A person with no team."""
    return world.machine("Ada Lovelace", team=False)


@pytest.fixture
def ada(world):
    return world.member("Ada Lovelace")


@pytest.fixture
def bob(world, ada):
    return world.member("Bob Stone")


@pytest.fixture
def become(monkeypatch):
    """Make this process a machine's, to call the product's Python code directly."""

    def switch(machine):
        for name, value in machine.env.items():
            monkeypatch.setenv(name, value)
        monkeypatch.chdir(machine.project)

    return switch
