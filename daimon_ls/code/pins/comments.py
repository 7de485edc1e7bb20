"""Reads code without its comments and lint directives, so that a change to those is no change."""

import re
from typing import NamedTuple

from daimon_ls.code.catalog.buffers import SourceText
from daimon_ls.code.catalog.file_names import is_prose
from daimon_ls.code.pins.format import Pin
from daimon_ls.code.pins.hashed_file import hashed_file_of
from daimon_ls.code.syntax import languages
from daimon_ls.code.text import hashes
from daimon_ls.code.text.lines import to_bytes, unify_newlines
from daimon_ls.code.text.locations import Spot

NO_CODE = "0"  # the `code` of a pin on comments alone, which no lines match

_MAY_START_A_COMMENT = re.compile(rb"//|/\*|#|--|=begin")
# For files that no grammar reads. After code, a quote could mean that the mark is in a string.
_LIKELY_COMMENT = rb"""(?m)^[ \t]*(?:#(?= |$)|// |-- ).*|/\* [^"'\n]*? \*/| # [^"'\n]*$"""
_AFTER_SQL = rb"""(?m) -- [^"'\n]*$"""
# These are written as comments, but change what is built or run.
_INSTRUCTION = re.compile(rb"#!|//go:|// \+build|//export |/// <reference|# frozen_string_literal")
_LINT_DIRECTIVE = (
    rb"(?m)^[ \t]*(?:#!?\[(?:allow|expect|warn)\(.*\)\]"
    rb"|#pragma (?:warning|(?:GCC|clang) diagnostic)\b.*)[ \t]*$"
    rb"|@Suppress(?:Warnings|Lint)?\([^()]{0,300}\)"
)


class CodeLine(NamedTuple):
    number: int
    text: bytes  # without spaces or comments, and never empty
    indent: int  # in Python, where it has a meaning; otherwise 0


def code_lines(source: SourceText, start: int = 1, end: int | None = None) -> list[CodeLine]:
    """Return the lines in that range that hold code."""
    if CodeLine not in source.derived:
        kept = re.sub(_LINT_DIRECTIVE, lambda one: _line_breaks(one[0]), _without_comments(source))
        bare = kept.decode(errors="replace")
        grammar = languages.grammar_for(source.path)
        is_python = grammar is not None and grammar.module == "python"
        lines = zip(hashes.normal_lines(bare), bare.split("\n"), strict=True)
        source.derived[CodeLine] = [
            CodeLine(number, text, len(line) - len(line.lstrip()) if is_python else 0)
            for number, (text, line) in enumerate(lines, 1)
            if text
        ]
    every: list[CodeLine] = source.derived[CodeLine]
    return [line for line in every if start <= line.number <= (end or line.number)]


def code_hash(lines: list[CodeLine]) -> str:
    """Return a pin's `code`: the number of lines, their hash, and any hash of how they nest."""
    joined = b"\n".join(line.text for line in lines)
    return f"{len(lines)}:{hashes.digest(joined, 8)}{_nesting(lines)}" if lines else ""


def _nesting(lines: list[CodeLine]) -> str:
    """Hash the depth of each statement, which neither a formatter nor moving them all changes."""
    indents, open_brackets, triple_quotes, is_continued = [], 0, 0, False
    for line in lines if any(line.indent for line in lines) else ():
        if open_brackets <= 0 and triple_quotes % 2 == 0 and not is_continued:
            indents.append(line.indent)
        triple_quotes += line.text.count(b'"""')
        open_brackets += sum(map(line.text.count, b"([{")) - sum(map(line.text.count, b")]}"))
        is_continued = line.text.endswith(b"\\")
    levels = sorted(set(indents))
    depths = str([levels.index(indent) for indent in indents])
    return f":{hashes.digest(depths.encode(), 4)}" if len(levels) > 1 else ""


def is_nested_otherwise(source: SourceText, start: int, end: int, wanted: str) -> bool:
    """Tell whether the lines have that `code_hash`, except for how their statements nest."""
    found = code_hash(code_lines(source, start, end))
    return found != wanted and found.split(":")[:2] == wanted.split(":")[:2]


def same_code(source: SourceText, pin: Pin, spot: Spot, wanted: str) -> tuple[int, int] | None:
    """Return the lines of a changed or lost pin, if its code still has that `code_hash`."""
    if spot.start and spot.end and code_hash(code_lines(source, spot.start, spot.end)) == wanted:
        return spot.start, spot.end
    # A changed first or last line can hide a pin, or shorten what is found of it.
    file = hashed_file_of(source)
    runs = [
        run for run in _find_code(source, wanted) if file.symbol(*file.span(*run)) == pin.symbol
    ]
    if len(runs) != 1 or pin.copies > 1 or file.scope(*file.span(*runs[0])) in pin.others.split():
        return None
    start, end = runs[0]
    around = source.outline.enclosing(start, end)
    has_grown = (
        pin.whole and around and code_hash(code_lines(source, around.start, around.end)) != wanted
    )
    is_elsewhere = spot.start and spot.end and (end < spot.start or spot.end < start)
    return None if has_grown or is_elsewhere else (start, end)


def _find_code(source: SourceText, wanted: str) -> list[tuple[int, int]]:
    """Return the first and last line of each run of code that has that `code_hash`."""
    if not (written := re.fullmatch(r"([1-9][0-9]{0,5}):[\w:]+", wanted)):
        return []
    if (key := (CodeLine, wanted)) not in source.derived:
        lines, size = code_lines(source), int(written[1])
        runs = (lines[first : first + size] for first in range(len(lines) - size + 1))
        source.derived[key] = [(r[0].number, r[-1].number) for r in runs if code_hash(r) == wanted]
    return list(source.derived[key])


def _without_comments(source: SourceText) -> bytes:
    """Return the text with its comments removed and every line still in its place."""
    text = to_bytes(unify_newlines(source.text))
    grammar = languages.grammar_for(source.path, source.text)
    if grammar is None:
        if source.path.lower().endswith(".sql"):
            text = re.sub(_AFTER_SQL, b"", text)
        return text if is_prose(source.path) else re.sub(_LIKELY_COMMENT, b"", text)
    from tree_sitter import Parser

    root = Parser(languages.load(grammar)[0]).parse(text).root_node
    kept, done = [], 0
    for found in _MAY_START_A_COMMENT.finditer(text):
        node = root.named_descendant_for_byte_range(*found.span())
        is_comment = node and "comment" in node.type and node.start_byte >= done
        if node and is_comment and not _INSTRUCTION.match(text, node.start_byte):
            around = node.parent
            if around and around.type == "jsx_expression" and around.named_child_count == 1:
                node = around  # JSX puts a comment in braces
            kept += [text[done : node.start_byte], _line_breaks(node.text or b"")]
            done = node.end_byte
    return b"".join([*kept, text[done:]])


def _line_breaks(text: bytes) -> bytes:
    return b"\n" * text.count(b"\n")
