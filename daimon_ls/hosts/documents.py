"""A configuration file that is changed one value at a time. Comments and layout stay as they are.

Both kinds raise ValueError for text that is malformed.
"""

import json
import re
import tomllib
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from typing import Any

import tomlkit
import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

Keys = Sequence[str | int]


class TomlDocument:
    """A TOML file. Each change is checked, because tomlkit can move a value into another table."""

    def __init__(self, text: str) -> None:
        self._is_crlf = 0 < text.count("\n") == text.count("\r\n")
        tomlkit.parse(text)  # its errors always name the line
        self.text, self.value = text, tomllib.loads(text, parse_float=str)

    def add(self, keys: Keys, value: object) -> None:
        """Add a table at the end of the file, and anything else at the end of what holds it."""
        document = tomlkit.parse(self.text)
        is_inline = isinstance(document.get(keys[0]), tomlkit.items.InlineTable)
        if isinstance(value, dict) and not is_inline:
            ended = re.sub(r"(?<=[^\n])\Z", "\n", self.text)
            header = f"[{'.'.join(map(str, keys))}]\n"
            text = (f"{ended}\n" if ended else "") + header + tomlkit.dumps(value)
        else:
            item = value
            if isinstance(value, dict):
                item = tomlkit.inline_table()
                item.update(value)
            _put(document, keys, item)
            text = document.as_string()
        _put(self.value, keys, value)
        self._accept(text)

    def set(self, keys: Keys, value: object) -> None:
        self.add(keys, value)

    def remove(self, keys: Keys) -> None:
        document = tomlkit.parse(self.text)
        del _parent(document, keys)[keys[-1]], _parent(self.value, keys)[keys[-1]]
        text = _with_closing_comments(self.text, document.as_string())
        if not self.text.endswith(("\n\n", "\n\r\n")):  # `add` put a blank line before its table
            text = re.sub(r"(?<=\n)\r?\n\Z", "", text)
        self._accept(text)

    def _accept(self, text: str) -> None:
        """Take the new text, or raise ValueError if it does not hold the intended values."""
        value = tomllib.loads(text, parse_float=str)  # nan would not equal itself
        if _without_empty(value) != _without_empty(self.value):
            raise ValueError("its layout cannot be changed safely; give each server its own table")
        self.text, self.value = re.sub(r"\r?\n", "\r\n", text) if self._is_crlf else text, value


def _parent(top: Any, keys: Keys) -> Any:
    """Return the table or list that holds the last key, creating tables as needed."""
    for key in keys[:-1]:
        top = top.setdefault(key, {})
    return top


def _put(top: Any, keys: Keys, value: object) -> None:
    if isinstance(keys[-1], int):
        _parent(top, keys).append(value)
    else:
        _parent(top, keys)[keys[-1]] = value


def _without_empty(value: dict[str, Any]) -> dict[str, Any]:
    """Leave out empty tables: one without a header of its own goes with its last member."""
    return {key: one for key, one in value.items() if one != {}}


def _with_closing_comments(before: str, after: str) -> str:
    """Put back the comments that ended a removed table, since they are about what follows it."""
    old, new, text = before.splitlines(keepends=True), after.splitlines(keepends=True), ""
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    for kind, start, end, new_start, new_end in changes:
        text += "".join(new[new_start:new_end])
        if kind == "delete":
            closing = takewhile(lambda line: line.strip()[:1] in ("", "#"), old[start:end][::-1])
            text += "".join(reversed(list(closing))).lstrip()
    return text


