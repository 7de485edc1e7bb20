"""Bob's day in VS Code. One window serves every scene, because starting one is slow."""

import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.editors.neovim import neovim
from tests.editors.scenery import (
    CAP,
    CAP_LENS,
    CHARGE_LINE,
    HOSTILE,
    QUESTION,
    REFUND_LINE,
    RETRY,
    UNPLACED,
    editor_env,
    offline,
    team_of_two,
)
from tests.editors.vscode import vscode
from tests.editors.waiting import until
from tests.support.world import World

HOSTILE_AS_TYPED = "Hostile $(bug) List<int> **bold** ![x](https://img.invalid/x.png)"


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("day"))
    ada, bob = team_of_two(world)
    settings = {"chat.disableAIFeatures": False, "daimon.syncInterval": 0}
    with vscode(bob.project, world.root / "vscode", editor_env(bob), settings) as window:
        yield SimpleNamespace(world=world, ada=ada, bob=bob, window=window)


@pytest.fixture
def window(day):
    day.window.tidy()
    return day.window


def new_file(day, name, *machines):
    """The same small function in everyone's checkout, for a scene to put its own notes on."""
    for machine in (day.bob, *machines):
        (machine.project / f"{name}.py").write_text(f"import os\n\n\ndef {name}():\n    return 1\n")
    return f"{name}.py"


def test_a_note_from_the_real_daimon_becomes_a_lens_with_no_further_step(window):
    window.open(RETRY, CHARGE_LINE)
    window.lens(CAP_LENS).click()
    expect(window.thread(CAP)).to_contain_text("Ada Lovelace")
    window.state_is("Up to date")
    expect(window.page.locator(".part.panel")).to_be_hidden()
    window.lens(CAP_LENS).click()
    expect(window.threads).to_have_count(0)


def test_hover_shows_the_note_with_its_author_and_age(window):
    window.open(RETRY, CHARGE_LINE, column=8)
    expect(window.lens(CAP_LENS)).to_be_visible()
    hover = window.hover()
    assert CAP in hover
    assert re.search("Ada Lovelace · (just now|.* ago)", hover)


def test_symbol_search_leads_to_the_code(window):
    window.palette("#idempotent", window.choice("Should refund_order"))
    window.is_at(RETRY, REFUND_LINE)


def test_recall_keeps_the_servers_ranking_and_leads_to_the_code(day, window):
    day.bob.run("remember", "A long note that says invoicing only once, among many other words")
    day.bob.run("remember", "Weekly invoicing replaces daily invoicing")
    ranked = day.bob.recall("invoicing")
    window.command("Daimon: Recall")
    window.search("invoicing")
    assert ranked != sorted(ranked)  # the order that VS Code would choose
    expect(window.choices).to_contain_text(ranked)

    window.search("zzzzzz")
    expect(window.choices).to_contain_text(["No notes match"])
    window.search("invocing")
    expect(window.choices).to_contain_text([*ranked, 'searched for "invoicing" instead'])
    window.search("gateway attempt")
    expect(window.choices.first).to_contain_text(f"{RETRY}:{CHARGE_LINE}")
    expect(window.choices.first).to_contain_text(CAP)
    window.input.press("Enter")
    window.is_at(RETRY, CHARGE_LINE)


def test_recall_keeps_the_highlighted_note_when_another_arrives(day, window):
    for text in ("Parcels go by rail", "Parcels are weighed twice"):
        day.bob.run("remember", text)
    window.command("Daimon: Recall")
    window.search("parcels")
    expect(window.choices).to_contain_text(day.bob.recall("parcels"))
    second = day.bob.recall("parcels")[1]
    highlighted = window.prompt.locator(".monaco-list-row.focused")
    window.input.press("ArrowDown")
    expect(highlighted).to_contain_text(second)
    day.bob.run("remember", "Parcels need a label")
    expect(window.choice("need a label")).to_be_visible()
    expect(highlighted).to_contain_text(second)


def test_a_hostile_note_stays_text_everywhere(day, window):
    window.command("Daimon: Recall")
    window.search("hostile")
    expect(window.choices.first).to_contain_text(HOSTILE_AS_TYPED)
    window.input.press("Enter")
    expect(window.preview).to_contain_text(HOSTILE_AS_TYPED)
    expect(window.preview.locator("img, a[href*='closeWindow']")).to_have_count(0)

    path = new_file(day, "hostile")
    day.bob.run("remember", HOSTILE, "--because", HOSTILE, "--at", f"{path}:4-5")
    window.open(path, 4)
    window.lens("Hostile").click()
    body = window.thread("Hostile").locator(".comment-body")
    expect(body).to_contain_text(f"Because: {HOSTILE_AS_TYPED}")
    expect(body.locator("img, a, strong, .codicon")).to_have_count(0)

    window.show_team()
    assert HOSTILE_AS_TYPED in window.tooltip(window.team_row(HOSTILE_AS_TYPED))
    assert not [url for url in window.requests if "img.invalid" in url]


