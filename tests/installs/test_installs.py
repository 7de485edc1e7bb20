"""Installs into clean environments outside the checkout. They need the package index."""

import json
import os
import sys

import pytest

from tests.support.releases import GIT_URL, ROOT, install
from tests.support.world import BIN

NEWER_PYTHON = os.environ.get("PYTHON_3_13", "python3.13")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    install(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    [built] = folder.glob("*.whl")
    return built


def check(world, folder):
    """The demo runs every layer, the real server included."""
    machine = world.machine("Newcomer")
    demo = json.loads(
        machine.call(folder / "daimon-ls", "demo", world.root / "demo", "--json").stdout
    )
    assert len(demo["lenses"]) == 5 and "Ada Lovelace" in demo["hover"]
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
    assert "daimon-ls" in machine.call(folder / "daimon-ls", "mcp", stdin=f"{request}\n").stdout
    return machine


def test_pip_from_a_wheel_beside_daimon(world, wheel):
    folder = world.root / "venv" / "bin"
    install(sys.executable, "-m", "venv", folder.parent)
    install(folder / "pip", "install", wheel, "daimon-briefing==0.61.0")
    machine = check(world, folder)
    machine.call(folder / "daimon-ls", "remember", "Both tools see this")
    assert "Both tools see this" in machine.call(folder / "daimon", "brief").stdout
    machine.call(folder / "daimon-ls", "team", "init", world.remote)
    page = machine.call(folder / "daimon-ls", "export", "--format", "html").stdout
    assert "addEventListener" in page and "prefers-color-scheme" in page


def test_pip_from_a_git_url_on_python_3_13(world):
    folder = world.root / "venv" / "bin"
    install(NEWER_PYTHON, "-m", "venv", folder.parent)
    install(folder / "pip", "install", GIT_URL)
    machine = check(world, folder)
    assert machine.call(folder / "python", "--version").stdout.startswith("Python 3.13")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_uv_tool(world, wheel, source):
    folders = {"UV_TOOL_DIR": str(world.root / "tools"), "UV_TOOL_BIN_DIR": str(world.root / "bin")}
    python, package = (NEWER_PYTHON, wheel) if source == "wheel" else (sys.executable, GIT_URL)
    install(BIN / "uv", "tool", "install", "--python", python, package, **folders)
    check(world, world.root / "bin")
