"""The rows of the Team view. All their texts are plain, and on one line."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from daimon_ls.lsp.commands.note_json import for_client
from daimon_ls.lsp.protocol.action import Action
from daimon_ls.lsp.render import messages, titles
from daimon_ls.lsp.session import sharing
from daimon_ls.lsp.session.checkout import Checkout
from daimon_ls.memory.change import touched
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import brief, overview, recall, review
from daimon_ls.memory.write import quarantine
from daimon_ls.model import labels
from daimon_ls.model.briefs import Act, PersonBrief
from daimon_ls.model.errors import UserError
from daimon_ls.model.notes import QUESTIONS, Json, Note
from daimon_ls.model.order import relevance
from daimon_ls.model.printable import capital, one_line, plural
from daimon_ls.model.times import age

_MOST = 100  # in one section
_FEW = 12  # notes that are listed without folders, or that may push the next section down
_OPEN_AREAS = 40  # decisions up to which their folders start open


def _row(role: str, label: str, description: str = "", **more: object) -> Json:
    texts = {"label": one_line(label, 500), "description": one_line(description)}
    return {"role": role, **texts, **more}


def _group(
    role: str, label: str, rows: list[Json], count: int | str, *, is_open: bool = True
) -> list[Json]:
    """Return a list of one row that holds those rows, or an empty list if there are none."""
    return [_row(role, label, str(count), open=is_open, rows=rows)] if rows else []


@dataclass(frozen=True)
class Sections:
    memory: Memory
    project: Checkout
    found: overview.Overview
    unsaved: list[str]

    def all(self) -> list[Json]:
        rows = [
            *self._for_you(),
            *self._needs_review(),
            *self._on_my_changes(),
            *self._decisions(),
            *self._questions(),
            *self._working(),
            *self._closed(),
            *self._quarantined(),
        ]
        obstacle = sharing.obstacle(self.memory)
        if obstacle and obstacle.remedy is messages.JOIN:
            join = self._action("join", "Join a team to share notes…", messages.JOIN)
            return [*rows, join] if rows else []
        if obstacle:
            label = f"{capital(obstacle.reason)}. {obstacle.remedy.title}"
            return [self._action("unshared", label, obstacle.remedy), *rows]
        return rows

    def count_new(self) -> int:
        """Count the new events and standing notes. Working notes are too many to count."""
        acts = filter(self.found.is_new_act, self.found.for_you)
        return len([*acts, *filter(self.found.is_new, self._standing())])

    def _standing(self) -> list[Note]:
        return [note for block in self.found.people for note in block.notes if note.standing]

    def _action(self, role: str, label: str, action: Action) -> Json:
        return _row(role, label, offer=action.as_json(self.project.uri("")))

    def _more(self, count: int, noun: str, command: str, **arguments: object) -> list[Json]:
        label = f"{plural(count, noun)}…"
        action = Action("more", label, command, arguments)
        return [self._action("more", label, action)] if count > 0 else []

    def _note(self, note: Note, why: str | None = None) -> Json:
        who = "you" if note.own and not note.agent else labels.byline(note)
        is_new = note.standing and self.found.is_new(note)
        more = {"note": for_client(self.project, note), "new": is_new}
        return _row(note.kind, titles.labelled(note, why), f"{who} · {age(note.true_at)}", **more)

    def _notes(self, notes: Iterable[Note]) -> list[Json]:
        return [self._note(note) for note in notes]

    def _act(self, act: Act) -> Json:
        row = _row("act", titles.act(act), age(act.when), new=self.found.is_new_act(act))
        if act.what == "forgot":
            return row
        return row | {"note": for_client(self.project, recall.locate(self.memory, [act.note])[0])}

    def _for_you(self) -> list[Json]:
        acts = self.found.for_you
        return _group("forYou", "For you", list(map(self._act, acts)), len(acts))

    def _needs_review(self) -> list[Json]:
        items = review.review(self.memory)
        rows = [self._note(item.note, titles.why_reviewed(item)) for item in items[:_FEW]]
        rows += self._more(len(items) - _FEW, "more note", "review")
        return _group("review", "Needs review", rows, len(items))

    def _on_my_changes(self) -> list[Json]:
        notes: list[Note] = []
        with suppress(UserError):  # such as a folder that is not a repository
            notes = touched.by_diff(self.memory, unsaved=self.unsaved)
        standing = [note for note in notes if note.standing]
        working = [note for note in notes if not note.standing]
        # Their lines are the old version's, and a click must lead to the code as it is.
        listed, folded = (recall.locate(self.memory, some[:_MOST]) for some in (standing, working))
        rows = self._notes(listed)
        rows += _group("working", labels.WORKING, self._notes(folded), len(working), is_open=False)
        return _group("changes", "Notes on my changes", rows, len(notes))

    def _decisions(self) -> list[Json]:
        notes = [note for note in self._standing() if note.kind not in QUESTIONS]
        areas = brief.areas(notes)
        if len(notes) <= _FEW:
            rows = self._notes(note for some in areas.values() for note in some)
        else:
            is_open = len(notes) <= _OPEN_AREAS
            rows = [
                group
                for area, some in areas.items()
                for group in _group("area", area, self._notes(some), len(some), is_open=is_open)
            ]
        more = sum(block.more - block.more_working for block in self.found.people)
        rows += self._more(more, "more standing note", "brief", standing=True)
        return _group("decisions", "Standing decisions", rows, len(notes) + more)

    def _questions(self) -> list[Json]:
        notes = sorted((n for n in self._standing() if n.kind in QUESTIONS), key=relevance)
        return _group("questions", "Open questions", self._notes(notes), len(notes))

    def _working(self) -> list[Json]:
        people = [row for block in self.found.people for row in self._person(block)]
        count = sum(len(_working_in(block)) + block.more_working for block in self.found.people)
        return _group("working", labels.WORKING, people, count, is_open=False)

    def _person(self, block: PersonBrief) -> list[Json]:
        rows = self._notes(filter(None, [block.topic, *_working_in(block)]))
        which = {"team": False} if block.own else {"authors": [block.author]}
        rows += self._more(block.more_working, "more working note", "brief", all=True, **which)
        about = f"you · {age(block.updated)}" if block.own else age(block.updated)
        return _group("person", block.author, rows, about, is_open=False)

    def _closed(self) -> list[Json]:
        notes = recall.locate(self.memory, overview.recently_closed(self.memory)[:_MOST])
        return _group("closed", "Recently closed", self._notes(notes), len(notes), is_open=False)

    def _quarantined(self) -> list[Json]:
        """List the user's quarantines by their reasons, since the notes themselves are withheld."""
        rows = []
        for one in quarantine.records(self.memory):
            if one["state"] == "active":
                action = Action(
                    "release", "Release", "release", {"quarantine": one["quarantine_id"]}
                )
                actions = [action.as_json(self.project.uri(""))]
                rows.append(_row("quarantine", one["reason"], one["kind"], offers=actions))
        return _group("quarantined", "Quarantined by you", rows, len(rows), is_open=False)


def _working_in(block: PersonBrief) -> list[Note]:
    return [note for note in block.notes if not note.standing]