def test_the_team_brief_links_to_the_code(window):
    window.command("Daimon: Team Brief")
    expect(window.preview).to_contain_text("Ada Lovelace")
    expect(window.preview).to_contain_text(UNPLACED)
    window.preview.get_by_role("link", name=f"{RETRY}:{REFUND_LINE}").click()
    window.is_at(RETRY, REFUND_LINE)


def test_the_team_view_folds_working_notes_and_opens_them_in_place(window):
    window.show_team()
    expect(window.page.locator(".part.sidebar .title-label")).to_contain_text("acme/shop")
    expect(window.team_row("Working notes")).to_have_attribute("aria-expanded", "false")
    window.team_section("Working notes")
    window.team_section(re.compile("^Ada Lovelace"))
    for text in ("Ada Lovelace", "Payment retries", QUESTION, UNPLACED):
        expect(window.team_row(text)).to_be_visible()
    window.team_row(CAP).click()
    window.is_at(RETRY, CHARGE_LINE)
    expect(window.thread(CAP)).to_be_visible()
    window.team_row(UNPLACED).click()
    expect(window.preview).to_contain_text(UNPLACED)
    window.team_row("Working notes").click()


def test_a_note_is_new_until_the_team_view_has_been_looked_at(day, window):
    badge = window.team_tab.locator(".badge")
    window.show_team()
    expect(window.team_row("Working notes")).to_be_visible()
    window.command("View: Show Explorer")
    expect(badge).to_be_hidden()

    day.ada.run("remember", "Staging is rebuilt nightly")
    day.ada.sync()
    window.command("Daimon: Sync Now")
    expect(badge).to_have_text("1")
    window.show_team()
    expect(window.team_row("Staging is rebuilt")).to_have_accessible_name(re.compile("^New: "))
    window.command("View: Show Explorer")
    expect(badge).to_be_hidden()


def test_a_note_that_lost_its_code_is_pinned_to_the_selection(day, window):
    doomed, heir = new_file(day, "doomed"), new_file(day, "heir")
    (day.bob.project / doomed).write_text("LIMIT = 7\nFLOOR = 2\n")
    day.bob.run("remember", "Keep this until March", "--at", f"{doomed}:1-2")
    (day.bob.project / doomed).unlink()
    window.select(heir, 4, 5)
    window.show_team()
    window.context_menu(window.team_row("[code gone] Keep this"), "Pin to the Selection")
    expect(window.toast("Pinned")).to_be_visible()
    expect(window.team_row("[code gone]")).to_be_hidden()
    assert day.bob.json("show", "until March")["location"]["path"] == heir


def exchange(window, *others):
    """Everybody's notes reach everybody."""
    for step in range(2):
        window.command("Notifications: Clear All Notifications")
        window.command("Daimon: Sync Now")
        expect(window.toast(re.compile("Shared|Up to date|came in"))).to_be_visible()
        for machine in others if step == 0 else ():
            machine.sync()


