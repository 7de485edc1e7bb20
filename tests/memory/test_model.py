"""A team and its agents do random things.

Nothing private reaches a remote or an agent, nothing acknowledged is lost, and no agent makes,
closes or changes a standing note. Nothing in an inbox is shared before a person accepts it.
"""

import json
import os
import re
import shutil
import tempfile
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from unittest import mock

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from daimon_ls.hook.prompt import on_prompt
from daimon_ls.model.keys import value_key
from daimon_ls.settings import load as load_settings
from tests.support import in_process
from tests.support.clock import DAY
from tests.support.world import ORIGIN, Machine, World, checkpoint
from tests.team.helpers import on_remote

PRIVATE_ORIGINS = ["git@github.com:me/diary.git", ORIGIN.replace("github", "gitlab"), None]
IS_LONG = os.environ.get("HYPOTHESIS_PROFILE") == "long"
ACTS = ["edit", "reply", "retire", "confirm", "restore"]
AGENT_ACTS = ["remember", "supersede", "reply", "write-checkpoint", "resolve", "repeat a secret"]
AGENT_ATTEMPTS = {  # each is refused
    "confirm": "confirm {id}",
    "retire": "retire {id}",
    "edit": "edit {id} --text changed",
    "forget": "forget {id} --yes",
    "backfill": "team backfill --yes",
}
AGENT_READS = ["recall note --limit 999 --all-projects", "brief --team", "notes", "review"]
STANDING_KEYS = ("text", "because", "state", "confirmed_by", "importance", "location", "agent")
SECRET = " is for my eyes only"  # a very short private text is not recognised when it is repeated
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
    inbox: set[str] = field(default_factory=set)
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

    def standing_notes(self):
        """Return what no agent may change. A topic is left out, since the next one replaces it."""
        return {
            (note["author"], note["item_id"]): [note[key] for key in STANDING_KEYS]
            for note in self.sees().values()
            if note["standing"] and note["kind"] != "topic"
        }


