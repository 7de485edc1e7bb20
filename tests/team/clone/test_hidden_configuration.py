"""Gemini CLI's shell hides the user's git configuration, and empties several settings."""

import pytest

from tests.lsp.editor import eventually
from tests.team.helpers import on_remote, script

EMPTIED = ("credential.helper", "core.fsmonitor", "core.hooksPath", "core.sshCommand")
SHELL = {
    "GIT_CONFIG_GLOBAL": "/dev/null",
    "GIT_CONFIG_SYSTEM": "/dev/null",
    "GIT_CONFIG_COUNT": str(len(EMPTIED)),
    **{f"GIT_CONFIG_KEY_{n}": key for n, key in enumerate(EMPTIED)},
    **{f"GIT_CONFIG_VALUE_{n}": "" for n in range(len(EMPTIED))},
}


def authors(machine):
    return [note["author"] for note in machine.json("recall", "retries")]


def last_commit(world):
    return on_remote(world, "log", "-1", "--format=%an <%ae> %s")


@pytest.mark.windows
def test_the_first_command_in_a_checkout_knows_the_author(solo):
    solo.run("remember", "Cap retries at three", env=SHELL)
    assert authors(solo) == ["Ada Lovelace"]


def test_the_name_and_address_of_a_file_that_the_shell_replaces(world):
    ada = world.machine("Somebody Else")
    (ada.home / "work").write_text("[user]\nname = Ada\nemail = ada@example.invalid\n")
    ada.env["GIT_CONFIG_GLOBAL"] = str(ada.home / "work")
    ada.run("team", "init", world.remote)
    ada.run("remember", "Cap retries at three", env=SHELL)
    ada.sync(env=SHELL)
    assert last_commit(world) == "Ada <ada@example.invalid> Share 1 checkpoint from Ada"


def test_a_name_in_the_checkout_wins_over_the_last_one(solo):
    solo.run("brief")
    solo.git("config", "user.name", "Countess")
    solo.run("remember", "Cap retries at three", env=SHELL)
    assert authors(solo) == ["Countess"]


@pytest.mark.parametrize("configured", [False, True])
@pytest.mark.parametrize("detached", [False, True])
async def test_a_sync_over_ssh(world, ada, configured, detached):
    stand_in = 'for last; do :; done; [ "$1" = -G ] || exec sh -c "$last"'
    ssh = script(ada.home / "bin" / ("own-ssh" if configured else "ssh"), stand_in)
    ada.env["PATH"] = f"{ssh.parent}:{ada.env['PATH']}"
    if configured:
        script(ada.home / "bin" / "ssh", "exit 255")
        ada.git("config", "--global", "core.sshCommand", ssh)
    ada.git("remote", "set-url", "origin", f"forge.invalid:{world.remote}", cwd=ada.clone)
    env = SHELL | {"DAIMON_LS_AUTOSYNC": str(int(detached))}
    ada.run("remember", "Cap retries at three", env=env)
    if not detached:
        ada.sync(env=env)
    await eventually(lambda: "Share 1 checkpoint" in last_commit(world))
    assert last_commit(world).startswith("Ada Lovelace <person1@example.invalid>")
