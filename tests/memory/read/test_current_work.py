"""Which working notes get a lens or reach an agent, and who is asked about a stale note."""

import json
import threading

import pytest

from daimon_ls import settings
from daimon_ls.memory.change import for_agents
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.placement.current_work import CurrentWork
from daimon_ls.memory.read import file_notes, hover
from daimon_ls.model.touches import END, Touch
from tests.support.clock import DAY
from tests.support.world import RETRY_PY, checkpoint

FILE = "billing/retry.py"
CHARGE = f"{FILE}:4-8"
LATER = RETRY_PY.replace("return True", "return attempt")


def session(desk, name, *decisions, ago=0):
    document = checkpoint(name, decisions=decisions)
    return desk.run("write-checkpoint", "--by", "agent", stdin=document, clock=-ago)


def agent_remembers(desk, text, *options, ago=0):
    return desk.run("remember", text, "--by", "agent", *options, clock=-ago)


def current(desk, **options):
    return sorted(note["text"] for note in desk.run("notes", **options) if note["current_work"])


def test_only_the_latest_session_is_current_and_only_for_a_week(desk):
    session(desk, "one", "charge_card is slow", ago=60)
    session(desk, "two", "charge_card is fast", ago=40)
    session(desk, "two", "refund_order is fast", ago=20)
    desk.run("remember", "A person's note ends no session")
    assert current(desk) == current(desk, clock=6 * DAY) != []
    assert current(desk) == ["charge_card is fast", "refund_order is fast"]
    assert current(desk, clock=7 * DAY) == [] and len(desk.run("notes", clock=7 * DAY)) == 3
    assert desk.note("slow")["current_work"] is False


def test_single_notes_belong_together_until_a_long_pause(desk):
    for text, ago in (("seems", 5 * 3600), ("is", 3600), ("stays", 0)):
        agent_remembers(desk, f"charge_card {text} slow", "--at", CHARGE, ago=ago)
    assert current(desk) == ["charge_card is slow", "charge_card stays slow"]


def test_the_commit_of_the_work_keeps_a_note_and_a_later_one_to_its_code_does_not(desk):
    desk.write({FILE: LATER})
    session(desk, "one", "charge_card returns the attempt", "refund_order is slow", ago=60)
    desk.write({}, "The work")
    desk.write({FILE: LATER.replace("return False", "return False  # none left")}, "A comment")
    assert len(current(desk)) == 2
    desk.write({FILE: LATER.replace("return False", "return None")}, "Later")
    assert current(desk) == ["refund_order is slow"]


def test_a_plan_leaves_the_code_once_it_is_carried_out(desk):
    session(desk, "one", "charge_card needs to return the attempt", ago=60)
    desk.write({FILE: LATER}, "Do it")
    assert current(desk) == []


@pytest.mark.parametrize(
    ("committer", "is_current"),
    [("Ada Lovelace", False), ("Bob Stone", False), ("cyoung77", True)],
)
def test_a_members_commit_is_not_the_work_of_an_author_whom_git_does_not_know(
    desks, world, committer, is_current
):
    ada, bob = desks
    cy = world.member("Cy Young")
    cy.daimon_write("one", decisions=["charge_card returns the attempt"])
    bob.run("remember", "Amounts are cents")
    for machine in (cy, bob.machine, ada.machine):
        machine.sync()
    assert current(ada) == ["charge_card returns the attempt"]
    ada.write({FILE: LATER})
    ada.git("commit", "-qam", "Return it", "--author", f"{committer} <someone@example.com>")
    assert bool(current(ada)) == is_current


def test_a_change_log_and_a_note_placed_by_a_guess_get_no_lens(desk):
    desk.write({FILE: LATER})
    kept = "charge_card returns the attempt because True was useless"
    logs = "Added a result to charge_card", "charge_card was missing a result"
    logs += ("charge_card gave True; now it counts",)
    session(desk, "one", kept, *logs, "Each attempt to charge a card goes to the gateway")
    assert current(desk) == [kept] and len(desk.run("notes")) == 5


def test_a_summary_keeps_lenses_for_its_questions_rules_reasons_and_short_notes(desk):
    desk.write({"GUIDE.md": "How we work\n"}, "Add a guide")
    lengthy = " for each of the cards that the gateway knows"
    kept = [
        "charge_card must stay idempotent" + lengthy,
        "charge_card waits because the bank is slow" + lengthy,
        "charge_card no reintenta los pagos que el banco rechaza por falta de fondos",
        "charge_card is slow",
    ]
    explained = {"text": "charge_card tries three times" + lengthy, "because": "the bank says so"}
    left_out = [
        "charge_card returns a boolean" + lengthy,
        "charge_card never sleeps, causing a flood of requests" + lengthy,
        "Never format code by hand (see GUIDE.md)",
    ]
    questions = ["Should charge_card back off?", "Task 2 in progress: refund_order"]
    document = checkpoint("one", decisions=[*kept, explained, *left_out], questions=questions)
    desk.run("write-checkpoint", "--by", "agent", stdin=document)
    assert current(desk) == sorted([*kept, explained["text"], questions[0]])
    assert desk.note("boolean")["current_work"] is None

    session(desk, "two", *[f"{text} again" for text in left_out])
    assert len(current(desk)) == 3


