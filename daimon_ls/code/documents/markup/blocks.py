"""The one form that every markup is read into: a flat list of headings, paragraphs and items."""

from collections.abc import Iterator
from typing import Literal, NamedTuple


class Block(NamedTuple):
    """A heading, a paragraph, the first paragraph of a list item, or a block of code."""

    kind: Literal["heading", "paragraph", "item", "code"]
    text: str  # in Markdown's inline markup, whatever the file's format is
    line: int  # counted from 1
    level: int = 0  # of a heading, where 1 is the highest


def section(blocks: list[Block], at: int) -> Iterator[Block]:
    """Yield what stands under the heading at this index, with its subsections."""
    for index in range(at + 1, len(blocks)):
        if blocks[index].kind == "heading" and blocks[index].level <= blocks[at].level:
            return
        yield blocks[index]
