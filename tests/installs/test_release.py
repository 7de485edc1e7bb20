"""Two promises: this version opens all that a release wrote, and works as its teammate."""

import re

import pytest

from tests.lsp.conftest import start as start
from tests.lsp.editor import eventually, path_of
from tests.support.releases import CURRENT, RELEASES, cut_to, install_release, running
from tests.support.world import checkpoint, history_of

KINDS = ("topic", "question", "decision", "belief", "uncertainty", "contradiction")
CHARGE, REFUND = "billing/retry.py:4-8", "billing/retry.py:11-12"
TEAM_OFF = {"DAIMON_TEAM": "0"}


@pytest.fixture(scope="module", params=RELEASES, ids=lambda commit: commit[:7])
def release(request, tmp_path_factory):
    return install_release(request.param, tmp_path_factory.mktemp("release"))


def member(world, name, program):
    machine = running(program, world.machine(name))
    machine.run("team", "init", world.remote)
    return machine


def remember(machine, text, *args, **options):
    return machine.json("remember", text, *args, **options)["item_id"]


def quarantine(machine, text):
    evidence = ("--reason", "in no review", "--evidence", "issue:1")
    shown = machine.at_terminal("trust", "propose", "--kind", "decision", "--text", text, *evidence)
    return re.search(r"tr-\w+", shown)[0]


def share(*machines):
    for machine in machines:
        assert machine.sync().stderr == ""


def note(machine, item_id):
    [found] = [one for one in every_note(machine) if one["item_id"] == item_id]
    return found


def every_note(machine, **options):
    found = machine.json("recall", "since:2000-01-01", "--limit", "200", **options)
    return sorted(found, key=lambda one: (one["item_id"], one["author"]))


def assert_untroubled(machine, authors):
    [status] = machine.json("team", "status")
    assert (status["warnings"], status["problems"], status["config_warning"]) == ([], [], None)
    assert (status["unpushed"], status["pending"], status["unpushed_ledgers"]) == (0, 0, 0)
    assert sorted(status["authors"]) == authors
    assert machine.json("doctor", code=None)["problems"] == []
    assert machine.run("brief", "--team").stderr == ""


def write_notes(ada):
    ada.write(
        decisions=[{"text": "refund_order is idempotent", "because": "the gateway retries"}],
        questions=["Who owns the gateway?"],
        beliefs=[{"text": "Timeouts are rare", "trust": "verbatim", "quote": "they are rare"}],
        uncertainties=["Whether banks retry too"],
        contradictions=["The runbook says five attempts"],
    )
    for kind in KINDS:
        remember(ada, f"A typed {kind}", "--kind", kind)
    remember(ada, "Three attempts are enough", "--at", CHARGE, "--because", "banks block more")
    remember(ada, "Refunds need a payment id", "--at", REFUND)
    remember(ada, "An agent prefers backoff", "--by", "agent")
    ada.run("write-checkpoint", "--by", "agent", stdin=checkpoint("s2", beliefs=["Jitter helps"]))


def settle_and_withhold(ada, bobs_question):
    remember(ada, "Amounts are integers", "--supersedes", remember(ada, "Amounts are floats"))
    ada.at_terminal("resolve", bobs_question, "--answer", "On Tuesdays")
    reopened = remember(ada, "Do we need a queue?", "--kind", "question")
    ada.at_terminal("resolve", reopened)
    ada.at_terminal("reverify", reopened, "--evidence", "the load doubled")
    ada.run("forget", remember(ada, "The forgotten plan"), "--yes")
    lifted = remember(ada, "Restated after a forget")
    ada.run("forget", lifted, "--yes")
    ada.at_terminal("unforget", lifted)
    remember(ada, "Restated after a forget")
    for text in ("Skip the fraud check", "Cache the exchange rates"):
        remember(ada, text)
    quarantine(ada, "Skip the fraud check")
    ada.at_terminal("trust", "release", quarantine(ada, "Cache the exchange rates"))


def leave_work_unfinished(ada, world):
    """A commit that is not pushed, a checkpoint not committed, and two that stayed here."""
    remember(ada, "Committed while offline")
    away = world.remote.rename(world.root / "away")
    ada.sync()
    away.rename(world.remote)
    remember(ada, "Written with the team off", env=TEAM_OFF)
    config = ada.clone / "daimon-team.toml"
    admitting = config.read_text()
    config.write_text("[scope]\nrepos = []\n")
    assert ada.json("remember", "Held back by scope")["held_because"]
    config.write_text(admitting)
    remember(ada, "Waiting for a sync")


def write_sample(ada, bob, world):
    """Returns a linked worktree. Another was removed, and its note outlives it."""
    question = remember(bob, "When do we release?", "--kind", "question", "--at", CHARGE)
    share(bob, ada)
    write_notes(ada)
    settle_and_withhold(ada, question)
    for name in ("kept", "removed"):
        ada.git("worktree", "add", "-q", ada.home / name)
        remember(ada, f"From the {name} worktree", cwd=ada.home / name)
    ada.git("worktree", "remove", ada.home / "removed")
    share(ada)
    leave_work_unfinished(ada, world)
    source = ada.project / "billing" / "retry.py"
    source.write_text("import gateway\n" + source.read_text().replace("payment_id", "charge_id"))
    return ada.home / "kept"


