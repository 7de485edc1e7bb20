"""Notes as readers get them, and their JSON form. Every `Note` has passed the privacy filter."""

import re
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from daimon_ls.model.keys import digest, full_text_key
from daimon_ls.model.times import iso_time

Json = dict[str, Any]
State = Literal["open", "resolved", "superseded", "retired", "lapsed"]
Progress = Callable[[int, int], None]  # done, total
Via = Literal["pin", "anchor", "mention", "scope", "trigger"]
Stale = Literal["changed", "lost", "names-gone"]

KINDS = ("topic", "question", "decision", "belief", "uncertainty", "contradiction")
QUESTIONS = ("question", "uncertainty")  # these can lapse, and anyone may settle them
WITHHELD = "[withheld: quarantine]"
ROLES = {  # each link that puts a note under another, and what people call that note
    "replies": "reply",
    "answers": "answer",
    "retires": "why retired",
    "doubts": "reported outdated",
    "proposes": "proposed instead",
}
REPOSITORY = "."  # among a note's paths, the whole repository
DOCUMENT = "DOCUMENT"  # the person in a document's key; no real person's key has capitals
DOCUMENT_ID_START = "d-"
WILDCARD = re.compile(r"[*?\[]|^!")


class AppliesTo(NamedTuple):
    """A note's scope: where it applies besides its pins, and which added text brings it up."""

    paths: tuple[str, ...] = ()  # files, folders with a final slash, patterns, or `REPOSITORY`
    when: tuple[str, ...] = ()  # the triggers
    projects: str | None = None  # a prefix of the team's other projects, or "*"
    literal: tuple[str, ...] = ()  # the paths that are real names, though they hold a wildcard

    def is_pattern(self, entry: str) -> bool:
        return entry not in self.literal and WILDCARD.search(entry) is not None

    def fixed_part(self, entry: str) -> str:
        """Return the entry, or for a pattern the folder that holds all that it can match."""
        if not self.is_pattern(entry):
            return entry
        start = re.split(r"[*?\[\\]", entry.lstrip("/"), maxsplit=1)[0]
        return start[: start.rfind("/") + 1]

    def breadth(self, entry: str) -> float:
        """Return a number above 0 that is least for a file and greatest for the repository."""
        if entry == REPOSITORY:
            return 4
        depth = self.fixed_part(entry).count("/")
        if self.is_pattern(entry):
            return 2 + 1 / (depth + 1.5)
        return 2 + 1 / (depth + 1) if entry.endswith("/") else 1

    def as_json(self) -> Json:
        return {"paths": list(self.paths), "when": list(self.when), "projects": self.projects}


class NoteKey(NamedTuple):
    """What identifies a note. Its id alone does not, since the same words give the same id."""

    project: str  # empty for the project at hand
    person: str  # see `people.person_key`
    first_id: str  # an edit of its text gives it another id, but this one stays


class Conflict(NamedTuple):
    """Two machines edited the same field of a note, and neither knew of the other."""

    field: str  # one of `events.FIELDS`
    lost: str | None  # the value of the edit that lost
    when: float


class Location(NamedTuple):
    """Where a note is in the code. Lines count from 1 and include `end`. A lost note has none."""

    path: str
    start: int | None
    end: int | None
    via: Via
    drift: str = "none"  # or "changed", "lost"; or "elsewhere" if this checkout never had its code
    symbol: str | None = None
    whereabouts: str | None = None  # with "elsewhere", such as `on branch retries`
    breadth: float = 0  # with "scope": of the path or pattern that covers this file


class WorkedFile(NamedTuple):
    key: str  # a hash of its path
    uncommitted: bool = False


class Work(NamedTuple):
    """The commit and the files in progress when a note was written."""

    commit: str | None
    branch: str | None
    files: tuple[WorkedFile, ...]
    names: str = ""  # hashes of those of the note's names that these files held


