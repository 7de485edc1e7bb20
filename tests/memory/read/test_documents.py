"""A checkout's documents as notes: finding them, placing them, and answering them."""

import json

import pytest

from tests.support.documents import CAP, DOCUMENTS, NESTED, OLD, PROPOSED, RULE, add, paths, record
from tests.support.people import Member, join, share
from tests.support.world import files_holding

FILE = "billing/retry.py"


@pytest.fixture
def alone(solo):
    add(solo)
    return Member(solo)


@pytest.fixture
def team(world):
    members = join(world, "Ada Lovelace"), join(world, "Bob Stone")
    for member in members:
        add(member.machine)
    return members


def document(member, path):
    return next(note for note in member("documents") if note["document"]["path"] == path)


def test_a_record_is_a_note_with_every_usual_key(alone):
    cap = document(alone, CAP)
    part = {"path": CAP, "line": 1, "kind": "record", "title": "Cap retries", "status": "standing"}
    assert cap["document"] == part
    assert cap["text"] == "Cap retries: `charge_card` tries three times at most."
    assert (cap["author"], cap["standing"]) == ("0002-cap-retries.md", True)
    assert cap["first_seen"].startswith("2024-03-01")
    assert cap["location"] == {
        "path": FILE,
        "start": 4,
        "end": 8,
        "via": "mention",
        "drift": "none",
    }
    alone.remember("Times are UTC")
    [stored] = alone("recall", "UTC")
    assert stored["document"] is None and stored.keys() == cap.keys()
    assert alone("recall", "three", "times") == [cap] == alone("recall", cap["item_id"][:7])
    assert alone("show", cap["item_id"])["text"] == cap["text"]
    assert not files_holding("three times", alone.machine.home / ".cache" / "daimon-ls" / "index")


@pytest.mark.parametrize(
    "query", ["acquirer", "throttled", "why are merchants throttled?", "acquirre", "hamm"]
)
def test_search_reads_the_whole_file_and_quotes_what_it_found(alone, query):
    [found] = alone("recall", query)
    assert found["document"]["path"] == CAP
    assert found["quote"] == "Our acquirer throttles merchants who hammer it."


def test_search_finds_a_section_and_obeys_filters(alone):
    [found] = alone("recall", "tuesdays")
    assert (found["document"]["kind"], found["document"]["line"]) == ("passage", 3)
    assert paths(alone("recall", "refund_order")) == [PROPOSED]
    assert paths(alone("recall", "in:billing", "enqueues")) == [PROPOSED]
    for query in ("is:standing", "kind:question", "author:queue", "since:2025"):
        assert alone("recall", "refund_order", query) == []


def test_a_word_deep_in_a_document_does_not_outrank_a_note_about_it(alone):
    alone.agent_writes(decisions=["The acquirer wants a header"])
    assert paths(alone("recall", "acquirer")) == [None, CAP]
    assert alone("confirm", "acquirer")["item_id"].startswith("r-")


def test_a_replaced_record_leads_to_its_successor(alone):
    later, old = alone("recall", "perseveres")
    assert paths([later, old]) == [CAP, OLD]
    assert (old["standing"], old["state"]) == (False, "superseded")
    assert old["superseded_by"] == later["item_id"]
    assert "replaced by 0002-cap-retries.md" in alone.machine.run("show", old["item_id"]).stdout


def test_the_notes_of_a_file_and_the_standing_brief(alone):
    assert paths(alone("notes", FILE)) == [RULE, "AGENTS.md", CAP, PROPOSED]
    assert paths(alone("notes")) == paths(alone("notes", "billing"))
    assert paths(alone("notes", f"{FILE}:4-5")) == [CAP, RULE]
    shown = alone.machine.run("notes", FILE).stdout
    assert f"{PROPOSED} · 2024-03-01 · proposed" in shown and "ago" not in shown
    areas = alone("brief", "--standing")["areas"]
    assert sorted(paths(note for area in areas for note in area["notes"])) == [RULE, CAP]


def test_a_change_lists_records_and_rules_and_passes_the_check(alone):
    alone.change_code("return False", "return None")
    alone.change_code("MAX_ATTEMPTS = 3", "MAX_ATTEMPTS = 4")
    alone.change_code("order.payment_id", "order.id")
    assert paths(alone("diff", "--check")) == [CAP, RULE, PROPOSED]
    shown = alone.machine.run("diff").stdout
    assert "Queue refunds" in shown and "working note" not in shown


