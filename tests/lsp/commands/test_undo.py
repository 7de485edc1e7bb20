"""Undo goes back through every act in order, and never touches anything else."""

import asyncio

import pytest

from tests.lsp.editor import HELIX, marked
from tests.support.people import CHARGE, REFUND, TEAM_OFF, Member
from tests.support.world import files_holding

CAP, ASKED = "Cap retries at three for every card", "Who pays the gateway's fee?"
KEPT = ("text", "because", "author", "owner", "state", "settled_by", "superseded_by", "answer")
KEPT += ("confirmed_by", "replies", "location", "applies_to")


def exchange(*machines):
    for machine in (*machines, *machines[:-1]):
        machine.sync()


def recalled(machine):
    notes = Member(machine)("recall", "since:1d")
    return sorted(str([note[key] for key in KEPT]) for note in notes)


def texts(machine, query="since:1d"):
    return sorted(note["text"] for note in machine.json("recall", query))


async def test_every_act_is_undone_in_order_for_the_whole_team(ada, bob, start):
    theirs = ada.json("remember", CAP, "--at", CHARGE)["item_id"]
    asked = ada.json("remember", ASKED, "--kind", "question")["item_id"]
    exchange(ada, bob)
    editor, at_first = await start(bob), recalled(ada)
    editor.agrees, states = True, []

    async def act(name, **arguments):
        states.append(recalled(bob))
        done = await editor.command(name, **arguments)
        assert recalled(bob) != states[-1], (name, editor.said[-1])
        return done["item_id"]

    own = await act("remember", text="Refund in three days", because="the bank")
    await act("edit", id=own, text="Refund in four days")
    await act("edit", id=own, text="Refund in five days", because="")
    await act("edit", id=own, at=REFUND)
    await act("remember", text="Is a refund taxed?", kind="question")
    await act("confirm", id=theirs, at="billing/")
    await act("reply", id=theirs, text="Why three?")
    await act("retire", id=theirs, because="We left that gateway")
    await act("reverify", id=theirs)
    await act("retire", id=theirs, because="We left that gateway")
    await act("reverify", id=theirs)
    await act("adopt", id=theirs)
    await act("remember", text="Cap retries at five", supersedes=theirs)
    await act("resolve", id=asked, answer="The shop does")
    await act("reverify", id=asked, evidence="not agreed")
    await act("quarantine", id=theirs, reason="unsafe")
    [quarantine] = bob.json("trust", "list")
    await act("release", quarantine=quarantine["quarantine_id"])
    for before in reversed(states):
        assert await editor.command("undo"), editor.said[-1]
        assert recalled(bob) == before, editor.said[-1]
    assert await editor.command("undo") is None and editor.said[-1] == "There is nothing to undo."
    exchange(bob, ada)
    assert recalled(ada) == at_first and ada.json("brief")["for_you"] == []


async def test_it_names_the_act_first_and_stops_at_one_that_is_final(solo, start):
    editor = await start(solo)
    own = (await editor.command("remember", text=CAP))["item_id"]
    await editor.command("edit", id=own, text="Cap retries at four")
    assert await editor.command("undo", ask=True) is None
    assert editor.dialogs[-1].startswith("Undo the edit: “Cap retries at four”?")

    editor.agrees = True
    await editor.command("forget", id=solo.json("remember", ASKED)["item_id"])
    for _ in range(2):
        assert await editor.command("undo") is None
        assert editor.said[-1] == "Forgetting a note cannot be undone: it is final."
    assert texts(solo) == ["Cap retries at four"]
    assert (await editor.command("undo", preview=True))["obstacle"] == editor.said[-1]
    await editor.command("undo", ask=True)
    assert "Forgetting a note cannot be undone" in editor.dialogs[-1] and texts(solo) == [CAP]
    assert (await editor.command("undo", preview=True))["title"] == f"Undo recording it: “{CAP}”"


async def test_an_undone_note_leaves_a_teammates_alone_and_can_be_recorded_afresh(ada, bob, start):
    old = ada.json("remember", "Never retry")["item_id"]
    ada.run("remember", CAP)
    exchange(ada, bob)
    editor = await start(bob)
    await editor.command("remember", text=CAP, because="by mistake", at=CHARGE, supersedes=old)
    exchange(bob, ada)
    await editor.command("undo")
    exchange(bob, ada)
    assert [note["author"] for note in ada.json("recall", "card")] == ["Ada Lovelace"]

    for _ in range(2):
        bob.run("remember", CAP)
    exchange(bob, ada)
    [again] = ada.json("recall", "card author:bob")
    assert (again["state"], again["because"], again["location"]) == ("open", None, None)
    assert ada.json("show", old)["state"] == "open"


async def test_an_undone_note_is_not_backfilled_and_can_be_forgotten(ada, start):
    editor = await start(ada, env={"DAIMON_TEAM": "0"})
    await editor.command("remember", text=CAP)
    await editor.command("undo")
    editor = await start(ada)
    assert (await editor.command("backfill"))["published"] == 0
    ada.run("forget", CAP, "--yes")
    files = (ada.home / ".daimon").rglob("*.json")
    assert not any(CAP in path.read_text() for path in files)