class Confirmation(NamedTuple):
    """A person's statement that a note was still true."""

    author: str
    when: float
    commit: str | None  # what they had checked out
    absent: str = ""  # hashes of the note's names that the code lacked even then
    overrules: str = ""  # digests of the agents' objections that it overrules
    own: bool = False
    code: str = ""  # hashes of the code that it was on
    event_id: str = ""
    of_earlier_text: bool = False  # its author has changed the words since


class Adoption(NamedTuple):
    """A person's taking over of a standing note."""

    author: str
    when: float
    event_id: str = ""
    own: bool = False


class DocumentPart(NamedTuple):
    """The part of a file in the checkout that a note was read from."""

    path: str
    line: int
    kind: Literal["record", "rule", "passage"]
    title: str
    status: Literal["standing", "proposed", "replaced"] = "standing"
    hosts: tuple[str, ...] = ()  # the coding agents that load it by themselves
    mentions: tuple[str, ...] = ()  # the names and paths in it, those of its decision first
    body: str = ""  # all of its text

    def as_json(self) -> Json:
        return {name: getattr(self, name) for name in ("path", "line", "kind", "title", "status")}


class Note(NamedTuple):
    """A note as one reader sees it. Placing it, or finding it by a search, makes a copy."""

    item_id: str
    kind: str
    text: str
    author: str
    first_seen: float  # when it was first stated: the age that people are shown
    created: float  # the newest checkpoint that holds it
    identity: NoteKey = NoteKey("", "", "")
    because: str | None = None
    quote: str | None = None
    trust: str = "inferred"
    claims_verbatim: bool = False  # a teammate's `verbatim`, which cannot be checked here
    importance: int | None = None
    stated_by: str | None = None
    session_id: str = ""
    project: str | None = None
    project_slug: str | None = None
    own: bool = False
    agent: bool = False
    standing: bool = False  # a person typed or confirmed it
    private: bool = False
    suggested: bool = False  # it waits in the inbox, and is not a note yet
    confirmations: tuple[Confirmation, ...] = ()  # oldest first
    adoptions: tuple[Adoption, ...] = ()  # oldest first
    to: tuple[str, ...] = ()  # the teammates whom it is addressed to
    written_as: str = ""  # its author's name at the time
    state: State = "open"
    settled_by: str | None = None  # who resolved, superseded or retired it
    settled_at: float = 0.0
    settled_by_agent: bool = False
    reopened_by: str | None = None  # who last reopened it
    reopened_at: float = 0.0
    superseded_by: str | None = None  # the id of the later note
    answers: str | None = None  # the id of the question that this decision answers
    question: "Note | None" = None  # that question, unless it is withheld
    about: str | None = None  # the id of the note that this one stands under, and never alone
    role: str | None = None  # what it is to that note: a key of `ROLES`
    thread: tuple["Note", ...] = ()  # what stands under this one, oldest first
    earlier_ids: tuple[str, ...] = ()  # of its earlier revisions, newest first
    edited: float = 0.0
    conflicts: tuple[Conflict, ...] = ()
    value_key: str = ""  # of its text
    last_event: float = 0.0  # whatever is done to it next must be dated after this
    written: float = 0.0  # when it was last stated, which orders the notes of one second
    ages_from: float | None = None  # where retention starts counting; None for the user's own
    current: bool = True  # no later checkpoint that knew it has left it out
    pin: Json | None = None
    anchor: Json | None = None
    applies_to: AppliesTo | None = None
    document: DocumentPart | None = None  # set if it is read from the checkout, and not stored
    from_project: str | None = None  # its own project, if it only applies to this one too
    before_confirmation: "Note | None" = None  # as it was pinned until a confirmation moved it
    work: Work | None = None  # as recorded when it was first stated
    location: Location | None = None
    gone_names: tuple[str, ...] = ()  # what it names that existed then, and does not now
    current_work: bool | None = None  # known only for a working note that was found on its code
    partial: bool = False  # a search found it by only some of its words
    weak: bool = False  # and by so few that it may well be unrelated
    corrected: tuple[tuple[str, str], ...] = ()  # words as they were typed, and as it has them

    @property
    def owner(self) -> str:
        """Return whoever adopted it last, or else its author."""
        return self.adoptions[-1].author if self.adoptions else self.author

    @property
    def is_kept_by_user(self) -> bool:
        """Tell whether the user is its `owner`."""
        return self.adoptions[-1].own if self.adoptions else self.own

    @property
    def is_users(self) -> bool:
        """Tell whether the user wrote it or owns it, and so may change it."""
        return self.own or self.is_kept_by_user

    @property
    def whose(self) -> str:
        """Return its author's name for a record about it, which earlier versions recognise too."""
        return self.written_as or self.author

    @property
    def is_document(self) -> bool:
        """Tell whether it is a document, or stands in for one that this checkout lacks."""
        return self.identity.person == DOCUMENT

    def is_loaded_by(self, host: str) -> bool:
        """Tell whether that coding agent reads this document by itself."""
        return self.document is not None and host in self.document.hosts

    @property
    def is_working(self) -> bool:
        """Tell whether it is a working note. A proposed record is neither that nor standing."""
        return not (self.standing or self.is_document)

    @property
    def is_open(self) -> bool:
        return self.state == "open"

    @property
    def is_settled(self) -> bool:
        """Tell whether somebody closed it. A lapsed note is neither open nor settled."""
        return self.state in ("resolved", "superseded", "retired")

    @property
    def is_broad(self) -> bool:
        """Tell whether it is on a file, a folder, a pattern or the repository."""
        return bool(self.applies_to and self.applies_to.paths)

    @property
    def is_repository_wide(self) -> bool:
        return bool(self.applies_to and REPOSITORY in self.applies_to.paths)

    @property
    def ids(self) -> tuple[str, ...]:
        return self.item_id, *self.earlier_ids

    @property
    def replies(self) -> int:
        return sum(entry.role != "retires" for entry in self.thread)

    @property
    def objections(self) -> list["Note"]:
        """Return agents' reports that it is outdated, and their proposals to replace it."""
        return [entry for entry in self.thread if entry.role in ("doubts", "proposes")]

    @property
    def open_objection(self) -> "Note | None":
        """Return what an agent last said against it, unless a confirmation or edit answered it."""
        overruled = " ".join(one.overrules for one in self.confirmations).split()
        for objection in reversed(self.objections):
            is_answered = objection.first_seen < int(self.edited)
            if not is_answered and objection_digest(objection.item_id) not in overruled:
                return objection
        return None

    @property
    def confirmed(self) -> list[Confirmation]:
        """Return the confirmations of its present text, oldest first."""
        return [one for one in self.confirmations if not one.of_earlier_text]

    @property
    def answer(self) -> "Note | None":
        return next((note for note in reversed(self.thread) if note.role == "answers"), None)

    @property
    def stale(self) -> Stale | None:
        """Return why the note may be out of date. This is known only once it has been placed."""
        drift = self.location.drift if self.location else "none"
        if drift in ("changed", "lost"):
            return "changed" if drift == "changed" else "lost"
        return "names-gone" if self.gone_names else None

    @property
    def gets_a_lens(self) -> bool:
        """Tell whether a placed note is shown on its code, and given to agents, unasked."""
        if self.document:
            return self.document.kind != "passage"
        return self.standing or bool(self.current_work)

    @property
    def is_older_work(self) -> bool:
        """Tell whether it is a working note on code that is shown only to whoever asks."""
        return self.current_work is False

    @property
    def true_at(self) -> float:
        """Return when it was stated, or last confirmed."""
        return max(self.first_seen, self.confirmations[-1].when if self.confirmations else 0)

    @property
    def last_activity(self) -> float:
        """Return when anybody last did anything to it, or wrote under it."""
        dates = [self.true_at, self.edited, self.settled_at, self.reopened_at]
        dates += [one.when for one in self.adoptions]
        return max(dates + [entry.first_seen for entry in self.thread])

    @property
    def duplicate_key(self) -> tuple[object, ...]:
        """Return a value that is equal for notes which say the same.

        The same words at two places, each with its own reason, are two notes.
        """
        is_short = len(self.text) < 4000 and self.text.isascii()  # or its key covers only a part
        words = self.value_key if is_short else full_text_key(self.text)
        return (
            self.kind,
            words,
            self.private,
            self.answers,
            self.because if self.pin or self.private else None,
            self.item_id if self.is_document else None,
        )


