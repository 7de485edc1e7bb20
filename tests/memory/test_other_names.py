"""One repository under its other names. Reading is generous, and writing needs the scope."""

import json
import re

import pytest

from daimon_ls.model import urls
from tests.support.world import ORIGIN, history_of
from tests.team.helpers import commit_by_hand, wrapped_git

FORK, RENAMED = ORIGIN.replace("acme", "bob"), ORIGIN.replace("shop", "store")
SPELLINGS = [
    [
        "https://dev.azure.com/org/_git/shop",
        "https://org@dev.azure.com/org/shop/_git/shop",
        "https://dev.azure.com/org/shop/_git/_optimized/shop",
        "git@ssh.dev.azure.com:v3/org/shop/shop",
        "org@vs-ssh.visualstudio.com:v3/org/shop/shop",
        "https://org.visualstudio.com/_git/shop",
        "https://org.visualstudio.com/DefaultCollection/_git/shop",
    ],
    ["https://dev.azure.com/org/other/_git/shop"],
    ["https://dev.azure.com/org/My%20Web/_git/shop", "git@ssh.dev.azure.com:v3/org/My Web/shop"],
    ["https://gitea.example:3000/acme/shop", "ssh://git@gitea.example:2222/acme/shop.git"],
    ["https://tfs.example/tfs/main/_git/shop", "ssh://tfs.example:22/tfs/main/shop/_git/shop"],
    ["https://code.example/scm/acme/shop.git", "ssh://git@code.example:7999/acme/shop.git"],
    ["https://review.example/a/acme/shop", "ssh://ada@review.example:29418/acme/shop"],
    [
        "https://gitlab.com/acme/web/shop.git",
        "https://www.gitlab.com/acme/web/shop/",
        "ssh://git@altssh.gitlab.com:443/acme/web/shop.git",
    ],
    ["https://gitlab.com/scm/acme/web/shop.git"],
    ["https://ada@bitbucket.org/acme/shop.git", "git@bitbucket.org:acme/shop.git"],
    ["https://bitbucket.org/acme/web.git", "git@ssh.bitbucket.org:acme/web.git"],
    [ORIGIN, "org-1@github.com:/acme/shop", "git+ssh://git@github.com/acme/shop"],
    ["https://git.sr.ht/~acme/shop", "git@git.sr.ht:~acme/shop"],
    [f"{s}://git-codecommit.eu-west-1.amazonaws.com/v1/repos/shop" for s in ("ssh", "https")],
]


@pytest.mark.portable
def test_the_clone_urls_of_each_forge():
    named = [(number, url) for number, group in enumerate(SPELLINGS) for url in group]
    for one, a in named:
        for other, b in named:
            assert urls.same_repository(a, b) is (one == other), (a, b)
            if one == other and "_optimized" not in b:
                written = urls.derived_path(b)
                assert {written, urls.without_port(written)} & urls.derived_paths(a), (a, b)


def edit_scope(machine, edit):
    file = machine.clone / "daimon-team.toml"
    file.write_text(edit(file.read_text()))
    commit_by_hand(machine)
    machine.sync()


def follow(machine, message):
    """Make the edit that a message spells out."""
    table, repos = re.search(r'add the lines (\S+) and (repos = \[".*?"\])', message).groups()
    edit_scope(machine, lambda text: f"{text}{table}\n{repos}\n")


def arrives(writer, reader, text):
    writer.run("remember", text)
    writer.sync()
    reader.sync()
    return reader.recall(text) == [text]


@pytest.mark.parametrize(
    ("origin", "base", "instead_of"),
    [
        (ORIGIN, "git@github.com-work:", "git@github.com:"),
        ("gh:acme/shop", "git@github.com:", "gh:"),
    ],
)
def test_an_origin_that_git_rewrites(world, origin, base, instead_of):
    ada = world.machine("Ada", origin=origin)
    ada.git("config", "--global", f"url.{base}.insteadOf", instead_of)
    ada.run("team", "init", world.remote)
    bob = world.member("Bob")
    assert arrives(ada, bob, "Alpha") and arrives(bob, ada, "Beta")


def test_a_scope_that_lists_the_rewritten_spelling(world):
    bob, ada = world.member("Bob"), world.member("Ada", origin="git@old.example:shop/main.git")
    ada.git("config", "--global", f"url.{ORIGIN}.insteadOf", "git@old.example:shop/main.git")
    assert arrives(ada, bob, "Alpha")


def test_a_second_url_of_the_origin_admits_nothing(world, ada):
    ada.git("remote", "set-url", "origin", FORK)
    ada.git("remote", "set-url", "--add", "origin", ORIGIN)
    assert ada.json("remember", "Private plan")["sidecars"] == []


def test_a_fork_reads_and_writes_once_it_is_listed(world, ada):
    bob = world.member("Bob", origin=FORK)
    bob.git("remote", "add", "upstream", ORIGIN.replace("github", "gitlab"))
    assert not arrives(ada, bob, "Alpha")
    bob.git("remote", "set-url", "upstream", ORIGIN)
    assert bob.recall("alpha") == ["Alpha"]
    receipt = bob.json("remember", "Private plan")
    ada.run("team", "backfill", "--yes")
    bob.run("team", "backfill", "--yes", code=2)
    bob.sync()
    assert receipt["sidecars"] == [] and "Private" not in history_of(world.remote)
    upstream = bob.checkout("upstream")
    assert bob.recall("private", cwd=upstream) == []
    follow(bob, receipt["held_because"])
    assert arrives(bob, ada, "Beta") and "Private" not in history_of(world.remote)


def test_a_renamed_repository(world, ada, bob):
    assert arrives(ada, bob, "Alpha") and arrives(bob, ada, "Beta")
    edit_scope(
        ada, lambda text: text.replace(json.dumps(ORIGIN), json.dumps([ORIGIN, RENAMED])[1:-1])
    )
    ada.git("remote", "set-url", "origin", RENAMED)
    assert ada.recall("beta") == ["Beta"]
    assert "earlier name miss your notes" in ada.run("doctor").stdout

    cy = world.member("Cy", origin=RENAMED)
    shown = cy.run("brief", "--team").stdout
    assert "notes are under acme/shop" in shown
    follow(cy, shown)
    assert cy.recall("beta") == ["Beta"] and arrives(cy, bob, "Gamma")
    ada.sync()
    assert "earlier name" not in ada.run("doctor").stdout


def test_a_moved_checkout_with_no_origin(world):
    ada = world.machine("Ada", origin=None, team=False)
    ada.daimon_write(decisions=["Alpha"])
    first = ada.project
    ada.project = first.rename(ada.home / "moved")
    assert f"You wrote notes in {first}" in ada.run("brief").stdout
    ada.project = ada.project.rename(first)
    ada.write(topic="Gives the clone its id")
    ada.project = first.rename(ada.home / "moved")
    assert ada.recall("alpha") == ["Alpha"]


def test_a_checkout_with_another_owner_names_the_setting(ada):
    foreign = wrapped_git(ada, "export GIT_TEST_ASSUME_DIFFERENT_OWNER=1")
    assert "safe.directory" in ada.json("remember", "Alpha", env=foreign)["held_because"]
