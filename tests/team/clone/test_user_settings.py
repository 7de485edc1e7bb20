"""Nothing in the user's git configuration or environment may redirect, hang or fail a sync."""

import pytest

from daimon_ls import settings
from daimon_ls.memory.teams import sync
from daimon_ls.memory.teams.summary import summary
from daimon_ls.system import git
from daimon_ls.team.clone import remote
from tests.team.helpers import (
    ADA,
    BOB,
    in_clone,
    is_alive,
    note,
    on_remote,
    remote_files,
    said,
    script,
    share,
    status,
)

pytestmark = pytest.mark.gits

HOOKS = "pre-commit commit-msg pre-push post-checkout post-merge reference-transaction pre-receive"


def configure(machine, text):
    with open(machine.home / ".gitconfig", "a") as file:
        file.write(text)


def join_and_exchange(world, ada, bob, env=None):
    ada.run("team", "init", world.remote, env=env)
    share(bob, "b1")
    note(ada, "a1")
    done = ada.sync(env=env)
    assert (done.stdout.partition(": ")[2], done.stderr) == (
        "1 checkpoint committed, 1 checkpoint received, pushed\n",
        "",
    )
    assert remote_files(world)[3:] == [f"{ADA}/a1.json", f"{BOB}/b1.json"]
    assert on_remote(world, "for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert b"\r" not in (ada.clone / "daimon-team.toml").read_bytes()
    assert status(ada, env=env)["state"] == "fresh"


@pytest.fixture
def pair(world):
    bob = world.member("Bob Stone")
    return world.machine("Ada Lovelace"), bob


def test_a_hostile_global_configuration(world, pair):
    ada, bob = pair
    decoy, ran = world.bare("decoy"), ada.home / "ran"
    fail = script(ada.home / "fail", f"touch {ran}; exit 1")
    for hook in HOOKS.split():
        script(ada.home / "template" / "hooks" / hook, f"exec {fail}")
    (ada.home / ".config" / "git").mkdir(parents=True)
    (ada.home / ".config/git/ignore").write_text("*.json\n")
    (ada.home / ".config/git/attributes").write_text("* filter=bad merge=bad text eol=crlf\n")
    configure(
        ada,
        f"""
[core]
hooksPath = {ada.home}/template/hooks
fsmonitor = {fail}
pager = {fail}
editor = {fail}
autocrlf = true
safecrlf = true
sparseCheckout = true
ignoreStat = true
abbrev = 4
logAllRefUpdates = false
alternateRefsCommand = {fail}
[init]
templateDir = {ada.home}/template
defaultBranch = mine
[clone]
defaultRemoteName = upstream
[commit]
gpgSign = true
[gpg]
program = {fail}
[filter "bad"]
clean = {fail}
smudge = {fail}
required = true
[remote "origin"]
pushurl = {decoy}
mirror = true
uploadpack = {fail}
receivepack = {fail}
[push]
default = nothing
gpgSign = true
pushOption = anything
[merge]
ff = only
verifySignatures = true
[fetch]
prune = true
pruneTags = true
[transfer]
hideRefs = refs/heads
[protocol]
allow = never
[safe]
bareRepository = explicit
[status]
showUntrackedFiles = no
[log]
showSignature = true
showRoot = false
[color]
ui = always
[i18n]
commitEncoding = ISO-8859-1
logOutputEncoding = UTF-16
[author]
name = Somebody Else
[trace2]
normalTarget = {ran}
""",
    )
    join_and_exchange(world, ada, bob)
    assert not ran.exists()
    assert "author mismatch" not in said(bob.sync())


def test_a_hostile_environment_leaves_the_code_repository_untouched(world, pair):
    ada, bob = pair
    code = ada.project / ".git"
    env = {
        "GIT_DIR": code,
        "GIT_WORK_TREE": ada.project,
        "GIT_COMMON_DIR": code,
        "GIT_INDEX_FILE": code / "index",
        "GIT_OBJECT_DIRECTORY": code / "objects",
        "GIT_QUARANTINE_PATH": code,
        "GIT_CONFIG": code / "config",
        "GIT_TRACE": code / "trace",
        "GIT_NAMESPACE": "elsewhere",
        "GIT_ALLOW_PROTOCOL": "https",
        "GIT_GLOB_PATHSPECS": "1",
        "GIT_DEFAULT_HASH": "sha256",
        "GIT_AUTHOR_NAME": "Somebody Else",
        "GIT_AUTHOR_DATE": "no date",
        "GIT_CONFIG_PARAMETERS": "'remote.origin.pushurl=/nowhere'",
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "commit.gpgsign",
        "GIT_CONFIG_VALUE_0": "true",
        "GIT_PYTHON_GIT_EXECUTABLE": "/nowhere",
        "GIT_PYTHON_REFRESH": "nonsense",
        "GIT_PYTHON_TRACE": "full",
        "LANGUAGE": "es",
    }

    def contents():
        return {path: path.read_bytes() for path in code.rglob("*") if path.is_file()}

    before = contents()
    join_and_exchange(world, ada, bob, {name: str(value) for name, value in env.items()})
    assert contents() == before


def test_no_identity_and_a_broken_configuration_still_sync(world, ada):
    (ada.home / ".gitconfig").write_text("[user\n")
    note(ada, "a1")
    shown = said(ada.sync(env={"DAIMON_AUTHOR": "Ada Lovelace"}))
    assert "pushed" in shown and ".gitconfig" in shown
    assert on_remote(world, "log", "-1", "--format=%an") == "Ada Lovelace"


def test_url_rewrites_and_conditional_includes_keep_working(world, pair):
    ada, _ = pair
    (ada.home / "team.inc").write_text(f'[url "{world.root}/"]\ninsteadOf = short://forge/\n')
    configure(ada, '[includeIf "gitdir:~/.daimon/team/"]\npath = team.inc\n[safe]\ndirectory = *\n')
    ada.run("team", "init", "short://forge/team-memory.git")
    share(ada, "a1")
    assert in_clone(ada, "config", "remote.origin.url") == "short://forge/team-memory.git"


def test_daimons_clone_with_another_remote_name_syncs(world, pair):
    ada, _ = pair
    configure(ada, "[clone]\ndefaultRemoteName = upstream\n")
    ada.daimon("team", "init", world.remote)
    share(ada, "a1")


def test_the_clones_own_configuration_turns_on_signing(world, ada):
    signer = 'cat >/dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo "signed by $3"'
    configure(
        ada, f"[gpg]\nprogram = {script(ada.home / 'sign', signer)}\n[user]\nsigningKey = K1\n"
    )
    in_clone(ada, "config", "commit.gpgSign", "true")
    share(ada, "a1")
    assert "gpgsig signed by K1" in on_remote(world, "cat-file", "commit", "main")


@pytest.mark.parametrize("name", ["pre-commit", "pre-push"])
def test_the_clones_own_configuration_turns_on_hooks(world, ada, bob, name):
    hook = script(ada.home / "my hooks" / name, "echo found Initech >&2; exit 1")
    in_clone(ada, "config", "core.hooksPath", hook.parent)
    share(bob, "b1")
    note(ada, "a1")
    shown = said(ada.sync())
    assert f"own {name} hook" in shown and "1 checkpoint received" in shown
    assert "Initech" not in shown and f"{ADA}/a1.json" not in remote_files(world)
    script(hook, "exit 0")
    assert "pushed" in ada.sync().stdout


def test_an_ssh_command_that_waits_for_ever_is_ended(ada, become, monkeypatch):
    pids = ada.home / "pids"
    ssh = script(ada.home / "ssh", f"trap '' TERM; sleep 600 & echo $$ $! >> {pids}; wait")
    configure(ada, f"[core]\nsshCommand = {ssh}\n")
    in_clone(ada, "remote", "set-url", "origin", "git@forge.invalid:acme/memory.git")
    note(ada, "a1")
    become(ada)
    monkeypatch.setattr(remote, "SILENCE_SECONDS", 3)
    [report] = sync.sync(settings.load()).reports
    assert (report.outcome, report.committed, report.warnings) == ("offline", 1, [])
    assert [is_alive(pid) for pid in pids.read_text().split()] == [False, False]
    assert summary(settings.load())[::2] == ("offline", 1)


def test_a_slow_command_that_keeps_talking_is_not_ended(tmp_path):
    talker = "alias.talk=!for n in 1 2 3 4 5 6 7 8 9 10 11 12; do echo $n >&2; sleep 0.25; done"
    assert git.run(tmp_path, ["-c", talker, "talk"], {}, patience=2.5).code == 0


def test_a_query_reads_the_users_name_and_ignores_git_dir(ada, bob, become, monkeypatch):
    become(ada)
    monkeypatch.setenv("GIT_DIR", str(bob.project / ".git"))
    assert git.query(ada.project, "rev-parse", "--absolute-git-dir") == str(ada.project / ".git")
    assert git.query(ada.project, "config", "user.name") == "Ada Lovelace"
    assert git.query(ada.home / "missing", "version") is None
