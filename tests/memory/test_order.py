"""A write is kept or refused, and what follows a record wins over it whatever the clocks say."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from daimon_ls.memory.write import remember, transaction
from daimon_ls.model.errors import Refused
from daimon_ls.system import files
from tests.support.clock import DAY, off_by
from tests.support.world import checkpoint, days_ago


def states(machine, query):
    return {note["text"]: note["state"] for note in machine.json("recall", query)}


def topic_seen_by(machine):
    return machine.json("brief", "--team")["teammates"][0]["topic"]["text"]


def test_a_write_that_cannot_get_the_lock_is_refused(ada, memory_of, monkeypatch):
    memory = memory_of(ada)
    monkeypatch.setattr(transaction, "_LOCK_SECONDS", 0)
    lock = files.locked(memory.settings.state_dir / "write.lock")
    with lock, pytest.raises(Refused, match="nothing was written"):
        remember.remember(memory, "Never acknowledged")
    assert ada.recall("acknowledged") == []


@pytest.mark.cold
def test_nothing_sleeps_under_the_lock(ada, memory_of, monkeypatch):
    memory, slept = memory_of(ada), []

    def sleep(seconds):
        with files.locked(memory.settings.state_dir / "write.lock", timeout=0):
            slept.append(seconds)

    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    monkeypatch.setattr(time, "sleep", sleep)
    remember.remember(memory, "First")
    remember.remember(memory, "Second, in the same second")
    assert slept


def test_writers_that_share_a_session_id_are_each_kept_or_refused(ada):
    def write(number):
        apart = {"DAIMON_LS_STATE_DIR": str(ada.home / f"state{number % 2}")}
        document = checkpoint("same", decisions=[f"Writer {number}"])
        return ada.run("write-checkpoint", stdin=document, env=apart, code=None).returncode

    with ThreadPoolExecutor(10) as pool:
        codes = list(pool.map(write, range(10)))
    assert set(codes) <= {0, 2} and codes.count(0) >= 5
    kept = {f"Writer {number}" for number, code in enumerate(codes) if code == 0}
    assert set(ada.recall("writer")) == kept


@pytest.mark.parametrize("off", [DAY, 3650 * DAY])
@pytest.mark.parametrize("file_times_too", [True, False])
def test_one_write_with_the_clock_ahead(ada, bob, off, file_times_too):
    early = checkpoint("z", topic="Old topic", questions=["Old question?"])
    ada.run("write-checkpoint", stdin=early, env=off_by(ada, off))
    for path in (ada.home / ".daimon").rglob("z.json") if file_times_too else ():
        os.utime(path, (time.time() + off,) * 2)
    for session in "cba":
        ada.write(session, topic=f"Topic {session}", questions=[f"New question {session}?"])
    ada.sync()
    bob.sync()
    assert ada.json("brief")["own"]["topic"]["text"] == topic_seen_by(bob) == "Topic a"
    assert "Topic a" in ada.daimon("brief").stdout
    for machine in (ada, bob):
        assert list(states(machine, "question").values()) == ["open"] * 4
        assert all(n["first_seen"] <= days_ago(0) for n in machine.json("recall", "new"))
    assert "a clock of yours" in ada.run("doctor").stdout
    assert "Ada Lovelace's is dated" in bob.run("doctor").stdout


def test_a_write_with_the_clock_behind_is_still_the_newest(ada, bob):
    ada.write("s1", topic="First")
    ada.run("write-checkpoint", stdin=checkpoint("s2", topic="Last"), env=off_by(ada, -900 * DAY))
    ada.sync()
    bob.sync()
    assert topic_seen_by(bob) == "Last"


def test_checkpoints_from_the_future_that_arrive_together(ada):
    for hour, session in enumerate("cba"):
        ada.plant("Bob", checkpoint(session, topic=session, created=days_ago(-1 - hour / 24)))
    ada.git("add", ".", cwd=ada.clone)
    ada.git("commit", "-qm", "Add", cwd=ada.clone)
    assert topic_seen_by(ada) == "a"


def test_a_supersede_follows_a_reopening_that_is_dated_ahead(ada, bob):
    item_id = ada.json("remember", "Queue with Redis")["item_id"]
    ada.at_terminal("resolve", item_id, env=off_by(ada, DAY))
    ada.at_terminal("reverify", item_id, "--evidence", "still so")
    assert states(ada, "redis") == {"Queue with Redis": "open"}
    ada.run("remember", "Queue with SQS", "--supersedes", item_id)
    ada.sync()
    bob.sync()
    assert states(ada, "redis") == states(bob, "redis") == {"Queue with Redis": "superseded"}


def test_a_reopening_and_a_reversal_follow_a_supersede_that_is_dated_ahead(ada, bob):
    redis = ada.json("remember", "Queue with Redis")["item_id"]
    ada.sync()
    bob.sync()
    bob.at_terminal("remember", "Queue with SQS", "--supersedes", redis, env=off_by(bob, DAY))
    [sqs] = bob.json("recall", "sqs")
    bob.sync()
    ada.sync()
    ada.at_terminal("remember", "Queue with Redis", "--supersedes", sqs["item_id"])
    assert states(ada, "queue") == {"Queue with Redis": "open", "Queue with SQS": "superseded"}
    kafka = ("remember", "Stream with Kafka", "--supersedes", redis)
    bob.at_terminal(*kafka, env=off_by(bob, 2 * DAY))
    bob.sync()
    ada.sync()
    ada.at_terminal("reverify", redis, "--evidence", "we went back")
    assert states(ada, "redis") == {"Queue with Redis": "open"}


def test_a_forget_follows_a_lift_that_is_dated_ahead(world, ada):
    laptop = world.member(ada.name)
    item_id = ada.json("remember", "Names a client")["item_id"]
    ada.run("forget", item_id)
    ada.sync()
    laptop.sync()
    ada.at_terminal("unforget", item_id, env=off_by(ada, DAY))
    ada.run("remember", "Names a client", env={"DAIMON_TEAM": "0"})
    laptop.at_terminal("unforget", "Names a client")
    laptop.run("forget", laptop.json("remember", "Names a client")["item_id"])
    laptop.sync()
    ada.sync()
    assert ada.recall("client") == []


@pytest.mark.parametrize("tool", ["write", "daimon_write"])
def test_only_a_checkpoint_that_knew_a_question_lets_it_lapse(world, ada, bob, tool):
    laptop = world.member(ada.name)
    getattr(ada, tool)("a1", questions=["Asked at the desk?"])
    getattr(laptop, tool)("b1", topic="Travel", questions=["Asked on the train?"])
    for machine in (ada, laptop, ada, bob):
        machine.sync()
    for machine in (ada, laptop, bob):
        assert list(states(machine, "asked").values()) == ["open", "open"]
    assert len(bob.json("brief", "--team")["teammates"][0]["notes"]) == 2
    carrying = Path(laptop.json("write-checkpoint", stdin=checkpoint("b2"))["path"]).read_text()
    assert "at the desk" in carrying and "on the train" in carrying
    laptop.run("write-checkpoint", stdin=checkpoint("b3"), env={"DAIMON_CARRY_MAX": "0"})
    for machine in (laptop, ada, bob):
        machine.sync()
        assert list(states(machine, "asked").values()) == ["lapsed", "lapsed"]


def test_another_machine_cannot_let_a_private_question_lapse(world, ada):
    laptop = world.member(ada.name)
    private = checkpoint("a1", questions=["Asked in private?"])
    ada.run("write-checkpoint", stdin=private, env={"DAIMON_TEAM": "0"})
    ada.write("a2")
    for machine in (ada, laptop):
        machine.sync()
    laptop.write("b1")
    for machine in (laptop, ada):
        machine.sync()
    assert states(ada, "asked") == {"Asked in private?": "open"}
    assert [note["text"] for note in ada.json("brief")["own"]["notes"]] == ["Asked in private?"]
