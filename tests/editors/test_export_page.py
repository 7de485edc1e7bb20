"""The page that `export` writes, in a real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.editors.vscode import BROWSER_FLAGS
from tests.editors.waiting import PATIENCE_SECONDS
from tests.support.people import CHARGE, join, share
from tests.support.world import World, checkpoint

HOSTILE = [
    "</script><script>document.title = 'taken'</script>",
    "<!-- <script> and no end",
    "<img src=https://example.com/x.png onerror=alert(1)> ![x](https://example.com/x.png)",
    '<a href="javascript:alert(1)">x</a> [x](javascript:alert(1)) $data ${script}',
    "W" * 300,
]
OLD_NOTES = 60
TOTAL = OLD_NOTES + len(HOSTILE) + 2


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("page"))
    ada, bob = join(world, "Ada"), join(world, "Bob")
    note = ada.remember("Cap retries at three", "--because", "the café's bank", "--at", CHARGE)
    for text in HOSTILE:
        ada.remember(text, "--because", text, "--at", "billing/")
    share(ada, bob)
    bob("reply", note, "Agreed after the outage")
    bob.remember("Are refunds manual?", "--kind", "question")
    share(bob, ada)
    day = "2020-05-06T12:00:00Z"
    old = [{"text": f"Rule {n}", "remembered": True, "first_seen": day} for n in range(OLD_NOTES)]
    ada.machine.plant("Cy", checkpoint(decisions=old, created=day), project="acme/site")
    ada.machine.run("export", "--all-projects", "--output", path := world.root / "notes.html")
    return path.as_uri()


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=BROWSER_FLAGS
        )


@pytest.fixture
def visit(browser, exported):
    """Open the page. Afterwards, check that it loaded nothing else and raised no error."""
    events, pages = [], []

    def open_page(**options):
        pages.append(page := browser.new_page(**options))
        page.on("request", lambda sent: sent.url == exported or events.append(sent.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: events.append(what))
        page.goto(exported)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert events == []


def expect_notes(page, count):
    expect(page.get_by_role("status")).to_have_text(f"{count} of {TOTAL} notes")


def test_search_reads_reasons_replies_and_paths_without_case_or_accents(visit):
    page = visit()
    for words in ("CAFE retries", "outage", "retry.py"):
        page.get_by_role("searchbox", name="Search").fill(words)
        expect(page.locator(".text")).to_have_text(["Cap retries at three"])
    expect(page.get_by_role("link", name="billing/retry.py:4-8")).to_have_attribute(
        "href", "https://github.com/acme/shop/blob/HEAD/billing/retry.py#L4-L8"
    )
    page.get_by_role("searchbox").fill("retries (nothing")
    expect_notes(page, "None")


def test_filters(visit):
    page = visit()
    for name, value, count in [
        ("Project", "acme/site", OLD_NOTES),
        ("Part of the code", "billing/", len(HOSTILE) + 1),
        ("Kind", "question", 1),
        ("Author", "Bob", 1),
    ]:
        page.get_by_role("combobox", name=name).select_option(value)
        expect_notes(page, count)
        page.get_by_role("button", name="Clear").click()
        expect(page.get_by_role("status")).to_have_text(f"{TOTAL} notes")
    page.get_by_label("Until").fill("2020-05-06")
    expect_notes(page, OLD_NOTES)
    page.get_by_label("From").fill("2020-05-07")
    expect_notes(page, "None")
    page.get_by_role("button", name="Clear").click()
    page.get_by_role("combobox", name="Order").select_option("newest")
    expect(page.get_by_role("heading", level=2).last).to_have_text("2020-05")


def test_the_keyboard_reaches_everything(visit):
    page = visit()
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the notes")).to_be_focused()
    page.keyboard.type("/rule\n")
    expect_notes(page, OLD_NOTES)
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Show more (10 notes left)")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("article")).to_have_count(OLD_NOTES)
    expect(page.get_by_role("article").nth(50)).to_be_focused()


def test_hostile_notes_are_only_text(visit):
    page = visit()
    assert set(HOSTILE) <= set(page.locator(".text").all_text_contents())
    assert page.title() == "Decision log: All projects"
    assert page.locator("img").count() == 0 and page.locator("script").count() == 2
    links = page.locator("main a").evaluate_all("links => links.map(link => link.origin)")
    assert set(links) == {"https://github.com"}


def test_the_policy_would_stop_markup_that_got_in(browser, exported):
    page = browser.new_page()
    page.goto(exported)
    refused = page.evaluate(
        """() => new Promise(done => {
            const seen = [];
            document.addEventListener("securitypolicyviolation", event => {
                if (seen.push(event.effectiveDirective) === 2) done(seen.sort());
            });
            document.body.innerHTML = '<img src="none.png" onerror="document.title = 1">';
        })"""
    )
    assert refused == ["img-src", "script-src-attr"]


def test_a_phone_needs_no_sideways_scrolling_in_light_or_dark(visit):
    backgrounds = set()
    for scheme in ("light", "dark"):
        size = {"width": 320, "height": 640}
        page = visit(viewport=size, is_mobile=True, has_touch=True, color_scheme=scheme)
        expect(page.get_by_role("article").first).to_be_in_viewport()
        page.get_by_text("Filters").tap()
        page.get_by_role("combobox", name="Author").select_option("Ada")
        expect_notes(page, len(HOSTILE) + 1)
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2