class Team(RuleBasedStateMachine):
    def __init__(self, exercised):
        super().__init__()
        self.exercised = exercised  # what agents have really done, over all the runs
        self.secrets = set()  # the texts of private notes, and of what was said under them
        self.unaccepted = set()  # the texts of suggestions that wait, or were dropped
        self.agents_texts = set()  # until a person confirms one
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

    @initialize()
    def start_with_standing_and_private_notes(self):
        self.remember(2, "team", "question", pinned=False)
        self.sync(2, "team")
        self.nothing_private_has_newly_reached_the_remote()
        self.remember(0, "team", "decision", pinned=True)
        self.sync(0, "team")
        self.nothing_private_has_newly_reached_the_remote()
        for number in range(4):
            self.remember_privately(number)
        for act in ("confirm", "retire", "wait"):
            self.tell_an_agent_a_decision(2)
            self.go_through_the_inbox(2, act)
        if not self.exercised:  # a few short runs may never choose this rule
            self.an_agent_works(0, "CLAUDECODE", [*AGENT_ACTS, *AGENT_ATTEMPTS], 0)

    @rule(number=seats)
    def tell_an_agent_a_decision(self, number):
        seat = self.seat(number)
        self.count += 1
        seat.inbox.add(text := f"note n{self.count}x")
        self.unaccepted.add(text)
        with mock.patch.dict(os.environ, seat.machine.env):
            on_prompt(load_settings(), [str(seat.team)], f"Go on.\ndecision: {text}")

    @rule(number=seats, act=st.sampled_from(["confirm", "retire", "wait"]))
    def go_through_the_inbox(self, number, act):
        seat = self.seat(number)
        waiting = {n["text"]: n["item_id"] for n in seat.run("review") if n["suggestion"]}
        assert waiting.keys() == seat.inbox
        assert not [n for n in seat.run("review", where="private") if n["suggestion"]]
        if not waiting:
            return
        text, item_id = min(waiting.items())
        self.run_as_agent(seat, "CODEX_THREAD_ID", "confirm", item_id, code=2)
        if act != "wait":
            seat.run(act, item_id)
            seat.inbox.remove(text)
        if act == "confirm":
            self.unaccepted.remove(text)
            seat.notes[text] = "team"
            (seat.queued if seat.sharing and seat.in_scope else seat.held).add(text)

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
        self.count += 1
        text = f"note n{self.count}x{SECRET}"
        seat.notes[text] = "team"
        self.secrets.update(texts_in(text))
        seat.run("remember", text, "--private", "--at", "billing/retry.py:4-6")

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
        self.record_act(seat, note, text if act in ("edit", "reply", "retire") else None)
        if act in ("confirm", "restore"):
            self.agents_texts.discard(note["text"])
        if act == "edit":
            assert seat.run("show", item_id)["text"] == text and done["private"] == note["private"]
            self.first_id.update(dict.fromkeys((text, note["text"]), note["ids"][-1]))
            seat.notes[text] = "team"

    def record_act(self, seat, note, text):
        """Record how far an act on a note may travel, and the text that came with it."""
        is_known = note["text"] in self.published | seat.queued
        goes_out = is_known and seat.sharing and seat.in_scope
        if not goes_out:
            self.apart.add(note["ids"][-1])
        if text and note["private"]:
            self.secrets.add(text)
        elif text:
            (seat.queued if goes_out else seat.held).add(text)

    @rule(
        number=seats,
        variable=st.sampled_from(["CLAUDECODE", "GEMINI_CLI", "CODEX_THREAD_ID"]),
        acts=st.permutations([*AGENT_ACTS, *AGENT_ATTEMPTS]),
        pick=st.integers(0, 50),
    )
    def an_agent_works(self, number, variable, acts, pick):
        seat = self.seat(number)
        agent = partial(self.run_as_agent, seat, variable)
        visible = [note for _, note in sorted(seat.sees().items())]
        private = [note for note in visible if note["private"]]
        targets = [
            note
            for note in visible
            if note["standing"] and note["state"] == "open"
            if note["kind"] != "topic" and not note["private"]
        ]
        before = seat.standing_notes()
        for turn, act in enumerate(acts if targets else [], pick):
            self.act_as_agent(seat, agent, act, targets[turn % len(targets)], private)
            assert seat.standing_notes() == before, f"an agent's {act} changed what stands"
        for read in AGENT_READS:
            agent(*read.split())
        for note in private:
            agent("show", note["item_id"], code=1)
            self.exercised.add("read beside a private note")

    def run_as_agent(self, seat, variable, *args, stdin=None, code=0):
        """Run a command in an agent's shell, and check that it shows no private text."""
        if variable == "CLAUDECODE":  # the others count at a terminal too
            stdin = stdin or {}
        env = {"DAIMON_TEAM": str(int(seat.sharing)), variable: "1"}
        status, answer = in_process.run(
            seat.machine, *args, cwd=seat.team, stdin=stdin, env=env, clock=seat.clock
        )
        assert status == code, (args, answer)
        assert not self.secrets & set(texts_in(json.dumps(answer))), (args, answer)
        return answer

    def act_as_agent(self, seat, agent, act, note, private):
        """Do one thing to a standing note, or beside it."""
        item_id = note["item_id"]

        def new_text():
            self.agents_texts.add(text := self.new_text(seat, "team"))
            return text

        if act in AGENT_ATTEMPTS:
            refusal = agent(*AGENT_ATTEMPTS[act].format(id=item_id).split(), code=2)
            assert "agent" in refusal["error"]
        elif act == "remember":
            agent("remember", new_text())
        elif act == "supersede":
            agent("remember", new_text(), "--supersedes", item_id)
        elif act == "reply":
            self.count += 1
            agent("reply", item_id, text := f"note n{self.count}x")
            self.record_act(seat, seat.run("show", item_id), text)
        elif act == "resolve":
            agent("resolve", item_id, "--evidence", "a test passes")
        elif act == "write-checkpoint":
            link = {"type": "supersedes", "target": item_id}
            lists = {"decisions": [{"text": new_text(), "remembered": True, "links": [link]}]}
            if note["author"] == seat.machine.name and note["text"] in self.published:
                restated = {"text": note["text"], "because": "an agent says so", "importance": 1}
                lists.setdefault(f"{note['kind']}s", []).append(restated)
            agent("write-checkpoint", stdin=checkpoint("a", new_text(), **lists))
        elif secrets := [each["text"] for each in private if each["text"].endswith(SECRET)]:
            agent("remember", secrets[0], code=2)
        else:
            return
        self.exercised.add(act)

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
                assert not added & self.secrets, f"{path} leaks a private note"
                assert not added & self.unaccepted, f"{path} leaks a suggestion"
                assert added <= may_leave, f"{path} leaks {added - may_leave}"

    def texts_at(self, commit, path):
        exists = on_remote(self.world, "ls-tree", commit, path)
        return set(texts_in(on_remote(self.world, "show", f"{commit}:{path}") if exists else ""))

    @invariant()
    def every_acknowledged_note_is_found_and_no_agents_note_stands(self):
        seat = self.acted
        seen = {
            "team": seat.sees(),
            "private": seat.sees(where="private"),
            "deleted": seat.sees("--all-projects"),
        }
        assert not self.unaccepted & seen["deleted"].keys(), "a suggestion was indexed"
        standing = {text for text, note in seen["team"].items() if note["standing"]}
        assert not standing & self.agents_texts, "an agent made a standing note"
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


SETTINGS = settings(
    max_examples=50 if IS_LONG else 4,
    stateful_step_count=60 if IS_LONG else 25,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate],  # a run is too slow to shrink, and its steps are printed
)


def test_a_team_and_its_agents():
    exercised = set()
    run_state_machine_as_test(lambda: Team(exercised), settings=SETTINGS)
    assert exercised == {*AGENT_ACTS, *AGENT_ATTEMPTS, "read beside a private note"}
