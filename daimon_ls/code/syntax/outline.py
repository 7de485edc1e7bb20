"""The outline of a source text, kept steady while the text is being edited."""

from __future__ import annotations

from bisect import bisect_left
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from daimon_ls.code.syntax import languages
from daimon_ls.code.syntax.definitions import DATA, Definition, find_definitions
from daimon_ls.code.text.lines import MAX_BYTES, to_bytes, unify_newlines

if TYPE_CHECKING:
    from tree_sitter import Node, Tree


class _Parse(NamedTuple):
    grammar: languages.Grammar
    source: bytes
    tree: Tree
    # Some files never parse cleanly (C macros). Only errors beyond these come from typing.
    usual_errors: int


def _line(numbered: tuple[int, Definition]) -> int:
    return numbered[1].line


class Outline:
    def __init__(
        self,
        definitions: tuple[Definition, ...] = (),
        clean: bool = True,
        parse: _Parse | None = None,
    ) -> None:
        self.definitions, self.clean, self.parse = definitions, clean, parse

    @cached_property
    def by_name(self) -> dict[str, Definition]:
        """Return the definitions by qualified name, preferring the first that has a body."""
        ordered = sorted(self.definitions, key=lambda found: found.kind == "prototype")
        return {found.qualified: found for found in reversed(ordered)}

    def named_on(self, first: int, last: int) -> list[Definition]:
        """Return those of `by_name` whose name is on one of these lines, in its order."""
        start, stop = (bisect_left(self._by_line, at, key=_line) for at in (first, last + 1))
        return [found for _, found in sorted(self._by_line[start:stop])]

    @cached_property
    def _by_line(self) -> list[tuple[int, Definition]]:
        return sorted(enumerate(self.by_name.values()), key=_line)

    def enclosing(self, start: int, end: int) -> Definition | None:
        """Return the innermost function or type that holds these lines."""
        for found in reversed(self.definitions):
            if found.start <= start and end <= found.end and found.kind not in DATA:
                return found
        return None


def outline(path: str, text: str, previous: Outline | None = None) -> Outline:
    """Return the definitions in `text`. Pass the buffer's last outline as `previous`."""
    grammar = languages.grammar_for(path, text)
    source = to_bytes(unify_newlines(text)) if grammar else b""
    if grammar is None or len(source) > MAX_BYTES:
        return Outline()
    last = previous.parse if previous else None
    if previous and last and last.source == source and last.grammar == grammar:
        return previous

    from tree_sitter import Parser

    language, query = languages.load(grammar)
    if previous and last and last.grammar == grammar:
        from daimon_ls.code.syntax import recovery

        start, suffix = recovery.common_ends(last.source, source)
        tree = Parser(language).parse(source, _edited_tree(last, source, start, suffix))
        errors = _count_errors(tree.root_node)
        if errors > last.usual_errors:
            edited = start, len(source) - suffix + 1
            typed = find_definitions(query, tree.root_node, source, edited)
            old, new = last.source.decode().split("\n"), source.decode().split("\n")
            definitions = recovery.carry_over(previous.definitions, typed, old, new)
            return Outline(definitions, False, _Parse(grammar, source, tree, last.usual_errors))
    else:
        tree = Parser(language).parse(source)
        errors = _count_errors(tree.root_node)
    definitions = find_definitions(query, tree.root_node, source)
    return Outline(definitions, errors == 0, _Parse(grammar, source, tree, errors))


def _edited_tree(last: _Parse, source: bytes, start: int, suffix: int) -> Tree:
    old_end, new_end = len(last.source) - suffix, len(source) - suffix
    tree = last.tree.copy()  # the earlier outline stays usable
    points = _point(source, start), _point(last.source, old_end), _point(source, new_end)
    tree.edit(start, old_end, new_end, *points)
    return tree


def _point(source: bytes, offset: int) -> tuple[int, int]:
    return source.count(b"\n", 0, offset), offset - source.rfind(b"\n", 0, offset) - 1


def _count_errors(root: Node) -> int:
    """Count the lines that did not parse, and one for each missing token."""
    errors, pending = 0, [root] if root.has_error else []
    while pending:
        node = pending.pop()
        broken = [] if node.is_error else [child for child in node.children if child.has_error]
        pending += broken
        if not broken:
            errors += 1 + (node.end_point[0] - node.start_point[0] if node.is_error else 0)
    return errors
