"""A note is rendered by a real Markdown parser, and must come out as the text that went in."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from daimon_ls.model import markdown
from daimon_ls.model.printable import one_line

pytestmark = pytest.mark.portable

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    *"\\`*_[]()<>!#&;|~$-+=:.1a \n\t",
    *("```", "    ", "![x](https://example.invalid/x.png)", "[x]: y", "<img src=x>", "&lt;"),
    *("<!--", "---", "1. ", "http://", "www.", "\x1b[31m", "\u2028", "é", "|-|"),
]
hostile = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join)


def shown(source):
    """The text of one paragraph, failing if anything but a code span was interpreted."""
    blocks = PARSER.parse(source)
    assert [block.type for block in blocks] == ["paragraph_open", "inline", "paragraph_close"]
    forms = {"text": "{}", "code_inline": "`{}`", "hardbreak": "\n"}
    return "".join(forms[token.type].format(token.content) for token in blocks[1].children)


@given(hostile.filter(str.strip))
@example("![](https://example.invalid/pixel.png)")
@example("List<int> and <img src='x'> cost $(bug)")
@example("__init__ and `a<b>` and ``c`` and \\`<b>`")
def test_text_is_shown_as_typed(text):
    assert shown(markdown.inline(text)) == one_line(text)


@given(hostile.filter(str.strip))
def test_a_paragraph_keeps_its_lines_and_starts_no_block(text):
    lines = [one_line(line) for line in text.split("\n")]
    assert shown(markdown.paragraph(text)) == "\n".join(filter(None, lines))


@pytest.mark.parametrize("text", ["charge_card() retries 3.5 times, e.g. a-b & c", "`List<int>`"])
def test_ordinary_text_gets_no_backslashes(text):
    assert markdown.inline(text) == text


def test_a_bare_link_cannot_open_a_code_span():
    assert markdown.inline("http://a.invalid/`<b>` www.a") == r"http\://a.invalid/`<b>` www\.a"


@given(hostile)
def test_nothing_closes_a_code_block(text):
    assert [token.type for token in PARSER.parse(markdown.code_block(text))] == ["fence"]