def test_a_pattern_is_listed_under_the_folder_that_it_starts_in(alone):
    patterns = {"types": "**/*.py", "tests": "billing/**/test_*.py"}
    rule = '---\npaths: ["{}"]\n---\n# On {}\n\nKeep them.\n'
    add(alone.machine, {f".claude/rules/{k}.md": rule.format(v, k) for k, v in patterns.items()})
    areas = {one["area"]: paths(one["notes"]) for one in alone("brief", "--standing")["areas"]}
    assert ".claude/rules/types.md" in areas["The whole repository"]
    assert ".claude/rules/tests.md" in areas["billing/"]


def test_the_list_gives_every_pattern_of_a_rule(alone):
    add(
        alone.machine,
        {".claude/rules/both.md": '---\npaths: ["billing/*", "*.md"]\n---\nBe brief.'},
    )
    assert "on billing/*, " in alone.machine.run("documents").stdout


def test_stale_documents_are_marked_and_do_not_nag(alone):
    library = record("4. Store", "We keep it in PostgreSQL, through `open_pool` and `pool.py`.")
    unused = '---\npaths: ["web/**"]\n---\n# Web\n\nUse rem.\n'
    add(alone.machine, {"docs/adr/0004-store.md": library, ".claude/rules/web.md": unused})
    assert paths(alone("documents", "--stale")) == [".claude/rules/web.md"]
    alone.change_code("def charge_card", "def take_payment")
    for _ in ("uncommitted", "committed"):
        rule, cap = alone("documents", "--stale")
        assert (rule["stale"], cap["stale"]) == ("lost", "names-gone")
        assert alone("show", cap["item_id"])["gone_names"] == ["charge_card"]
        alone.machine.git("commit", "-qam", "Rename", "--allow-empty")
    assert "stale: `charge_card` no longer exists" in alone.machine.run("documents").stdout
    assert alone("review", "--all") == []


def test_a_plain_word_that_was_once_defined_makes_no_record_stale(alone):
    path, tools = (
        "docs/adr/0004-alerts.md",
        "def count():\n    ...\n\n\ndef count_rows():\n    ...\n",
    )
    said = record("4. Alerts", "The query uses `count`, as `count_rows` does.")
    add(alone.machine, {path: said, "tools.py": tools})
    add(alone.machine, {"tools.py": "LIMIT = 3\n"})
    assert document(alone, path)["gone_names"] == ["count_rows"]


def test_a_record_that_orders_a_removal_is_not_stale_once_that_is_done(alone):
    path = "docs/adr/0004-pay.md"
    add(alone.machine, {path: record("4. Pay", "We will remove `charge_card`.")})
    alone.change_code("def charge_card", "def take_payment")
    assert paths(alone("documents", "--stale")) == [CAP]


def test_a_path_in_the_home_folder_is_not_the_projects_file(alone):
    path = "docs/adr/0004-home.md"
    add(alone.machine, {path: record("4. Home", f"Each person keeps a `~/{FILE}`.")})
    assert document(alone, path)["location"] is None


def test_doctor_names_a_log_in_which_no_decision_was_found(alone):
    add(alone.machine, {"docs/decisions.md": "# Decisions\n\nWe talk them over.\n"})
    said = "docs/decisions.md was left out: it has no sections that state decisions"
    assert said in alone.machine.run("doctor").stdout


def test_a_quoted_sentence_is_prose_without_markup(alone):
    start = "4. Queue\n========\n\nDecision\n--------\n\nQueue it.\n\nNotes\n-----\n\n"
    link = "It began in ``refund_order``, says `the log <https://example.com/a>`_."
    code = "[source,python]\n----\nx = refund_order(a, b, c)\n----\n\nOnly `refund_order` calls it."
    files = {"docs/adr/0004-a.rst": start + link}
    files["docs/adr/0005-b.adoc"] = f"= 5. Mail\n\n== Decision\n\nSend it.\n\n== Notes\n\n{code}"
    add(alone.machine, files)
    shown = alone.machine.run("notes", FILE).stdout
    assert "says `the log`." in shown and "Only `refund_order` calls it." in shown


def test_a_record_on_a_file_is_stale_once_the_file_is_gone(alone):
    path = "docs/adr/0004-one-module.md"
    add(alone.machine, {path: record("4. One module", f"All retrying stays in `{FILE}`.")})
    assert document(alone, path)["location"]["path"] == FILE
    alone.machine.git("mv", FILE, "billing/pay.py")
    assert document(alone, path)["gone_names"] == [FILE]


