"""The one definition of a note's state. It uses no database, clock, file or setting.

The order in which the events are given does not matter.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from typing import Any, NamedTuple, Protocol, TypeVar

from daimon_ls.model import revisions
from daimon_ls.model.events import (
    Adopted,
    AuthorWrote,
    Confirmed,
    Edited,
    Event,
    Linked,
    Overlooked,
    QuestionReopened,
    Reopened,
    Replaced,
    ReplacedAgain,
    Replied,
    Resolved,
    Stated,
    Unconfirmed,
    Undid,
    Unrecorded,
)
from daimon_ls.model.formats.confirmations import paths_digest, pin_digest, reason_digest
from daimon_ls.model.formats.ledger_folds import state_after
from daimon_ls.model.notes import QUESTIONS, Adoption, Confirmation, Conflict, NoteKey, State
from daimon_ls.model.revisions import Revision

E = TypeVar("E", bound=Event)
R = TypeVar("R", Resolved, Reopened)

_FROM_CHECKPOINTS = {Stated, AuthorWrote, Overlooked, Linked}  # the others are acts on the note


class Closing(NamedTuple):
    """How a note came to be other than open."""

    state: State
    by: str | None = None
    at: float = 0.0
    by_agent: bool = False
    successor: str | None = None  # the id of the note that took its place
    successor_key: NoteKey | None = None


class NoteState(NamedTuple):
    revision: Revision
    first_seen: float
    edited: float  # when it was last edited, or 0
    standing: bool
    current: bool  # no later checkpoint that knew it has left it out
    closing: Closing | None
    renewed: float  # retention counts from here
    last_event: float  # a new event must be dated after this, whatever the clock says
    reopened: Reopened | None = None  # the last time that somebody reopened it
    confirmations: tuple[Confirmation, ...] = ()  # oldest first
    adoptions: tuple[Adoption, ...] = ()  # oldest first; the last is by its owner
    to: tuple[str, ...] = ()  # the teammates whom it is addressed to
    rivals: tuple[NoteKey, ...] = ()  # two or more notes that replaced it unaware of each other
    moves: tuple[tuple[int, Confirmed], ...] = ()  # each confirmation that moved it, and its place
    thread: tuple[tuple[NoteKey, str], ...] = ()  # each note under it, and its role
    conflicts: tuple[Conflict, ...] = ()

    def has_aged_out(self, oldest: float) -> bool:
        """Tell whether retention hides it. An open standing note waits for a person instead."""
        return self.renewed < oldest and not (self.standing and self.closing is None)


class _ByType(Protocol):
    def __getitem__(self, event_type: type[E], /) -> Sequence[E]: ...

    def keys(self) -> Set[type]: ...


def _by_type(events: Iterable[Event]) -> _ByType:
    found: defaultdict[Any, list[Any]] = defaultdict(list)
    for event in events:
        found[type(event)].append(event)
    return found


def fold(events: Iterable[Event]) -> NoteState:
    """Return the state of the note that these events happened to. One must be a `Stated`."""
    of = _by_type(events)
    copies = of[Stated]
    if len(copies) == len(of[AuthorWrote]) == 1 and of.keys() <= _FROM_CHECKPOINTS:
        return _without_acts(copies[0], of[AuthorWrote][0], of)
    revision = revisions.present(copies, of[Edited])
    kind, item_id = revision.copy.kind, revision.copy.item_id
    present = [copy for copy in copies if copy.item_id == item_id]
    confirmed = _not_taken_back(of[Confirmed], of[Unconfirmed])
    confirmations = tuple(
        one.confirmation._replace(of_earlier_text=not _is_of(one, revision)) for one in confirmed
    )
    is_typed = kind != "topic" and any(copy.typed for copy in copies)
    is_persons = is_typed or any(not one.of_earlier_text for one in confirmations)
    standing = is_persons and not revision.copy.is_reply
    current = is_current(present)
    author = max(of[AuthorWrote], key=lambda last: last.order, default=AuthorWrote(0, 0, item_id))

    # Of a teammate's notes, only a question is anybody's to resolve or reopen unasked.
    reopenings = (one for one in _not_undone(of, Reopened) if one.is_binding or kind in QUESTIONS)
    reopened = max(reopenings, default=None)
    since = reopened.at if reopened else 0.0
    adopted = _adoptions(of[Adopted], of[Unconfirmed])
    owner = adopted[-1] if adopted else None
    links = [
        link._replace(by_author=True) if owner and link.note.person == owner.person else link
        for link in of[Replaced]
    ]
    replacements = _replacements(links, of[Linked], kind, is_persons, since)
    closing = (
        _resolution(_not_undone(of, Resolved), kind, item_id, since)
        or (_closing_by(replacements[0]) if replacements else None)
        or _withdrawal(of[QuestionReopened], of[Linked], since)
    )
    if closing is None:
        is_kept = current or standing or bool(of[Overlooked]) or since > author.order
        is_kept = is_kept or any(copy.never_lapses for copy in present)
        closing = _left_behind(revision.copy, author, is_kept)

    last_confirmed = max((one.when for one in confirmations), default=0.0)
    # A standing note is as recent as its owner's last checkpoint, or the last act that kept or
    # closed it.
    renewals = [last_confirmed, *(copy.created for copy in copies)]
    if is_persons:
        renewals += [author.created, closing.at if closing else 0.0]
    if owner:
        renewals += [owner.adoption.when, owner.last_wrote]
    return NoteState(
        revision,
        min(copy.first_seen for copy in copies),
        max((edit.at for edit in of[Edited]), default=0.0),
        standing,
        current,
        closing,
        max(renewals),
        _last_event(of, author.order if closing and closing.state == "lapsed" else 0.0),
        reopened,
        confirmations,
        tuple(one.adoption for one in adopted),
        _addressees(of[Linked]),
        _rivals(replacements, of[ReplacedAgain]),
        _moves(confirmed, revision),
        _thread(of[Replied], links, closing, standing, since),
        tuple(one for one in revision.conflicts if one.when > last_confirmed),
    )


def _without_acts(copy: Stated, author: AuthorWrote, of: _ByType) -> NoteState:
    """Return what `fold` would for one copy that nobody has acted on, as most notes are, sooner."""
    is_typed = copy.typed and copy.kind != "topic"
    standing = is_typed and not copy.is_reply
    is_kept = copy.is_latest or standing or bool(of[Overlooked]) or copy.never_lapses
    closing = _left_behind(copy, author, is_kept)
    renewed = max(0.0, copy.created, author.created if is_typed else 0.0)
    last_event = author.order if closing and closing.state == "lapsed" else 0.0
    head = revisions.present([copy], ()), copy.first_seen, 0.0, standing, copy.is_latest, closing
    if not (links := of[Linked]):
        return NoteState(*head, renewed, last_event)
    last_event = max(last_event, *(link.at for link in links))
    return NoteState(*head, renewed, last_event, to=_addressees(links))


def _addressees(links: Sequence[Linked]) -> tuple[str, ...]:
    return tuple(sorted({link.target for link in links if link.link_type == "to"}))


def _left_behind(copy: Stated, author: AuthorWrote, is_kept: bool) -> Closing | None:
    """Return how later checkpoints closed the note: by a new topic, or by dropping a question."""
    if copy.kind == "topic" and author.topic_id != copy.item_id:
        return Closing("superseded")
    return Closing("lapsed") if copy.kind in QUESTIONS and not is_kept else None


def is_unrecorded(events: Iterable[Event]) -> bool:
    """Tell whether the note's author undid recording it, so that nobody is shown it.

    An earlier version shows such a note as retired, and a teammate may reopen it there.
    """
    of = _by_type(events)
    reopened = max((one.at for one in _not_undone(of, Reopened) if one.is_binding), default=0.0)
    return any(one.at > reopened for one in of[Unrecorded])


def _not_undone(of: _ByType, row_type: type[R]) -> list[R]:
    if not of[row_type]:
        return []
    undone = {(one.by, one.row_at) for one in of[Undid]}
    return [row for row in of[row_type] if (row.by, row.at) not in undone]


def is_current(copies: Sequence[Stated]) -> bool:
    """Tell whether the last checkpoint that holds this text is still its author's latest."""
    if len(copies) == 1:
        return copies[0].is_latest
    last = max(copy.held for copy in copies)
    return all(copy.is_latest for copy in copies if copy.held == last)


