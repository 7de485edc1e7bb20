"""Reads the files that a record declares: Archgate's `files`, Decision Guardian's `Files`."""

import re
from collections.abc import Iterator
from itertools import takewhile

from daimon_ls.code.documents import scopes
from daimon_ls.code.documents.markup.blocks import Block
from daimon_ls.code.documents.records.labels import field

_FILE_RULE = re.compile(r'"type":\s*"file"[^{}]{0,200}?"pattern":\s*"([^"]*)"')
_EXCLUDED = re.compile(r'"exclude":\s*"([^"]*)"')


def declared_scope(path: str, fields: dict[str, str], top: list[Block]) -> tuple[str, ...]:
    """Return the record's patterns. `top` holds the blocks between its title and its sections."""
    folder, is_archgate, _ = path.partition(".archgate/")
    written = fields.get("files") or "\n".join(_listed(top))
    return scopes.normalise(written, folder if is_archgate else "")


def _listed(blocks: list[Block]) -> Iterator[str]:
    for at, block in enumerate(blocks):
        if block.kind == "code":
            if patterns := _FILE_RULE.findall(block.text):
                yield from patterns
                yield from (f"!{pattern}" for pattern in _EXCLUDED.findall(block.text))
            continue
        label, value = field(block.text.rpartition("\n")[2])
        if label == "files" and block.kind == "paragraph":
            items = takewhile(lambda one: one.kind == "item", blocks[at + 1 :])
            for text in (value, *(item.text for item in items)):
                is_prose = " " in text.replace(", ", ",")
                yield from re.findall("`([^`]+)`", text) or ([] if is_prose else [text])
