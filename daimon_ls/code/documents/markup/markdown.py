"""Reads Markdown into blocks, and turns its inline markup into plain text."""

import re
from collections.abc import Iterable, Iterator

from markdown_it import MarkdownIt

from daimon_ls.code.documents.markup.blocks import Block

SHOWN_CHARACTERS = 700
_ENOUGH_CHARACTERS = 300
_PARSED_CHARACTERS = 1500  # of one block, which keeps crafted inline markup fast

# Inline markup is parsed only in the few blocks that are shown.
_BLOCKS = MarkdownIt("commonmark").disable(["inline", "text_join", "reference"])
_INLINE = MarkdownIt("commonmark").enable("strikethrough")
_LINK_DEFINITION = re.compile(r"\[[^\]\n]{1,200}\]:\s")
_TIGHT_HEADING = re.compile(r"^#{2,6}(?=[A-Z])", re.MULTILINE)  # older tools allowed `##Status`
_TAG = re.compile(
    r"</?(?:[abip]|br|code|details|div|em|h\d|img|li|span|strong|su[bp]|summary|table|t[dhr]|[ou]l)"
    r"\b[^<>]*>"
)
_MARKUP = re.compile(r"[*_`\[<&\\~]")
_BOLD_FIRST_LINE = re.compile(r"^(\*\*[^*\n]*[^*\n.:]\*\*) *\n(?=\W*[A-Z])")
_TABLE_RULE = re.compile(r"[-|:+= ]+")


def read(text: str) -> list[Block]:
    """Return the blocks of a Markdown text, without its comments."""
    blocks = []
    tokens = _BLOCKS.parse(_TIGHT_HEADING.sub(r"\g<0> ", text))
    for at, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else 1
        if token.type in ("fence", "code_block"):
            blocks.append(Block("code", token.content, line))
        elif token.type == "html_block":
            blocks.append(Block("paragraph", _TAG.sub("", without_comments(token.content)), line))
        elif token.type != "inline" or _LINK_DEFINITION.match(token.content):
            continue
        elif tokens[at - 1].type == "heading_open":
            level = int(tokens[at - 1].tag[1])
            blocks.append(Block("heading", without_comments(token.content), line, level))
        else:
            is_item = at > 1 and tokens[at - 2].type == "list_item_open"
            blocks.append(
                Block("item" if is_item else "paragraph", without_comments(token.content), line)
            )
    return [block._replace(text=block.text.strip()) for block in blocks if block.text.strip()]


def without_comments(text: str) -> str:
    """Return the text without its HTML comments."""
    first, *others = text.split("<!--")
    return first + "".join(piece.partition("-->")[2] for piece in others)


def plain(text: str) -> str:
    """Return inline Markdown as one line of plain text. Code keeps its backticks."""
    text = text[:_PARSED_CHARACTERS]
    if _MARKUP.search(text):
        text = "".join(_pieces(text))
    return " ".join(text.split())


def _pieces(text: str) -> Iterator[str]:
    is_struck = False
    for token in _INLINE.parseInline(text)[0].children or ():
        if token.type in ("s_open", "s_close"):
            is_struck = token.type == "s_open"
        elif is_struck or token.type == "image":
            continue
        elif token.type == "code_inline":
            yield f"`{token.content}`"
        elif token.type.endswith("break"):
            yield " "
        else:
            yield _TAG.sub(" ", token.content) if token.type == "html_inline" else token.content


def summary(blocks: Iterable[Block]) -> str:
    """Return how the blocks start, as one short text. A list stays with what introduces it."""
    text, last = "", None
    for block in blocks:
        is_continued = text.endswith(":") or (block.kind == "item" and last != "heading")
        if len(text) >= (SHOWN_CHARACTERS if is_continued else _ENOUGH_CHARACTERS):
            break
        if block.kind == "code" and not text.endswith(":"):
            continue
        if block.kind == "code":
            words = f"`{shorten(' '.join(block.text[:400].replace('`', '').split()), 120)}`"
        else:
            start = _BOLD_FIRST_LINE.sub(r"\1:\n", block.text[:_PARSED_CHARACTERS])
            words = plain(_table_as_text(start))
        if not words:
            continue
        if text and text[-1] not in ".:;,!?。" and not text.endswith("because"):
            text += ";" if block.kind == last == "item" else "."
        text = f"{text} {words}".lstrip()
        if block.kind == "heading" and text[-1] not in ":.?":
            text += ":"
        last = block.kind
    return shorten(text, SHOWN_CHARACTERS)


def _table_as_text(text: str) -> str:
    """Return a table's rows as a list in one line, and any other text as it is."""
    if not text.startswith(("|", "+-")):
        return text
    rows = (row.strip("| ") for row in text.split("\n") if not _TABLE_RULE.fullmatch(row))
    return "; ".join(", ".join(map(str.strip, row.split("|"))) for row in rows)


def shorten(text: str, limit: int) -> str:
    """Cut a long text after a sentence if one ends near the limit, or else after a word."""
    if len(text) <= limit:
        return text
    if (end := text.rfind(". ", limit * 2 // 3, limit)) > 0:
        return text[: end + 1]
    end = text.rfind(" ", limit // 2, limit)
    return f"{text[: end if end > 0 else limit - 1]}…"
