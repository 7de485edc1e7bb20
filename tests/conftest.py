import os

import pytest
from hypothesis import settings

from tests.support.world import World

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.register_profile("long", max_examples=20_000, deadline=None, database=None)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    """No test may reach the real home directory, or be steered by the caller's settings."""
    for name in list(os.environ):
        if name.startswith(("DAIMON_", "XDG_", "GIT_")):
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return home


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)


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
