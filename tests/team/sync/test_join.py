import pytest

from daimon_ls.model.errors import BadInput
from daimon_ls.team.membership.join import checked_url
from tests.team.helpers import (
    ADA,
    BOB,
    commit_by_hand,
    finish,
    in_clone,
    on_remote,
    remote_files,
    remote_history,
    said,
    script,
    share,
    start,
    status,
    wrapped_git,
)

pytestmark = pytest.mark.gits


def test_an_empty_remote_is_seeded_with_this_project_in_scope(world):
    ada = world.machine("Ada Lovelace")
    assert "must be private" in ada.run("team", "init", world.remote).stdout
    assert remote_files(world) == [".gitattributes", "README.md", "daimon-team.toml"]
    assert "authors/*/tombstones.jsonl merge=union" in remote_history(world)
    assert "resolutions.jsonl merge=union" in (ada.clone / ".git/info/attributes").read_text()
    assert in_clone(ada, "status", "--porcelain") == ""
    assert [path.name for path in ada.team_dir.iterdir()] == [ada.clone.name]
    found = status(ada)
    assert (found["state"], found["scope"]) == ("fresh", ["github.com/acme/shop"])


def test_joining_an_established_remote_writes_nothing(world, ada):
    in_clone(ada, "rm", "-q", "daimon-team.toml")
    commit_by_hand(ada)
    ada.sync()
    before = on_remote(world, "rev-parse", "main")
    bob = world.machine("Bob Stone")
    joined = bob.run("team", "init", world.remote).stdout
    assert "stay on this machine" in joined and "with the lines [scope] and repos" in joined
    bob.sync()
    assert on_remote(world, "rev-parse", "main") == before
    assert "scope: none — this remote receives no checkpoints" in bob.run("team", "status").stdout


def test_the_projects_own_repository_is_never_the_sidecar(world):
    code = world.bare("code")
    ada = world.machine("Ada Lovelace", origin=str(code))
    ada.git("remote", "add", "upstream", "git@forge.invalid:acme/shop.git")
    for url in (code, f"file://{code}/", ".", "https://forge.invalid/acme/shop"):
        assert "project's own repository" in ada.run("team", "init", url, code=1).stderr
    assert not ada.team_dir.exists()


def test_a_second_init_says_why_notes_are_not_shared(world, ada):
    bob = world.member("Bob Stone", team=False, origin="git@forge.invalid:acme/other.git")
    again = bob.run("team", "init", world.remote, "--enable", code=1).stderr
    assert "DAIMON_TEAM=1" in again and 'add "git@forge.invalid:acme/other.git" to repos' in again


def test_a_scope_that_is_not_committed_is_named(ada):
    with (ada.clone / "daimon-team.toml").open("a") as file:
        file.write('[projects.web]\nrepos = ["git@forge.invalid:acme/web.git"]\n')
    assert "is not committed" in ada.run("doctor").stdout
    commit_by_hand(ada)
    assert "is not committed" not in ada.run("doctor").stdout


def test_doctor_names_notes_from_before_joining(world):
    ada = world.machine("Ada Lovelace", team=False)
    ada.run("remember", "Written alone")
    ada.run("team", "init", world.remote, "--enable")
    assert "1 earlier note of yours" in ada.run("doctor").stdout


def test_a_second_init_is_refused_in_any_spelling(world, ada):
    for url in (world.remote, f"file://{world.remote}/", "../../team-memory.git"):
        assert "already initialized" in ada.run("team", "init", url, code=1).stderr
    assert len(list(ada.team_dir.iterdir())) == 1


@pytest.mark.parametrize(
    "url",
    [
        "",
        "--upload-pack=true",
        "ext::true",
        "fd::3",
        "ssh://-oProxyCommand=true/repo",
        "ssh://git@-oProxyCommand=true/repo",
        "git@-host:repo",
        "host:-repo",
        "https://example.invalid/a\nb",
    ],
)
@pytest.mark.portable
def test_what_git_would_take_for_an_option_or_a_command_is_refused(url):
    with pytest.raises(BadInput):
        checked_url(url)


