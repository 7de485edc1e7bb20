"""Every act survives another at the same moment, and a kill after any of its disk writes."""

import os
import shutil
import subprocess
from itertools import count

import pytest

from tests.support.people import CHARGE, REFUND, share

KILLED = 137
QUARANTINE = ["--kind", "decision", "--reason", "unsafe", "--evidence", "issue:1"]
ACTS = {
    "remember": ["remember", "A new note"],
    "replace": ["remember", "The new note", "--supersedes", "{note}"],
    "edit": ["edit", "{note}", "--text", "The note in other words"],
    "undo an edit": ["edit", "{edited}", "--undo"],
    "reply": ["reply", "{note}", "A reply"],
    "confirm": ["confirm", "{note}"],
    "undo a confirmation": ["confirm", "{edited}", "--undo"],
    "retire": ["retire", "{note}", "--because", "it is over"],
    "undo retiring": ["retire", "{retired}", "--undo"],
    "answer": ["resolve", "{question}", "--answer", "The note says so"],
    "forget": ["forget", "{note}", "--yes"],
    "quarantine": ["trust", "propose", "--text", "The note that is acted on", *QUARANTINE],
}


def run_until_write(member, command, last):
    """Run in a fork that dies after that many disk writes. Returns whether it died."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, KILLED)
        return status == KILLED
    writes = count(1)

    def dying(write):
        def then_die(source, target):
            write(source, target)
            if next(writes) == last:
                os._exit(KILLED)

        return then_die

    try:
        os.replace, os.link = dying(os.replace), dying(os.link)
        member(*command)
        os._exit(0)
    finally:
        os._exit(1)


def view(member):
    keys = ("text", "state", "replies", "confirmed_by")
    return sorted([note[key] for key in keys] for note in member("recall", "note"))


@pytest.mark.posix("fork")
@pytest.mark.parametrize("act", ACTS)
def test_members_agree_after_a_kill(world, ada, bob, act, tmp_path_factory):
    ids = {
        "note": ada.remember("The note that is acted on"),
        "question": ada.remember("Which note says so?", "--kind", "question"),
        "edited": ada.remember("A note with a tpyo"),
        "retired": ada.remember("A retired note"),
    }
    ada("edit", ids["edited"], "--text", "A note with a typo")
    ada("confirm", ids["edited"])
    ada("retire", ids["retired"])
    share(ada, bob)
    before, saved = view(ada), tmp_path_factory.mktemp("saved") / "world"
    shutil.copytree(world.root, saved)
    command, after_kills = [word.format(**ids) for word in ACTS[act]], []
    for last in count(1):
        was_killed = run_until_write(ada, command, last)
        ada("team", "sync")
        bob("team", "sync")
        seen = view(ada)
        assert seen == view(bob), f"killed after write {last}"
        if not was_killed:
            break
        after_kills.append(seen)
        shutil.rmtree(world.root)
        shutil.copytree(saved, world.root)
    done = seen
    assert done != before and done in after_kills
    assert all(each in (before, done) for each in after_kills), "half an act was kept"


def at_once(machine, *commands):
    options = {"cwd": machine.project, "env": machine.env, "stdout": subprocess.DEVNULL}
    ours, terminal = os.openpty()
    running = [subprocess.Popen([machine.program, *c], stdin=terminal, **options) for c in commands]
    codes = [process.wait() for process in running]
    os.close(ours)
    os.close(terminal)
    return codes


def test_edits_at_the_same_moment_all_hold(ada, bob):
    item_id = ada.remember("Cap retries at three", "--at", CHARGE)
    changes = [("--text", f"Cap retries at {n}") for n in (4, 5, 6)]
    changes += [("--because", "the gateway bans us"), ("--at", REFUND)]
    assert at_once(ada.machine, *(["edit", item_id, *change] for change in changes)) == [0] * 5
    share(ada, bob)
    [ours], [theirs] = ada("recall", "retries"), bob("recall", "retries")
    assert ours["text"] == theirs["text"] and len(bob("show", item_id)["wordings"]) == 3
    assert (theirs["because"], theirs["location"]["start"]) == ("the gateway bans us", 11)


@pytest.mark.parametrize("order", [1, -1])
def test_a_forget_and_an_edit_at_the_same_moment(ada, bob, order):
    item_id = ada.remember("Zanzibar is the buyer")
    share(ada, bob)
    commands = [["forget", item_id, "--yes"], ["edit", item_id, "--text", "Zanzibar will buy"]]
    assert at_once(ada.machine, *commands[::order])[::order][0] == 0
    share(ada, bob)
    assert ada.texts("recall", "zanzibar") == bob.texts("recall", "zanzibar") == []
