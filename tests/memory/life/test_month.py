"""Twenty typed decisions, and then a month of agents' notes on the same code and words."""

import random
import re

import pytest

from tests.lsp.conftest import start as start
from tests.lsp.editor import eventually, marked
from tests.support.agent import call_tool
from tests.support.clock import DAY
from tests.support.people import CHARGE, join, share
from tests.support.world import World

DECISIONS = {"Ada": 9, "Bob": 9, "Cy": 2}


def typed(name, number):
    return f"Rule {number} of {name}: retries in `charge_card` are bounded"


@pytest.fixture(scope="module")
def cy(tmp_path_factory):
    world, rng = World(tmp_path_factory.mktemp("month")), random.Random(0)
    members = {name: join(world, name) for name in DECISIONS}
    for name, member in members.items():
        member.clock = -31 * DAY
        for number in range(DECISIONS[name]):
            member.remember(typed(name, number), *["--at", CHARGE] * (number == 0))
    for day in range(30, 0, -1):
        member = rng.choice(list(members.values()))
        member.clock = -day * DAY

        def said(count, day=day):
            texts = (
                f"Day {day} finding {rng.random()}: retries in `charge_card`" for _ in range(count)
            )
            return [{"text": text, "importance": rng.randint(5, 10)} for text in texts]

        member.agent_writes(decisions=said(10), beliefs=said(7), questions=said(3))
    members["Bob"].clock = -3 * DAY
    members["Bob"].remember("Refunds wait a day")
    for member in members.values():
        member.clock = 0
    share(*members.values())
    return members["Cy"]


def leads_with_standing(notes, count):
    return [note["standing"] for note in notes[: count + 1]] == [True] * count + [False]


def test_the_brief_shows_every_teammates_decision_first(cy):
    for name, count in (("Ada", 9), ("Bob", 10)):
        notes = cy.block(name)
        assert leads_with_standing(notes, count) and len(notes) == count + 2
    shown = cy.machine.run("brief", "--team").stdout
    assert len(re.findall(r"Rule \d of (?:Ada|Bob)", shown)) == 18
    assert shown.count("more working notes") == 3 and len(shown.splitlines()) < 70


def test_a_newcomer_reads_what_stands_by_the_code_it_is_about(cy):
    areas = {area["area"]: area["notes"] for area in cy("brief", "--standing")["areas"]}
    assert {name: len(notes) for name, notes in areas.items()} == {
        "billing/retry.py": 20,
        "Not tied to any code": 1,
    }


def test_after_two_weeks_away(cy):
    notes = cy.block("Bob", "--since", "2w")
    assert notes[0]["text"] == "Refunds wait a day" and leads_with_standing(notes, 1)
    assert "--since must be" in cy.refused("brief", "--since", "soon", code=1)


def test_search_and_the_code_lead_with_what_people_decided(cy):
    assert leads_with_standing(cy("recall", "retries", "--limit", "30"), 20)
    assert leads_with_standing(cy("notes", CHARGE), 20)
    assert len(cy("notes", "--standing")) == 20


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [("recall", {"query": "retries"}), ("notes_for_file", {"path": "billing/retry.py"})],
)
def test_an_agent_gets_them_first(cy, tool, arguments):
    entries = re.findall(r"^- .*", call_tool(cy.machine, tool, **arguments), re.MULTILINE)
    assert len(entries) >= 10 and all("standing" in entry for entry in entries[:10])


def test_an_agents_brief_has_them_all(cy):
    assert len(re.findall(r"Rule \d of (?:Ada|Bob)", call_tool(cy.machine, "brief"))) == 18


async def test_the_lens_and_the_hover(cy, start):
    editor = await start(cy.machine)
    [(_, count), (_, title)] = await eventually(editor.lenses, lambda found: len(found) == 2)
    assert re.fullmatch(r"5\d\d older working notes", count)
    assert title.startswith("Decision: Rule")
    hover = await editor.hover(marked("charge_card"))
    assert hover.count("Rule") == 3 and "finding" not in hover and "inferred" not in hover
