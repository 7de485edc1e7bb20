"""What only VS Code itself can show of undoing, catching up and reloading."""

from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.editors.scenery import CAP, CAP_LENS, CHARGE_LINE, RETRY, editor_env, team_of_two
from tests.editors.vscode import vscode
from tests.support.world import World

NEW = "Give up after one minute"


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("undo"))
    ada, bob = team_of_two(world)
    ada.run("remember", "Shipping is free over fifty euros", "--at", f"{RETRY}:1-1")
    ada.sync()
    bob.sync()
    settings = {"daimon.syncInterval": 0}
    with vscode(bob.project, world.root / "vscode", editor_env(bob), settings) as window:
        yield SimpleNamespace(bob=bob, window=window)


@pytest.fixture
def window(day):
    day.window.tidy()
    return day.window


def test_a_thread_shows_the_replacement_until_that_is_undone(day, window):
    window.open(RETRY, CHARGE_LINE)
    window.lens(CAP_LENS).click()
    window.press_button(window.thread(CAP), "Replace…")
    window.compose("Replace the decision", NEW, "Next")
    window.compose("Why?", "")
    expect(window.thread(NEW)).to_contain_text("Bob Stone")
    window.command("Daimon: Undo Last Act…")
    expect(window.dialog).to_contain_text(f"Undo the replacement: “{NEW}”")
    window.press_button(window.dialog, "Undo")
    expect(window.thread(CAP)).to_contain_text("Ada Lovelace")
    assert day.bob.recall("minute") == []


def test_a_note_stays_in_sight_while_it_is_edited_again_and_again(day, window):
    (day.bob.project / "long.py").write_text("".join(f"step_{n} = {n}\n" for n in range(200)))
    day.bob.run("remember", "Poll every three seconds", "--at", "long.py:12-12")
    window.open("long.py", 12)
    window.lens("Poll every").click()
    for number in ("four", "five", "six"):
        window.press_button(window.thread("Poll every"), "Edit…")
        window.compose("Edit your", f"Poll every {number} seconds", "Next")
        window.compose("Why?", "")
        expect(window.lens(f"Poll every {number}")).to_be_in_viewport()


def test_go_to_symbol_takes_a_question(window):
    window.palette("#why is shipping free", window.choice("Shipping is free"))
    window.is_at(RETRY, 1)


def test_recall_offers_its_filters(window):
    window.open(RETRY, CHARGE_LINE)
    window.command("Daimon: Recall")
    window.choice("in:billing").click()
    expect(window.input).to_have_value("in:billing ")
    expect(window.choice("Shipping is free")).to_be_visible()


def test_what_changed_comes_back_after_a_reload(window):
    window.command("Daimon: What Changed…")
    window.answer("What changed", "1w")
    expect(window.preview).to_contain_text("Ada Lovelace recorded a decision")
    with window.page.expect_navigation():
        window.command("Developer: Reload Window")
    expect(window.preview).to_contain_text("Ada Lovelace recorded a decision")
