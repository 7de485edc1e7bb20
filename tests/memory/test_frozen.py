"""What a release stored must open, whole, in every later one. Never edit a sample."""

import json
import shutil
from pathlib import Path

import pytest

from daimon_ls import settings
from daimon_ls.memory.read import overview, pages
from daimon_ls.memory.teams import sharing
from daimon_ls.model.keys import digest
from daimon_ls.team.sync import pushed, state
from tests.support.releases import cut_to

SAMPLES = Path(__file__).parents[1] / "data" / "frozen"
URL = "https://git.example.invalid/acme/team-memory.git"
ADA, BOB = "Ada Lovelace", "Bob Stone"
NOTES = {
    "Payment retries": ("topic", ADA, "open"),
    "Is refund_order idempotent?": ("question", ADA, "resolved"),
    "Cap retries at three": ("decision", ADA, "open"),
    "Queue with Redis": ("decision", ADA, "superseded"),
    "Queue with Postgres": ("decision", ADA, "open"),
    "The gateway is flaky": ("belief", ADA, "open"),
    "Timeouts may double-charge": ("uncertainty", ADA, "resolved"),
    "Docs say five retries": ("contradiction", ADA, "open"),
    "Forgotten and lifted": ("decision", ADA, "open"),
    "Held back in the mirror": ("decision", ADA, "open"),
    "Refunds": ("topic", BOB, "open"),
    "Yes, by key": ("decision", BOB, "open"),
    "This one was released again": ("decision", BOB, "open"),
}


@pytest.fixture
def ada(world):
    return thawed(world, SAMPLES / "1")


def thawed(world, sample):
    """Ada's machine as it was frozen, with the checkout now at another path."""
    ada = world.machine(ADA)
    ada.env["DAIMON_TEAM_RETENTION_DAYS"] = "0"
    states, clone = ada.home / ".local/state/daimon-ls", ada.team_dir / "sidecar"
    for name, place in (
        ("checkpoints", ada.store),
        ("checkpoints-private", f"{ada.store}-private"),
        ("local", ada.team_dir / "local"),
        ("state", states),
    ):
        if (sample / name).exists():
            shutil.copytree(sample / name, place)
    [synced] = states.glob("sync/*.json")
    synced.rename(synced.with_stem(digest(str(clone))))  # it is named after the clone's path
    ada.git("init", "-q", "-b", "main", clone)
    ada.git("fast-import", "--quiet", cwd=clone, stdin=(sample / "clone.fast-export").read_text())
    ada.git("config", "--global", f"url.{world.remote}.insteadOf", URL)
    for step in (
        ["reset", "-q", "--hard"],
        ["remote", "add", "origin", URL],
        ["push", "origin", "main"],
    ):
        ada.git(*step, cwd=clone)
    return ada


def test_every_note_and_ledger(ada):
    found = {note["text"]: note for note in ada.json("recall", "since:2020", "--limit", "99")}
    assert {t: (n["kind"], n["author"], n["state"]) for t, n in found.items()} == NOTES
    pinned, question = found["Cap retries at three"], found["Is refund_order idempotent?"]
    assert (pinned["because"], pinned["importance"]) == ("the gateway bans us", 8)
    assert list(pinned["location"].values()) == ["billing/retry.py", 5, 7, "pin", "none"]
    assert (question["settled_by"], found["Yes, by key"]["answers"]) == (BOB, question["item_id"])
    assert found["Queue with Postgres"]["agent"]
    assert [record["state"] for record in ada.json("trust", "list")] == ["active", "released"]
    assert ada.json("trust", "list", "--team") == [{"kind": "decision", "count": 1}]


def test_the_state_and_going_on_from_it(ada, memory_of):
    memory = memory_of(ada)
    assert state.load(settings.load(), ada.clone).outcome == "fresh"
    assert "s1.json" in pushed.ever_pushed(memory.settings, ada.clone)
    team = overview.overview(memory)
    assert team.seen and not any(team.is_new(note) for one in team.people for note in one.notes)
    assert "up to date" in ada.sync().stdout
    [status] = ada.json("team", "status")
    assert (status["state"], status["held_back"], status["problems"]) == ("fresh", 1, [])
    written = json.loads(Path(ada.json("remember", "A later note")["path"]).read_text())
    assert "Cap retries at three" in json.dumps(written)


def test_an_unfinished_forget(ada, memory_of):
    [pending] = ada.home.glob(".local/state/daimon-ls/forgetting/*")
    bucket, query = memory_of(ada).project.bucket, "Forgotten by Ada"
    pending.rename(pending.with_stem(digest(f"{bucket}\0{query}")))
    assert "forgot r-" in ada.run("forget", query).stdout


