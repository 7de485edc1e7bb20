import json
import os
import re

import pytest

from daimon_ls.code.pins.create import make_pin
from daimon_ls.code.pins.locate import locate_pin
from daimon_ls.code.text.locations import Spot
from daimon_ls.model.errors import BadInput

HEAD = "import gateway\n\n\n"
CHARGE = """\
def charge_card(card, amount):
    attempts = count_attempts(card)
    if attempts > MAX_RETRIES:
        raise TooManyAttempts(card)
    return gateway.send(card, amount)


"""
REFUND = CHARGE.replace("charge_card", "refund_card")
OTHER = "def close_books(day):\n    ledger.freeze_until(day)\n    return ledger.balance()\n"
TEXT = HEAD + CHARGE + OTHER
LOST = Spot("pay.py", None, None, "lost")


def pinned(folder, text, start, end, **others):
    return json.loads(
        json.dumps(make_pin(folder.write({"pay.py": text, **others}), "pay.py", start, end))
    )


@pytest.mark.parametrize(
    ("lines", "text", "expected"),
    [
        ((4, 8), "# new\n" * 10 + TEXT, (14, 18, "none")),
        ((4, 8), TEXT.replace("\n", "\r\n"), (4, 8, "none")),
        ((4, 8), "\ufeff\f# a\u2028b\n" + TEXT, (5, 9, "none")),
        ((4, 8), TEXT.replace("    ", "\t").replace(", ", ","), (4, 8, "none")),
        ((4, 8), HEAD + OTHER + CHARGE, (7, 11, "none")),
        ((3, 9), "# new\n" + TEXT, (4, 10, "none")),
        ((4, 8), TEXT.replace("charge_card", "bill_card"), (4, 8, "changed")),
        ((4, 8), TEXT.replace("    if", "    audit(card)\n    if"), (4, 9, "changed")),
        ((4, 8), TEXT.replace("amount)\n\n", "amount)\n    done()\n\n"), (4, 9, "changed")),
        ((4, 8), OTHER + "def charge_card():\n    pass\n", (4, 5, "changed")),
        ((6, 6), TEXT.replace("> MAX", ">= MAX"), (6, 6, "changed")),
        ((6, 7), TEXT.replace("def charge", "x = (\ndef charge"), (7, 8, "none")),
        ((4, 8), HEAD + OTHER, None),
        ((4, 8), HEAD + "def ping(host):\n    return reach(host)\n\n" + OTHER, None),
        ((5, 5), TEXT.replace("    attempts = count_attempts(card)\n", ""), None),
        ((4, 8), "", None),
    ],
)
@pytest.mark.portable
def test_a_pin_follows_unsaved_edits(folder, lines, text, expected):
    pin = pinned(folder, TEXT, *lines)
    folder.code.set_buffer("pay.py", text)
    assert locate_pin(folder.code, pin) == (Spot("pay.py", *expected) if expected else LOST)
    folder.code.set_buffer("pay.py", None)
    assert locate_pin(folder.code, pin) == Spot("pay.py", *lines, "none")


@pytest.mark.parametrize("lines", [(0, 4), (1, 4), (2, 3), (4, 4)])
@pytest.mark.parametrize("twin_first", [True, False])
@pytest.mark.portable
def test_a_deleted_function_never_passes_its_pin_to_a_twin(folder, lines, twin_first):
    both, top = (REFUND + CHARGE, 11) if twin_first else (CHARGE + REFUND, 4)
    pin = pinned(folder, HEAD + both + OTHER, top + lines[0], top + lines[1])
    assert locate_pin(folder.write({"pay.py": HEAD + REFUND + OTHER}), pin) == LOST


@pytest.mark.portable
def test_twins_that_swap_places_keep_their_pins(folder):
    pin = pinned(folder, HEAD + CHARGE + REFUND + OTHER, 6, 7)
    code = folder.write({"pay.py": HEAD + REFUND + CHARGE + OTHER})
    assert locate_pin(code, pin) == Spot("pay.py", 13, 14, "none")


