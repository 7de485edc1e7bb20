"""The parts of the Team view. The later parts leave out the notes that the earlier ones list."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from daimon_ls.lsp.commands.document_rows import documents_part
from daimon_ls.lsp.commands.inbox_rows import inbox
from daimon_ls.lsp.commands.note_json import for_client
from daimon_ls.lsp.protocol.action import Action
from daimon_ls.lsp.render import messages, titles
from daimon_ls.lsp.render.actions import adopting_from, settling
from daimon_ls.lsp.render.rows import count_with_above, group, row
from daimon_ls.lsp.session import sharing
from daimon_ls.lsp.session.checkout import Checkout
from daimon_ls.memory.change import touched
from daimon_ls.memory.change.own_changes import OwnChanges, own_changes
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import brief, overview, recall, review
from daimon_ls.memory.read.acts import closing
from daimon_ls.memory.read.review import ToReview
from daimon_ls.memory.teams.members import members
from daimon_ls.memory.write import quarantine
from daimon_ls.model import labels
from daimon_ls.model.briefs import Act, PersonBrief
from daimon_ls.model.errors import UserError
from daimon_ls.model.notes import QUESTIONS, Json, Note, NoteKey
from daimon_ls.model.order import relevance
from daimon_ls.model.printable import capital, plural
from daimon_ls.model.times import age

_MOST = 100  # in one section
_FEW = 12  # notes that are listed without folders, or that may push the next section down
_OPEN_AREAS = 40  # decisions up to which their folders start open


@dataclass(frozen=True)
class Sections:
    memory: Memory
    project: Checkout
    found: overview.Overview
    unsaved: list[str]
    listed: set[NoteKey] = field(default_factory=set)  # in the parts made so far

    def all(self) -> list[Json]:
        items, changes = review.review(self.memory), self._own_changes()
        rows = [
            *inbox(self.project, [item for item in items if item.why == "suggested"]),
            *self._for_you(),
            *self._needs_review([item for item in items if item.why != "suggested"], changes),
            *self._on_your_changes(changes),
            *self._decisions(),
            *self._questions(),
        ]
        folded = [*self._working(), *self._closed(), *self._quarantined()]
        has_notes = bool(rows or folded)
        rows += documents_part(self.memory, self.project, self.listed, is_open=not rows)
        rows += folded
        if self.project.documents and not has_notes:
            rows.insert(0, row("summary", labels.found_label(self.project.documents)))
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
        told = self._told_of()
        notes = (note for note in self._standing() if note.identity not in told)
        return len([*acts, *filter(self.found.is_new, notes)])

    def _told_of(self) -> set[NoteKey]:
        """Return the notes that the rows under For you show."""
        return {n.identity for act in self.found.for_you for n in (act.note, act.related) if n}

    def _unlisted(self, notes: Iterable[Note]) -> list[Note]:
        return [note for note in notes if note.identity not in self.listed]

    def _standing(self) -> list[Note]:
        return [note for block in self.found.people for note in block.notes if note.standing]

    def _action(self, role: str, label: str, action: Action) -> Json:
        return row(role, label, action.description, offer=action.as_json(self.project.uri("")))

    def _more(self, count: int, noun: str, command: str, **arguments: object) -> list[Json]:
        label = f"{plural(count, noun)}…"
        action = Action("more", label, command, arguments)
        return [self._action("more", label, action)] if count > 0 else []

    def _note(self, note: Note, why: str | None = None, first: Sequence[Action] = ()) -> Json:
        self.listed.add(note.identity)
        who = "you" if note.own and not note.agent else labels.byline(note)
        is_new = note.standing and self.found.is_new(note)
        more = {"note": for_client(self.project, note, first), "new": is_new}
        return row(
            note.kind,
            titles.labelled(note, why),
            " · ".join(filter(None, [who, labels.when(note)])),
            **more,
        )

    def _notes(self, notes: Iterable[Note]) -> list[Json]:
        return [self._note(note) for note in notes]

    def _act(self, act: Act) -> Json:
        found = row("act", titles.act(act), age(act.when), new=self.found.is_new_act(act))
        if act.what == "forgot":
            return found
        return found | {"note": for_client(self.project, recall.locate(self.memory, [act.note])[0])}

    def _for_you(self) -> list[Json]:
        acts = self.found.for_you
        self.listed.update(self._told_of())
        return group("forYou", "For you", list(map(self._act, acts)), len(acts))

    def _needs_review(self, items: list[ToReview], changes: OwnChanges) -> list[Json]:
        """List what needs review, but leave a note that the user's change made stale to that part.

        A note under For you is listed again, since only its row here says what it needs.
        """
        changed = {note.identity for note in (*changes.uncommitted, *changes.committed)}
        items = [one for one in items if one.why != "stale" or one.note.identity not in changed]
        rows = list(map(self._to_review, items[:_FEW]))
        rows += self._more(len(items) - _FEW, "more note", "review")
        if leavers := {item.note.owner for item in items if item.why == "ageing"}:
            adoptions = (adopting_from(one) for one in members(self.memory) if one.name in leavers)
            rows += [self._action("adopt", action.title, action) for action in adoptions]
        return group("review", "Needs review", rows, len(items))

    def _to_review(self, item: ToReview) -> Json:
        if not item.others:
            return self._note(item.note, titles.why_reviewed(item))
        rows = [self._note(note, first=settling(item, note)[:1]) for note in item.notes]
        keep_all = settling(item, item.note)[1].as_json(self.project.uri(""))
        return row(item.why, capital(item.reason), open=True, rows=rows, offers=[keep_all])

    def _own_changes(self) -> OwnChanges:
        try:
            return own_changes(self.memory, self.unsaved)
        except UserError:  # such as a folder that is not a repository
            return OwnChanges([], [], None)

    def _on_your_changes(self, changes: OwnChanges) -> list[Json]:
        """List every note that the changes touch, also one that is above: it must not be missed."""
        uncommitted, committed, trunk = changes
        rows = self._touched(uncommitted)
        count = f"{len(committed)} · since {trunk}"
        rows += group("branch", "Committed on this branch", self._touched(committed), count)
        return group("changes", "On your changes", rows, len(uncommitted) + len(committed))

    def _touched(self, notes: list[Note]) -> list[Json]:
        standing = [note for note in notes if not note.is_working]
        working = [note for note in notes if note.is_working]
        # Their lines are the old version's, and a click must lead to the code as it is.
        shown, folded = (
            self._notes(touched.placed_now(self.memory, some[:_MOST]))
            for some in (standing, working)
        )
        return shown + group("working", labels.WORKING, folded, len(working), is_open=False)

    def _decisions(self) -> list[Json]:
        every = [note for note in self._standing() if note.kind not in QUESTIONS]
        notes = self._unlisted(every)
        areas = brief.areas(notes)
        if len(notes) <= _FEW:
            rows = self._notes(note for some in areas.values() for note in some)
        else:
            is_open = len(notes) <= _OPEN_AREAS
            rows = [
                folder
                for area, some in areas.items()
                for folder in group("area", area, self._notes(some), len(some), is_open=is_open)
            ]
        more = sum(block.more - block.more_working for block in self.found.people)
        rows += self._more(more, "more standing note", "brief", standing=True)
        return group(
            "decisions",
            "Standing decisions",
            rows,
            count_with_above(len(notes) + more, len(every) - len(notes)),
        )

    def _questions(self) -> list[Json]:
        every = sorted((n for n in self._standing() if n.kind in QUESTIONS), key=relevance)
        notes = self._unlisted(every)
        count = count_with_above(len(notes), len(every) - len(notes))
        return group("questions", "Open questions", self._notes(notes), count)

    def _working(self) -> list[Json]:
        blocks = self.found.people
        count = sum(len(self._working_in(block)) + block.more_working for block in blocks)
        people = [one for block in blocks for one in self._person(block)]
        return group("working", labels.WORKING, people, count, is_open=False)

    def _working_in(self, block: PersonBrief) -> list[Note]:
        return self._unlisted(note for note in block.notes if not note.standing)

    def _person(self, block: PersonBrief) -> list[Json]:
        rows = self._notes(filter(None, [block.topic, *self._working_in(block)]))
        which = {"team": False} if block.own else {"authors": [block.author]}
        rows += self._more(block.more_working, "more working note", "brief", all=True, **which)
        about = f"you · {age(block.updated)}" if block.own else age(block.updated)
        return group("person", block.author, rows, about, is_open=False)

    def _closed(self) -> list[Json]:
        closed = self._unlisted(overview.recently_closed(self.memory))
        # The row of an answer shows its question too.
        closed = [n for n in closed if not (n.answer and n.answer.identity in self.listed)]
        notes = recall.locate(self.memory, closed[:_MOST])
        rows = self._notes(notes)
        for entry, note in zip(rows, notes, strict=True):
            if act := closing(self.memory.snapshot(), note):
                entry["description"] = titles.closing(act)
        return group("closed", "Recently closed", rows, len(notes), is_open=False)

    def _quarantined(self) -> list[Json]:
        """List the user's quarantines by their reasons, since the notes themselves are withheld."""
        rows = []
        for one in quarantine.records(self.memory):
            if one["state"] == "active":
                action = Action(
                    "release", "Release", "release", {"quarantine": one["quarantine_id"]}
                )
                actions = [action.as_json(self.project.uri(""))]
                rows.append(row("quarantine", one["reason"], one["kind"], offers=actions))
        return group("quarantined", "Quarantined by you", rows, len(rows), is_open=False)
