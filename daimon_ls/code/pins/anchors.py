"""Finds daimon's `anchored_to`: a Python definition by name, with a hash of its syntax tree."""

from typing import NamedTuple

from daimon_ls.code.catalog.buffers import SourceText
from daimon_ls.code.code_index import CodeIndex
from daimon_ls.code.syntax.definitions import DATA, Definition
from daimon_ls.code.text.lines import is_inside, split_lines
from daimon_ls.code.text.locations import Spot

_FILES_TRIED = 8  # a name that more files define says nothing of where it went


class Anchor(NamedTuple):
    path: str
    symbol: str
    body_hash: str


def anchor_from_json(anchored_to: object) -> Anchor | None:
    if not isinstance(anchored_to, dict):
        return None
    path, symbol, body_hash = (anchored_to.get(key) for key in ("file", "symbol", "body_hash"))
    if not (isinstance(path, str) and isinstance(symbol, str) and symbol.isprintable() and symbol):
        return None
    path = path.replace("\\", "/").removeprefix("./")
    if not is_inside(path):
        return None
    return Anchor(path, symbol, body_hash if isinstance(body_hash, str) else "")


def locate_anchor(code: CodeIndex, anchored_to: object) -> Spot | None:
    """Find an anchor in its own file or another. Return None if it is malformed."""
    if (anchor := anchor_from_json(anchored_to)) is None:
        return None
    path, symbol, body_hash = anchor
    if spot := find_anchor(code.sources.get(path), anchor):
        return spot
    others = [other for other in code.files_defining(symbol) if other.endswith((".py", ".pyi"))]
    found = (find_anchor(code.sources.get(other), anchor) for other in others[:_FILES_TRIED])
    # In another file a name alone proves nothing: the body must be the same.
    moved = [spot for spot in found if spot and _has_hash(code, spot, body_hash)]
    return moved[0] if len(moved) == 1 else Spot(path, None, None, "lost")


def _has_hash(code: CodeIndex, spot: Spot, body_hash: str) -> bool:
    source = code.sources.get(spot.path)
    return source is not None and body_hash in _hashes_of(source, spot.start or 1, spot.end or 1)


def find_anchor(source: SourceText | None, anchor: Anchor) -> Spot | None:
    """Return where the anchor's definition is in this text, or None if it is not there."""
    if source is None:
        return None
    _, symbol, body_hash = anchor
    named = _by_name(source).get(symbol)
    if not named:
        return None
    for found in named:  # overloads, or a property and its setter
        hashes = _hashes_of(source, found.start, found.end)
        if body_hash in hashes or not (hashes and body_hash):
            return Spot(source.path, found.start, found.end, "none")
    return Spot(source.path, named[0].start, named[0].end, "changed")


def _by_name(source: SourceText) -> dict[str, list[Definition]]:
    named: dict[str, list[Definition]] = source.derived.get(Definition, {})
    if not named:
        for found in source.outline.definitions:
            if found.kind not in DATA:
                named.setdefault(found.qualified, []).append(found)
        source.derived[Definition] = named
    return named


def _hashes_of(source: SourceText, start: int, end: int) -> frozenset[str]:
    from daimon_ls.code.pins.body_hash import body_hashes  # few notes have an anchor

    if split_lines not in source.derived:
        source.derived[split_lines] = split_lines(source.text)
    return body_hashes("\n".join(source.derived[split_lines][start - 1 : end]))
