"""Notes on code, as the command line and the server ask for them."""

from daimon_ls.memory.read import file_notes, hover
from tests.support.world import RETRY_PY, checkpoint, days_ago

FILE = "billing/retry.py"


def placed(machine, *paths, **options):
    return [(n["text"], *n["location"].values()) for n in machine.json("notes", *paths, **options)]


def test_a_pin_follows_its_code_on_a_teammates_machine_and_is_then_lost(ada, bob):
    ada.run("remember", "Refund in full", "--at", "retry.py:11-12", cwd=ada.project / "billing")
    assert "gateway" not in next(ada.clone.glob("projects/**/*.json")).read_text()
    ada.sync()
    bob.sync()
    (bob.project / FILE).unlink()
    (bob.project / "moved.py").write_text("# header\n\n" + RETRY_PY)
    assert (
        placed(bob)
        == placed(bob, "moved.py")
        == [("Refund in full", "moved.py", 13, 14, "pin", "none")]
    )
    (bob.project / "moved.py").write_text(RETRY_PY.split("def refund")[0])
    assert placed(bob) == placed(bob, FILE) == [("Refund in full", FILE, None, None, "pin", "lost")]


def test_mentions_and_daimons_anchor(ada):
    ada.daimon_write(decisions=["Anchored by daimon", "retry.py is frozen", "refund_order is slow"])
    ada.daimon("anchor", FILE, "charge_card", "--attach", "Anchored by daimon")
    assert placed(ada, "billing") == [
        ("retry.py is frozen", FILE, 1, 1, "mention", "none"),
        ("Anchored by daimon", FILE, 4, 8, "anchor", "none"),
        ("refund_order is slow", FILE, 11, 12, "mention", "none"),
    ]
    assert "outside" in ada.run("notes", "../x", code=1).stderr
    assert "not a file" in ada.run("notes", "missing.py", code=1).stderr


def test_a_teammates_pin_cannot_point_outside(ada):
    outside = ada.home / "outside.py"
    outside.write_text(RETRY_PY)
    (ada.project / "link.py").symlink_to(outside)
    anchors = [
        {"file": path, "symbol": "charge_card"}
        for path in ("../outside.py", str(outside), "link.py")
    ]
    (ada.project / FILE).unlink()
    ada.plant("Eve", checkpoint(decisions=[{"text": str(a), "anchored_to": a} for a in anchors]))
    assert all(note["location"]["start"] is None for note in ada.json("notes"))


def test_one_place_per_definition_and_who_was_here(ada, memory_of):
    ada.run("remember", "Pinned on purpose", "--at", f"{FILE}:4-5")
    ada.plant(
        "Bob Stone", checkpoint(topic="Fraud", decisions=[f"charge_card {n}" for n in range(11)])
    )
    ada.plant("Cy", checkpoint(decisions=["refund_order is old"], created=days_ago(20)))
    memory = memory_of(ada)
    file_notes.index_code(memory)
    found = file_notes.file_notes(memory, FILE)
    assert [(p.line, p.count) for p in found.places] == [(4, 12)] and found.older == 1
    assert found.places[0].notes[0].text == "Pinned on purpose"
    assert [(v.author, v.topic.text) for v in found.visitors] == [("Bob Stone", "Fraud")]
    assert len(file_notes.notes_at(memory, FILE, 4)) == 12

    def at(text, word):
        return hover.hover(memory, "other.py", 1, text.index(word), text)

    assert len(at("x = charge_card(1)", "card").notes) == 11
    for comment in ("# TODO(bob): fix", "# ask @bstone.", "# FIXME(Bob Stone)"):
        assert at(comment, "o" if "@" in comment else "ob").teammate.author == "Bob Stone"
    assert at("bob = 1", "bob") is at("mail@bob.com", "bob") is None
