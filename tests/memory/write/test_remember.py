"""`write-checkpoint` and `remember`: what is stored, carried and shared."""

import json
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.world import ORIGIN, checkpoint, files_holding, history_of


def stored(machine, session):
    return json.loads((machine.store / f"{session}.json").read_text())


def texts(document, key="recent_decisions"):
    return [item["text"] for item in document["working_context"][key]]


def test_daimon_reads_what_we_write(world, ada):
    bob = world.member("Bob", "daimon")
    ada.write(questions=["Are refunds idempotent?"], decisions=["Cap retries at three"])
    ada.run("remember", "Amounts are cents", "--at", "billing/retry.py:4-6")
    ada.sync()
    bob.daimon("team", "sync")
    for shown in (bob.daimon("brief", "--team").stdout, ada.daimon("brief").stdout):
        assert "Cap retries at three" in shown and "Amounts are cents" in shown
        assert "Payment retries" in shown
    assert "Amounts are cents" in bob.daimon("recall", "cents", "--all-projects").stdout


def test_both_tools_take_turns_in_one_home(ada):
    ada.run("remember", "Pinned by us", "--at", "billing/retry.py:4-6")
    ada.daimon_write("d1", decisions=["Pinned by us"], questions=["Asked by daimon?"])
    ada.write("s2", decisions=["Third"])
    assert texts(stored(ada, "s2")) == ["Third", "Pinned by us"]
    assert texts(stored(ada, "s2"), "open_questions") == ["Asked by daimon?"]
    assert [(n["text"], n["location"]["via"]) for n in ada.json("notes")] == [
        ("Pinned by us", "pin")
    ]