@pytest.mark.parametrize(
    ("since", "said"),
    [
        (["reply", "Good"], "Ada Lovelace has written under the note since"),
        (["confirm"], "the note has been confirmed or adopted since"),
        (["retire", "--because", "No"], "the note has since been retired by Ada Lovelace"),
    ],
)
async def test_what_a_teammate_did_since_is_not_reverted(ada, bob, start, since, said):
    editor = await start(bob)
    own = (await editor.command("remember", text=CAP))["item_id"]
    button = (await editor.command("undo", preview=True))["act"]
    exchange(bob, ada)
    Member(ada)(since[0], own, *since[1:])
    exchange(ada, bob)
    before = recalled(bob)
    assert await editor.command("undo", act=button) is None and said in editor.said[-1]
    assert recalled(bob) == before


async def test_another_window_and_a_later_server_undo_only_their_own_acts(solo, start):
    own = solo.json("remember", "three")["item_id"]
    one, other = await start(solo), await start(solo)
    await one.command("edit", id=own, text="four")
    button = (await one.command("undo", preview=True))["act"]
    assert await other.command("undo") is None
    assert await other.command("edit", id=own, text="five")
    assert await one.command("undo") is None and "has been edited since" in one.said[-1]
    assert await other.command("undo", act=button) is None and texts(solo) == ["five"]
    await other.command("undo")
    Member(solo)("edit", own, "--undo")
    assert texts(solo) == ["three"]


async def test_a_window_acts_on_a_note_that_another_has_just_edited(solo, start):
    own = solo.json("remember", "Wait 0 seconds")["item_id"]
    windows = await start(solo), await start(solo)
    for turn in range(1, 7):  # each comes sooner than the watcher reports the last
        window = windows[turn % 2]
        assert await window.command("edit", id=own, text=f"Wait {turn} seconds"), window.said
    assert texts(solo) == ["Wait 6 seconds"]


async def test_a_double_click_confirms_once(ada, bob, start):
    theirs = ada.json("remember", CAP, "--at", CHARGE)["item_id"]
    exchange(ada, bob)
    editor = await start(bob)
    await asyncio.gather(*(editor.command("confirm", id=theirs) for _ in range(2)))
    exchange(bob, ada)
    assert len(ada.json("brief")["for_you"]) == 1
    await editor.command("undo")
    assert bob.json("show", theirs)["confirmed_by"] == []


async def test_a_plain_editor_reads_the_act_in_the_code_actions_title(solo, start):
    editor = await start(solo, HELIX)
    await editor.command("remember", text=CAP, at=CHARGE)
    await editor.act(f"Undo recording it: “{CAP}”", marked("charge_card"))
    assert texts(solo) == []


async def test_a_note_too_short_to_quarantine_says_so_first_and_offers_retire(solo, start):
    own = solo.json("remember", "Never retry")["item_id"]
    editor = await start(solo, offers=True)
    assert await editor.command("quarantine", id=own) is None
    assert (editor.prompts, editor.dialogs) == ([], []) and "too short" in editor.said[-1]
    await editor.press("Retire")
    assert solo.json("show", own)["state"] == "retired"


def agent_notes(machine, **item):
    Member(machine).agent_writes(decisions=[{"text": CAP, **item}, "Use UTC in logs"])
    return machine.json("show", "Cap retries")["item_id"]


async def test_a_working_note_that_an_undone_remember_repeated_comes_back(ada, bob, start):
    agent_notes(bob, because="the gateway bans us")
    exchange(bob, ada)
    editor, before = await start(bob), (recalled(bob), recalled(ada))
    for _ in range(2):
        await editor.command("remember", text=CAP, because="a mistake", at=REFUND)
        assert bob.json("show", "Cap retries")["standing"]
        assert await editor.command("undo"), editor.said[-1]
        exchange(bob, ada)
        assert (recalled(bob), recalled(ada)) == before
        for machine in (bob, ada):
            note = machine.json("show", "Cap retries")
            assert note["agent"] and not note["standing"]
    agent_notes(bob, because="the gateway bans us")
    assert recalled(bob) == before[0]


async def test_a_working_note_comes_back_no_more_shared_or_open_than_it_was(ada, bob, start):
    Member(bob, env=TEAM_OFF).agent_writes(decisions=[{"text": CAP, "because": "a private reason"}])
    Member(bob)("resolve", bob.json("show", "Cap retries")["item_id"])
    editor = await start(bob)
    await editor.command("remember", text=CAP, because="a mistake")
    assert await editor.command("undo"), editor.said[-1]
    exchange(bob, ada)
    [note] = bob.json("recall", "retries every card")
    assert (note["because"], note["state"]) == ("a private reason", "resolved")
    assert not files_holding("a private reason", ada.home)


async def test_undo_does_not_cost_a_working_note_its_replies(solo, start):
    solo.run("reply", agent_notes(solo), "Why three?")
    editor = await start(solo)
    await editor.command("remember", text=CAP)
    assert await editor.command("undo") is None
    assert "would lose its replies" in editor.said[-1]
    assert solo.json("show", "Cap retries")["replies"]