def test_a_notes_whole_life_between_two_people(day, window):
    ada, path = day.ada, new_file(day, "invoice")
    day.bob.git("add", path)
    day.bob.git("commit", "-qm", "Add invoices")
    ada.git("pull", "-q", "--no-rebase", "--allow-unrelated-histories", day.bob.project, "main")
    window.select(path, 4, 5)
    window.command("Daimon: Remember")
    window.choice("These lines").click()
    expect(window.thread("Your team will read this")).to_contain_text(f"pinned to {path}:4-5")
    window.compose("Record a decision", "Invoices are imutable\nonce sent", "Next")
    window.compose("Why?", "auditors")
    expect(window.toast("Decision saved, and queued for the team.")).to_be_visible()
    exchange(window, ada)
    note = ada.json("show", "imutable")
    assert (note["text"], note["because"]) == ("Invoices are imutable\nonce sent", "auditors")

    ada.run("reply", "imutable", "And credit notes?")
    exchange(window, ada)
    window.show_team()
    window.team_row("Ada Lovelace replied to “Invoices").click()
    thread = window.thread("auditors")
    expect(thread).to_contain_text("And credit notes?")
    window.reply(thread, "Those too")
    expect(thread.locator(".review-comment")).to_have_count(3)
    window.press_button(thread, "Edit…")
    window.compose("Edit your decision", "Invoices are immutable", "Next")
    expect(window.thread("Why?")).to_contain_text("auditors")
    window.press_button(window.thread("Why?"), "Save")
    expect(window.thread("Those too")).to_contain_text("Invoices are immutable")

    exchange(window, ada)
    newer = ("Invoices are append-only", "--supersedes", note["item_id"], "--at", f"{path}:4-5")
    ada.at_terminal("remember", *newer)
    exchange(window, ada)
    expect(window.thread("append-only")).to_contain_text("Ada Lovelace")

    window.tidy()
    window.open(path, 5, column=13)
    window.page.keyboard.type("00")
    window.page.keyboard.press("Control+s")
    expect(window.team_row("On your changes")).to_be_visible()
    expect(window.page.locator(".squiggly-info")).to_have_count(1)
    window.lens("append-only.*code changed").click()
    thread = window.thread("append-only")
    expect(thread).to_contain_text("May be out of date: its code changed")
    window.press_button(thread, "Confirm")
    expect(thread).to_contain_text("confirmed by Bob Stone")
    expect(thread).not_to_contain_text("May be out of date")
    expect(window.page.locator(".squiggly-info")).to_have_count(0)

    window.press_button(thread, "Retire")
    window.compose("Retire the note", "We bill by subscription now")
    expect(thread).to_contain_text("retired by Bob Stone")
    window.press_button(window.toast("Retired, and queued"), "Undo")
    expect(thread).not_to_contain_text("retired by Bob Stone")
    window.press_button(thread, "Replace…")
    window.compose("Replace the decision", "Invoices are versioned", "Next")
    window.compose("Why?", "")
    expect(window.toast("Decision replaced")).to_be_visible()
    exchange(window, ada)
    assert [one["text"] for one in ada.json("notes", path)] == ["Invoices are versioned"]


def test_private_is_one_click_and_refused_words_come_back(day, window):
    day.bob.run("remember", "A sentence that will be forgotten for good")
    day.bob.at_terminal("forget", "will be forgotten", "--yes")
    window.command("Daimon: Ask the Team")
    window.choice("The whole team").click()
    window.compose("Ask the team", "A sentence that will be forgotten for good", "Keep Private")
    window.press_button(window.thread("Only you will read this"), "Next")
    window.compose("Why?", "curiosity")
    expect(window.toast("That text was forgotten")).to_be_visible()
    expect(window.thread("Only you will read this")).to_contain_text("forgotten")
    window.compose("Ask the team", "Is my salary fair?", "Next")
    window.press_button(window.thread("Why?"), "Save")
    expect(window.toast("Question saved, for you alone.")).to_be_visible()
    note = day.bob.json("show", "salary")
    assert (note["private"], note["because"]) == (True, "curiosity")
    expect(window.page.locator(".tabs-container .tab")).to_have_count(0)


def test_the_twelfth_note_of_a_function_is_acted_on(day, window):
    path = new_file(day, "popular")
    day.bob.write(decisions=[f"`popular` has rule {word}" for word in "ABCDEFGHIJKL"])
    window.open(path, 4)
    window.lens("11 more").click()
    expect(window.threads).to_have_count(3)
    window.press_button(window.threads.first, "Show All")
    last = window.page.locator(".review-widget", has_text="(12 of 12)")
    while not last.is_visible():
        window.page.mouse.wheel(0, 500)
        window.page.wait_for_timeout(50)
    last.get_by_role("button", name="Confirm", exact=True).dispatch_event("click")
    until(lambda: day.bob.json("notes", path, "--standing"))


def test_a_note_is_acted_on_from_a_page_and_from_recall_and_a_quarantine_is_released(day, window):
    def open_from_the_page():
        entry = window.preview.locator("li", has_text="owns the pager").first
        entry.get_by_role("link", name="More…").click()
        window.choice("Resolve").wait_for()

    def open_from_recall():
        window.command("Daimon: Recall")
        window.search("pager quarter")
        window.row_button(window.choice("owns the pager"), "Act on Note…")
        window.choice("Quarantine").wait_for()

    def release():
        if window.team_row("Quarantined by you").is_visible():
            window.team_section("Quarantined by you")
            window.context_menu(window.team_row("Names a person"), "Release")
        window.team_row("Quarantined by you").wait_for(state="hidden")

    day.bob.run("remember", "Who owns the pager this quarter?", "--kind", "question")
    window.command("Daimon: Brief")
    window.until_it_works(open_from_the_page)
    expect(window.choices.last).to_contain_text("Forget")
    window.choice("Resolve").click()
    expect(window.preview).not_to_contain_text("owns the pager")
    window.press_button(window.toast("Resolved"), "Undo")
    expect(window.preview).to_contain_text("owns the pager")

    window.until_it_works(open_from_recall)
    window.choice("Quarantine").click()
    window.answer("Quarantine", "Names a person")
    window.press_button(window.dialog, "Quarantine")
    expect(window.preview).not_to_contain_text("owns the pager")
    window.show_team()
    expect(window.team_row("Quarantined by you")).to_be_visible()
    window.until_it_works(release)
    assert day.bob.recall("pager") == ["Who owns the pager this quarter?"]


