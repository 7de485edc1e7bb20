"""A file with very many notes, which a server places in the background."""

import threading

import pytest

from daimon_ls.memory.read import file_notes, hover
from tests.support.world import checkpoint, days_ago

FILE = "billing/retry.py"
MANY = [f"charge_card has quirk number {n}" for n in range(500)]


@pytest.fixture
def server(ada, memory_of):
    """Each call gives the memory of a new server, and the times that it asked to catch up."""
    ada.plant("Bob Stone", checkpoint(decisions=[*MANY, "refund_order pays in full"]))

    def start():
        memory, woken = memory_of(ada), []
        file_notes.index_code(memory)
        file_notes.file_notes(memory, FILE)  # working notes get no lens until git has answered
        memory.placer.forget_file(FILE)
        file_notes.when_git_is_needed(memory, lambda: woken.append(True))
        return memory, woken

    return start


def lenses(memory):
    return file_notes.at_once(memory, file_notes.file_notes, FILE)


def counts(memory):
    return [place.count for place in lenses(memory).places]


def test_what_was_forgotten_or_closed_meanwhile_is_not_shown(ada, server):
    first, refund = (place.notes[0] for place in lenses(server()[0]).places)
    ada.at_terminal("retire", refund.item_id)
    assert [place.symbol for place in lenses(server()[0]).places] == ["charge_card"]

    ada.at_terminal("forget", first.item_id, "--yes")
    [place] = lenses(server()[0]).places
    assert place.count == 499 and first.text not in [note.text for note in place.notes]


def test_a_hover_can_do_without_placing_the_file(ada, server):
    memory, _ = server()
    memory.placer.mentioning = None  # placing the file would now fail
    found = hover.by_name_alone(memory, FILE, 4, 5, "def charge_card(order):")
    assert found.capped and {note.text for note in found.notes} < set(MANY)


def test_other_files_wait_for_a_hover(server):
    memory, found = server()[0], []
    drawing = threading.Thread(target=lambda: found.append(counts(memory)))
    with memory.placer.before_other_files("other.py"):
        drawing.start()
        drawing.join(0.5)
        assert not found
    drawing.join()
    assert found == [[500, 1]]
    assert hover.hover(memory, FILE, 4, 5).notes


def test_catching_up_waits_for_a_hover_in_the_same_file(ada, server):
    memory = server()[0]
    memory.placer.mentions(memory.snapshot(), FILE).seconds = 1  # too slow to redo for a lens
    ada.plant("Cy", checkpoint(decisions=["refund_order is slow"]))
    memory.refresh()
    assert counts(memory) == [500, 1]
    catching_up = threading.Thread(target=file_notes.catch_up, args=[memory])
    with memory.placer.before_other_files(FILE):
        catching_up.start()
        catching_up.join(0.5)
        assert counts(memory) == [500, 1]
    catching_up.join()
    assert counts(memory) == [500, 2]


def test_what_asks_for_every_note_gets_them_before_the_lens_has_counted(ada, memory_of):
    many = [f"charge_card has quirk number {n}" for n in range(1_100)]
    ada.plant("Bob Stone", checkpoint(decisions=many, created=days_ago(30)))
    memory = memory_of(ada)
    file_notes.index_code(memory)
    file_notes.when_git_is_needed(memory, lambda: None)
    assert lenses(memory).is_counting
    assert file_notes.at_once(memory, hover.hover, FILE, 4, 6).capped
    assert len(hover.notes_for_lines(memory, FILE, 4, 8)[0]) == len(many)
    assert (lenses(memory).is_counting, lenses(memory).older) == (False, len(many))
