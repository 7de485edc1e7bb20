"""Chooses the few sentences of a record that state its decision, and those that give the reason."""

import itertools
import re
from collections.abc import Iterator, Mapping

from daimon_ls.code.documents.markup.blocks import Block, section
from daimon_ls.code.documents.markup.markdown import SHOWN_CHARACTERS, plain, shorten, summary
from daimon_ls.code.documents.records.labels import LABEL_LEVEL, field

Labels = Mapping[int, str | None]  # what each heading names, by its index among the blocks

_CHOSEN = re.compile(
    r"(?:Chosen|(?:Option|Solution) (?:choisie|retenue)|Gewählte|Opción elegida)\b"
    r'(?:"[^"]*"|[^"]){0,400}?'
    r"([,.]? (?:because|parce que?|car|weil|porque)\b[:,]?)"
)
_CAVEAT = re.compile(
    r"(?i)\W*(?:note that\b|(?:note|warning|caveat|update|nb)(?: \(.{0,30}\))?[\W\d]*[:\]])"
)
_METADATA = re.compile(r"\W{0,3}\w[\w ]{1,24}\W{0,2}:|\||!\[")
_OPTION = "(?:option|solution|alternative|approach) #?"
_POINTER = re.compile(rf"\b{_OPTION}(\d|[A-F])\b(?=\W*(?:$|[.,]))", re.IGNORECASE)
_WE_DECIDE = re.compile(r"\b[Ww]e(?:'ll| will| (?:have )?(?:decided|chose|agreed))\b")
_NOT_THE_DECISION = ("status", "reason", "consequences", "options", "context")
_MOST_SECTIONS = 6
_MOST_BLOCKS = 60


def decision_and_reason(blocks: list[Block], labels: Labels) -> tuple[str, str | None]:
    """Return the decision as short plain text, and the reason if the record gives one."""
    texts = (_sections_text(blocks, labels, label) for label in ("decision", "outcome", "summary"))
    decision = next(filter(None, texts), None) or _opening(blocks, labels)
    reason = None
    if chosen := _CHOSEN.match(decision):
        decision, reason = decision[: chosen.start(1)], decision[chosen.end() :].strip()
    reason = reason or _sections_text(blocks, labels, "reason")
    return _with_option_named(decision, blocks), reason or None


def _sections_text(blocks: list[Block], labels: Labels, label: str) -> str:
    """Return how the highest sections with this label start. A record may have several."""
    found = [at for at in labels if labels[at] == label]
    for level in sorted({blocks[at].level for at in found}):
        starts = [at for at in found if blocks[at].level == level][:_MOST_SECTIONS]
        if texts := [text for at in starts if (text := summary(_statement(blocks, at)))]:
            share = SHOWN_CHARACTERS // len(texts)
            return " ".join(shorten(text, share) for text in texts)
    return ""


def _statement(blocks: list[Block], at: int) -> Iterator[Block]:
    """Yield the blocks of a section, without opening caveats and subsections on other matters."""
    own_label, value = field(blocks[at].text)
    if value:
        yield Block("paragraph", value, blocks[at].line)
    below = list(itertools.islice(section(blocks, at), _MOST_BLOCKS))
    if blocks[at].level == LABEL_LEVEL and below and not below[0].text.endswith(":"):
        below[1:] = itertools.takewhile(lambda block: not _METADATA.match(block.text), below[1:])
    plain_start = list(
        itertools.dropwhile(lambda b: b.kind == "paragraph" and _CAVEAT.match(b.text), below)
    )
    has_started = is_skipping = False
    for block in plain_start or below:
        if block.kind == "heading":
            label, value = field(block.text)
            is_skipping = label in _NOT_THE_DECISION and label != own_label
            if is_skipping and has_started:
                return
            if label in (own_label, "outcome", "summary") and not value:
                continue
        is_field = block.kind != "heading" and field(block.text)[0] in ("status", "date")
        if not is_skipping and not is_field:
            has_started = has_started or block.kind != "heading"
            yield block


def _opening(blocks: list[Block], labels: Labels) -> str:
    """Return the first prose of a record that has no section for its decision."""
    prose: list[Block] = []
    label, is_metadata = None, False
    for at, block in enumerate(blocks):
        label = labels.get(at, label)
        belongs_to_a_field = is_metadata and block.kind in ("item", "code")
        if label in ("status", "date", "metadata", "title"):
            is_metadata = True
        elif not belongs_to_a_field:
            is_metadata = label is None and _METADATA.match(block.text) is not None
        if block.kind != "heading" and not is_metadata:
            prose.append(block)
    # Such a record often states its decision after the background.
    decided = (at for at, block in enumerate(prose) if _WE_DECIDE.search(block.text))
    return summary(prose[next(decided, 0) :])


def _with_option_named(decision: str, blocks: list[Block]) -> str:
    """Add the name of the option to a decision that only gives its number."""
    if not (pointer := _POINTER.search(decision[:100])):
        return decision
    start = re.compile(rf"\W*{_OPTION}{pointer[1]}\b[*_]*\s*[-:.)–—]\W*(?=\w)", re.IGNORECASE)
    for block in blocks:
        if block.kind != "code" and (found := start.match(block.text[:200])):
            name = shorten(plain(block.text[found.end() :].partition("\n")[0]).strip("*"), 100)
            if name[:20] not in decision:
                return f"{decision[: pointer.end()]} ({name}){decision[pointer.end() :]}"
    return decision
