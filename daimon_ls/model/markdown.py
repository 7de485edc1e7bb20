"""Untrusted text as Markdown that shows what was typed, and fetches and runs nothing.

Only what could be syntax is escaped, because terminal editors show the backslashes.
"""

import re

from daimon_ls.model.printable import one_line, visible

CODE_SPAN = r"(?<!`)`[^`\s](?:[^`]*[^`\s])?`(?!`)"
SYNTAX = r"""
      [\\`*\[\]<~|$]
    | (?<![^\W_]) _ | _ (?![^\W_])      # inside a word it is not emphasis
    | & (?= \#? \w+ ; )
    | : (?= // ) | (?<= www ) \.        # a bare link could swallow a code span's backtick
    | ^ [#>+=:-] | \# $
"""
# What the user wrote as code stays code, which is inert.
_CODE_OR_SYNTAX = re.compile(f"(?P<code>{CODE_SPAN}) | {SYNTAX}", re.VERBOSE | re.IGNORECASE)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
BREAK = "  \n"


def _escape(line: str) -> str:
    escaped = _CODE_OR_SYNTAX.sub(lambda match: match["code"] or f"\\{match[0]}", line)
    return _LIST_NUMBER.sub(r"\1\\\2", escaped)


def inline(text: str, width: int | None = None) -> str:
    return _escape(one_line(text, width))


def paragraph(text: str) -> str:
    """Escape the whole text as one paragraph that keeps its line breaks."""
    return BREAK.join(inline(line) for line in visible(text).split("\n") if line.strip())


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def code(text: str) -> str:
    line = one_line(text)
    fence = _fence(line, 1)
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"


def code_block(text: str) -> str:
    fence = _fence(text, 3)
    return f"{fence}text\n{visible(text)}\n{fence}"


def link(label: str, target: str) -> str:
    """Return a Markdown link. `target` must already be percent-encoded."""
    return f"[{inline(label)}]({target})"