def test_the_topic_of_a_summary_leaves_the_code_once_its_work_is_committed(desk):
    desk.write({FILE: LATER})
    topic = "Make charge_card return the attempt"
    document = checkpoint("one", topic, decisions=[f"Rule {number}" for number in range(6)])
    desk.run("write-checkpoint", "--by", "agent", stdin=document, clock=-60)
    assert topic in current(desk)
    desk.write({}, "The work")
    assert topic not in current(desk)


def test_older_notes_are_counted_follow_in_a_hover_and_can_be_confirmed(desk, become):
    session(desk, "one", "charge_card is slow", "refund_order is slow", ago=60)
    session(desk, "two", "charge_card is fast", ago=30)
    desk.run("remember", "charge_card is bounded")
    become(desk.machine)
    memory = Memory(settings.load())
    memory.refresh()
    file_notes.index_code(memory)
    found = file_notes.file_notes(memory, FILE)
    assert ([(place.line, place.count) for place in found.places], found.older) == ([(4, 2)], 2)
    assert len(file_notes.notes_at(memory, FILE, 4)) == 2
    texts = [note.text.split()[-1] for note in hover.hover(memory, FILE, 4, 6).notes]
    assert texts == ["bounded", "fast", "slow"]
    desk.run("confirm", "refund_order is slow")
    memory.refresh()
    found = file_notes.file_notes(memory, FILE)
    assert ([place.line for place in found.places], found.older) == ([4, 11], 1)


def test_the_hook_gives_standing_notes_and_current_work_and_counts_the_rest(
    desk, become, monkeypatch
):
    session(desk, "one", "charge_card is slow", ago=60)
    session(desk, "two", "charge_card is fast", ago=30)
    desk.run("remember", "charge_card is bounded")
    desk.run("notes")
    become(desk.machine)
    for limit in ("_PLACING_SECONDS", "_COUNTING_SECONDS"):
        monkeypatch.setattr(for_agents, limit, 600)
    wanted = {desk.root: [Touch(FILE, ((1, END),))]}
    found = for_agents.notes_on(settings.load(), wanted)
    assert [note.text.split()[-1] for note in found.notes] == ["bounded", "fast"]
    assert [note.text for note in found.older] == ["charge_card is slow"] and not found.was_cut

    released = threading.Event()
    monkeypatch.setattr(CurrentWork, "_is_current", lambda *_: not released.wait())
    monkeypatch.setattr(for_agents, "_PLACING_SECONDS", 0)
    try:
        found = for_agents.notes_on(settings.load(), wanted)
    finally:
        released.set()
    assert [note.text for note in found.notes] == ["charge_card is bounded"] and found.was_cut


def test_session_start_prefers_decisions_that_no_file_brings_up(desk, become):
    desk.run("remember", "We release on Tuesdays", clock=-30 * DAY)
    desk.run("remember", "charge_card is bounded")
    for number in range(4):
        desk.run("remember", f"Rule {number}", "--at", CHARGE)
    desk.run("notes")
    become(desk.machine)
    best, count = for_agents.top_decisions(for_agents.opened(settings.load(), desk.root), 2)
    assert (best[0].text, count) == ("We release on Tuesdays", 6)


@pytest.mark.parametrize(
    ("text", "by", "start"),
    [
        ("refund_order is slow", "agent", 11),
        ("refund_order follows charge_card", "agent", 5),
        ("MAX_ATTEMPTS bounds this loop", "agent", 5),
        ("This loop is slow", "agent", 5),
        ("refund_order is slow", None, 5),
    ],
)
def test_an_agents_pin_moves_to_the_definition_that_its_note_names(desk, text, by, start):
    options = ["--by", by] if by else []
    answer = desk.run("remember", text, "--at", f"{FILE}:5-6", *options)
    assert desk.run("show", answer["item_id"])["location"]["start"] == start
    assert ("pinned to refund_order" in str(answer["notices"])) == (start == 11)


@pytest.mark.parametrize("lines", ["1-1", "9-10", "80-90", "7-90"])
def test_an_agents_pin_on_no_code_moves_too(desk, lines):
    answer = agent_remembers(desk, "charge_card is slow", "--at", f"{FILE}:{lines}")
    assert desk.run("show", answer["item_id"])["location"]["start"] == 4


def test_an_agents_pin_by_name_stays(desk):
    answer = agent_remembers(desk, "It precedes refund_order", "--at", f"{FILE}:charge_card")
    assert desk.run("show", answer["item_id"])["location"]["start"] == 4