@pytest.mark.portable
def test_a_deleted_overload_does_not_pass_its_pin_on(folder):
    first = "  int pay(int cents) {\n    return gateway.send(cents);\n  }\n"
    text = f"class A {{\n{first}  int pay(Order order) {{\n    return order.settle();\n  }}\n}}\n"
    pin = make_pin(folder.write({"A.java": text}), "A.java", 2, 4)
    assert locate_pin(folder.write({"A.java": text.replace(first, "")}), pin).drift == "lost"


@pytest.mark.portable
def test_identical_lines_are_told_apart_by_their_order(folder):
    text = "retry_once_more()\n" * 200
    pin = pinned(folder, text, 100, 100)
    assert locate_pin(folder.write({"pay.py": "\n" + text}), pin).start == 101
    assert locate_pin(folder.write({"pay.py": text + "retry_once_more()\n"}), pin) == LOST


@pytest.mark.parametrize("lines", [(4, 8), (6, 6)])
@pytest.mark.portable
def test_a_pin_follows_a_renamed_file(folder, lines):
    pin = pinned(folder, TEXT, *lines)
    code = folder.write({"pay.py": None, "billing/cards.py": TEXT})
    assert locate_pin(code, pin) == Spot("billing/cards.py", *lines, "none")


@pytest.mark.portable
def test_a_pin_follows_a_moved_and_edited_function(folder):
    pin = pinned(folder, TEXT, 4, 8)
    assert locate_pin(folder.write({"pay.py": HEAD + OTHER}), pin) == LOST
    code = folder.write({"cards.py": CHARGE.replace("MAX_RETRIES", "5")})
    assert locate_pin(code, pin) == Spot("cards.py", 1, 5, "changed")


@pytest.mark.portable
def test_a_pin_follows_a_cut_and_paste_before_saving(folder):
    pin = pinned(folder, TEXT, 4, 8)
    folder.code.set_buffer("pay.py", HEAD + OTHER)
    folder.code.set_buffer("new.py", CHARGE)
    assert locate_pin(folder.code, pin) == Spot("new.py", 1, 5, "none")


@pytest.mark.portable
def test_a_copy_that_was_already_there_is_not_the_original(folder):
    pin = pinned(folder, TEXT, 4, 8, **{"copy.py": TEXT})
    assert locate_pin(folder.write({"pay.py": None}), pin) == LOST


@pytest.mark.portable
def test_two_equal_copies_are_a_tie(folder):
    pin = pinned(folder, TEXT, 4, 8)
    assert locate_pin(folder.write({"pay.py": None, "a.py": TEXT, "b.py": TEXT}), pin) == LOST


@pytest.mark.portable
def test_any_text_file_can_be_pinned(folder):
    text = "pool:\n  size: 4\n  idle: 30\n# año\n"
    pin = make_pin(folder.write({"app.yaml": text.encode("latin-1")}), "app.yaml", 2, 2)
    code = folder.write({"app.yaml": "name: shop\n" + text.replace("4", "8")})
    assert locate_pin(code, pin) == Spot("app.yaml", 3, 3, "changed")


@pytest.mark.portable
def test_a_long_range_is_compact_and_notices_any_change(folder):
    text = "".join(f"total_{n} = compute({n})\n" for n in range(2100))
    pin = pinned(folder, text, 50, 2049)
    assert len(json.dumps(pin)) < 600
    code = folder.write({"pay.py": "\n" + text.replace("compute(777)", "0\nmore = 1")})
    assert locate_pin(code, pin) == Spot("pay.py", 51, 2051, "changed")


@pytest.mark.portable
def test_a_pin_holds_no_source_text(folder):
    pin = pinned(folder, TEXT, 4, 8)
    assert pin.pop("path") == "pay.py"
    assert all(re.fullmatch(r"[-0-9a-fUSus :]+", str(value)) for value in pin.values())