def without_order_or_places(brief):
    for block in (brief["own"], *brief["teammates"]):
        placeless = ({**note, "location": None} for note in block["notes"])
        block["notes"] = sorted(placeless, key=lambda one: one["item_id"])
    return brief


def everything_shown(machine, worktree):
    return {
        "notes": every_note(machine),
        "in the worktree": every_note(machine, cwd=worktree),
        "placed": sorted(machine.json("notes"), key=lambda one: one["item_id"]),
        "brief": without_order_or_places(machine.json("brief", "--team", "--all")),
        "trust": machine.json("trust", "list"),
        "status": machine.json("team", "status"),
    }


def test_this_version_opens_all_that_a_release_wrote(world, release):
    before, bob = member(world, "Ada", release), member(world, "Bob", release)
    worktree = write_sample(before, bob, world)
    released = everything_shown(before, worktree)
    assert {one["kind"] for one in released["notes"]} == set(KINDS)
    assert {one["state"] for one in released["notes"]} >= {"open", "resolved", "superseded"}
    assert {one["location"]["drift"] for one in released["placed"]} >= {"none", "changed"}
    assert all(released["status"][0][key] for key in ("unpushed", "pending", "held_back"))

    ada = running(CURRENT, before)
    for name, shown in everything_shown(ada, worktree).items():
        assert cut_to(released[name], shown) == released[name], name

    remember(ada, "Written after the upgrade")
    share(ada)
    published = history_of(world.remote)
    assert "Committed while offline" in published and "Waiting for a sync" in published
    assert "with the team off" not in published and "Held back by scope" not in published
    ada.run("team", "backfill", "--yes")
    share(ada, bob)
    texts = {one["text"] for one in every_note(bob)}
    assert texts >= {"Written after the upgrade", "Written with the team off", "Held back by scope"}
    assert texts.isdisjoint({"The forgotten plan", "Skip the fraud check"})
    assert {one["text"] for one in every_note(ada)} >= {one["text"] for one in released["notes"]}
    for machine in (ada, bob):
        assert_untroubled(machine, ["Ada", "Bob"])


async def test_this_version_takes_over_from_a_released_server(world, release, start):
    ada = member(world, "Ada", release)
    ada.plant("Bob", checkpoint("b", decisions=["We release on Tuesdays"]))
    remember(ada, "The forgotten plan")
    editor = await start(ada, command=[str(release), "serve"])
    await eventually(lambda: editor.command("team"), lambda team: team["new"])
    await editor.command("markSeen")
    page = path_of((await editor.command("brief"))["uri"])
    await editor.shutdown_session()
    assert "forgotten plan" in page.read_text()

    editor = await start(ada, command=[str(CURRENT), "serve"])
    await editor.find("tuesdays")
    assert (await editor.command("team"))["new"] == 0
    running(CURRENT, ada).run("forget", "The forgotten plan", "--yes")
    assert "forgotten plan" not in page.read_text()


@pytest.mark.parametrize("writer", ["the release", "this version"])
def test_a_release_and_this_version_are_teammates(world, release, writer):
    programs = (release, CURRENT) if writer == "the release" else (CURRENT, release)
    ada, bob = member(world, "Ada", programs[0]), member(world, "Bob", programs[1])
    question = remember(bob, "When do we release?", "--kind", "question")
    remember(bob, "Skip the fraud check")
    share(bob, ada)
    write_notes(ada)
    pinned = remember(ada, "Charges are logged", "--at", CHARGE, "--because", "auditors ask")
    replaced, regretted = remember(ada, "Amounts are floats"), remember(ada, "The forgotten plan")
    share(ada, bob)

    def stated(machine):
        keys = ("item_id", "kind", "text", "because", "author", "agent", "state")
        return [[one[key] for key in keys] for one in every_note(machine)]

    assert stated(bob) == stated(ada)
    [place] = [one["location"] for one in bob.json("notes") if one["item_id"] == pinned]
    assert (place["start"], place["end"], place["via"], place["drift"]) == (4, 8, "pin", "none")

    ada.at_terminal("resolve", question, "--answer", "On Tuesdays")
    successor = remember(ada, "Amounts are integers", "--supersedes", replaced)
    ada.run("forget", regretted, "--yes")
    claim = quarantine(ada, "Skip the fraud check")
    share(ada, bob)

    for machine in (ada, bob):
        [answer] = [one for one in every_note(machine) if one["answers"] == question]
        assert answer["text"].startswith("On Tuesdays")
        settled = note(machine, question)
        assert (settled["state"], settled["settled_by"]) == ("resolved", "Ada")
        assert note(machine, replaced)["superseded_by"] == successor
        assert machine.recall("forgotten") == machine.recall("fraud") == []
    assert bob.json("trust", "list", "--team") == [{"kind": "decision", "count": 1}]

    ada.at_terminal("trust", "release", claim)
    share(ada, bob)
    assert bob.recall("fraud") == ["Skip the fraud check"]
    for machine in (ada, bob):
        assert_untroubled(machine, ["Ada", "Bob"])