def test_our_stamps_replace_the_callers(ada):
    item = {"text": "Cap retries at three", "trust": "verbatim", "quote": "q", "id": "x", "mine": 1}
    ada.write(decisions=[item], author="Mallory", created="2001-01-01T00:00:00Z", extra=[1])
    document = stored(ada, "s1")
    [note] = document["working_context"]["recent_decisions"]
    assert (document["author"], document["extra"], document["git_branch"]) == (
        ada.name,
        [1],
        "main",
    )
    assert (note["id"], note["trust"], note["mine"]) == ("r-90b7101bc869", "inferred", 1)
    assert note["first_seen"] == document["created"] > "2026"
    [copy] = ada.clone.rglob("s1.json")
    assert json.loads(copy.read_text()) == {**document, "team_project": "acme/shop"}


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ("{", "not valid JSON"),
        ({"working_context": {}}, "epistemic_snapshot"),
        (checkpoint(decisions=[{"text": "a", "trust": "sure"}]), "recent_decisions[0].trust"),
        (checkpoint(decisions=[{"text": "a", "trust": "verbatim"}]), "quote"),
        (checkpoint(questions=[{"text": "a", "importance": 11}]), "importance"),
        (checkpoint(decisions=["a" * 20_001]), "20,000"),
        (checkpoint(decisions=["a" * 20_000] * 220), "4 MiB"),
        (checkpoint(decisions=["\ud800"]), "surrogate"),
        (checkpoint("latest"), "session_id"),
        (checkpoint(decisions=[{"text": "a", "at": "../other.py:1-2"}]), "outside the project"),
        (checkpoint(decisions=[{"text": "a", "at": "billing/retry.py:1-99"}]), "99"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.windows
def test_bad_input_names_the_field_and_writes_nothing(world, given, named):
    ada = world.machine("Ada")
    [line] = ada.run("write-checkpoint", stdin=given, code=1).stderr.splitlines()
    assert named in line
    assert not ada.store.exists() and not ada.team_dir.exists()


def test_every_string_is_redacted_before_it_reaches_a_file(ada):
    token = "gh" + "p_" + "q" * 36
    decisions = [{"text": "a", "because": token, "unknown": {token: [token]}}]
    done = ada.write(decisions=decisions, contradictions=[f"bare {token}"], other=token)
    assert "redacted: 5 github-token" in done.stdout
    assert stored(ada, "s1")["redactions"] == {"github-token": 5}
    assert files_holding(token, ada.home) == []


def test_carry_and_pointers(ada):
    ada.write("s1", questions=["Still open?"], decisions=["One", "Two"], beliefs=["Not carried"])
    link = {"type": "supersedes", "target": "One"}
    ada.write("s2", decisions=[{"text": "Three", "links": [link]}])
    ada.write("s3", questions=["still  OPEN?"])
    ada.write("s4")
    first, last = stored(ada, "s1"), stored(ada, "s4")
    assert texts(last) == ["Three", "Two"] and not last["epistemic_snapshot"]["strong_beliefs"]
    [question], [original] = (d["working_context"]["open_questions"] for d in (last, first))
    assert (question["id"], question["origin_session"]) == (original["id"], "s1")
    assert question["carried_from"] == "s3"
    assert len(ada.recall("still open")) == 1
    assert ada.json("recall", "one")[0]["state"] == "superseded"
    [bucket] = [path for path in ada.store.iterdir() if path.is_dir()]
    for folder in (ada.store, bucket):
        chain = [
            json.loads((folder / f"{n}.json").read_text()) for n in ("latest", "prev-1", "prev-2")
        ]
        assert [document["session_id"] for document in chain] == ["s4", "s3", "s2"]
    assert (bucket / "root").read_text() == f"{ada.project}\n"


def test_remember_keeps_everything_and_is_never_pruned(ada):
    ada.write(decisions=["Old"], beliefs=["A belief"], contradictions=["Bare string"])
    document = stored(ada, ada.json("remember", "New")["session_id"])
    topic = document["working_context"]["active_topic"]
    assert (topic["text"], topic["importance"]) == ("Payment retries", 9)
    assert texts(document) == ["New", "Old"]
    assert "Bare string" in json.dumps(document) and "A belief" in json.dumps(document)


def test_a_question_lapses_unless_it_was_remembered_or_pinned(ada):
    ada.write("s1", questions=["Plain q", {"text": "Pinned q", "at": "billing/retry.py:4"}])
    ada.run("remember", "Remembered q", "--kind", "question")
    ada.run("write-checkpoint", stdin=checkpoint("s2"), env={"DAIMON_CARRY_MAX": "0"})
    found = ada.json("recall", "q")
    assert [note["state"] for note in found] == ["open", "open", "lapsed"]
    assert found[-1]["text"] == "Plain q"


def test_an_id_used_twice_keeps_both(ada):
    ada.write("../s", decisions=["First"])
    ada.run(
        "write-checkpoint",
        stdin=checkpoint("../s", decisions=["Second"]),
        env={"DAIMON_CARRY": "0"},
    )
    assert (texts(stored(ada, "__s")), texts(stored(ada, "__s-2"))) == (["First"], ["Second"])


def test_carry_never_publishes_and_backfill_does(world):
    ada = world.machine("Ada", team=False)
    ada.write(topic="Private topic", decisions=["Private decision"])
    ada.run("team", "init", world.remote)
    assert "DAIMON_TEAM is off" in ada.run("remember", "Private too").stdout
    ada.env["DAIMON_TEAM"] = "1"
    assert "queued" in ada.run("remember", "Public decision").stdout
    ada.sync()
    assert "Public decision" in history_of(world.remote)
    assert "Private" not in history_of(world.remote)
    assert "Private decision" in ada.daimon("brief").stdout

    assert "Private decision" in ada.run("team", "backfill", code=2).stdout
    ada.at_terminal("team", "backfill", typed="n\n", code=2)
    assert files_holding("private decision", ada.team_dir) == []
    ada.at_terminal("team", "backfill", typed="y\n")
    ada.sync()
    bob = world.member("Bob", "daimon")
    assert "Private decision" in bob.daimon("brief", "--team").stdout
    assert "nothing is held back" in ada.run("team", "backfill").stdout


def test_a_reason_added_in_private_stays_private(ada):
    ada.run("remember", "Use Postgres")
    ada.run("remember", "Use Postgres", "--because", "the merger", env={"DAIMON_TEAM": "0"})
    ada.run("remember", "Another")
    assert len(files_holding("use postgres", ada.clone)) == 2
    assert files_holding("merger", ada.clone) == []


def test_broken_toml_holds_back_until_backfill(ada, bob):
    toml = ada.clone / "daimon-team.toml"
    good = toml.read_text()
    toml.write_text("[scope\n")
    assert "daimon-team.toml:1" in ada.write(decisions=["Held back"]).stdout
    assert files_holding("held back", ada.team_dir / "local") and not files_holding(
        "held back", ada.clone
    )
    toml.write_text(good)
    ada.run("team", "backfill", "--yes")
    ada.sync()
    bob.sync()
    assert bob.recall("held") == ["Held back"]


def test_what_a_rewrite_removed_is_neither_carried_nor_offered(world, ada):
    seed = ada.git("rev-parse", "HEAD", cwd=ada.clone)
    ada.run("remember", "Purged secret plan")
    ada.sync()
    ada.git("update-ref", "refs/heads/main", seed, cwd=world.remote)
    ada.run("remember", "Written before rejoining")
    ada.run("team", "rejoin", "--yes")
    ada.run("remember", "Written after")
    assert "Purged" not in ada.run("team", "backfill", "--yes").stdout
    ada.sync()
    assert "before rejoining" in history_of(world.remote) and "Purged" not in history_of(
        world.remote
    )


def test_routing_to_every_sidecar_that_grants_scope(world, ada):
    ada.run("team", "init", world.bare("second"))
    other = ada.checkout("other", ORIGIN.replace("github.com", "gitlab.com"))
    assert len(ada.json("remember", "Goes to both")["sidecars"]) == 2
    for env in ({}, {"DAIMON_TEAM_PROJECT": "core/x"}):
        receipt = ada.json("remember", "Another host", cwd=other, env=env)
        assert receipt["sidecars"] == [] and "not in the scope" in receipt["held_because"]
    assert "nothing is held back" in ada.run("team", "backfill").stdout


def test_the_explicit_project_grants_a_single_clone(ada):
    other = ada.checkout("other", None)
    ada.run("remember", "Explicit", cwd=other, env={"DAIMON_TEAM_PROJECT": "../core"})
    ada.run("remember", "Reserved", cwd=other, env={"DAIMON_TEAM_PROJECT": "a/authors"})
    assert files_holding("explicit", ada.clone / "projects" / "--" / "core")
    assert files_holding("reserved", ada.team_dir / "local" / "authors")
    assert not files_holding("reserved", ada.clone / "projects")


def test_notes_follow_a_person_to_their_second_machine(world, ada):
    laptop = world.member(ada.name)
    ada.write(questions=["From the desktop?"])
    ada.sync()
    laptop.sync()
    laptop.write("s2")
    assert texts(stored(laptop, "s2"), "open_questions") == ["From the desktop?"]
    brief = laptop.json("brief", "--team")
    assert [n["text"] for n in brief["own"]["notes"]] == ["From the desktop?"]
    assert brief["teammates"] == []


@pytest.mark.windows
def test_author_resolution(world):
    ada = world.machine("Git Name")
    ada.run("remember", "first", env={"DAIMON_AUTHOR": "Set Name"})
    ada.run("remember", "second", env={"DAIMON_CARRY": "0"})
    (ada.home / ".gitconfig").unlink()
    ada.run("remember", "third", env={"DAIMON_CARRY": "0", "LOGNAME": "osuser"})
    assert {p.name for p in ada.team_dir.glob("local/**/authors/*")} == {
        "Set-Name",
        "Git-Name",
        "osuser",
    }


def test_simultaneous_writes_lose_nothing(ada):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: ada.run("remember", f"Parallel {n}"), range(6)))
    assert len(texts(stored(ada, "latest"))) == 6