def test_ids_outlast_edits_and_documents_follow_the_branch(alone):
    before = [note["item_id"] for note in alone("documents")]
    alone.machine.git("switch", "-qc", "four")
    edited = {path: text.replace("three", "four") for path, text in DOCUMENTS.items()}
    edited[CAP] = edited[CAP].replace("Cap retries", "Limit retries")
    edited["AGENTS.md"] = "\n\n" + edited["AGENTS.md"].replace("Tuesdays", "Fridays")
    add(alone.machine, edited)
    assert [note["item_id"] for note in alone("documents")] == before
    assert "four times" in document(alone, CAP)["text"]
    alone.machine.git("switch", "-q", "main")
    assert "three times" in document(alone, CAP)["text"]


def test_the_first_screen_says_what_was_found(alone):
    add(alone.machine, {NESTED: "# Billing\n\nLog no card numbers.\n", "billing/tax.py": "X = 1\n"})
    counts = {"records": 3, "rules": 2, "passages": 2, "files": 3}
    assert alone("brief")["documents"] == counts
    sentence = "3 decision records and 2 rules, which reach 3 files"
    assert sentence in alone.machine.run("brief").stdout
    assert sentence in alone.machine.at_terminal()


def test_the_count_follows_the_code_and_the_documents(solo):
    add(solo, {CAP: DOCUMENTS[CAP]})
    member = Member(solo)
    assert [member("brief")["documents"]["files"] for _ in ("counted", "kept")] == [1, 1]
    member.change_code("def charge_card", "def take_payment")
    assert member("brief")["documents"]["files"] == 0
    add(solo, {CAP: DOCUMENTS[CAP].replace("charge_card", "take_payment")})
    assert member("brief")["documents"]["files"] == 1
    member.remember("Five", "--supersedes", document(member, CAP)["item_id"])
    assert "reaches 0 files" in solo.run("documents").stdout


def test_they_can_be_turned_off(alone):
    alone.env = {"DAIMON_LS_DOCUMENTS": "0"}
    assert alone("documents") == alone("notes", FILE) == alone("recall", "retries") == []


@pytest.mark.parametrize(
    "act",
    [
        ("edit", "--text", "Other"),
        ("retire", "--because", "old"),
        ("retire", "--undo"),
        ("forget", "--yes"),
        ("confirm",),
        ("adopt",),
        ("resolve",),
        ("reverify", "--evidence", "holds"),
    ],
)
def test_a_document_changes_only_with_its_file(alone, act):
    item_id = document(alone, CAP)["item_id"]
    assert f"is read from {CAP}:1" in alone.refused(act[0], item_id, *act[1:])


def test_a_reply_shows_with_the_record_or_with_a_stand_in(team):
    ada, bob = team
    cap = document(ada, CAP)["item_id"]
    ada("reply", cap, "The gateway allows five now")
    share(ada, bob)
    [found] = bob("recall", "allows five")
    assert (found["item_id"], found["replies"], paths([found])) == (cap, 1, [CAP])
    for text in ("three times", "Cap retries", "cap-retries"):
        assert not files_holding(text, ada.machine.home / ".daimon")
    bob("reply", cap, "Only in Europe")
    share(bob, ada)
    assert ada.told() == [("replied", "Bob Stone", "Only in Europe")]

    bob.machine.git("switch", "-q", "--detach", "HEAD~")
    [absent] = bob("recall", "allows five")
    assert absent["document"] is None and "does not have" in absent["text"]
    assert "does not have" in bob.refused("remember", "Five", "--supersedes", cap)
    bob("reply", cap, "--undo")
    assert bob("show", cap)["replies"] == 1


@pytest.mark.parametrize("undo", [("forget", "--yes"), ("retire",)])
def test_a_note_supersedes_a_record_until_it_is_taken_back(team, undo):
    ada, bob = team
    cap = document(ada, CAP)["item_id"]
    new = ada.remember("Five attempts are allowed", "--supersedes", cap)
    share(ada, bob)
    replaced = document(bob, CAP)
    assert (replaced["standing"], replaced["superseded_by"]) == (False, new)
    assert replaced["document"]["status"] == "replaced"
    assert bob("notes", f"{FILE}:4-5")[0]["item_id"] == new
    assert CAP not in paths(bob("notes", FILE))
    assert paths(bob("recall", "three times")) == [None, CAP]
    assert not files_holding("three times", bob.machine.team_dir)
    ada(undo[0], new, *undo[1:])
    share(ada, bob)
    assert CAP in paths(bob("notes", FILE))