class JsonDocument:
    """A JSON file. It is parsed as JavaScript, since some hosts allow comments and final commas."""

    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._indent = indent[1] if (indent := re.search(r'\n([ \t]+)"', text)) else "  "
        whole = text if text.strip() else "{}" + self._newline
        self._parse(b"(" + whole.encode(errors="surrogateescape") + b"\n)")

    def _parse(self, source: bytes) -> None:
        tree = Parser(Language(tree_sitter_javascript.language())).parse(source)
        node = tree.root_node
        while node.has_error and (broken := [one for one in node.children if one.has_error]):
            node = broken[0]
        if node.has_error:
            raise ValueError(f"line {node.start_point[0] + 1} is not JSON")
        for _ in range(3):  # the program, its statement, and our brackets
            if len(inside := _members(node)) != 1:
                raise ValueError("it is not one JSON value")
            node = inside[0]
        self._source, self._top = source, node
        self.value = _value(node)

    @property
    def text(self) -> str:
        return self._source[1:-2].decode(errors="surrogateescape")

    def add(self, keys: Keys, value: object) -> None:
        """Append a value to its parent, which is created if needed. A numeric key means a list."""
        parent, depth = self._top, 0
        while depth < len(keys) - 1 and (member := _member(parent, keys[depth])):
            parent, depth = _value_node(member), depth + 1
        for key in reversed(keys[depth + 1 :]):
            value = [value] if isinstance(key, int) else {key: value}
        name = "" if isinstance(keys[depth], int) else f"{json.dumps(keys[depth])}: "
        margin, members = self._newline + self._indent * depth, _members(parent)
        written = name + json.dumps(value, indent=self._indent, ensure_ascii=False)
        written = f"\n{written}".replace("\n", margin + self._indent)
        end = parent.children[-2].end_byte  # after any comment
        if not members:
            is_open = b"\n" in self._source[end : parent.end_byte]
            self._splice((end, end, written if is_open else written + margin))
        elif _comma(members[-1], after=True):
            self._splice((end, end, f"{written},"))
        else:
            last = members[-1].end_byte
            self._splice((end, end, written), (last, last, ","))

    def set(self, keys: Keys, value: object) -> None:
        """Replace a value where it stands, or add it."""
        node = self._top
        for key in keys:
            if not (member := _member(node, key)):
                self.add(keys, value)
                return
            node = _value_node(member)
        self._splice((node.start_byte, node.end_byte, json.dumps(value, ensure_ascii=False)))

    def remove(self, keys: Keys) -> None:
        member = parent = self._top
        for key in keys:
            parent = _value_node(member)
            member = _member(parent, key) or parent
        if parent.named_child_count == 1:
            self._splice((parent.start_byte + 1, parent.end_byte - 1, ""))
            return
        start = len(self._source[: member.start_byte].rstrip())
        cuts = [(start, member.end_byte, "")]
        if comma := _comma(member, after=True) or _comma(member, after=False):
            cuts.append((comma.start_byte, comma.end_byte, ""))
        follows_comment = member.prev_sibling and member.prev_sibling.type == "comment"
        if follows_comment and not re.match(rb",?[ \t]*\r?\n", self._source[member.end_byte :]):
            cuts[0] = (member.start_byte, member.end_byte, "")  # or the comment would run on
        self._splice(*sorted(cuts, reverse=True))

    def _splice(self, *changes: tuple[int, int, str]) -> None:
        """Replace ranges of bytes, which must be given last first, and parse the result."""
        source = self._source
        for start, end, text in changes:
            source = source[:start] + text.encode(errors="surrogateescape") + source[end:]
        self._parse(source)


def _members(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _member(parent: Node, key: str | int) -> Node | None:
    members = _members(parent)
    if isinstance(key, int):
        return members[key]
    return next((pair for pair in reversed(members) if _value(_members(pair)[0]) == key), None)


def _value_node(member: Node) -> Node:
    """Return the value of an object's member, or a list's element itself."""
    return _members(member)[-1] if member.type == "pair" else member


def _comma(member: Node, *, after: bool) -> Node | None:
    """Return the comma after or before a member, skipping comments."""
    node = member.next_sibling if after else member.prev_sibling
    while node and node.type == "comment":
        node = node.next_sibling if after else node.prev_sibling
    return node if node and node.type == "," else None


def _value(node: Node) -> Any:
    if node.type == "array":
        return list(map(_value, _members(node)))
    if node.type == "object" and all(member.type == "pair" for member in _members(node)):
        return dict(map(_value, _members(pair)) for pair in _members(node))  # type: ignore[misc]
    try:
        return json.loads((node.text or b"").decode(errors="replace"))
    except ValueError:
        raise ValueError(f"line {node.start_point[0] + 1} is not JSON") from None


Document = TomlDocument | JsonDocument