def test_the_status_bar_goes_offline_and_back_and_sync_says_how_it_went(day, window):
    day.bob.sync()
    with offline(day.bob):
        day.bob.run("remember", "Written on a train")
        window.status.click()
        expect(window.choices).to_contain_text(
            ["Sync Now", "Team Brief", "Team Status", "Show Log"]
        )
        window.choice("Sync Now").click()
        expect(window.status).to_contain_text("Daimon: offline 1↑")
        assert re.search(
            r"Last sync: .*\d.*\nQueued for the team: 1", window.tooltip(window.status)
        )
        expect(window.toasts).to_have_text([re.compile("Offline. Your notes are queued")])
    window.command("Daimon: Sync Now")
    window.state_is("Up to date")
    expect(window.toast(re.compile("Shared your notes|Up to date"))).to_be_visible()
    expect(window.status).not_to_contain_text("↑")
    day.ada.sync()
    assert day.ada.recall("train") == ["Written on a train"]


def test_notes_travel_between_vs_code_and_a_teammates_neovim(day, window):
    cleo = day.world.member("Cleo Marsh")
    path = new_file(day, "settle", cleo)
    window.select(path, 4, 4)
    window.command("Daimon: Remember")
    window.choice("These lines").click()
    window.compose("Record a decision", "Money is counted in cents", "Next")
    window.compose("Why?", "")
    expect(window.lens("Money is counted in cents")).to_be_visible()
    until(lambda: cleo.git("grep", "-l", "cents", "HEAD", cwd=day.world.remote, code=None))

    with neovim(cleo, path) as nvim:
        nvim.sees("Decision: Money is counted in cents — Bob Stone")
        nvim.enter(":4,5Daimon ask What about yen?")
        until(lambda: cleo.git("grep", "-l", "yen?", "HEAD", cwd=day.world.remote, code=None))
    window.command("Daimon: Sync Now")
    expect(window.lens("1 more")).to_be_visible()

    window.show_team()
    window.context_menu(window.team_row("What about yen?"), "Answer…")
    window.compose("Answer the question", "Yen have no minor unit")
    expect(window.team_row("What about yen? → Yen have no minor unit")).to_be_visible()
    expect(window.team_rows.filter(has_text="What about yen?")).to_have_count(1)


def test_forgetting_asks_first_and_clears_the_screen(day, window):
    secret = "The acquisition closes in May"
    day.bob.run("remember", secret)
    window.show_team()
    window.team_row(secret).click()
    expect(window.preview).to_contain_text(secret)
    window.context_menu(window.team_row(secret), "Forget…")
    window.press_button(window.dialog, "Cancel")
    assert day.bob.recall("acquisition") == [secret]

    window.context_menu(window.team_row(secret), "Forget…")
    window.press_button(window.dialog, "Forget")
    expect(window.team_row(secret)).to_be_hidden()
    expect(window.preview).not_to_contain_text(secret)
    assert day.bob.recall("acquisition") == []


def test_toggle_lenses(window):
    window.open(RETRY, CHARGE_LINE)
    expect(window.lenses.first).to_be_visible()
    window.command("Daimon: Toggle Lenses")
    expect(window.lenses).to_have_count(0)
    window.command("Daimon: Toggle Lenses")
    expect(window.lenses.first).to_be_visible()


def test_status_and_doctor_open_as_pages(window):
    window.command("Daimon: Team Status")
    expect(window.preview).to_contain_text("team-memory")
    window.command("Daimon: Doctor")
    expect(window.preview).to_contain_text("Doctor")
    expect(window.page.locator(".tabs-container .tab")).to_have_count(1)


def test_restart(window):
    starts = window.log().count("Starting /")
    window.command("Daimon: Restart")
    until(window.log, lambda log: log.count("Starting /") > starts)
    window.open(RETRY, CHARGE_LINE)
    window.lens(CAP_LENS).click()
    expect(window.thread(CAP)).to_be_visible()
    expect(window.toasts).to_have_count(0)


def test_the_editors_agent_can_start_our_mcp_server(window):
    window.command("MCP: List Servers")
    window.choice("Daimon").click()
    window.choice("Start Server").click()
    expect(window.page.locator(".part.panel")).to_contain_text(re.compile(r"Discovered\s9\stools"))