class Overlap(NamedTuple):
    """A standing note that a new one repeats, or shares its code with."""

    note: Note
    why: Literal["duplicate", "same-code"]


class Place:
    """One lens: a definition, a pinned range, or (with `whole_file`) the top of a file."""

    def __init__(
        self, start: int, end: int, line: int, symbol: str | None, whole_file: bool
    ) -> None:
        self.start, self.end, self.symbol, self.whole_file = start, end, symbol, whole_file
        self.line = line  # where the lens sits: the name of a definition, or the first pinned line
        self.notes: list[Note] = []  # most relevant first; may hold fewer than `count`
        self.count = 0


class RecentAuthor(NamedTuple):
    """A teammate who recently placed a note in a file."""

    author: str
    topic: Note | None


class FileNotes(NamedTuple):
    places: list[Place]  # in line order
    visitors: list[RecentAuthor]  # newest first
    older: int = 0  # working notes that have no lens, as they are not current work
    is_counting: bool = False  # `older` is not yet their full number


def objection_digest(item_id: str) -> str:
    """Return a digest that is too short to give away the words of an unshared objection."""
    return digest(item_id, 6)


def pins_in(code_ref: object) -> list[Json]:
    """Return a note's newest pin, and then the other pins that this one holds in `also`."""
    if not isinstance(code_ref, dict):
        return []
    also = code_ref.get("also")
    others = [pin for pin in also if isinstance(pin, dict)] if isinstance(also, list) else []
    return [code_ref, *others]


