"""The things that can happen to one note. `fold.py` turns them into its state.

The stored files do not hold these as such. A reply is stored as a belief with a link, an edit as
a new item with two links, and a retirement as a ledger row and a reason.
`memory/snapshot/event_reader.py` reads them as events.
"""

from typing import Literal, NamedTuple

from daimon_ls.model.notes import Adoption, Confirmation, Json, NoteKey

Visibility = Literal["shown", "gone", "quarantined", "undone"]
Field = Literal["text", "because", "code_ref", "applies_to"]
FIELDS: tuple[Field, ...] = ("text", "because", "code_ref", "applies_to")


class StoredPin(NamedTuple):
    """A pin, an anchor or a scope, with the dates that decide between several."""

    stated: float  # the checkpoint that stated it; 0 if checkpoints only carried it
    held: float  # the last checkpoint that holds it
    value: Json


class Stated(NamedTuple):
    """One source holds one revision of the note."""

    item_id: str
    kind: str = "decision"
    text: str = ""
    because: str | None = None
    first_seen: float = 0.0
    created: float = 0.0  # the date shown for the last checkpoint that holds it
    held: float = 0.0  # that checkpoint's place among its author's
    stated: float = 0.0  # the same for the last one that stated it, rather than carried it
    typed: bool = False  # a person typed it
    by_agent: bool = False  # an agent stated it last
    never_lapses: bool = False  # it was pinned, or recorded with `remember`
    is_latest: bool = True  # no later checkpoint that knew of it has left it out
    visibility: Visibility = "shown"
    is_reply: bool = False  # it shows only under another note
    pin: StoredPin | None = None
    anchor: StoredPin | None = None
    applies_to: StoredPin | None = None  # empty where an edit removed it
    # For an edit: each field's versions that it knew of, ending with the one that it holds.
    versions: dict[Field, list[int]] | None = None
    source: tuple[bool, int] = (False, 0)  # whether it is in the local store, and its number


class Edited(NamedTuple):
    """Its owner edited the note. The two ids are the same if the text did not change."""

    new_id: str
    old_id: str
    at: float
    source: int = 0  # the number of the source that holds the edit


class Confirmed(NamedTuple):
    item_id: str  # of the revision that was confirmed
    confirmation: Confirmation
    replaces: str | None = None  # the digest of the author's pin, if this moves the note
    reason: str | None = None  # the digest of the reason that it had; None from earlier versions
    pin: Json | None = None  # where it moves to; None takes the pin away
    paths: Json | None = None  # its new files, folders and patterns; None leaves them as they are
    replaces_paths: str | None = None  # the digest of the author's paths, if there were any


class Adopted(NamedTuple):
    adoption: Adoption
    person: str  # the new owner's key
    last_wrote: float = 0.0  # their last checkpoint in the project


class Unconfirmed(NamedTuple):
    """Somebody took a confirmation or an adoption back."""

    event_id: str  # of what they took back
    at: float


class Resolved(NamedTuple):
    """A ledger row closes the note."""

    item_id: str
    at: float
    by: str
    status: str = "resolved"
    is_binding: bool = True  # it is the author's own row, or one that names whose note it is


class Reopened(NamedTuple):
    at: float
    by: str
    is_binding: bool = True


class Undid(NamedTuple):
    """Somebody undid their own closing or reopening of the note, which then never counts."""

    at: float
    by: str
    row_at: float  # the date of the row that they undid


class Unrecorded(NamedTuple):
    """Its author undid recording the note."""

    at: float


class Replaced(NamedTuple):
    """Another note says that it supersedes this one."""

    at: float
    by: str
    note: NoteKey
    names: tuple[str, ...]  # that note's present id, then its other ids and its value key
    by_author: bool = False
    by_agent: bool = False
    typed: bool = True  # a person typed that note, and no script or model wrote it
    retires: bool = False  # it only gives a reason, and does not take this one's place


class ReplacedAgain(NamedTuple):
    """The author of a note that supersedes this one knew that another already had."""

    note: NoteKey


class Replied(NamedTuple):
    """Another note stands under this one."""

    at: float
    note: NoteKey
    role: str  # a key of `notes.ROLES`


class Linked(NamedTuple):
    """This note links to another."""

    at: float
    link_type: str
    target: str  # for a `to` link, the teammate's name


class QuestionReopened(NamedTuple):
    """The question that this note answers was opened again."""

    at: float
    by: str


class AuthorWrote(NamedTuple):
    """The author's last checkpoint in the project."""

    order: float
    created: float
    topic_id: str | None = None  # only for a topic: the one that they have now


class Overlooked(NamedTuple):
    """A checkpoint left the note out without its author letting it go."""

    why: Literal["no room", "quarantined"]


LedgerEvent = Confirmed | Adopted | Unconfirmed | Resolved | Reopened | Undid | Unrecorded
LinkEvent = Replaced | ReplacedAgain | Replied | Linked | QuestionReopened
Event = Stated | Edited | LedgerEvent | LinkEvent | AuthorWrote | Overlooked


def is_meant_for(author: str, whose: str, actor: str, actor_has_such_a_note: bool) -> bool:
    """Tell whether an act that names an id is meant for that author's note.

    Two people who record the same words get the same id, so our acts also say `whose` note they
    mean. One that does not, from daimon or an earlier version, means the actor's own note if they
    have one. The three people are given as person keys.
    """
    if whose:
        return whose == author
    return actor == author or not actor_has_such_a_note