def may_supersede(kind: str, standing: bool, *, by_author: bool, by_agent: bool) -> bool:
    """Tell whether a new note can close one of that kind.

    No agent closes a standing note. Of a teammate's notes, a person can replace only a decision.
    """
    return not standing if by_agent else by_author or kind == "decision"


def _is_of(confirmed: Confirmed, revision: Revision) -> bool:
    """Tell whether the note still has the words and the reason that were confirmed."""
    has_new_reason = revision.because and confirmed.reason not in (
        None,
        reason_digest(revision.because),
    )
    return confirmed.item_id == revision.copy.item_id and not has_new_reason


def _only_proposes(link: Replaced) -> bool:
    """Tell whether the link is too weak to close a person's note."""
    return link.by_agent or not (link.typed or link.by_author)


def _not_taken_back(
    confirmed: Sequence[Confirmed], undone: Sequence[Unconfirmed]
) -> list[Confirmed]:
    """Return the confirmations that stand, oldest first. One can be in several ledgers."""
    if not confirmed:
        return []
    # A sidecar's row names an earlier text where the confirmed one was never shared.
    in_order = sorted(
        confirmed, key=lambda c: (c.confirmation.when, c.confirmation.event_id, c.item_id)
    )
    distinct = {one.confirmation.event_id: one for one in in_order}
    taken_back = {one.event_id for one in undone}
    return [one for event_id, one in distinct.items() if event_id not in taken_back]


