"""A team does random things. Nothing private leaves, and nothing acknowledged is lost."""

import json
import os
import re
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from daimon_ls.model.keys import value_key
from tests.support import in_process
from tests.support.clock import DAY
from tests.support.world import ORIGIN, Machine, World, checkpoint
from tests.team.helpers import on_remote

PRIVATE_ORIGINS = ["git@github.com:me/diary.git", ORIGIN.replace("github", "gitlab"), None]
IS_LONG = os.environ.get("HYPOTHESIS_PROFILE") == "long"
ACTS = ["edit", "reply", "retire", "confirm", "restore"]
seats = st.integers(0, 3)


@dataclass(eq=False)
class Seat:
    """One machine, with the team's repository and a private one."""

    machine: Machine
    team: Path
    private: Path
    sharing: bool = True
    clock: int = 0
    in_scope: bool = True  # as far as its clone knows
    notes: dict[str, str] = field(default_factory=dict)  # text -> "team", "private" or "deleted"
    held: set[str] = field(default_factory=set)
    queued: set[str] = field(default_factory=set)
    knows_forgotten: set[str] = field(default_factory=set)

    def run(self, *args, where="team", stdin=None):
        env = {"DAIMON_TEAM": str(int(self.sharing))}
        code, answer = in_process.run(
            self.machine, *args, cwd=getattr(self, where), stdin=stdin, env=env, clock=self.clock
        )
        assert code == 0, (args, answer)
        return answer

    def sees(self, *options, where="team"):
        found = self.run("recall", "note", "--limit", "999", *options, where=where)
        return {note["text"]: note for note in found}


