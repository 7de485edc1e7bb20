"""`remember --private`."""

from daimon_ls.model.keys import value_key
from tests.support.agent import call_tool
from tests.support.people import CHARGE, share
from tests.support.world import checkpoint, files_holding, history_of

SECRET = "Globex is about to leave us"


def test_nothing_of_it_leaves_whatever_follows(world, ada):
    ada("write-checkpoint", stdin=checkpoint(questions=["Still open?"]))
    written = ada("remember", SECRET, "--private", "--at", CHARGE, "--because", "Globex told me")
    item_id = written["item_id"]
    assert (written["sidecars"], written["held_because"]) == ([], "it is private")
    question = ada.remember("Does Globex know?", "--kind", "question", "--private")
    ada("resolve", question, "--answer", "Globex does", "--note", "Globex said")
    ada("reply", item_id, "Globex may stay")
    ada("confirm", item_id)
    edited = ada("edit", item_id, "--text", "Globex is leaving us in spring")["item_id"]
    assert "private" in ada.refused("remember", "Shared", "--supersedes", item_id)
    assert "private" in ada.refused("remember", "Globex is leaving us in spring", "--by", "agent")
    assert ada.agent_writes(decisions=[SECRET, "Shared work"])["notices"]
    ada.machine.daimon_write("by-daimon", decisions=["daimon carries what it finds"])
    assert ada("team", "backfill", "--yes")["published"] == 0
    assert "Still open?" in [note["text"] for note in ada("brief")["own"]["notes"]]
    ada("retire", item_id, "--because", "Globex stayed")
    assert ada("show", item_id)["private"]
    assert files_holding("globex", ada.machine.store, ada.machine.team_dir) == []

    ada("forget", item_id, "--yes")
    ada("forget", "--republish")
    share(ada)
    published = history_of(world.remote)
    for trace in ("Globex", item_id, edited, question, value_key(SECRET), 'tombstone"'):
        assert trace not in published
    assert files_holding("about to leave", ada.machine.home) == []


def test_it_is_marked_wherever_it_shows(ada):
    item_id = ada.remember(SECRET, "--private", "--at", CHARGE)
    for command in ("brief", "brief --standing", "recall globex", "notes", f"show {item_id}"):
        assert "· private" in ada.machine.run(*command.split()).stdout, command
    assert [note["private"] for note in ada("notes")] == [True]


def test_the_same_words_can_be_shared_on_purpose(ada, bob):
    private = ada.remember(SECRET, "--private", "--because", "a confidence")
    assert ada.remember(SECRET) != private
    share(ada, bob)
    assert [(n["text"], n["because"]) for n in bob("recall", "globex")] == [(SECRET, None)]
    assert sorted(note["private"] for note in ada("recall", "globex")) == [False, True]


def test_no_agent_is_shown_it(ada):
    private = ada.remember(SECRET, "--private", "--at", CHARGE, "--because", "Globex told me")
    ada.remember("Cap retries at three", "--at", CHARGE)
    ada.change_code("return True", "return 1")
    machine, path = ada.machine, str(ada.machine.project / "billing" / "retry.py")
    commands = ["brief --team", "brief --standing", "notes", "diff --all", "review", "doctor"]
    commands += ["recall globex", "recall glubex --all-projects", f"recall {private}"]
    commands += [f"show {private}", "show leave", "forget leave --dry-run", f"reply {private} Hm"]
    answers = [machine.run(*c.split(), env={"AI_AGENT": "x"}, code=None) for c in commands]
    said = [done.stdout + done.stderr for done in answers]
    said += [call_tool(machine, "brief"), call_tool(machine, "recall", query="leave")]
    said += [call_tool(machine, "notes_for_file", path=path)]
    event = {"session_id": "s", "cwd": str(machine.project)}
    read = {"hook_event_name": "PostToolUse", "tool_name": "Read", "session_id": "t"}
    said += [machine.hook(stdin=event | {"hook_event_name": "SessionStart"}).stdout]
    said += [machine.hook(stdin=event | read | {"tool_input": {"file_path": path}}).stdout]
    assert all("Cap retries" in text for text in (*said[:5], *said[-3:]))
    assert [text for text in said if "Globex" in text] == []