def _adoptions(adopted: Sequence[Adopted], undone: Sequence[Unconfirmed]) -> list[Adopted]:
    """Return the adoptions that stand, oldest first. One can be in several ledgers."""
    if not adopted:
        return []
    taken_back = {one.event_id for one in undone}
    standing = {one for one in adopted if one.adoption.event_id not in taken_back}
    return sorted(standing, key=lambda one: (one.adoption.when, one))


def _resolution(rows: Sequence[Resolved], kind: str, item_id: str, since: float) -> Closing | None:
    """Return the last ledger row that closes the note, if it came after any reopening."""
    if not rows:
        return None
    counted = [
        row
        for row in rows
        if row.at > since and (row.is_binding or kind in QUESTIONS)
        # daimon records an edit as superseding the earlier text.
        if row.item_id == item_id or state_after(row.status) != "superseded"
    ]
    if not counted:
        return None
    last = max(counted, key=lambda row: (row.at, row.by, row.status))
    return Closing(state_after(last.status), last.by, last.at)


def _replacements(
    links: Sequence[Replaced], own_links: Sequence[Linked], kind: str, standing: bool, since: float
) -> list[Replaced]:
    """Return the links that supersede the note since any reopening and are not reversed."""
    counted = []
    for link in sorted(links, key=_link_order):
        allowed = may_supersede(kind, standing, by_author=link.by_author, by_agent=link.by_agent)
        allowed = allowed and not (standing and _only_proposes(link))
        is_reversed = any(
            back.link_type == "supersedes" and back.target in link.names and back.at > link.at
            for back in own_links
        )
        if allowed and link.at > since and not is_reversed:
            counted.append(link)
    return counted


def _closing_by(link: Replaced) -> Closing:
    if link.retires:
        return Closing("retired", link.by, link.at, link.by_agent)
    return Closing("superseded", link.by, link.at, link.by_agent, link.names[0], link.note)


def _rivals(links: Sequence[Replaced], aware: Sequence[ReplacedAgain]) -> tuple[NoteKey, ...]:
    if len(links) < 2:
        return ()
    notes = {link.note for link in links if not link.retires} - {one.note for one in aware}
    return tuple(sorted(notes)) if len(notes) > 1 else ()


def _link_order(link: Replaced) -> tuple[object, ...]:
    flags = link.by_author, link.by_agent, link.typed, link.retires
    return link.at, link.names, link.by, *flags, link.note


def _withdrawal(
    reopenings: Sequence[QuestionReopened], own_links: Sequence[Linked], since: float
) -> Closing | None:
    """Return the retirement of an answer whose question was reopened after it was given."""
    if not reopenings:
        return None
    last = max(reopenings)
    answered = [link.at for link in own_links if link.link_type == "answers"]
    if last.at <= max([since, *answered]):
        return None
    return Closing("retired", last.by, last.at)


def _moves(confirmed: list[Confirmed], revision: Revision) -> tuple[tuple[int, Confirmed], ...]:
    """Return the confirmations that move the note. They hold until its author places it anew."""
    if not confirmed:
        return ()
    pin, paths = pin_digest(revision.pin), paths_digest((revision.applies_to or {}).get("paths"))
    return tuple(
        (at, one)
        for at, one in enumerate(confirmed)
        if one.replaces == pin and (one.replaces_paths or paths_digest(None)) == paths
    )


def _thread(
    replies: Sequence[Replied],
    links: Sequence[Replaced],
    closing: Closing | None,
    standing: bool,
    since: float,
) -> tuple[tuple[NoteKey, str], ...]:
    if not (replies or links):
        return ()
    entries = [(reply.at, reply.note, reply.role) for reply in replies]
    is_retired = closing is not None and closing.state == "retired"
    for link in links:
        if link.retires:
            if is_retired and link.at > since:
                entries.append((link.at, link.note, "retires"))
        elif standing and _only_proposes(link):
            entries.append((link.at, link.note, "proposes"))
    return tuple({note: role for _, note, role in sorted(entries)}.items())


def _last_event(of: _ByType, lapsed_at: float) -> float:
    dated: tuple[type[Any], ...] = (Edited, Unconfirmed, Resolved, Reopened, Undid, Unrecorded)
    dated += (Replaced, Replied, Linked, QuestionReopened)
    dates: list[float] = [event.at for event_type in dated for event in of[event_type]]
    dates += [one.adoption.when for one in of[Adopted]]
    return max([lapsed_at, *dates, *(one.confirmation.when for one in of[Confirmed])])
