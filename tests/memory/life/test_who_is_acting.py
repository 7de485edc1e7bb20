"""An agent never acts as the person, and acts against a teammate need a person."""

import pytest

from daimon_ls.model.actor import agent_variable
from tests.support.people import CHARGE, join, share
from tests.support.world import checkpoint

GEMINI = {"GEMINI_CLI": "1"}
NO_TERMINAL = {"stdin": {}}


@pytest.mark.parametrize(
    ("environ", "at_a_terminal", "without_one"),
    [
        ({"CLAUDECODE": "1"}, None, "CLAUDECODE"),
        ({"CLAUDE_CODE_CHILD_SESSION": "1"}, *["CLAUDE_CODE_CHILD_SESSION"] * 2),
        ({"CODEX_THREAD_ID": "a1"}, *["CODEX_THREAD_ID"] * 2),
        ({"AI_AGENT": "anything"}, *["AI_AGENT"] * 2),
        ({"COPILOT_AGENT": "1"}, *["COPILOT_AGENT"] * 2),
        ({"CURSOR_EXTENSION_HOST_ROLE": "agent-exec"}, *["CURSOR_EXTENSION_HOST_ROLE"] * 2),
        ({"CURSOR_EXTENSION_HOST_ROLE": "user", "CURSOR_TRACE_ID": "a1"}, None, None),
        ({"CODEX_HOME": "/x", "GEMINI_CLI_HOME": "/x", "GEMINI_CLI_IDE_PID": "1"}, None, None),
        ({"AGENT": "1", "GEMINI_CLI": "", "COPILOT_CLI": "0"}, None, None),
    ],
)
@pytest.mark.portable
def test_which_variables_show_an_agent(environ, at_a_terminal, without_one):
    assert agent_variable(environ, has_terminal=True) == at_a_terminal
    assert agent_variable(environ, has_terminal=False) == without_one


def test_claudecode_counts_only_without_a_terminal(ada):
    env = {"CLAUDECODE": "1"}
    ada.machine.run("remember", "Said by the agent", env=env)
    ada.machine.at_terminal("remember", "Said by Ada", env=env)
    ada.machine.run("remember", "Said by a script")
    assert {n["text"]: (n["standing"], n["agent"]) for n in ada("recall", "said")} == {
        "Said by the agent": (False, True),
        "Said by Ada": (True, False),
        "Said by a script": (True, False),
    }


def test_an_agent_is_refused_by_name_whatever_needs_a_person(world, ada, bob):
    theirs = bob.remember("Cap retries at three", "--at", CHARGE)
    share(bob, ada)
    own = ada.remember("Amounts are whole cents, always", env={"DAIMON_TEAM": "0"})
    for command in (
        f"confirm {theirs}",
        f"confirm {theirs} --undo",
        f"retire {theirs} --because no",
        f"retire {own} --undo",
        f"edit {own} --text other",
        f"reply {theirs} --undo",
        f"resolve {own}",
        f"reverify {own} --evidence x",
        f"forget {theirs} --yes",
        f"forget {own} --yes",
        "forget --republish",
        f"unforget {own}",
        "team backfill --yes",
        f"team init {world.bare('other')}",
        "team rejoin --yes",
        "team leave --yes",
        "trust release tr-000000000000",
        "trust republish",
        "ledger repair events",
        "agent install codex --yes",
    ):
        assert "GEMINI_CLI" in ada.refused(*command.split(), env=GEMINI), command


