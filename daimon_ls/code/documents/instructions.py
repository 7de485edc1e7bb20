"""Reads a file of rules or instructions: as one rule if it has a scope, or else as passages."""

import posixpath
import re
from collections.abc import Iterator

from daimon_ls.code.documents import scopes
from daimon_ls.code.documents.document import DocumentText
from daimon_ls.code.documents.entries import Entry, Found
from daimon_ls.code.documents.markup import front_matter
from daimon_ls.code.documents.markup.blocks import Block
from daimon_ls.code.documents.markup.markdown import plain, shorten, summary
from daimon_ls.code.documents.mentioned import mentioned
from daimon_ls.code.documents.places import Place
from daimon_ls.code.text.hashes import digest
from daimon_ls.code.text.lines import to_bytes

_SCOPE_FIELDS = {"cursor": "globs", "copilot": "applyto", "claude": "paths"}
_IMPORT = re.compile(r"(?<!\S)@([\w./-]{1,200}\.mdc?)\b")
# Where git cannot make links, it writes the target's path as the file's text.
_LINK_AS_TEXT = re.compile(r"@?([\w./-]{1,200}\.mdc?)")
_POINTER = re.compile(
    r"(?i)(?:please )?(?:see|read|refer to|follow)\b[^.!]{0,80}(?:AGENTS|CLAUDE)\.md"
    r"(?:[^.!]|\.(?=\S)){0,120}\.?"
)
_NAMES_ITS_SOURCE = re.compile(
    r"(?is)\W*(?:do not edit\W+)?(?:this file (?:is|was) )?"
    r"(?:source:|(?:auto-?|automatically )?(?:generated|synced|copied) (?:from|by)\b)"
    r".{0,100}\.mdc?\b.{0,100}"
)
_FILE_NAME = re.compile(r"(?i)(?:agents|claude|gemini)(?:\.md)?")


def read_instructions(
    path: str, place: Place, lines: list[str], fields: dict[str, str], blocks: list[Block]
) -> list[Found]:
    """Return the file's rule or passages. One that only points to another file has none."""
    blocks = _without_source_notice([block for block in blocks if not _is_imports(block)])
    prose = [block.text for block in blocks if block.kind != "heading"]
    if len(prose) == 1 and _POINTER.fullmatch(plain(prose[0])):
        return []
    description = front_matter.scalar(fields.get("description", ""))
    if not (scope := _scope(place, fields)):
        return list(_passages(path, place, lines, blocks))
    if not description and all(block.kind == "heading" for block in blocks):
        return []
    heading = plain(blocks[0].text) if blocks and blocks[0].kind == "heading" else ""
    own_title = "" if _FILE_NAME.fullmatch(heading) else heading
    title = own_title or shorten(description, 100) or _title_from_path(path, place)
    opening = summary(blocks[1:] if heading else blocks) or description
    names = (_copy_key(place, blocks) if blocks else path,)
    entry = Entry(1, len(lines), "rule", title, scope=scope, hosts=place.hosts, names=names)
    return [(entry, DocumentText(opening, None, "\n".join(lines), mentioned(path, [], blocks)))]


def imports(path: str, place: Place, blocks: list[Block]) -> tuple[str, ...]:
    """Return the files that the host loads along with this one. We read none because of that."""
    named = []
    for block in blocks:
        if len(blocks) == 1 and (link := _LINK_AS_TEXT.fullmatch(block.text)):
            named.append(link[1])
        elif block.kind != "code" and not {"claude", "gemini"}.isdisjoint(place.hosts):
            named += _IMPORT.findall(block.text)
    folder = posixpath.dirname(path)
    return tuple(posixpath.normpath(posixpath.join(folder, name)) for name in named[:100])


def _without_source_notice(blocks: list[Block]) -> list[Block]:
    """Drop the paragraph in which a generated copy names its source, and a title added with it."""
    at = 1 if blocks and blocks[0].kind == "heading" else 0
    if len(blocks) < at + 2 or not _NAMES_ITS_SOURCE.fullmatch(blocks[at].text):
        return blocks
    rest = blocks[at + 1 :]
    has_own_title = rest[0].kind == "heading" and rest[0].level == 1
    return rest if has_own_title else blocks[:at] + rest


def _is_imports(block: Block) -> bool:
    return block.kind == "paragraph" and all(map(_LINK_AS_TEXT.fullmatch, block.text.split("\n")))


def _scope(place: Place, fields: dict[str, str]) -> tuple[str, ...]:
    """Return the files to which the host attaches the rule, or nothing if that is all or none."""
    whole_folder = (scopes.below(place.base),)
    is_always = front_matter.scalar(fields.get("alwaysapply", "")).lower() == "true"
    if place.role == "instructions" or (place.role == "cursor" and is_always):
        scope: tuple[str, ...] = whole_folder
    else:
        written = fields.get(_SCOPE_FIELDS[place.role], "")
        scope = scopes.normalise(written, place.base, any_depth=place.role == "cursor")
        if not scope and place.role == "claude":
            scope = whole_folder
    return () if scopes.is_everywhere(scope) else scope


def _passages(path: str, place: Place, lines: list[str], blocks: list[Block]) -> Iterator[Found]:
    """Yield each section that has text of its own."""
    starts = [at for at, block in enumerate(blocks) if at == 0 or block.kind == "heading"]
    whole_file = _copy_key(place, blocks)
    for start, end in zip(starts, [*starts[1:], len(blocks)], strict=False):
        first, own = blocks[start], blocks[start:end]
        has_heading = first.kind == "heading"
        if not (below := own[1:] if has_heading else own):
            continue
        last_line = blocks[end].line - 1 if end < len(blocks) else len(lines)
        body = "\n".join(lines[first.line - 1 : last_line]).rstrip()
        title = (plain(first.text) if has_heading else "") or _title_from_path(path, place)
        entry = Entry(
            first.line,
            first.line + body.count("\n"),
            "passage",
            title,
            hosts=place.hosts,
            names=(_copy_key(place, own), whole_file),
        )
        opening = summary(below) or shorten(" ".join(below[0].text[:1000].split()), 300)
        yield entry, DocumentText(opening, None, body, mentioned(path, [], own))


def _copy_key(place: Place, blocks: list[Block]) -> str:
    """Return a hash that is the same for the same words in another file of the same folder."""
    words = " ".join(block.text for block in blocks if not _FILE_NAME.fullmatch(block.text)).split()
    return digest(to_bytes(" ".join([place.base, *words])), 16)


def _title_from_path(path: str, place: Place) -> str:
    name = posixpath.basename(path)
    if place.role == "instructions":
        return f"Instructions for {place.base}" if place.base else name
    return re.sub("[-_]+", " ", name.partition(".")[0]).capitalize() or name
