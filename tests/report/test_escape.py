"""Users' text stays text in a forge's Markdown."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from daimon_ls.report import escape

HOSTILE = [
    *("@ada", "@acme/team", "ada@example.com", "#123", "acme/shop#4", "GH-7", "!12", "~bug", "%3"),
    *("https://example.com/a_b", "www.example.com", "<https://example.com>", ":tada:"),
    *("![x](https://example.com/x.png)", "[x](javascript:alert(1))", "[x]: y", "[^1]", "[[wiki]]"),
    *("<img src=x>", "</details>", "<!--", "&lt;", "&#64;ada", "$x$", "{+ a +}", "~~a~~", "**a**"),
    *("\n/close", "\n# Title", "\n- [ ] a", "\n1. a", "\n> a", "\n===", "\n```", "\n\n    a"),
    *("\na | b\n--- | ---", "\n::error::a", "##[error]a", "`##[error]a`", "##vso[a]", "%0A"),
    *("`", "`a`", "\\", "_", " ", "a"),
]
ACTED_ON = re.compile(r"@\w|[#!]\d|GH-\d|\w://|www\.|(?<!\w)~bug|(?<![\w:]):tada:(?![\w:])")


def check(text):
    written = escape.paragraph(text)
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(written)
    assert [block.type for block in blocks] in ([], ["paragraph_open", "inline", "paragraph_close"])
    parts = blocks[1].children if blocks else []
    assert {part.type for part in parts} <= {"text", "code_inline", "hardbreak"}
    assert not [p.content for p in parts if p.type == "text" and ACTED_ON.search(p.content)]
    assert not re.search(r"(?m)^\s*(/|::)|##\w*\[", written)
    shown = "".join(part.content for part in parts)
    assert re.sub(r"[\s`\u2060]", "", shown) == re.sub(r"[\s`]", "", text)


@pytest.mark.parametrize("text", HOSTILE)
def test_hostile_text_does_nothing(text):
    check(text)
    check(f"Before {text} after")


@given(st.lists(st.sampled_from(HOSTILE), max_size=6).map("".join))
def test_nor_does_any_mixture(text):
    check(text)


def test_ordinary_text_stays_readable():
    text = "Call `charge_card` at most 3 times, as retry_limit says (50% fail). Ask @ada!"
    assert escape.inline(text) == text.replace("@ada", "`@ada`")
