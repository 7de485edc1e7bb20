"""The team view holds only the standing notes that the team's repository has."""

import pytest

from daimon_ls import settings
from daimon_ls.index import changes
from daimon_ls.index.ingest import update
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot import selections
from tests.support.people import CHARGE, TEAM_OFF, join, share


@pytest.fixture
def team(world):
    ada, bob = join(world, "Ada"), join(world, "Bob")
    share(ada, bob)
    return ada, bob


@pytest.fixture
def view(monkeypatch):
    def notes_for(member):
        for name, value in member.machine.env.items():
            monkeypatch.setenv(name, value)
        memory = Memory(settings.load(), member.machine.project)
        memory.refresh()
        return list(memory.team_view().snapshot().select(selections.everything))

    return notes_for


def test_only_shared_standing_notes_are_in_it(team, view):
    ada, bob = team
    ada.remember("Cap retries at three")
    ada.remember("The vendor is rude", "--private")
    ada.remember("Written with the team off", env=TEAM_OFF)
    ada.agent_writes(decisions=["A guess", {"text": "Use UTC", "quote": "utc, you fool"}])
    ada("confirm", ada("recall", "UTC")[0]["item_id"])
    share(ada, bob)
    for member in team:
        seen = sorted((note.text, note.quote, note.own) for note in view(member))
        assert seen == [("Cap retries at three", None, False), ("Use UTC", None, False)]


def test_unshared_acts_and_agents_replies_leave_no_trace(team, view):
    ada, bob = team
    note = ada.remember("Cap retries at three", "--because", "the gateway bans us", "--at", CHARGE)
    kept = ada.remember("Refunds are manual")
    share(ada, bob)
    bob("reply", note, "Agreed")
    bob("reply", note, "An agent's thought", env={"AI_AGENT": "1"})
    share(bob, ada)
    ada("reply", note, "An unshared reply", env=TEAM_OFF)
    ada("edit", note, "--because", "an unshared reason", env=TEAM_OFF)
    ada("confirm", note, env=TEAM_OFF)
    ada("retire", kept, env=TEAM_OFF)
    share(ada, bob)

    def told(member):
        return sorted(
            (n.text, n.because, n.state, len(n.confirmations), [e.text for e in n.thread])
            for n in view(member)
        )

    assert told(ada) == told(bob)
    assert told(ada) == [
        ("Cap retries at three", "the gateway bans us", "open", 0, ["Agreed"]),
        ("Refunds are manual", None, "open", 0, []),
    ]


def test_a_forget_that_stayed_on_this_machine_still_withholds(team, view):
    ada, bob = team
    note = ada.remember("Cap retries at three")
    share(ada, bob)
    bob("forget", note, "--yes", env=TEAM_OFF)
    assert view(bob) == []


@pytest.mark.parametrize("is_committed", [False, True])
def test_what_is_only_queued_is_left_out_until_it_is_pushed(world, team, view, is_committed):
    ada, bob = team
    note = ada.remember("Cap retries at three", "--because", "the gateway bans us")
    kept = ada.remember("Refunds are manual")
    ada("confirm", kept)
    share(ada, bob)
    ada.remember("Still on its way")
    ada("edit", note, "--because", "a queued reason")
    ada("confirm", note)
    ada("retire", kept)
    if is_committed:
        away = world.remote.rename(world.root / "away")
        ada("team", "sync", code=None)
        away.rename(world.remote)

    def told(member):
        return sorted((n.text, n.because, n.state, len(n.confirmations)) for n in view(member))

    before = told(bob)
    assert told(ada) == before and len(before) == 2
    share(ada, bob)
    assert told(ada) == told(bob) != before


def test_only_the_folder_with_a_queued_note_is_read_again(team, view, monkeypatch):
    ada, bob = team
    ada.remember("Cap retries at three")
    bob.remember("Refunds are manual")
    share(ada, bob)
    ada.remember("Still on its way")
    # As in a large team, where a folder that has long been unchanged is not listed again.
    monkeypatch.setattr(changes, "_SWEPT_FILES", -1)
    monkeypatch.setattr(changes, "_SETTLE_NS", -1)
    view(ada)
    read, prepare = [], update.prepare

    def watched(batch, *rest):
        read.extend(file.folder.author for file in batch)
        return prepare(batch, *rest)

    monkeypatch.setattr(update, "prepare", watched)
    assert sorted(note.text for note in view(ada)) == ["Cap retries at three", "Refunds are manual"]
    assert read == ["Ada"]
    assert [note["text"] for note in ada("recall", "still way")] == ["Still on its way"]