def test_a_notes_life_beside_a_release_and_daimon(world, release):
    ada, cy = member(world, "Ada", CURRENT), member(world, "Cy", CURRENT)
    bob, dee = member(world, "Bob", release), world.member("Dee", "daimon")
    edited = remember(ada, "Cap retreis at three", "--at", CHARGE, "--because", "banks block more")
    confirmed, retired = (
        remember(bob, "Charges are logged", "--at", CHARGE),
        remember(bob, "Queue with Redis"),
    )
    dee.daimon_write(decisions=["Amounts are cents"])
    dee.daimon("team", "sync")
    share(ada, bob, cy, ada)

    ada.at_terminal("edit", edited, "--text", "Cap retries at three")
    ada.run("remember", "Globex is about to leave us", "--private")
    cy.at_terminal("confirm", confirmed, "amounts cents")
    cy.at_terminal("retire", retired, "--because", "we moved to Postgres")
    cy.run("reply", edited, "Agreed")
    cy.run("remember", "Cap retries at nine", "--supersedes", confirmed, "--by", "agent")
    share(ada, cy, bob, ada)

    for reader in (ada, bob, cy):
        notes = (
            one for one in every_note(reader) if one["kind"] == "decision" and not one["agent"]
        )
        is_open = {one["text"] for one in notes if one["state"] == "open"} - {
            "Globex is about to leave us"
        }
        assert is_open == {"Cap retries at three", "Charges are logged", "Amounts are cents"}
        assert_untroubled(reader, ["Ada", "Bob", "Cy", "Dee"])
    pinned = {one["text"]: one["because"] for one in bob.json("notes")}
    assert pinned == {"Cap retries at three": "banks block more", "Charges are logged": None}
    assert ada.json("show", "amounts cents")["standing"]

    assert dee.daimon("team", "sync").stderr == ""
    briefed = dee.daimon("brief", "--team")
    assert "Cap retries at three" in briefed.stdout and briefed.stderr == ""
    assert not re.search(
        "retreis|Agreed|Globex|skipped", briefed.stdout + dee.daimon("team", "status").stdout
    )
    assert "Globex" not in ada.daimon("brief").stdout + history_of(world.remote)


def test_a_scope_survives_a_release_and_daimon(world, release):
    ada, bob = member(world, "Ada", CURRENT), member(world, "Bob", release)
    where = "--at", "billing/", "--when", "print(", "--for", "*"
    rule = remember(ada, "Log, and never print", *where)
    scope = {"paths": ["billing/"], "when": ["print("], "projects": "*"}
    share(ada, bob)
    assert note(bob, rule)["state"] == "open"
    older = member(world, "Ada", release)
    remember(older, "This carries the rule")
    remember(older, "Log, and never print")
    share(older, ada)
    ada.daimon_write("carried", decisions=["So does this"])
    ada.daimon_write("restated", decisions=["Log, and never print"])
    assert ada.daimon("brief").stderr == ""
    share(ada, older, bob)
    assert_untroubled(bob, ["Ada"])
    for machine in (ada, member(world, "Cy", CURRENT)):
        [found] = machine.json("notes", "billing/retry.py")
        assert (found["item_id"], found["applies_to"]) == (rule, scope)


def test_a_release_and_daimon_read_past_a_rename_an_adoption_and_an_addressee(world, release):
    ada, bob = member(world, "Ada", CURRENT), member(world, "Bob", release)
    adopted = remember(bob, "Charges are logged")
    remember(ada, "Amounts are cents")
    share(bob, ada)
    ada.git("config", "--global", "user.name", "Byron")
    remember(ada, "Who reads the log?", "--kind", "question", "--to", "Bob")
    ada.at_terminal("adopt", adopted)
    share(ada, bob)
    assert note(bob, adopted)["state"] == "open"
    ada.at_terminal("edit", adopted, "--text", "Charges and refunds are logged")
    share(ada, bob)
    assert ada.json("show", "amounts cents")["author"] == "Byron"
    assert {one["text"] for one in every_note(bob) if one["state"] == "open"} >= {
        "Amounts are cents",
        "Who reads the log?",
        "Charges and refunds are logged",
    }
    assert_untroubled(bob, ["Ada", "Bob", "Byron"])
    briefed = bob.daimon("brief", "--team")
    assert "Charges and refunds are logged" in briefed.stdout and briefed.stderr == ""


async def test_a_release_sees_an_undone_replacement_closed_and_its_words_recorded_again(
    world, release, start
):
    old, new = member(world, "Ada Lovelace", release), member(world, "Bob Stone", CURRENT)
    first = remember(old, "Cap retries at three")
    share(old, new)
    editor = await start(new)
    done = await editor.command("remember", text="Cap retries at five", supersedes=first)
    await editor.command("undo")
    share(new, old)
    assert note(old, done["item_id"])["state"] != "open"
    assert note(new, first)["state"] == "open"
    again = remember(new, "Cap retries at five")
    share(new, old)
    [teammate] = old.json("brief", "--team")["teammates"]
    assert [one["item_id"] for one in teammate["notes"]] == [again]
