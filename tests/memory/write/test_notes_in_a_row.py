"""Shared notes in one second do not wait for the next, and daimon still reads the last."""

import json
import shutil
import time
from collections import Counter
from itertools import count

import pytest

from daimon_ls.index.ingest.writer import Writer
from daimon_ls.model.formats import checkpoint
from daimon_ls.model.times import iso_time
from tests.support.people import join, share
from tests.support.world import checkpoint as world_checkpoint

TEXTS = [f"Decision number {n}" for n in range(4)]


@pytest.fixture
def second(monkeypatch):
    """Hold the clock within one second that has just passed, and return that second."""
    second, ticks = int(time.time()) - 5, count(10_000, 10)
    monkeypatch.setattr(time, "time", lambda: second + next(ticks) / 1e6)
    return second


@pytest.fixture
def ada(world):
    return join(world, "Ada Lovelace")


def shared(member):
    documents = (json.loads(p.read_text()) for p in member.machine.clone.glob("projects/**/*.json"))
    return sorted(documents, key=checkpoint.created_at)


def test_the_last_is_alone_in_its_second_and_none_is_ahead(world, ada, second):
    for text in TEXTS:
        ada.remember(text)
    dates = [one["created"] for one in shared(ada)]
    assert dates[-1] == iso_time(second) and Counter(dates)[iso_time(second - 1)] == 3
    as_releases_read_them = [(one["created"], one["created_us"]) for one in shared(ada)]
    assert as_releases_read_them == sorted(as_releases_read_them)

    ada.machine.daimon("team", "sync")  # whichever tool pushes them
    brief = world.member("Dee", "daimon").daimon("brief", "--team").stdout
    assert all(text in brief for text in TEXTS)


def test_the_index_is_not_read_again_and_a_fresh_one_agrees(world, ada, second, monkeypatch):
    emptied = []
    monkeypatch.setattr(Writer, "empty_folder", lambda _, folder: emptied.append(folder))
    ada.change_code("False", "None")  # so that the notes record the files in progress
    for text in TEXTS:
        ada.remember(text)
    before = ada("recall", "decision")
    assert len(before) == len(TEXTS) and not emptied
    shutil.rmtree(ada.machine.home / ".cache")
    assert ada("recall", "decision") == before

    bob = join(world, "Bob Stone")
    share(ada, bob)
    dated = [
        [(n["text"], n["first_seen"]) for n in one("recall", "decision")] for one in (ada, bob)
    ]
    assert dated[0] == dated[1]


def test_notes_and_replies_of_one_second_keep_their_order(ada, second):
    ids = [ada.remember(text, "--at", "billing/retry.py:4-5") for text in TEXTS]
    for command in (("recall", "decision"), ("notes", "billing/retry.py")):
        assert [note["text"] for note in ada(*command)] == TEXTS[::-1]
    replies = [f"Reply number {n}" for n in range(4)]
    for text in replies:
        ada("reply", ids[0], text)
    assert [act["said"]["text"] for act in ada("show", ids[0])["acts"]] == replies


def test_what_is_committed_is_never_changed(ada, second):
    ada.remember(TEXTS[0])
    share(ada)
    [pushed] = shared(ada)
    ada.remember(TEXTS[1])
    first, later = shared(ada)
    assert first == pushed and later["created"] == iso_time(second + 1)


def test_a_checkpoint_cannot_claim_another_true_date(ada):
    document = world_checkpoint() | {checkpoint.WRITTEN: int(time.time() + 1) * 10**6}
    ada("write-checkpoint", stdin=document)
    assert [checkpoint.WRITTEN in one for one in shared(ada)] == [False]
