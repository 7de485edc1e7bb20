"""Bob works with his team in VS Code, through a remote that asks him to sign in.

The scenes share one window, and run in order.
"""

import re
from functools import partial
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.editors.scenery import RETRY, editor_env
from tests.editors.vscode import vscode
from tests.editors.waiting import until
from tests.support import documents
from tests.support.people import CHARGE, REFUND
from tests.support.world import RETRY_PY, World
from tests.transports.servers import PASSWORD, http_server

CAP, REFUNDS = "Cap retries at three", "Refunds go to the first card"
SETTINGS = {"git.enabled": True, "daimon.syncInterval": 0}


def sign_in(machine, server):
    machine.git("config", "--global", "credential.helper", "store")
    (machine.home / ".git-credentials").write_text(f"http://bob:{PASSWORD}@{server.address}\n")


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("team"))
    ada = world.member("Ada Lovelace")
    ada.run("remember", CAP, "--because", "the gateway bans us", "--at", CHARGE)
    ada.run("remember", REFUNDS, "--at", REFUND)
    ada.sync()
    with http_server(world.root) as server:
        bob = world.machine("Bob Stone")
        sign_in(bob, server)
        bob.run("team", "init", f"http://{server.address}/{world.remote.name}")
        (bob.home / ".git-credentials").unlink()
        env = editor_env(bob)
        with vscode(bob.project, world.root / "vscode", env, SETTINGS, (1500, 900)) as window:
            yield SimpleNamespace(ada=ada, bob=bob, server=server, window=window)


@pytest.fixture
def window(day):
    day.window.tidy()
    return day.window


def write(window, heading, text):
    window.compose(heading, text, "Next")
    window.compose("Why?", "")


def drawn_text(label):
    return label.evaluate("element => getComputedStyle(element, '::after').content")


def test_a_missing_sign_in_is_explained_quietly_and_nothing_waits_for_it(day, window):
    window.state_is("Needs attention")
    assert "credentials are missing" in window.tooltip(window.status)
    window.select(RETRY, 1, 1)
    expect(window.lens(CAP)).to_be_visible()
    window.command("Daimon: Ask the Team")
    window.choice("Ada Lovelace").click()
    write(window, "It is for Ada Lovelace", "Why not five attempts?")
    expect(window.status).to_contain_text("1↑")
    window.state_is("Needs attention")
    expect(window.toasts).to_have_text([re.compile("Question saved, and queued")])
    expect(window.prompt).to_be_hidden()
    expect(window.page.locator(".part.panel")).to_be_hidden()

    window.command("Daimon: Sync Now")
    expect(window.toast("Sync needs you. Credentials are missing")).to_be_visible()
    sign_in(day.bob, day.server)
    window.command("Daimon: Sync Now")
    window.state_is("Up to date")
    day.ada.sync()
    assert day.ada.json("show", "five attempts")["to"] == ["Ada Lovelace"]


def test_a_rule_is_recorded_from_the_explorer_and_from_a_selection(day, window):
    window.command("View: Show Explorer")
    folder = window.page.locator(".explorer-folders-view .monaco-list-row", has_text="billing")
    window.context_menu(folder.first, "Remember a Decision…")
    write(window, "It will apply to billing/.", "Amounts are whole cents")
    expect(window.toast("Decision saved")).to_be_visible()
    assert day.bob.json("show", "whole cents")["applies_to"]["paths"] == ["billing/"]

    window.open(RETRY, 12, column=12)
    window.page.keyboard.press("Control+d")
    window.command("Daimon: Remember")
    places = ["These lines", "This function", "This file", "This folder", "The whole repository"]
    expect(window.choices).to_contain_text([*places, "Warn when someone adds “gateway”"])
    window.choice("Warn when").click()
    write(window, "when a change adds “gateway”", "Only billing talks to the bank")
    expect(window.toast("Decision saved")).to_be_visible()
    until(lambda: day.bob.recall("bank"))
    assert day.bob.json("show", "bank")["applies_to"]["when"] == ["gateway"]


def test_a_duplicate_is_shown_first_and_then_settled_and_a_note_is_adopted(day, window):
    mine = "Retries are capped at 3"
    window.command("Daimon: Remember")
    write(window, "Record a decision", mine)
    expect(window.dialog).to_contain_text(f"“{CAP}”")
    window.press_button(window.dialog, "Cancel")
    expect(window.thread("Record a decision").locator(".focused.monaco-editor")).to_contain_text(
        "capped"
    )
    window.press_button(window.thread("Record a decision"), "Next")
    window.compose("Why?", "")
    window.press_button(window.dialog, "Save Mine Too")

    window.show_team()
    expect(window.team_row("2 notes say nearly the same")).to_be_visible()
    expect(window.team_rows.filter(has_text=CAP)).to_have_count(1)
    window.row_button(window.team_row(CAP), "Keep Only This One")
    expect(window.team_row("Needs review")).to_be_hidden()
    assert day.bob.json("show", "capped at 3")["state"] == "retired"

    window.command("Daimon: Adopt a Teammate's Notes")
    window.choice("Adopt 2 notes from Ada Lovelace").click()
    expect(window.toast("Adopted")).to_be_visible()
    assert day.bob.json("show", "first card")["owner"] == "Bob Stone"
    expect(window.page.locator(".part.panel")).to_be_hidden()