def test_what_an_agent_may_do_is_marked_as_its_own(ada, bob):
    theirs = bob.remember("Cap retries at three", "--at", CHARGE)
    question = bob.remember("Are refunds idempotent?", "--kind", "question")
    share(bob, ada)
    ada("remember", "Cap retries at five", "--supersedes", theirs, env=GEMINI)
    ada("reply", theirs, "Is it?", env=GEMINI)
    assert ada("resolve", question, "--evidence", "a test", env=GEMINI)["state"] == "open"
    quarantine = ["--text", "Cap retries at three", "--kind", "decision", "--reason", "no"]
    proposed = ada("trust", "propose", *quarantine, "--evidence", "issue:1", env=GEMINI)
    assert proposed["state"] == "candidate"
    share(ada, bob)
    [listed] = bob("review")
    assert (listed["item_id"], listed["state"], listed["review"]) == (theirs, "open", "proposal")
    assert {act["agent"] for act in bob("show", theirs)["acts"]} == {True}
    assert "[c] confirm" not in ada.machine.at_terminal("review", env=GEMINI)


def test_an_agents_checkpoint_cannot_make_or_change_a_standing_note(ada):
    typed = ada.remember("Cap retries at three", "--because", "the gateway bans us")
    ada("write-checkpoint", stdin=checkpoint(decisions=["Only a working note"]))
    anchor = {"file": "billing/retry.py", "symbol": "refund_order"}
    decisions = [
        {"text": "Only a working note", "remembered": True},
        {"text": "Cap retries at three", "anchored_to": anchor, "importance": 1, "because": "no"},
    ]
    ada("write-checkpoint", stdin=checkpoint("s2", decisions=decisions), env=GEMINI)
    [note] = ada("recall", "is:standing")
    kept = [note[key] for key in ("item_id", "because", "importance", "location", "agent")]
    assert kept == [typed, "the gateway bans us", None, None, False]


def test_a_script_cannot_forget_or_replace_a_teammates_note(ada, bob):
    theirs = bob.remember("Cap retries at three")
    share(bob, ada)
    assert "person" in ada.refused("forget", theirs, "--yes", **NO_TERMINAL)
    assert "person" in ada.refused("remember", "Five", "--supersedes", theirs, **NO_TERMINAL)
    same_words = ada.remember("cap retries at THREE")
    assert "person" in ada.refused("forget", same_words, "--yes", **NO_TERMINAL)
    replacing = {"text": "Five", "links": [{"type": "supersedes", "target": theirs}]}
    assert ada("write-checkpoint", stdin=checkpoint(decisions=[replacing]))["notices"]
    assert (theirs, "proposal") in [(n["item_id"], n["review"]) for n in ada("review")]
    assert "Forget it?" in ada.machine.at_terminal("forget", theirs, typed="n\n", code=2)
    ada.machine.at_terminal("forget", theirs, typed="y\n")
    assert ada.texts("recall", "three") == []


def test_what_is_done_before_a_sync_is_limited_too(world, ada, bob):
    desktop = join(world, "Ada")
    ada.remember("Cap retries at three", "--because", "hers")
    ada.remember("Never trust that supplier", "--because", "hers", "--private")
    theirs = bob.remember("Queue with Redis")
    desktop.remember("Cap retries at three", "--because", "the agent's", env=GEMINI)
    ada("remember", "Never trust Acme", "--because", "hers", "--private")
    ada("remember", "Never trust Acme", "--because", "the agent's", "--private", env=GEMINI)
    replacing = {"text": "SQS", "links": [{"type": "supersedes", "target": "Queue with Redis"}]}
    ada("write-checkpoint", stdin=checkpoint(decisions=[replacing]))
    share(ada, desktop, bob)
    assert {(n["text"], n["because"], n["state"]) for n in ada("recall", "is:standing")} == {
        ("Cap retries at three", "hers", "open"),
        ("Never trust that supplier", "hers", "open"),
        ("Never trust Acme", "hers", "open"),
        ("Queue with Redis", None, "open"),
    }
    assert [(n["item_id"], n["review"]) for n in bob("review")] == [(theirs, "proposal")]
    assert "private" in ada.refused("reply", theirs, "Never trust that supplier", env=GEMINI)
    reply = ada("reply", theirs, "Why?")["item_id"]
    assert "is a reply" in ada.refused("remember", "No", "--supersedes", reply, env=GEMINI)