@pytest.mark.parametrize("is_from_a_release", [False, True])
@pytest.mark.parametrize(
    ("lines", "old", "new", "stale"),
    [
        ("4-8", "return True", "return True  # noqa: E501", None),
        ("4-8", "    return False", "    # None left.\n    return False", None),
        ("4-8", "return False", "return False  # none left", None),
        ("6-6", "attempt):", "attempt):  # type: ignore", None),
        ("4-8", "return True", 'return "# True"', "changed"),
        ("4-8", "return False", "return False  # no\n    log(order)", "changed"),
    ],
)
def test_comments_do_not_make_a_note_stale(desk, lines, old, new, stale, is_from_a_release):
    desk.run("remember", "Bounded", "--at", f"{FILE}:{lines}")
    for file in (desk.machine.home / ".daimon").rglob("*.json") if is_from_a_release else ():
        file.write_text(json.dumps(json.loads(file.read_text(), object_hook=without_code)))
    desk.write({FILE: RETRY_PY.replace(old, new)})
    assert desk.note("Bounded")["stale"] == stale


BLOCK = """\
def ship(order):
    if order.paid:
        pack(order,
             box)
        send(order)
"""
VIEW = "function View() {\n  return (\n    <div>\n      <b>hello</b>\n    </div>\n  );\n}\n"
JAVA = "class Shop {\n  void open() {\n    List items = load();\n  }\n}\n"
CHANGES = {  # the text, a part of it, what that becomes, and whether the code has then changed
    "a.tsx": (VIEW, "<b>", "{/* eslint-disable-next-line */}\n      <b>", False),
    "b.tsx": (VIEW, "<b>", "{/* now */ name}\n      <b>", True),
    "A.java": (JAVA, "List", '@SuppressWarnings({"a",\n"b"}) List', False),
    "a.yml": ("retries: 3\ntimeout: 5\n", "3", "3 # yamllint disable-line", False),
    "b.yml": ('retries: 3\ntitle: "a # one"\n', "one", "two", True),
    "a.sql": ("SELECT amount\nFROM orders;\n", "amount", "amount -- noqa", False),
    "Dockerfile": ("FROM base\nRUN npm test -- one\n", "one", "two", True),
    "a.css": ("a {\n  color: red;\n}\n", "{", "{\n  /* stylelint-disable */", False),
    "a.py": (BLOCK, "        send", "    send", True),
    "b.py": (BLOCK, "        send(order)", "    send(order)  # always", True),
    "c.py": (BLOCK, "    ", "  ", False),
    "e.py": (
        BLOCK.replace(":\n", ":\n    '''Ship it.\n  Soon.'''\n", 1),
        "  Soon",
        "    Soon",
        False,
    ),
    "d.py": (BLOCK, "             box", "        box", False),
}


def test_lint_directives_and_layout_are_no_change_but_pythons_blocks_are(desk):
    for number, (path, (text, *_)) in enumerate(CHANGES.items()):
        desk.write({path: text})
        desk.run("remember", f"Rule {number}", "--at", f"{path}:1-{text.count(chr(10))}")
    desk.write({path: text.replace(old, new) for path, (text, old, new, _) in CHANGES.items()})
    stale = {note["location"]["path"]: bool(note["stale"]) for note in desk.run("notes")}
    assert stale == {path: is_changed for path, (*_, is_changed) in CHANGES.items()}


def without_code(fields):
    return {key: value for key, value in fields.items() if key != "code"}


def test_a_note_on_a_comment_alone_goes_stale_with_it(desk):
    commented = RETRY_PY.replace(
        "    return False", "    # The bank allows three.\n    return False"
    )
    desk.write({FILE: commented}, "Explain")
    desk.run("remember", "Quoted from the contract", "--at", f"{FILE}:8-8")
    desk.write({FILE: commented.replace("three", "five")})
    assert desk.note("contract")["stale"]


@pytest.mark.parametrize("changed", [LATER, RETRY_PY.replace("def charge_card", "class X: ...\n#")])
def test_a_stale_note_goes_to_its_author_and_whoever_changed_its_code(desks, world, changed):
    ada, bob = desks
    cy = type(ada)(world.member("Cy Young"))
    ada.run("remember", "Bounded", "--at", CHARGE, clock=-60)
    for desk in (ada, bob, cy):
        desk.machine.sync()
    bob.write({FILE: changed}, "Change")
    for desk in (ada, cy):
        desk.git("fetch", "-q", bob.root, "main")
        desk.git("reset", "-q", "--hard", "FETCH_HEAD")
    assert [len(desk.run("review")) for desk in (ada, bob, cy)] == [1, 1, 0]
    assert len(cy.run("review", "--all")) == len(cy.run("review", clock=100 * DAY)) == 1


def test_an_agents_decisions_are_reviewed_only_on_request(desk):
    session(desk, "one", "Amounts are cents")
    assert desk.run("review") == []
    assert [note["review"] for note in desk.run("review", "--all")] == ["recent"]
