"""The words that name a record's sections and fields, in the languages that we have met."""

import functools
import re

from daimon_ls.code.documents.markup.blocks import Block
from daimon_ls.code.documents.records.status_words import STATUS_WORD

LABEL_LEVEL = 7  # of a label that stands for a heading, such as a line in bold

_LABELS = {
    "status": "(?:current |decision |adr )?status|state|statut|état|estado|stato|статус"
    "|ステータス|状態|状态|상태",
    "date": "(?:decision )?date|date (?:of decision|decided|accepted)|decided(?: on)?|created"
    "|datum|fecha|data|дата|日付|日期",
    "decision": r"(?:(?:the|our|final|proposed|architectur\w+|design) )?d[eé]cisions?"
    r"(?: outcomes?| made| taken| summary| statement| (?:and|&) \w+)?|résultat de la décision"
    "|entscheidung(?:en|sergebnis)?|decisi[oó]n(?:es|e)?|decisão|besluit|beslissing|decyzja"
    "|beslut(?:ning)?|решение|決定(?:事項|内容)?|决定|决策|결정(?: ?사항)?",
    "outcome": "(?:the |chosen |proposed |selected )?(?:solution|option|approach)|outcome|choice"
    "|resolution|conclusions?|proposal|proposed changes?|recommendation"
    "|(?:solution|option|choix) (?:retenue?|choisie?)|(?:gewählte )?lösung|gewählte option|ergebnis"
    "|(?:solución|opción) (?:elegida|adoptada)|(?:solução|opção) (?:escolhida|adotada)",
    "summary": "summary|abstract|tl;?dr|what",
    "reason": "(?:decision )?rationale|reasons?|reasoning|justification|why|begründung"
    "|justificación|justificativa|理由|根拠|근거",
    "context": r"[ck]ontext\w*(?: and .{1,40}| & .{1,40}| et .{1,40}| und .{1,40})?|background"
    "|problem(?: statement)?|motivation|背景|コンテキスト",
    "consequences": "(?:positive |negative )?(?:cons[eé]quences?|konsequenzen|consecuencias"
    "|consequências)|implications|confirmation",
    "options": r"(?:\w+ )?(?:options|alternatives?)(?: (?:considered|rejected|envisagées))?"
    r"|(?:solutions|options) (?:envisagées|étudiées|proposées)|(?:\w+ )?(?:optionen|alternativen)"
    r"|(?:opciones|opções|alternativas)(?: consideradas)?|pros and cons.{0,30}",
    "links": r"links?|related(?: \w+)?|references|more information|see also|notes?|updates?",
    "metadata": "meta(?:data)?|(?:document )?info(?:rmation)?|deciders|authors?|change ?log",
    "title": "title",
    "files": "files",
}
_LABEL = re.compile("|".join(f"(?P<{name}>{words})" for name, words in _LABELS.items()))
_NUMBERS = re.compile(r"^[\W\d_]+|(?: #?\d+| ?[(（].*[)）])?[\W_]*$")
_FIELD = re.compile(
    r"((?:[^:：|(]|\([^()]{0,40}\)){2,45}?)\s*(?:::?|：|\||\s[-–—]\s)\s*(.*)", re.DOTALL
)
_BOLD_START = re.compile(r"(\*\*|__)([^*_:]{2,30})\1\s+(?![\s:|–—-])")
_UNDER_COLUMN_NAMES = re.compile(r"\|[-|: ]+")
_SECTIONS = ("status", "decision", "reason", "context", "consequences", "options")


@functools.lru_cache(maxsize=4096)
def label_of(words: str) -> str | None:
    """Return which section or field these words name, such as `decision`, or None."""
    found = _LABEL.fullmatch(_NUMBERS.sub("", words[:80].lower().replace("*", "")))
    return found.lastgroup if found else None


def field(line: str) -> tuple[str | None, str]:
    """Return the label and the value of a line such as `**Status:** Accepted`, or of a heading."""
    text = line.lstrip("|: ")
    if text.startswith("`"):  # a name in the code, such as `status`
        return None, ""
    if found := _FIELD.fullmatch(text):
        value = re.sub(r"^[*_]+(?:\s|$)", "", found[2]).strip(" |")
        is_bold_open = "**" in found[1] and value.count("**") % 2 == 1  # `**Status: Accepted**`
        return label_of(found[1]), value.replace("**", "", 1) if is_bold_open else value
    if (bold := _BOLD_START.match(text)) and (label := label_of(bold[2])) in ("status", "date"):
        return label, text[bold.end() :]
    return (label_of(text) if len(text) < 80 else None), ""


def with_labels_as_headings(blocks: list[Block]) -> list[Block]:
    """Turn each label that opens a section, in bold, bare or before a colon, into a heading."""
    found = []
    for block in map(_without_column_names, blocks):
        if block.kind in ("heading", "code"):
            found.append(block)
            continue
        kind = block.kind
        kept: list[str] = []
        for offset, line in enumerate(_table_as_fields(block.text.split("\n"))):
            label, value = field(line)
            if label and _opens_a_section(line, label, value):
                if kept:
                    found.append(Block(kind, "\n".join(kept), block.line))
                found.append(Block("heading", label, block.line + offset, LABEL_LEVEL))
                kind, kept = "paragraph", [value] if value else []
            else:
                kept.append(line)
        if kept:
            found.append(Block(kind, "\n".join(kept), block.line))
    return found


def _opens_a_section(line: str, label: str, value: str) -> bool:
    """Tell a label from a word at which a sentence was wrapped, and from a field of the header."""
    if label not in _SECTIONS or line.lstrip("*_|: ")[:1].islower():
        return False
    return label != "status" if value else not line.endswith(".")


def _without_column_names(block: Block) -> Block:
    """Return a table that lists several things without its first row, which is then no field."""
    lines = block.text.split("\n")
    if block.kind == "code" or len(lines) < 4 or not _UNDER_COLUMN_NAMES.fullmatch(lines[1]):
        return block
    label, value = field(lines[0])
    is_field = STATUS_WORD.search(value.lower()) or any(field(line)[0] for line in lines[2:])
    return block._replace(text="\n".join(lines[2:])) if label and not is_field else block


def _table_as_fields(lines: list[str]) -> list[str]:
    """Rewrite a table of one row, with labels above it, as one field on each line."""
    if not lines[0].startswith("|"):
        return lines
    if len(lines) == 2 and all(line.count("|") == 1 for line in lines):  # a row in AsciiDoc
        return [" ".join(lines)]
    if len(lines) != 3 or lines[1].strip("|-: "):
        return lines
    names, _, values = (line.strip("| ").split("|") for line in lines)
    is_header = any(label_of(name) in ("status", "date") for name in names)
    if not is_header or label_of(values[0]):
        return lines
    return [f"{name.strip()}: {value.strip()}" for name, value in zip(names, values, strict=False)]
