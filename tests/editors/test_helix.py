"""Helix has no prompts, lenses or dialogs: a note's whole life goes through code actions."""

from tests.editors.crowd import TWELFTH, a_dozen_notes
from tests.editors.helix import Helix
from tests.editors.scenery import CAP_LENS, CHARGE_LINE, REFUND_LINE, RETRY
from tests.support import documents
from tests.support.people import REFUND, Member, share

CHARGE_SELECTED = (f"{CHARGE_LINE}G", "5x")


def test_hint_hover_search_and_brief(team):
    team[1].sync()  # Helix cannot be told to ask for hints again
    with Helix(team[1]) as hx:
        hx.press_until("gg", showing=CAP_LENS)  # it asks for them only after a key
        hx.press_until(f"{CHARGE_LINE}G", "wll", "Space", "k", showing="— Ada Lovelace · ")

        hx.press("Escape")
        hx.loses("— Ada Lovelace · ")
        hx.press("Space", "S", "idempotent")
        hx.sees(" 1/1 ")
        hx.press("Enter")
        hx.sees(f" {REFUND_LINE}:1")

        hx.run("brief", "We release on Tuesdays only")


def test_two_people_take_a_decision_through_its_life(ada, bob):
    with Helix(ada) as hers, Helix(bob) as his:
        hers.sync()
        hers.press(*CHARGE_SELECTED)
        hers.act("Record a decision", "Your team will read this.", f"pinned to {RETRY}:4-8")
        hers.insert("Cap retries at three")
        hers.press("4G")
        hers.insert("banks block us")
        hers.save_draft("Decision saved")

        hand_over(hers, his)
        his.press("7G")
        his.act("Reply to “Cap retries at three”", "To the decision by Ada Lovelace")
        his.insert("Five would do")
        his.save_draft("Reply saved")

        hand_over(his, hers)
        hers.act("Edit “Cap", "Edit your decision", "banks block us")
        hers.press("gl", "b", "d")
        hers.insert("five")
        hers.save_draft("Edit saved")

        hand_over(hers, his)
        his.press("gl", "b", "d")
        his.insert("attempt")
        his.press_until("gg", showing="Cap retries at five — Ada Lovelace · code changed")
        his.press("5G")
        his.act("Confirm “Cap retries at five”", "Confirmed")
        his.act("Retire “Cap", "Its author will be told.")
        his.insert("We left that gateway")
        his.save_draft("Retired")
        his.act("Undo retiring it", "Undid retiring it")
        his.act("Replace “Cap", "In place of the decision by Ada Lovelace")
        his.insert("Retry for a minute")
        his.save_draft("Decision replaced")

        hand_over(his, hers)
        hers.run("brief", "Bob Stone replaced your decision")
    [new] = ada.json("notes", RETRY)
    assert (new["text"], new["author"]) == ("Retry for a minute", bob.name)
    old = ada.json("show", ada.json("recall", "cap")[0]["item_id"])
    assert (old["text"], old["because"]) == ("Cap retries at five", "banks block us")
    assert old["state"] == "superseded"


def hand_over(writer, reader):
    writer.sync()
    reader.sync()


def test_the_twelfth_note_is_moved_and_a_question_answered_and_reopened(ada, bob):
    question = Member(ada).remember("Is it idempotent?", "--kind", "question", "--at", REFUND)
    a_dozen_notes(ada)
    share(Member(bob))
    with Helix(bob) as hx:
        hx.press_until("gg", showing="Ada Lovelace · +11 more")
        hx.press(f"{CHARGE_LINE}G")
        hx.act("Show the notes here", "# Notes on")
        hx.enter(f"/{TWELFTH}")
        hx.act(f"Pin “{TWELFTH}", "Now select its code")
        hx.enter(":buffer-close")
        hx.press("gg", "x")
        hx.act(f"Pin “{TWELFTH}", "Pinned and confirmed")

        hx.press(f"{REFUND_LINE}G")
        hx.act("Answer “Is it", "Answer the question")
        hx.insert("Yes, by payment id")
        hx.save_draft("Answer saved")
        hx.press("Space", "S", "idempotent")
        hx.sees("> string [resolved] Is it idempotent?")
        hx.press("Enter")
        hx.sees("Question by Ada Lovelace.md")
        hx.enter("/idempotent")
        hx.act("Reopen “Is it", "Why does it hold again?")
        hx.insert("It came up again")
        hx.save_draft("Reopened")
    assert bob.json("show", question)["state"] == "open"
    assert bob.json("notes", f"{RETRY}:1-1")[0]["text"].startswith(TWELFTH)


def test_a_rule_the_inbox_a_document_and_an_adoption(ada, bob):
    Member(ada).remember("Refunds go to the first card", "--at", REFUND)
    share(Member(ada), Member(bob))
    documents.add(bob)
    bob.hook(stdin={"hook_event_name": "UserPromptSubmit", "prompt": "decision: Invoices are kept"})
    with Helix(bob) as hx:
        hx.sync()
        hx.press(*CHARGE_SELECTED)
        hx.act("Record a rule for this folder", "It will apply to billing/.")
        hx.insert("Okapis are named in logs")
        hx.save_draft("Decision saved")
        hx.press(f"{REFUND_LINE}G")
        hx.act("Adopt “Refunds go", "Adopted")

        hx.run("review", "Invoices are kept")
        hx.enter("/Invoices")
        hx.act("Accept and Share “Invoices", "Accepted")
        hx.run("changes", "# What changed")
        hx.run("documents", "This repository holds")
        hx.enter("/Limits")
        hx.act("Open the file of", "Never raise", " 7:1")
    assert bob.json("show", "okapis")["applies_to"]["paths"] == ["billing/"]
    assert bob.json("show", "first card")["owner"] == bob.name
    assert bob.json("show", "invoices")["standing"]