def test_the_acts_and_private_notes_of_the_second_sample(world):
    ada = thawed(world, SAMPLES / "2")
    found = {note["text"]: note for note in ada.json("recall", "kind:decision", "--limit", "99")}
    keys = ("state", "standing", "private", "replies", "confirmed_by")
    assert {text: [note[key] for key in keys] for text, note in found.items()} == {
        "Cap retries at three": ["open", True, False, 1, []],
        "Queue with Redis": ["retired", True, False, 0, []],
        "Amounts are cents": ["open", True, False, 1, []],
        "Amounts are decimals": ["open", False, False, 0, []],
        "Poll the gateway every second": ["superseded", False, False, 0, []],
        "Poll once a minute": ["open", False, False, 0, []],
        "Log each attempt": ["open", True, False, 0, [ADA]],
        "Globex may leave us": ["open", True, True, 1, []],
        "Yes": ["open", True, False, 0, []],
    }
    edited = ada.json("show", found["Cap retries at three"]["item_id"])
    assert (edited["because"], edited["location"]["start"]) == ("the gateway bans us", 11)
    assert [earlier["text"] for earlier in edited["wordings"]] == ["Cap retreis at three"]
    assert [act["by"] for act in edited["acts"] if act["of_earlier_wording"]] == [BOB]
    assert found["Yes"]["question"]["text"] == "Is refund_order idempotent?"
    assert ada.json("review")[0]["proposal"]["text"] == "Amounts are decimals"
    assert "was forgotten" in ada.run("remember", "A private note, forgotten", code=2).stderr
    assert "up to date" in ada.sync().stdout
    assert ada.json("team", "backfill", "--dry-run")["published"] == 0


@pytest.fixture
def third(world):
    """Thaw what ed4558a stored, with the commits that its pins and confirmations name."""
    ada = thawed(world, SAMPLES / "3")
    history = (SAMPLES / "3" / "shop.fast-export").read_text()
    ada.git("fast-import", "--quiet", "--force", stdin=history)
    ada.git("reset", "-q", "--hard")
    return ada


def in_order(notes):
    return sorted(notes, key=lambda note: (note["item_id"], note["author"]))


def answers_of(ada):
    """Ask what `answers.json` holds ed4558a's answers to. None of it depends on today's date."""
    notes = in_order(ada.json("recall", "since:2020", "--limit", "99"))
    acted_on = ("Cap retries at three", "Log each attempt", "Amounts are cents", "Queue with Redis")
    acted_on += ("Never log card numbers", "Globex may leave us", "Do we need a queue?")
    ids = {note["text"]: note["item_id"] for note in notes}
    proposals = [note for note in ada.json("review") if note["review"] == "proposal"]
    return {
        "notes": notes,
        "shown": {text: ada.json("show", ids[text]) for text in acted_on},
        "proposals": sorted([note["text"], note["proposal"]["text"]] for note in proposals),
        "quarantines": ada.json("trust", "list"),
        "teammates' quarantines": ada.json("trust", "list", "--team"),
    }


def test_the_third_sample_gives_the_answers_that_its_release_gave(third):
    released = json.loads((SAMPLES / "3" / "answers.json").read_text())
    for name, answer in answers_of(third).items():
        assert cut_to(released[name], answer) == released[name], name


def test_the_state_of_the_third_sample(third, memory_of):
    memory, states = memory_of(third), third.home / ".local/state/daimon-ls"
    assert state.load(memory.settings, third.clone).outcome == "fresh"
    assert "s1.json" in pushed.ever_pushed(memory.settings, third.clone)
    team = overview.overview(memory)
    teammates = [note for one in team.people for note in one.notes if note.author == BOB]
    assert teammates and not any(map(team.is_new, teammates))
    assert sharing.held_back(memory) == 1  # Ada chose to keep the other one here
    folder = pages.folder(memory.settings, third.project)
    [listed] = states.glob("pages/*.json")
    listed.rename(listed.with_stem(folder.name))  # it is named after the checkout's path
    assert len(pages.load_list(memory.settings, folder).shown) == 2


def test_going_on_from_the_third_sample(third, memory_of):
    assert "up to date" in third.sync().stdout
    assert third.json("team", "status")[0]["problems"] == []
    for text in ("The forgotten plan", "A private note, forgotten", "Forgotten by Bob"):
        assert "forgotten" in third.run("remember", text, code=2).stderr
    written = Path(third.json("remember", "A later note")["path"]).read_text()
    assert "Cap retries at three" in written and "Globex" not in written
    [draft] = third.home.glob(".local/state/daimon-ls/drafts/*")
    assert draft.read_text().startswith("A draft that was not recorded")


def test_the_unfinished_forget_of_the_third_sample(third, memory_of):
    [pending] = third.home.glob(".local/state/daimon-ls/forgetting/*")
    bucket, query = memory_of(third).project.bucket, "Forgotten halfway"
    pending.rename(pending.with_stem(digest(f"{bucket}\0{query}")))
    third.run("forget", query, "--yes")
    [tombstones] = third.clone.glob("**/Ada-Lovelace/tombstones.jsonl")
    assert "efc12e4ebc8c464d" in tombstones.read_text()


def test_an_agents_session_in_the_third_sample_is_not_told_a_note_again(third):
    def told(session):
        lines = {"file_path": "billing/retry.py", "offset": 11, "limit": 2}
        event = {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": lines}
        return third.hook(stdin={**event, "session_id": session, "cwd": str(third.project)}).stdout

    assert "Log each attempt" in told("agent-2")
    assert "Log each attempt" not in told("agent-1")