def test_disable_records_nothing_but_forget_works(ada):
    item_id = ada.json("remember", "Before")["item_id"]
    ada.env["DAIMON_DISABLE"] = "1"
    assert "DAIMON_DISABLE" in ada.run("remember", "After", code=2).stderr
    ada.run("forget", item_id)
    assert ada.recall("before after") == []


def test_our_files_are_private(ada):
    ada.run("remember", "Private file", "--at", "billing/retry.py:4")
    ada.sync()
    ours = [
        p for root in (ada.store, ada.home / ".cache", ada.home / ".local") for p in root.rglob("*")
    ]
    assert ours
    assert [p for p in [*ours, ada.team_dir] if stat.S_IMODE(p.stat().st_mode) & 0o077] == []


def test_backfill_previews_every_string_and_restores_no_removed_reason(ada):
    ada.write("k1", decisions=["Rotate keys"])
    ada.write("k2", decisions=[{"text": "Rotate keys", "because": "Globex breach"}])
    ada.sync()
    ada.git("rm", "-q", next(ada.clone.rglob("k2.json")), cwd=ada.clone)
    ada.git("commit", "-qm", "Remove", cwd=ada.clone)
    ada.sync()
    held = checkpoint(
        "k3", decisions=[{"text": "Harmless", "scene": "the scene"}], more=["a remark"]
    )
    ada.run("write-checkpoint", stdin=held, env={"DAIMON_TEAM": "0"})
    ada.run("remember", "Rotate keys", env={"DAIMON_TEAM": "0"})
    preview = ada.run("team", "backfill", "--yes").stdout
    assert "scene: the scene" in preview and "more: a remark" in preview
    assert files_holding("harmless", ada.clone) and not files_holding("globex", ada.clone)


def test_backfill_of_an_id_that_another_machine_used(world, ada):
    ada.write("k1", decisions=["From the desktop"])
    ada.sync()
    laptop = world.machine(ada.name, team=False)
    laptop.write("k1", decisions=["From the laptop"])
    laptop.run("team", "init", world.remote, "--enable")
    laptop.run("team", "backfill", "--yes")
    assert "nothing is held back" in laptop.run("team", "backfill").stdout
    laptop.sync()
    ada.sync()
    assert len(ada.recall("from")) == 2
