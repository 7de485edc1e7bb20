"""Untrusted text as Markdown for a forge, where it must link, notify and command nothing.

A forge finds mentions and references after it has removed the backslashes, so those are written as
code. The results are not meant for the cells of a table, where a `|` ends even code.
"""

import re

from daimon_ls.model import markdown
from daimon_ls.model.printable import one_line, visible

_LINKED_BY_A_FORGE = r"""
      (?: [a-z]{0,20} :// | www\. ) (?: [^\s`<>]* [^\s`<>.,;:!?)"'] )?
    | (?<![\w.+-]) [\w.+-]* @ [\w./+-]* \w      # a person, a group or a mail address
    | @ [\w-]+
    | [#!] \w+ | [%&$^~] \d+                    # an issue, a merge request, a milestone and so on
    | [%~] (?: [^\W\d]\w* | "[^"`]+" )  # a milestone or a label by its name
    | GH-\d+
    | (?<![^\W_]) (?=[a-f]{0,40}\d) [0-9a-f]{7,40} (?![^\W_])  # a commit
    | : [a-z+] [\w+-]* : (?! \w | :\w )         # an emoji
"""
_FLAGS = re.VERBOSE | re.IGNORECASE
_AS_CODE = re.compile(f"((?: {markdown.CODE_SPAN} | {_LINKED_BY_A_FORGE} )+)", _FLAGS)
# GitLab runs a line that starts with a slash, and takes `{+ +}` for a difference.
_SYNTAX = re.compile(markdown.SYNTAX + r"| ^/ | \{ (?=[+-]) | (?<=\d) [.)] (?=\s|$)", _FLAGS)
_LOG_COMMAND = re.compile(r"(?<=##)(?=\w*\[)")  # CI runners obey it anywhere in a line of a log


def inline(text: str, width: int | None = None) -> str:
    """Return the text on one line, cut to `width` characters before it is escaped."""
    parts = _AS_CODE.split(one_line(text, width))
    parts[::2] = [_SYNTAX.sub(r"\\\g<0>", part) for part in parts[::2]]
    parts[1::2] = [code(part.replace("`", "")) for part in parts[1::2]]
    return "".join(parts)


def paragraph(text: str, indent: str = "") -> str:
    """Return the text as one paragraph that keeps its line breaks. Later lines get `indent`."""
    lines = (inline(line) for line in visible(text).split("\n") if line.strip())
    return (markdown.BREAK + indent).join(lines)


def code(text: str) -> str:
    """Return a path or a name as a code span."""
    return _LOG_COMMAND.sub("\u2060", markdown.code(text))
