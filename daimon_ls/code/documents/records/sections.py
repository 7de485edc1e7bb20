"""Splits a record into its title, its header and its labelled sections."""

import itertools
import re
from collections.abc import Iterable, Iterator

from daimon_ls.code.documents.markup.blocks import Block, section
from daimon_ls.code.documents.markup.markdown import plain
from daimon_ls.code.documents.records.labels import field, with_labels_as_headings

MOST_LINES = 60  # that are read of a header or a status

# A line goes on in the next if that starts with a small word or a link, or if it ends in "by".
_STATEMENT_END = re.compile(r"\n(?![a-z]+\b(?!:)|\[(?![ xX!]\]))(?<!\sby\n)(?<!\[ADR\n)")
_NEXT_FIELD = re.compile(r" [|·•] (?=\W{0,2}\w+\W{0,2}:)|(?<=\s)(?=\*\*\w+(?::\*\*|\*\*:))")


class Sections:
    """The blocks of one record, with what each heading names."""

    def __init__(self, blocks: list[Block]) -> None:
        title = _title_block(blocks)
        self.heading = plain(title.text) if title else ""
        self.blocks = with_labels_as_headings([block for block in blocks if block is not title])
        self.labels = {  # by the index of the heading
            at: field(block.text)[0]
            for at, block in enumerate(self.blocks)
            if block.kind == "heading"
        }
        self.top = self.blocks[: min(self.labels, default=len(self.blocks))]
        header = itertools.chain(statements(self.top), self.lines_under("metadata", "date"))
        self.header = list(itertools.islice(header, MOST_LINES))

    def named(self, *labels: str) -> list[int]:
        """Return the index of each heading that has one of these labels."""
        return [at for at, label in self.labels.items() if label in labels]

    def lines_at(self, at: int) -> Iterator[str]:
        """Yield the lines between the heading at this index and the next heading."""
        below = section(self.blocks, at)
        return statements(itertools.takewhile(lambda block: block.kind != "heading", below))

    def lines_under(self, *labels: str) -> Iterator[str]:
        """Yield the lines directly under each heading that has one of these labels."""
        return (line for at in self.named(*labels) for line in self.lines_at(at))

    def without_options(self) -> Iterator[tuple[int, Block]]:
        """Yield the blocks with their indexes, except the sections about what was not chosen."""
        skipped_level = None
        for at, block in enumerate(self.blocks):
            if block.kind == "heading" and (skipped_level is None or block.level <= skipped_level):
                skipped_level = block.level if self.labels[at] == "options" else None
            if skipped_level is None:
                yield at, block


def statements(blocks: Iterable[Block]) -> Iterator[str]:
    """Yield the lines of the prose, but keep a wrapped sentence or link together."""
    for block in blocks:
        if block.kind != "code":
            yield from (" ".join(line.split()) for line in _STATEMENT_END.split(block.text))


def values_of(label: str, lines: Iterable[str]) -> list[str]:
    """Return the values that the lines give a field. One line may hold several fields."""
    pieces = (piece for line in lines for piece in _NEXT_FIELD.split(line[:1000]))
    return [value for found, value in map(field, pieces) if found == label and value]


def _title_block(blocks: list[Block]) -> Block | None:
    """Return the first heading, unless it opens a section, as it does after front matter."""
    headings = [block for block in blocks if block.kind == "heading"]
    if not headings:
        return None
    first = headings[0]
    label, value = field(first.text)
    is_above_all = first.level == 1 and all(other.level > 1 for other in headings[1:])
    if label == "status" or (label and not value and (label == "context" or not is_above_all)):
        return None
    return first