@pytest.mark.portable
def test_a_stored_pin_of_version_1_is_still_read(folder):
    pin = {
        "v": 1,
        "path": "pay.py",
        "start": 6,
        "end": 7,
        "size": 2,
        "body": "ef0d0827",
        "symbol": "5ed7f50c",
        "copies": 1,
        "marks": "-3Ufc80e4 -2U625102 -1U345d29 0Uab6d58 1Uf8c66a 2U03327d 3U289693 4U412522",
    }
    assert pinned(folder, TEXT, 6, 7) == {
        **pin,
        "flat": "d39ed569",
        "flat_size": 47,
        "code": "2:ef0d0827:9236",
        "exact": "e98b4a05",
    }
    assert locate_pin(folder.write({"pay.py": CHARGE}), pin) == Spot("pay.py", 3, 4, "none")


@pytest.mark.portable
def test_blank_lines_stand_for_the_code_below(folder):
    assert locate_pin(folder.code, pinned(folder, TEXT, 2, 3)) == Spot("pay.py", 4, 4, "none")


@pytest.mark.parametrize(
    ("path", "start", "end", "message"),
    [
        ("pay.py", 13, 14, "ends at line 13"),
        ("pay.py", 0, 1, "count from 1"),
        ("pay.py", 5, 4, "ends before"),
        ("missing.py", 1, 1, "no file"),
        ("logo.png", 1, 1, "binary"),
        ("empty.py", 1, 1, "empty"),
        ("../pay.py", 1, 1, "outside"),
    ],
)
@pytest.mark.portable
def test_what_cannot_be_pinned(folder, path, start, end, message):
    code = folder.write({"pay.py": TEXT, "logo.png": b"\0\1", "empty.py": "\n"})
    with pytest.raises(BadInput, match=message):
        make_pin(code, path, start, end)


def test_a_teammates_pin_never_reads_outside(folder, tmp_path):
    pin = pinned(folder, TEXT, 4, 8)
    (folder.root / "pay.py").rename(tmp_path / "outside.py")
    (folder.root / "pay.py").symlink_to(tmp_path / "outside.py")
    assert locate_pin(folder.write({}), pin) == LOST
    for path in ("../outside.py", str(tmp_path / "outside.py"), ".git/config"):
        assert locate_pin(folder.code, {**pin, "path": path}) is None


CALL = """\
function pay(order) {
  const sent = gateway.send(order.id, order.total, { retry: true }, done)
}
"""
SPREAD = """\
function pay(order) {
  const sent = gateway.send(
    order.id,
    order.total,
    { retry: true },
    done,
  );
}
"""


@pytest.mark.parametrize(
    ("before", "lines", "after", "expected"),
    [
        (CALL, (2, 2), SPREAD, (2, 7, "none")),
        (CALL, (1, 3), SPREAD, (1, 8, "none")),
        (SPREAD, (2, 7), CALL, (2, 2, "none")),
        (CALL, (2, 2), CALL.replace("order.id,", "(order.id"), (2, 2, "changed")),
        (CALL, (2, 2), SPREAD + SPREAD, (None, None, "lost")),
    ],
)
@pytest.mark.portable
def test_a_pin_follows_a_formatter(folder, before, lines, after, expected):
    pin = make_pin(folder.write({"pay.js": before}), "pay.js", *lines)
    assert locate_pin(folder.write({"pay.js": after}), pin) == Spot("pay.js", *expected)


def test_a_pin_in_an_unchanged_file_is_found_without_reading_it(folder):
    pin = pinned(folder, TEXT, 4, 8)
    os.utime(folder.root / "pay.py", (1, 1))  # a file that is very new is always read
    here = Spot("pay.py", 4, 8, "none")
    assert folder.code.cached_spot(pin) is None
    assert locate_pin(folder.code, pin) == here
    later = folder.reopen()
    assert later.cached_spot(pin) == here
    later.set_buffer("pay.py", "\n" + TEXT)
    assert locate_pin(later, pin) == Spot("pay.py", 5, 9, "none")
    assert folder.reopen().cached_spot(pin) == here
    folder.write({"pay.py": HEAD + OTHER + CHARGE})  # of the same size, and given the same date
    os.utime(folder.root / "pay.py", (1, 1))
    assert locate_pin(folder.reopen(), pin) == Spot("pay.py", 7, 11, "none")