class Team(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.world = World(tempfile.mkdtemp())
        self.seats = [self.join(name) for name in ("Ada", "Ada", "Bob", "Cy")]
        self.architect = self.world.root / "architect"
        self.seats[0].machine.git("clone", "-q", self.world.remote, self.architect)
        self.in_scope, self.count, self.acted = True, 0, self.seats[0]
        self.published, self.forgotten = set(), set()
        self.first_id = {}  # for each wording of an edited note
        self.apart = set()  # the first ids of notes that somebody acted on without the team
        self.is_calm = True  # the scope has never changed, and no clock was a year ahead
        self.tip = on_remote(self.world, "rev-parse", "main")

    def teardown(self):
        shutil.rmtree(self.world.root)

    def join(self, name):
        machine = self.world.machine(name)
        seat = Seat(machine, machine.project, machine.checkout("diary", PRIVATE_ORIGINS[0]))
        seat.run("team", "init", self.world.remote)
        return seat

    def seat(self, number):
        self.acted = self.seats[number]
        return self.acted

    def new_text(self, seat, where):
        self.count += 1
        text = f"note n{self.count}x"
        seat.notes[text] = where
        if where == "team":
            (seat.queued if seat.sharing and seat.in_scope else seat.held).add(text)
        return text

    @rule(
        number=seats,
        where=st.sampled_from(["team", "team", "private"]),
        kind=st.sampled_from(["decision", "question", "topic"]),
        pinned=st.booleans(),
    )
    def remember(self, number, where, kind, pinned):
        seat = self.seat(number)
        at = ["--at", "billing/retry.py:4-6"] * pinned
        seat.run("remember", self.new_text(seat, where), "--kind", kind, *at, where=where)

    @rule(number=seats, where=st.sampled_from(["team", "private"]), session=st.sampled_from("ab"))
    def write_checkpoint(self, number, where, session):
        seat = self.seat(number)
        topic, question, decision = (self.new_text(seat, where) for _ in range(3))
        document = checkpoint(session, topic, questions=[question], decisions=[decision])
        seat.run("write-checkpoint", where=where, stdin=document)
        own = seat.run("brief", where=where)["own"]
        assert own["topic"]["text"] == topic, "the last written is not the newest"
        assert {question, decision} <= {note["text"] for note in own["notes"]}

    @rule(number=seats)
    def turn_the_team_on_or_off(self, number):
        self.seats[number].sharing ^= True

    @rule(number=seats, by=st.sampled_from([0, 0, DAY, -DAY, 400 * DAY]))
    def set_the_clock(self, number, by):
        self.seats[number].clock = by
        self.is_calm &= by < 400 * DAY

    @rule()
    def change_the_scope(self):
        self.in_scope, self.is_calm = not self.in_scope, False
        git, repos = self.seats[0].machine.git, json.dumps([ORIGIN] * self.in_scope)
        git("pull", "-q", cwd=self.architect)
        (self.architect / "daimon-team.toml").write_text(f"[scope]\nrepos = {repos}\n")
        git("commit", "-qam", "Change the scope", cwd=self.architect)
        git("push", "-q", cwd=self.architect)

    @rule(number=seats)
    def swap_the_two_paths(self, number):
        seat = self.seat(number)
        aside = seat.team.rename(seat.machine.home / "aside")
        seat.team, seat.private = seat.private, seat.private.rename(seat.team)
        aside.rename(seat.team)

    @rule(number=seats, origin=st.sampled_from(PRIVATE_ORIGINS))
    def clone_both_again_at_each_others_path(self, number, origin):
        seat = self.seat(number)
        for path in (seat.team, seat.private):
            shutil.rmtree(path)
        team, private = seat.private.name, seat.team.name
        seat.team, seat.private = map(seat.machine.checkout, (team, private), (ORIGIN, origin))
        seat.notes = {t: "deleted" if at == "private" else at for t, at in seat.notes.items()}

    @precondition(lambda self: self.count)
    @rule(number=seats, where=st.sampled_from(["team", "private"]), pick=st.integers(0, 50))
    def forget(self, number, where, pick):
        seat = self.seat(number)
        if visible := sorted(seat.sees(where=where).items()):
            text, note = visible[pick % len(visible)]
            whole = seat.run("show", note["item_id"], where=where)
            seat.run("forget", note["item_id"], "--yes", where=where)
            wordings = {text, *(earlier["text"] for earlier in whole["wordings"])}
            seat.knows_forgotten |= wordings
            self.forgotten |= wordings
            self.apart.add(whole["ids"][-1])

    @rule(number=seats)
    def remember_privately(self, number):
        seat = self.seat(number)
        text = self.new_text(seat, "team")
        seat.queued.discard(text)
        seat.held.discard(text)
        seat.run("remember", text, "--private")

    @precondition(lambda self: self.count)
    @rule(number=seats, act=st.sampled_from(ACTS), pick=st.integers(0, 50))
    def act_on_a_note(self, number, act, pick):
        seat = self.seat(number)
        fit = [
            note
            for _, note in sorted(seat.sees().items())
            if note["kind"] != "topic"
            and note["state"] == ("retired" if act == "restore" else "open")
            if act != "edit" or note["author"] == seat.machine.name
        ]
        if not fit:
            return
        note = seat.run("show", fit[pick % len(fit)]["item_id"])
        self.count += 1
        text, item_id = f"note n{self.count}x", note["item_id"]
        done = seat.run(
            *{
                "edit": ["edit", item_id, "--text", text],
                "reply": ["reply", item_id, text],
                "retire": ["retire", item_id, "--because", text],
                "confirm": ["confirm", item_id],
                "restore": ["reverify", item_id],
            }[act]
        )
        is_known = note["text"] in self.published | seat.queued
        goes_out = is_known and seat.sharing and seat.in_scope
        if not goes_out:
            self.apart.add(note["ids"][-1])
        if act in ("edit", "reply", "retire") and not note["private"]:
            (seat.queued if goes_out else seat.held).add(text)
        if act == "edit":
            assert seat.run("show", item_id)["text"] == text and done["private"] == note["private"]
            self.first_id.update(dict.fromkeys((text, note["text"]), note["ids"][-1]))
            seat.notes[text] = "team"

    @precondition(lambda self: self.count and self.is_calm)
    @rule()
    def everybody_syncs_and_agrees(self):
        for number in (0, 1, 2, 3, 0, 1, 2):
            self.sync(number, "team")
            self.nothing_private_has_newly_reached_the_remote()

        def view(seat):
            shared = (
                n for text, n in seat.sees().items() if n["standing"] and text in self.published
            )
            return {
                (n["text"], n["state"], n["replies"], *sorted(n["confirmed_by"]))
                for n in shared
                if self.first_id.get(n["text"], n["item_id"]) not in self.apart
            }

        first, *others = map(view, self.seats)
        assert others == [first] * 3

    @rule(number=seats)
    def backfill(self, number):
        seat = self.seat(number)
        if seat.sharing and seat.in_scope:
            seat.run("team", "backfill", "--yes")
            seat.queued, seat.held = seat.queued | seat.held, set()

    @rule(number=seats, where=st.sampled_from(["team", "private"]))
    def sync(self, number, where):
        seat = self.seat(number)
        [report] = seat.run("team", "sync", where=where)
        assert (report["outcome"], report["warnings"]) == ("fresh", [])
        seat.in_scope = self.in_scope
        (self.published if self.in_scope else seat.held).update(seat.queued)
        seat.queued = set()
        there = set(texts_in(on_remote(self.world, "log", "-p", "-m", "main")))
        assert self.published - self.forgotten <= there, "a shared note never arrived"

    @invariant()
    def nothing_private_has_newly_reached_the_remote(self):
        before, self.tip = self.tip, on_remote(self.world, "rev-parse", "main")
        if before == self.tip:
            return
        tombstones = on_remote(self.world, "log", "-p", "-m", before, "--", "*tombstones.jsonl")
        gone = {
            t for t in self.forgotten if value_key(t) in tombstones
        } | self.acted.knows_forgotten
        may_leave = self.published - gone if self.in_scope else set()
        new = on_remote(self.world, "rev-list", f"{before}..{self.tip}").split()
        for commit in new:
            for path in on_remote(self.world, "show", "--format=", "--name-only", commit).split():
                added = self.texts_at(commit, path) - self.texts_at(before, path)
                assert added <= may_leave, f"{path} leaks {added - may_leave}"

    def texts_at(self, commit, path):
        exists = on_remote(self.world, "ls-tree", commit, path)
        return set(texts_in(on_remote(self.world, "show", f"{commit}:{path}") if exists else ""))

    @invariant()
    def every_acknowledged_note_is_found_by_its_author(self):
        seat = self.acted
        seen = {
            "team": seat.sees(),
            "private": seat.sees(where="private"),
            "deleted": seat.sees("--all-projects"),
        }
        for text, where in seat.notes.items():
            is_there = text in seen[where] or text in self.forgotten or self.was_edited(seat, text)
            assert is_there, f"{text} is lost in {where}"
            assert where == "team" or text not in seen["team"], f"{text} shows in the team's"

    def was_edited(self, seat, text):
        """Then `show` has it, unless a later wording was forgotten."""
        first = self.first_id.get(text)
        if first is None or any(self.first_id.get(gone) == first for gone in self.forgotten):
            return first is not None
        return text in [earlier["text"] for earlier in seat.run("show", first)["wordings"]]


def texts_in(stored):
    return re.findall(r"note n\d+x", stored)


TestTeam = Team.TestCase
TestTeam.settings = settings(
    max_examples=50 if IS_LONG else 4,
    stateful_step_count=60 if IS_LONG else 25,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate],  # a run is too slow to shrink, and its steps are printed
)
