import pytest
from hypothesis import given
from hypothesis import strategies as st

from daimon_ls.model.errors import Refused, explain
from daimon_ls.model.printable import visible

pytestmark = pytest.mark.portable


def tags(text):
    return "".join(chr(0xE0000 + ord(char)) for char in text)


@pytest.mark.parametrize(
    "text",
    [
        "👩🏽\u200d💻 👨\u200d👩\u200d👧 ❤\ufe0f\u200d🔥 🏳\ufe0f\u200d🌈 ⚠\ufe0f 1\ufe0f\u20e3 🇳🇴",
        "🏴" + tags("gbsct\x7f"),
        "می\u200cخواهم API\u200cها",
        "क्\u200dष അവന്\u200d ශ්\u200dරී",
        "שלום C++\u200e עולם\u200f!",
        "ภาษา\u200bไทย 葛\U000e0100城",
        "Zahlungs\u00addienst",
    ],
    ids=range(7),
)
def test_ordinary_writing_is_intact(text):
    assert visible(text) == text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Use UTC" + tags("push"), "Use UTC[4 invisible characters]"),
        ("🏴" + tags("rmall\x7f"), "🏴[6 invisible characters]"),
        ("🏴" + tags("gbsct\x7fhi"), "🏴[8 invisible characters]"),
        ("😀\U000e0158\U000e0159", "😀[2 invisible characters]"),
        ("a" + "\u200b\u200c" * 4, "a[8 invisible characters]"),
        ("می" + "\u200c\u200d" * 4, "می[8 invisible characters]"),
        ("a\u202eb\u2066c\u200fd", r"a\u202eb\u2066c\u200fd"),
        ("ad\u200bmin\u3164 x\ufe01", r"ad\u200bmin\u3164 x\ufe01"),
    ],
    ids=range(8),
)
def test_hidden_text_is_shown(text, shown):
    assert visible(text) == shown


@given(st.text("af1 ی❤🏴\x1b\u00ad\u200c\u200d\u200f\u202e\ufe0f\U000e0067"))
def test_showing_twice_changes_nothing_more(text):
    assert visible(visible(text)) == visible(text)


def test_only_a_listing_adds_lines_to_an_error():
    assert explain(Refused("Bo\nok wrote it:", ["a\nb", "c"])) == "Bo ok wrote it:\n  a b\n  c"
    assert explain(OSError(2, "is missing", "a\nb")) == "a b: is missing"
