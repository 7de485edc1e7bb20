"""Notes in a hover: short, and as Markdown or plain text."""

from typing import NamedTuple

from daimon_ls.lsp.render.notes import NAME_WIDTH, facts
from daimon_ls.memory.read.hover import Hover
from daimon_ls.model import labels, scope_labels
from daimon_ls.model import markdown as md
from daimon_ls.model.briefs import PersonBrief
from daimon_ls.model.notes import Note
from daimon_ls.model.printable import capital, one_line, plural
from daimon_ls.model.times import age

_HOVER_NOTES = 3
_FACT_WIDTH = 100


class _Limits(NamedTuple):
    text: int
    details: int  # for a reason, an answer or a reply, each on a line of its own
    detail_lines: int


# By the number of notes. VS Code's hover has twelve lines of about 90 characters.
_LIMITS = {1: _Limits(400, 240, 3), 2: _Limits(190, 70, 2), 3: _Limits(105, 70, 1)}


class Hovers:
    """Renders hovers as Markdown, or as plain text for a client that shows nothing else."""

    def __init__(self, markdown: bool) -> None:
        self._text = md.inline if markdown else one_line
        self._bold = "**{}**".format if markdown else str
        self._break = md.BREAK if markdown else "\n"
        self._italic = ("*{}*" if markdown else "  {}").format
        self._rule = "\n\n---\n\n" if markdown else "\n\n"

    def notes(self, found: Hover) -> str:
        notes = found.notes[:_HOVER_NOTES]
        shown = [self._note(note, _LIMITS[len(notes)]) for note in notes]
        if rest := len(found.notes) + found.unlisted - len(shown):
            over = "over " if found.capped else ""
            shown[-1] += f"{self._break}… and {over}{plural(rest, 'more note')}"
        return self._rule.join(shown)

    def _note(self, note: Note, limits: _Limits) -> str:
        details = list(filter(None, [labels.counterpart(note)]))
        details += filter(None, [labels.excerpt(note, one_line(note.text, limits.text))])
        details += [("because", note.because)] if note.because else []
        if scope := scope_labels.scope_label(note):
            details.append(("applies to", scope))
        if (last := note.thread[-1] if note.thread else None) and last != note.answer:
            details.append((f"↳ {labels.byline(last)}", last.text))
        lines = [
            self._italic(
                f"{self._text(capital(name), NAME_WIDTH)}: {self._text(text, limits.details)}"
            )
            for name, text in details[: limits.detail_lines]
        ]
        about = (self._text(fact, _FACT_WIDTH) for fact in (labels.byline(note), *facts(note)))
        return self._break.join(
            [f"{self._statement(note, limits.text)} — {' · '.join(about)}", *lines]
        )

    def _statement(self, note: Note, width: int) -> str:
        kind = self._bold(labels.kind_label(note).capitalize())
        return f"{kind}: {self._text(labels.short_text(note), width)}"

    def _in_list(self, note: Note) -> str:
        pair = labels.counterpart(note) if note.answers else None
        asked = f" (to: {self._text(pair[1], 100)})" if pair else ""
        return self._statement(note, 160) + asked + (" (agent)" if note.agent else "")

    def person(self, block: PersonBrief) -> str:
        head = f"{self._bold(self._text(block.author, NAME_WIDTH))} · {age(block.updated)}"
        if block.topic:
            head += f"{self._break}Topic: {self._text(block.topic.text, 160)}"
        shown = block.notes[:5]
        lines = [self._in_list(note) for note in shown]
        if more := block.more + len(block.notes) - len(shown):
            lines.append(f"… and {plural(more, 'more note')}")
        return "\n\n".join([head, "\n".join(f"- {line}" for line in lines)]).rstrip()