def test_the_inbox_waits_in_the_view_and_each_act_is_one_click(day, window):
    prompt = "decision: Invoices are imutable\ndecision: Okapis are named in logs"
    day.bob.hook(stdin={"hook_event_name": "UserPromptSubmit", "prompt": prompt})
    expect(window.status).to_have_attribute("aria-label", re.compile("inbox: 2 suggestions"))
    expect(window.toasts).to_have_count(0)
    window.show_team()
    expect(window.team_row("Okapis")).to_contain_text("your words")

    window.row_button(window.team_row("Okapis"), "Drop")
    expect(window.team_row("Okapis")).to_be_hidden()
    window.row_button(window.team_row("imutable"), "Edit…")
    write(window, "Edit the suggestion", "Invoices are immutable")
    expect(window.team_row("You said: “Invoices are imutable”")).to_be_visible()
    window.row_button(window.team_row("are immutable"), "Accept and Share")
    expect(window.team_row("Inbox")).to_be_hidden()
    assert day.bob.json("show", "immutable")["standing"]
    expect(window.page.locator(".part.panel")).to_be_hidden()


def test_a_change_is_reviewed_with_its_notes_on_both_sides(day, window):
    bob, file = day.bob, day.bob.project / RETRY
    bob.git("switch", "-qc", "attempts")
    committed = RETRY_PY.replace("return True", "return attempt")
    file.write_text(committed)
    bob.git("commit", "-qam", "Count attempts")
    file.write_text("# Payments\n\n" + committed.partition("\n\ndef refund_order")[0])
    window.show_team()
    expect(window.team_rows).to_contain_text(["On your changes", REFUNDS, "this branch", CAP])
    expect(window.team_rows.filter(has_text=CAP)).to_have_count(1)

    window.open(RETRY, 1)
    window.command("Git: Open Changes")
    old, new = (window.page.locator(f".editor.{side}") for side in ("original", "modified"))
    for side, code, note in [(new, "charge", CAP), (old, "charge", CAP), (old, "refund", REFUNDS)]:
        until(partial(drawn_text, window.label_on(side, f"def {code}")), note)
    expect(
        old.locator(".glyph-margin-widgets [class*=TextEditorDecorationType]").last
    ).to_be_visible()
    old.get_by_text("refund_order").hover()
    window.page.locator(".monaco-hover:visible").get_by_text("Open the thread").click()
    expect(old.locator(".review-widget")).to_contain_text(REFUNDS)


def test_documents_fill_the_view_of_a_repository_without_notes(day, window):
    other = day.bob.checkout("other", origin="git@forge.invalid:acme/other.git")
    documents.add(SimpleNamespace(project=other, git=partial(day.bob.git, cwd=other)))
    window.page.goto(f"{window.page.url.partition('?')[0]}?{urlencode({'folder': other})}")
    window.state_is("Not everything is shared")
    window.show_team()
    found = "This repository holds 3 decision records and 1 rule, which reach 1 file"
    expect(window.page.locator(".part.sidebar")).to_contain_text(found)
    expect(window.team_rows).to_contain_text(["Decision records", "Cap retries", "Rules", "Money"])
    window.team_row("Limits").click()
    window.is_at("AGENTS.md", 7)


def test_a_project_is_added_to_the_team_without_a_terminal(day, window):
    expect(window.status).to_contain_text("not sharing")
    window.status.click()
    window.choice("Add This Project…").click()
    expect(window.toast("Remove the # before this project, and save.")).to_be_visible()
    expect(
        window.page.locator('.tab.active[data-resource-name="daimon-team.toml"]')
    ).to_be_visible()
    for key in ("Home", "Delete", "Delete", "Control+s"):
        window.page.keyboard.press(key)
    expect(window.dialog).to_contain_text("acme/other.git")
    window.press_button(window.dialog, "Commit")
    expect(window.status).not_to_contain_text("not sharing")
    listed = day.ada.clone / "daimon-team.toml"
    until(lambda: day.ada.sync() and "acme/other.git" in listed.read_text())
