"""Turns a syntax tree into definitions, using the captures of `queries/*.scm`.

A pattern captures a definition under its kind, and its `@name` or C `@declarator`. It may add an
`@owner` that is written beside the name (a Go receiver) and a `@value`. A `@scope` (a Rust `impl`)
qualifies what it holds without being a definition.
"""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node, Query, QueryCursor

CALLABLE = frozenset({"function", "method", "constructor", "macro"})
TYPES = frozenset({"class", "struct", "interface", "enum", "type", "module"})
DATA = frozenset({"variable", "constant", "field"})

_OWNS_METHODS = frozenset({"class", "struct", "interface", "enum", "scope"})
_PARTS = frozenset({"name", "declarator", "owner", "value", "_call"})
# Where two patterns match one name, the more specific kind wins.
_VAGUE = DATA | {"type"}
_MAX_DEPTH = 40
_MAX_SECONDS = 1.5
_GENERICS = re.compile(r"[<\[].*", re.DOTALL)
_WORD = re.compile(r"[\w$]+")
_NOT_OWNERS = frozenset({"prototype", "this", "exports", "module", "window", "globalThis"})
_IMPORT = re.compile(rb"require\(|await import\(")
_WRAPPERS = ("reference_declarator", "parenthesized_declarator", "attributed_declarator")


_Range = tuple[int, int] | None


class Definition(NamedTuple):
    name: str
    qualified: str
    kind: str
    start: int
    end: int
    line: int


class _Match(NamedTuple):
    first_byte: int
    last_byte: int
    name_byte: int
    name: str
    owner: str
    kind: str
    start: int
    end: int
    line: int


def find_definitions(
    query: Query, root: Node, source: bytes, within: _Range = None
) -> tuple[Definition, ...]:
    """Return the definitions in source order, an outer one before those inside it.

    With `within`, return only those that touch that range of bytes.
    """
    by_name: dict[int, _Match] = {}
    for match in _matches(query, root, source, within):
        other = by_name.get(match.name_byte)
        if other is None or _preference(match) > _preference(other):
            by_name[match.name_byte] = match
    ordered = sorted(by_name.values(), key=lambda m: (m.first_byte, -m.last_byte, m.name_byte))
    return tuple(_nest(ordered))


def _preference(match: _Match) -> tuple[bool, int]:
    return match.kind not in _VAGUE, match.last_byte - match.first_byte


def _matches(query: Query, root: Node, source: bytes, within: _Range) -> Iterator[_Match]:
    from tree_sitter import QueryCursor

    cursor = QueryCursor(query)
    cursor.set_max_start_depth(_MAX_DEPTH)
    if within:
        cursor.set_byte_range(*within)
    body = range(0)  # of the outermost function, whose locals are not worth reading
    for _, captures in _matches_within_deadline(cursor, root):
        (kind,) = captures.keys() - _PARTS
        node = captures[kind][0]
        if node.start_byte in body:
            if kind in DATA:
                continue
        elif kind in CALLABLE:
            body = range(node.start_byte + 1, node.end_byte)
        if "value" in captures and _IMPORT.match(source, captures["value"][0].start_byte):
            continue
        owner = _type_name(captures["owner"][0], source) if "owner" in captures else ""
        if "declarator" in captures:
            named, owner, is_function = _unwrap(captures["declarator"][0], source)
            if is_function and kind in DATA:
                kind = "prototype"
        else:
            named = captures["name"][0]
        name = _type_name(named, source) if kind == "scope" else _text(named, source).lstrip("#:")
        if name and "\n" not in name:
            last_row, last_column = node.end_point
            yield _Match(
                node.start_byte,
                node.end_byte,
                named.start_byte,
                name,
                owner,
                kind,
                node.start_point[0] + 1,
                last_row + 1 if last_column else last_row,  # a C macro includes its newline
                named.start_point[0] + 1,
            )


def _matches_within_deadline(
    cursor: QueryCursor, root: Node
) -> list[tuple[int, dict[str, list[Node]]]]:
    if not root.has_error:
        return cursor.matches(root)
    # A query takes quadratic time in an error node, which may hold a million tokens.
    deadline = time.monotonic() + _MAX_SECONDS
    return cursor.matches(root, progress_callback=lambda *_: time.monotonic() > deadline)


def _text(node: Node, source: bytes) -> str:
    return source[node.start_byte : node.end_byte].decode("utf-8", "replace")


def _type_name(node: Node, source: bytes) -> str:
    """Return a type's bare name, such as `Queue` for `*Queue[T]` or `Queue.prototype`."""
    words = _WORD.findall(_GENERICS.sub("", _text(node, source)))
    return next((word for word in reversed(words) if word not in _NOT_OWNERS), "")


def _unwrap(node: Node, source: bytes) -> tuple[Node, str, bool]:
    """Return a C or C++ declarator's name, its `Owner::`, and whether it declares a function."""
    owner, is_function = "", False
    while True:
        if node.type in ("function_declarator", "pointer_declarator"):
            is_function = node.type == "function_declarator"  # the innermost decides
        if scope := node.child_by_field_name("scope"):
            owner = _type_name(scope, source)
        inner = node.child_by_field_name("declarator") or node.child_by_field_name("name")
        if inner is None and node.type in _WRAPPERS and node.named_child_count:
            inner = node.named_child(0)
        if inner is None or node.type == "operator_cast":
            return node, owner, is_function
        node = inner


def _nest(matches: list[_Match]) -> Iterator[Definition]:
    """Yield each definition with its qualified name, except for a function's local data."""
    around: list[tuple[_Match, str, bool]] = []  # with its qualified name, and if it holds locals
    for match in matches:
        while around and not _encloses(around[-1][0], match):
            around.pop()
        parent, prefix, local = around[-1] if around else (None, "", False)
        kind = match.kind
        if local and (kind in DATA or kind == "prototype"):
            continue
        if parent and parent.kind == "type" and kind in ("struct", "enum"):
            prefix = prefix.rpartition(".")[0]  # typedef struct tag {...} name;
        owner = match.owner or (parent.name if parent and parent.kind in _OWNS_METHODS else "")
        if owner and kind == "function":
            kind = "constructor" if owner == match.name else "method"
        elif owner and kind == "variable":
            kind = "field"
        qualified = ".".join(filter(None, (prefix, match.owner, match.name)))
        around.append((match, qualified, kind in CALLABLE or kind in DATA))
        if kind != "scope":
            yield Definition(match.name, qualified, kind, match.start, match.end, match.line)


def _encloses(outer: _Match, inner: _Match) -> bool:
    # `int a, b;` gives two definitions with one extent.
    return outer.last_byte >= inner.last_byte and outer[:2] != inner[:2]
