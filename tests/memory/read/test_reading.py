"""Which checkpoints a project reads, and what a bad one costs."""

import json
import os

import pytest

from tests.support.world import BIN, ORIGIN, checkpoint, days_ago


def test_a_teammate_who_uses_daimon_at_another_path(world):
    ada, bob = world.member("Ada Lovelace", "daimon"), world.member("Bob Stone")
    ada.daimon_write(decisions=[{"text": "Cap retries at three", "quote": "three, then"}])
    ada.daimon("team", "sync")
    bob.sync()
    [note] = bob.json("recall", "cap")
    [theirs] = json.loads(ada.daimon("recall", "cap", "--json").stdout)
    shared = note.keys() & theirs.keys()
    assert {"item_id", "created", "first_seen", "session_id", "trust"} <= shared
    assert {key: note[key] for key in shared} == {key: theirs[key] for key in shared}
    assert (note["project"], note["state"]) == ("acme/shop", "open")


@pytest.mark.portable
def test_with_no_team_and_no_repository(world):
    ada = world.machine("Ada", team=False)
    folder = ada.home / "plain"
    folder.mkdir()
    ada.run("remember", "Loose files count too", cwd=folder)
    assert ada.recall("loose", cwd=folder) == ["Loose files count too"]
    assert ada.recall("loose") == []
    assert ada.recall("loose", "--all-projects") == ["Loose files count too"]
    assert "Teammates" not in ada.run("brief", "--team", cwd=folder).stdout


def test_without_git(ada):
    ada.plant("Bob", checkpoint(decisions=["Teammates still show"]))
    assert ada.recall("teammates", env={"PATH": str(BIN)}) == ["Teammates still show"]


def test_a_worktree_and_a_subfolder_are_the_same_project(world):
    ada = world.machine("Ada", origin=None, team=False)
    tree = ada.home / "tree"
    ada.git("worktree", "add", "-q", tree)
    ada.run("remember", "charge_card is slow", cwd=tree / "billing")
    (tree / "billing/retry.py").write_text("\n\ndef charge_card():\n    pass\n")
    assert [n["location"]["start"] for n in ada.json("notes", cwd=tree)] == [3]
    assert [n["location"]["start"] for n in ada.json("notes")] == [4]
    ada.git("worktree", "remove", "--force", tree)
    assert ada.recall("slow") == ["charge_card is slow"]


def test_both_layouts_and_the_mirror(ada):
    bucket = ada.json("remember", "mine") and ada.json("recall", "mine")[0]["project_slug"]
    ada.plant("Bob", checkpoint("a", decisions=["flat here"], project_slug=bucket), project="")
    ada.plant("Bob", checkpoint("b", decisions=["flat elsewhere"], project_slug="-x"), project="")
    ada.plant("Cy", checkpoint(decisions=["flat mirror"]), sidecar=ada.team_dir / "local")
    ada.plant("Di", checkpoint(decisions=["flat other project"]), project="acme/web")
    ada.plant("Ed", checkpoint(decisions=["flat reserved"]), project="acme/shop/authors/x")
    assert sorted(ada.recall("flat")) == ["flat here", "flat mirror"]
    assert len(ada.recall("flat", "--all-projects")) == 4


def test_history_stays_visible_after_any_remapping(ada, bob):
    for path in ("core/one", "core/two"):
        (ada.clone / "daimon-team.toml").write_text(f'[projects."{path}"]\nrepos = ["{ORIGIN}"]\n')
        ada.git("commit", "-qam", "Map", cwd=ada.clone)
        ada.run("remember", f"written under {path}", env={"DAIMON_CARRY": "0"})
        assert (ada.clone / "projects" / path / "authors" / "Ada-Lovelace").is_dir()
    ada.sync()
    bob.sync()
    assert len(bob.recall("written")) == 2


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("https://host.example/org/shop", "ssh://git@host.example:2222/org/shop.git"),
        ("git@ssh.dev.azure.com:v3/org/proj/shop", "https://org@dev.azure.com/org/proj/_git/shop"),
    ],
)
def test_two_spellings_of_one_repository(world, first, second):
    ada, bob = world.member("Ada", origin=first), world.member("Bob", origin=second)
    for person in (ada, bob):
        person.run("remember", f"hello from {person.name}")
        person.sync()
    ada.sync()
    assert len(ada.recall("hello")) == len(bob.recall("hello")) == 2
    assert len(list(ada.clone.glob("projects/*"))) == 2  # each writes where daimon would


def test_retention_filters_teammates_only(ada):
    old = ada.plant("Bob", checkpoint(decisions=["ancient theirs"], created=days_ago(400)))
    ada.plant("Ada Lovelace", checkpoint(decisions=["ancient mine"], created=days_ago(400)))
    assert ada.recall("ancient") == ["ancient mine"]
    assert len(ada.recall("ancient", env={"DAIMON_TEAM_RETENTION_DAYS": "0"})) == 2
    assert ada.recall("ancient") == ["ancient mine"]
    assert old.exists()


