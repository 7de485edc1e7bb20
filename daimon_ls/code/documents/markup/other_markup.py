"""Small readers for reStructuredText and AsciiDoc. They run no directive and include no file."""

import re
from collections.abc import Callable

from daimon_ls.code.documents.markup.blocks import Block

_ITEM = re.compile(r"(?:[-+•]|\*{1,5}|\.{1,5}|#\.|\d{1,3}[.)])\s+")
_UNDERLINE = re.compile(r"""([-=~^"'`#*+_.:])\1{2,}""")
_RST_NOTICE = re.compile(r"\.\. (?:note|warning|attention|important|caution|admonition)::", re.I)
_RST_LINK = re.compile(r"(?::[\w:]{1,20}:)?`([^`<>]{1,200})<([^`<>\s]{1,300})>`_{0,2}")
_RST_REFERENCE = re.compile(r":(?:doc|ref):`([^`]{1,200})`|(?<!`)`([^`]{1,200})`__?(?!\w)")
_RST_ROLE = re.compile(r":[\w:]{1,20}:`~?")
_ADOC_HEADING = re.compile(r"(={1,6}|#{1,6})\s+(.+)")
_ADOC_VERBATIM = re.compile(r"-{4,}|\.{4,}|\+{4,}|/{4,}|```")
_ADOC_ATTRIBUTE = re.compile(r":([\w!-]{1,60}):(?:\s+(.*))?")
_ADOC_NOT_TEXT = re.compile(r"\[.*\]|\w+::\S*\[.*\]|={4,}|\*{4,}|_{4,}|--|\+|\|===|'''|<<<")
_ADOC_LINK = re.compile(r"(?:link:|xref:|(?=https?://))([^\s\[\]]{1,300})\[([^\[\]]{0,200})\]")
_ADOC_REFERENCE = re.compile(r"<<([^,<>]{1,200}),?([^<>]{0,200})>>")


class _Paragraphs:
    """Joins lines into paragraphs and list items."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.is_open = False

    def add(self, text: str, line: int) -> None:
        """Add a line of text. An empty one ends the paragraph."""
        if item := _ITEM.match(text):
            self.blocks.append(Block("item", text[item.end() :], line))
        elif text and self.is_open:
            self.blocks[-1] = self.blocks[-1]._replace(text=f"{self.blocks[-1].text}\n{text}")
        elif text:
            self.blocks.append(Block("paragraph", text, line))
        self.is_open = bool(text)

    def add_block(self, block: Block) -> None:
        self.blocks.append(block)
        self.is_open = False

    def finish(self, to_markdown: Callable[[str], str]) -> list[Block]:
        """Return the blocks, with their inline markup rewritten."""
        return [
            b if b.kind == "code" else b._replace(text=to_markdown(b.text)) for b in self.blocks
        ]


def read_restructured_text(lines: list[str]) -> list[Block]:
    """Return the blocks of a reStructuredText file."""
    found = _Paragraphs()
    styles: list[tuple[str, bool]] = []  # the kinds of heading, in the order of their first use
    at = 0
    while at < len(lines):
        line, text = lines[at], lines[at].strip()
        at += 1
        if _UNDERLINE.fullmatch(text):
            found.add("", at)
        elif text and at < len(lines) and _UNDERLINE.fullmatch(lines[at].rstrip()):
            style = lines[at][0], at > 1 and lines[at - 2].rstrip() == lines[at].rstrip()
            if style not in styles:
                styles.append(style)
            found.add_block(Block("heading", text, at, min(styles.index(style) + 1, 6)))
        elif notice := _RST_NOTICE.match(text):
            found.add("", at)
            found.add(f"Note: {text[notice.end() :].strip()}", at)
        elif (is_directive := f"{text} ".startswith(".. ")) or text.endswith("::"):
            found.add("" if is_directive else text[:-1].removeprefix(":"), at)
            start, margin = at, len(line) - len(line.lstrip())
            while at < len(lines) and not lines[at][: margin + 1].strip():
                at += 1
            if not is_directive or text.startswith(".. code"):
                found.add_block(Block("code", "\n".join(lines[start:at]).strip(), start + 1))
        else:
            found.add(text, at)
    return found.finish(_restructured_inline)


def _restructured_inline(text: str) -> str:
    text = _RST_LINK.sub(lambda link: f"[{link[1].strip()}]({link[2]})", text)
    text = _RST_REFERENCE.sub(lambda link: f"[{link[1] or link[2]}](<{link[1] or link[2]}>)", text)
    return _RST_ROLE.sub("`", text).replace("``", "`")


def read_asciidoc(lines: list[str]) -> tuple[dict[str, str], list[Block]]:
    """Return the attributes and the blocks of an AsciiDoc file."""
    attributes: dict[str, str] = {}
    found = _Paragraphs()
    at = 0
    while at < len(lines):
        text = lines[at].strip()
        at += 1
        if fence := _ADOC_VERBATIM.fullmatch(text[:3] if text.startswith("```") else text):
            start = at
            while at < len(lines) and lines[at].strip() != fence[0]:
                at += 1
            if text[0] != "/":
                found.add_block(Block("code", "\n".join(lines[start:at]), start))
            at += 1
        elif heading := _ADOC_HEADING.fullmatch(text):
            found.add_block(Block("heading", heading[2].rstrip("= "), at, len(heading[1])))
        elif attribute := _ADOC_ATTRIBUTE.fullmatch(text):
            attributes[re.sub("[-_]", "", attribute[1].lower())] = attribute[2] or ""
        elif not text.startswith("//"):
            found.add("" if _ADOC_NOT_TEXT.fullmatch(text) else text.removesuffix(" +"), at)

    def to_markdown(text: str) -> str:
        text = re.sub(r"\{(\w{1,60})\}", lambda name: attributes.get(name[1], name[0])[:200], text)
        for link in (_ADOC_LINK, _ADOC_REFERENCE):
            text = link.sub(lambda one: f"[{one[2].strip() or one[1]}]({one[1]})", text)
        return text

    return attributes, found.finish(to_markdown)