def as_code_ref(pins: list[Json]) -> Json:
    """Return several pins in their stored form. This is the reverse of `pins_in`."""
    first, *others = ({key: v for key, v in pin.items() if key != "also"} for pin in pins)
    return {**first, "also": others} if others else first


def location_json(where: Location) -> Json:
    found = {name: getattr(where, name) for name in ("path", "start", "end", "via", "drift")}
    return found | {"whereabouts": where.whereabouts} if where.whereabouts else found


def _summary_json(note: Note) -> Json:
    return {"item_id": note.item_id, "text": note.text, "author": note.author, "agent": note.agent}


def note_json(note: Note) -> Json:
    """Return the public JSON form. Keys that daimon's `recall --json` has keep their types."""
    return {
        "item_id": note.item_id,
        "kind": note.kind,
        "text": note.text,
        "because": note.because,
        "quote": note.quote,
        "trust": note.trust,
        "claims_verbatim": note.claims_verbatim,
        "importance": note.importance,
        "author": note.author,
        "owner": note.owner,
        "to": list(note.to),
        "stated_by": note.stated_by,
        "agent": note.agent,
        "session_id": note.session_id,
        "created": float(int(note.created)),
        "first_seen": iso_time(note.first_seen),
        "project": note.project,
        "project_slug": note.project_slug,
        "state": note.state,
        "settled_by": note.settled_by,
        "superseded_by": note.superseded_by,
        "answers": note.answers,
        "question": note.question and _summary_json(note.question),
        "answer": note.answer and _summary_json(note.answer),
        "confirmed_by": list(dict.fromkeys(one.author for one in note.confirmed)),
        "standing": note.standing,
        "private": note.private,
        "replies": note.replies,
        "stale": note.stale,
        "current_work": note.current_work,
        "gone_names": list(note.gone_names),
        "partial": note.partial,
        "weak": note.weak,
        "corrected": dict(note.corrected) or None,
        "applies_to": note.applies_to and note.applies_to.as_json(),
        "from_project": note.from_project,
        "document": note.document and note.document.as_json(),
        "location": note.location and location_json(note.location),
    }