@pytest.mark.parametrize("is_committed", [True, False])
def test_answers_follow_a_document_whose_file_is_renamed(team, is_committed):
    ada, bob = team
    cap, section = (document(ada, path)["item_id"] for path in (CAP, "AGENTS.md"))
    ada("reply", cap, "The gateway allows five now")
    ada("reply", section, "Fridays are fine too")
    new = ada.remember("Refunds are immediate", "--supersedes", document(ada, PROPOSED)["item_id"])
    share(ada, bob)
    bob.machine.git("mv", "docs/adr", "docs/decisions")
    bob.machine.git("mv", "AGENTS.md", "CLAUDE.md")
    if is_committed:
        bob.machine.git("commit", "-qm", "Move the documents")
    moved, replaced = (path.replace("adr", "decisions") for path in (CAP, PROPOSED))
    assert document(bob, replaced)["superseded_by"] == new
    assert document(bob, "CLAUDE.md")["replies"] == 1
    assert paths(bob("recall", "allows five"))[0] == moved
    bob("reply", document(bob, moved)["item_id"], "Only in Europe")
    assert paths(bob("recall", "allows Europe")) == [moved]
    assert bob("show", cap)["replies"] == document(bob, moved)["replies"] == 2
    bob("reply", cap, "--undo")
    assert document(bob, moved)["replies"] == 1


def test_a_successor_takes_the_place_of_a_record_on_a_file(team):
    ada, bob = team
    path = "docs/adr/0004-one-module.md"
    add(ada.machine, {path: record("4. One module", f"All retrying stays in `{FILE}`.")})
    new = ada.remember("Split it freely", "--supersedes", document(ada, path)["item_id"])
    share(ada, bob)
    assert new in [note["item_id"] for note in bob("notes", FILE)]


@pytest.mark.parametrize("path", [CAP, PROPOSED])
def test_an_agent_only_proposes_and_a_script_is_refused(alone, path):
    item_id = document(alone, path)["item_id"]
    alone("remember", "Do it otherwise", "--supersedes", item_id, "--by", "agent")
    done = alone.machine.run("remember", "Or so", "--supersedes", item_id, "--json", code=2)
    assert "is for a person" in json.loads(done.stdout)["error"]
    shown = alone("show", item_id)
    assert shown["state"] == "open" and [act["act"] for act in shown["acts"]] == ["proposed"]
    assert alone("review") == []


def test_only_a_record_can_be_superseded(alone):
    rule = document(alone, RULE)["item_id"]
    assert RULE in alone.refused("remember", "Use floats", "--supersedes", rule)


def test_a_private_replacement_hides_nothing_from_an_agent(alone):
    cap = document(alone, CAP)["item_id"]
    alone.remember("Secretly five", "--supersedes", cap, "--private")
    assert not document(alone, CAP)["standing"]
    assert alone("show", cap, env={"AI_AGENT": "1"})["superseded_by"] is None


LIBRARY = """\
title = "Shop"


class Cart:
    line_total = 0

    def run(self):
        pass


def apply_coupon(cart):
    pass


def checkout(cart):
    pass
"""


@pytest.mark.parametrize(
    "decision, context, symbol",
    [
        ("`checkout` is the only entry.", "None.", "checkout"),
        ("`Cart.run` never blocks.", "None.", "run"),
        ("`apply_coupon` in `shop/cart.py` rounds down.", "None.", "apply_coupon"),
        ("We round down.", "`apply_coupon` loses cents.", "apply_coupon"),
        ("We round down.", "See shop/cart.py for the sums.", "title"),
        ("We round down.", "Some steps, for example `apply_coupon`, are slow.", None),
        ("Every page has a `title`, and we `run` it.", "None.", None),
        ("We log each line_total.", "None.", None),
        ("We use pnpm.", "It reads `package.json`, as README.md says.", None),
    ],
)
def test_a_record_is_placed_only_on_what_it_is_clearly_about(solo, decision, context, symbol):
    files = {"shop/cart.py": LIBRARY, "package.json": "{}\n", "README.md": "# Shop\n"}
    add(solo, {**files, CAP: record("2. A choice", decision, context=context)})
    lines = LIBRARY.splitlines()
    found = [lines[note["location"]["start"] - 1] for note in Member(solo)("notes")]
    assert found == [line for line in lines if symbol and symbol in line]
