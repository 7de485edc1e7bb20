"""Splits each line of a source text into tokens, without the layout that a formatter may choose."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from typing import TYPE_CHECKING

from daimon_ls.code.syntax import languages
from daimon_ls.code.text.lines import split_lines, to_bytes

if TYPE_CHECKING:
    from tree_sitter import Node

Token = tuple[str, bytes]  # the kind of a node, and its text if it has no parts

_SCRIPTS = ("javascript", "typescript")
# Spaces in these can be data, so their text is compared as it is.
_VERBATIM = re.compile(r"(?<!concatenated_)string|heredoc|regex|jsx_element|template_literal")
_QUOTED = re.compile(rb"""([a-zA-Z]{0,2})(['"])(.*)\2""")
_ESCAPE = re.compile(rb"""\\(['"])|(\\.)""")
_ONE_PARAMETER = re.compile(rb"\(\s*(\w+)\s*\)")
_HOLDS_A_WHOLE_EXPRESSION = ("statement", "assignment", "declarator", "clause", "pair")


@functools.lru_cache(maxsize=4)
def tokens_by_line(path: str, text: str) -> dict[int, list[Token]]:
    """Return the tokens on each line, counted from 1.

    A line that no grammar can read is one token, so that any change to it shows.
    """
    lines = [to_bytes(line) for line in split_lines(text)]
    grammar = languages.grammar_for(path, text)
    if grammar is None or grammar.module == "bash":  # in a shell, spacing changes the meaning
        return {number: [("line", line)] for number, line in enumerate(lines, 1)}
    from tree_sitter import Parser

    tree = Parser(languages.load(grammar)[0]).parse(b"\n".join(lines))
    found: dict[int, list[Token]] = defaultdict(list)
    pending = [(node, tree.root_node, 0) for node in reversed(tree.root_node.children)]
    unread = set(range(len(lines))) if tree.root_node.is_error else set()
    while pending:
        node, parent, depth = pending.pop()
        row = node.start_point[0]
        if node.is_error or node.is_missing:
            unread.update(range(row, node.end_point[0] + 1))
        elif _is_layout(node, parent, grammar.module):
            continue
        elif (parts := _parts(node, grammar.module)) is not None:
            found[row + 1] += _opening(node, parent, grammar.module, depth)
            inner = depth + 1 if node.type == "block" else depth
            pending += [(part, node, inner) for part in reversed(parts)]
        else:
            found[row + 1] += _position(node, parent, grammar.module, depth)
            for number, token in enumerate(_leaf(node, grammar.module), row + 1):
                found[number].append(token)
    found.update({row + 1: [("line", lines[row])] for row in unread if row < len(lines)})
    return dict(found)


def _parts(node: Node, language: str) -> list[Node] | None:
    """Return the node's children, or None if it is compared as one piece of text."""
    if not node.child_count or "comment" in node.type or _VERBATIM.search(node.type):
        return None
    if language in _SCRIPTS and _lone_parameter(node):
        return None
    return node.children


def _lone_parameter(node: Node) -> bytes | None:
    found = node.type == "formal_parameters" and _ONE_PARAMETER.fullmatch(node.text or b"")
    return found[1] if found else None


def _leaf(node: Node, language: str) -> list[Token]:
    """Return one token for each of the node's lines."""
    text = node.text or b""
    if "comment" in node.type:
        return [("comment", line.strip()) for line in text.split(b"\n")]
    if language in _SCRIPTS and (name := _lone_parameter(node)):
        return [("identifier", name)]
    has_two_quotes = node.type == "string" and language in ("python", *_SCRIPTS)
    if has_two_quotes and (quoted := _QUOTED.fullmatch(text)):
        prefix, _, body = quoted.groups()
        if b"r" not in prefix.lower():
            body = _ESCAPE.sub(lambda found: found[1] or found[2], body)
        text = prefix + b'"' + body
    return [(node.type, line) for line in text.split(b"\n")]


def _opening(node: Node, parent: Node, language: str, depth: int) -> list[Token]:
    """Return what marks the start of a node, so that the same words in another structure differ."""
    if _only_wraps(node, parent, language) or (language == "python" and node.type == "block"):
        return []
    return [*_position(node, parent, language, depth), (node.type, b"")]


def _position(node: Node, parent: Node, language: str, depth: int) -> list[Token]:
    """Return the depth of a Python statement, and whether it lines up with its block."""
    is_statement = parent.type in ("block", "module") or node.type.endswith("_clause")
    if language != "python" or not is_statement or node.type == "comment":
        return []
    column = parent.start_point[1] if parent.type == "block" else 0
    is_aligned = node.type.endswith("_clause") or node.start_point[1] == column
    return [("depth" if is_aligned else "misaligned", b"%d" % depth)]


def _only_wraps(node: Node, parent: Node | None, language: str) -> bool:
    """Tell whether the node is a pair of brackets around a whole expression."""
    if node.type != "parenthesized_expression" or language not in ("python", *_SCRIPTS):
        return False
    return parent is not None and parent.type.endswith(_HOLDS_A_WHOLE_EXPRESSION)


def _is_layout(node: Node, parent: Node, language: str) -> bool:
    """Tell whether a formatter may add or drop this token without changing the program."""
    if node.type in ("(", ")"):
        is_import = parent.type == "import_from_statement"
        return is_import or _only_wraps(parent, parent.parent, language)
    if node.type == ";":
        return language in _SCRIPTS and parent.type not in ("for_statement", "empty_statement")
    if node.type == ",":
        return _is_spare_comma(node, parent)
    return node.type in ("line_continuation", "\n")


def _is_spare_comma(node: Node, parent: Node) -> bool:
    """Tell whether a comma only ends a list, and neither makes a tuple nor leaves a hole."""
    before, after = node.prev_sibling, node.next_sibling
    while after and "comment" in after.type:
        after = after.next_sibling
    if not (before and before.is_named and after and after.type in (")", "]", "}")):
        return False
    if parent.type.startswith("tuple") or parent.type == "subscript":
        return sum(child.type == "," for child in parent.children) > 1
    return not parent.type.startswith("token_tree")