@pytest.mark.parametrize(
    "url", ["git@host.invalid:a/-b.git", "ssh://git@[2001:db8::1]:22/a.git", "https://h.invalid/a"]
)
@pytest.mark.portable
def test_ordinary_urls_are_kept(url):
    assert checked_url(f" {url} ") == url


def test_a_failed_init_leaves_nothing_behind(world):
    ada = world.machine("Ada Lovelace")
    assert "cannot clone" in ada.run("team", "init", world.root / "missing.git", code=1).stderr
    script(world.remote / "hooks" / "pre-receive", "echo read only; exit 1")
    assert "read only" in ada.run("team", "init", world.remote, code=1).stderr
    assert not ada.team_dir.exists()


def test_the_reserved_segment_is_refused(world):
    ada = world.machine("Ada Lovelace", origin="git@github.com:authors/shop.git")
    init = ("team", "init", world.remote)
    assert "reserved" in ada.run(*init, code=1).stderr
    assert "reserved" in ada.run(*init, env={"DAIMON_TEAM_PROJECT": "a/authors"}, code=1).stderr
    assert on_remote(world, "for-each-ref") == ""
    ada.run(*init, env={"DAIMON_TEAM_PROJECT": "core/shop"})


def test_a_password_in_the_projects_origin_reaches_nothing(world):
    password = "hunter" + "2hunter2"
    ada = world.machine("Ada Lovelace", origin=f"https://ada:{password}@github.com/acme/shop.git")
    commands = (("team", "init", world.remote), ("team", "sync"), ("team", "status"), ("doctor",))
    shown = "".join(said(ada.run(*command)) for command in commands)
    assert password not in shown + remote_history(world)
    ours = (p for p in ada.home.rglob("*") if p.is_file() and not p.is_relative_to(ada.project))
    assert [path for path in ours if password.encode() in path.read_bytes()] == []


def test_a_remote_whose_head_names_a_missing_branch_keeps_one_team(world, ada):
    share(ada, "a1")
    on_remote(world, "symbolic-ref", "HEAD", "refs/heads/master")
    bob = world.member("Bob Stone")
    share(bob, "b1")
    assert on_remote(world, "for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert {f"{ADA}/a1.json", f"{BOB}/b1.json"} <= set(remote_files(world))


def test_people_who_seed_at_once_found_one_team(world):
    people = [world.machine(f"Person {n}") for n in range(3)]
    gate = world.root / "gate"
    gate.mkdir()
    together = f"""if [ "$1" = push ]; then
        touch {gate}/$$; while [ $(ls {gate} | wc -l) -lt 3 ]; do sleep 0.02; done; fi"""
    runs = [start(p, "team", "init", world.remote, env=wrapped_git(p, together)) for p in people]
    assert sum("was empty" in finish(run) for run in runs) == 1
    assert {in_clone(p, "rev-parse", "HEAD") for p in people} == {
        on_remote(world, "rev-parse", "main")
    }


def test_a_clone_of_an_empty_remote_follows_the_branch_that_the_team_chose(world):
    bob = world.machine("Bob Stone")
    bob.git("clone", "-q", world.remote, bob.team_dir / "early")
    in_clone(bob, "symbolic-ref", "HEAD", "refs/heads/master")
    (bob.clone / "daimon-team.toml").write_text('[scope]\nrepos = ["git@github.com:bob/own"]\n')
    commit_by_hand(bob, "A seed that was never pushed")
    share(world.member("Ada Lovelace"), "a1")
    share(bob, "b1")
    assert in_clone(bob, "branch", "--show-current") == "main"
    assert "bob/own" not in remote_history(world)
    assert {f"{ADA}/a1.json", f"{BOB}/b1.json"} <= set(remote_files(world))