GOOD = json.dumps(checkpoint(decisions=["lost café"]), ensure_ascii=False)
BAD_FILES = {
    "latin": (GOOD.encode("latin-1"), "not UTF-8"),
    "deep": (b"[" * 100_000 + b"]" * 100_000, "64 levels"),
    "nested": (GOOD[:-1].encode() + b', "x": ' + b"[" * 70 + b"]" * 70 + b"}", "64 levels"),
    "section": (b'{"working_context": []}', "working_context must be an object"),
    "list": (b'{"working_context": {"open_questions": 3}}', "open_questions must be a list"),
    "surrogate": (GOOD.replace("é", "\\ud800").encode(), "lone surrogate"),
    "huge": (b" " * 50_000_000, "4 MiB"),
    "long": (GOOD.replace("é", "e" * 20_001).encode(), "20,000 characters"),
    "torn": (GOOD[:50].encode(), "not valid JSON"),
    "empty": (b"", "not valid JSON"),
}


def test_bad_files_are_skipped_and_named(ada):
    folder = ada.plant("Bob", checkpoint(decisions=["lost nothing"])).parent
    for name, (data, _) in BAD_FILES.items():
        (folder / f"{name}.json").write_bytes(data)
    os.mkfifo(folder / "pipe.json")
    for stray in (".DS_Store", "._s1.json", "notes.txt", "s1.json~"):
        (folder / stray).write_bytes(b"\0")
    assert ada.recall("lost") == ["lost nothing"]
    status = ada.run("team", "status").stdout.splitlines()
    for name, (_, cause) in BAD_FILES.items():
        assert any(f"{name}.json" in line and cause in line for line in status), name
    assert not any("._s1" in line for line in status)
    (folder / "latin.json").write_text(GOOD, encoding="utf-16")
    assert "lost café" in ada.recall("lost")


def test_links_are_never_followed(ada, tmp_path):
    outside = ada.plant("Eve", checkpoint(decisions=["outside text"]), sidecar=tmp_path / "out")
    folder = ada.plant("Bob", checkpoint()).parent
    (folder / "link.json").symlink_to(outside)
    (folder.parent / "Eve").symlink_to(outside.parent)
    (folder.parent / "Ada-Lovelace").symlink_to(outside.parent)
    assert ada.recall("outside") == []
    assert "symbolic link" in ada.run("remember", "stays here", code=4).stderr
    assert list(outside.parent.iterdir()) == [outside]
    assert ada.recall("stays") == ["stays here"]


@pytest.mark.parametrize("created", [None, "soon", "2999-01-01T00:00:00Z"])
def test_an_unusable_date_gives_way_to_the_commits(ada, created):
    ada.plant("Bob", checkpoint("odd", topic="Odd clock", created=created))
    ada.git("add", ".", cwd=ada.clone)
    when = days_ago(9)
    dates = {"GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when}
    ada.git("commit", "-qm", "Add", cwd=ada.clone, env=dates)
    ada.plant("Bob", checkpoint("later", topic="Later work", created=days_ago(1)))
    assert ada.json("recall", "odd")[0]["first_seen"] == when
    assert ada.json("brief", "--team")["teammates"][0]["topic"]["text"] == "Later work"


def test_a_teammates_secret_and_verbatim_claim(ada):
    token = "gh" + "p_" + "x" * 36
    item = {"text": "deploy key", "because": f"it is {token}", "trust": "verbatim", "quote": "q"}
    ada.plant("Bob", checkpoint(decisions=[item]))
    [note] = ada.json("recall", "deploy")
    assert (note["because"], note["trust"]) == ("it is [redacted:github-token]", "inferred")
    assert note["claims_verbatim"]
    assert ada.recall(token) == []


def test_no_note_drives_the_terminal(ada):
    ada.plant("Bob", checkpoint(decisions=["red \x1b[31m alert\nTeammates [bold]\u202e"]))
    for shown in (ada.run("brief", "--team").stdout, ada.at_terminal("recall", "red")):
        assert "\\x1b[31m alert Teammates [bold]\\u202e" in shown


def test_the_brief(ada):
    ada.write(topic="My work", decisions=["My decision"])
    decisions = [{"text": f"Choice {n}", "first_seen": days_ago(10 - n)} for n in range(7)]
    question = {"text": "Old question?", "first_seen": days_ago(30)}
    ada.plant("Bob", checkpoint(decisions=decisions, questions=[question], created=days_ago(2)))
    ada.plant("Cy", checkpoint(topic="Caching", beliefs=["A belief"], created=days_ago(1)))
    assert "Teammates" not in ada.run("brief").stdout
    mine, theirs = ada.run("brief", "--team").stdout.split("Teammates")
    assert "My decision" in mine and "Choice" not in mine and "My decision" not in theirs
    assert theirs.index("Cy") < theirs.index("Caching") < theirs.index("Bob")
    assert theirs.count("Choice") == 4 and "Choice 6" in theirs and "Old question?" in theirs
    assert "3 more" in theirs and days_ago(4)[:10] in theirs and "r-" in theirs
    assert ada.run("brief", "--team", "--all").stdout.count("Choice") == 7
