"""Collects the names and paths that a document mentions."""

import posixpath
import re
from collections.abc import Iterable
from urllib.parse import unquote

from daimon_ls.code.documents.markup.blocks import Block
from daimon_ls.code.mentions.parse import find_mentions
from daimon_ls.code.text.lines import is_inside

_MOST_MENTIONS = 150
_TARGET = re.compile(r"\]\(<?([^()<>\s]{0,500})[^()]{0,200}\)")
_IN_THE_HOME_FOLDER = re.compile(r"(?:~|\$HOME|\$\{HOME\})/[\w./-]+")
_EMPHASIS = re.compile(r"(?<![\w`])_([^\W_][^_`\n]{0,80})(?<!\s)_(?![\w`])")


def mentioned(path: str, first: list[str], blocks: Iterable[Block]) -> tuple[str, ...]:
    """Return what the texts `first` and then the blocks mention. Sample code does not count."""

    def from_root(link: re.Match[str]) -> str:
        target = unquote(link[1].partition("#")[0])
        joined = posixpath.normpath(posixpath.join(posixpath.dirname(path), target)).lstrip("/")
        return f"] {joined} " if target and ":" not in target and is_inside(joined) else "] "

    prose = "\n".join(block.text for block in blocks if block.kind != "code")
    text = "\n".join([*first, _EMPHASIS.sub(r"\1", _TARGET.sub(from_root, prose))])
    marked: dict[str, bool] = {}
    for mention in find_mentions(_IN_THE_HOME_FOLDER.sub("", text)):
        marked[mention.written] = mention.marked or marked.get(mention.written, False)
    return tuple(f"`{name}`" if marked[name] else name for name in marked)[:_MOST_MENTIONS]
