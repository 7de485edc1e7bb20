"""Stores one checkpoint: redacts it, pins its notes, carries earlier ones, and shares it."""

import copy
import os
import time
from collections import Counter
from collections.abc import Collection
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot import selections
from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.memory.write.outcome import Outcome, redactions_counted
from daimon_ls.memory.write.recording import agent_limits, dating, pins, places, same_words, work
from daimon_ls.memory.write.recording.carry import CARRIED_KINDS, Carried, Previous
from daimon_ls.memory.write.transaction import Transaction, require_enabled
from daimon_ls.model.errors import BadInput, Refused
from daimon_ls.model.formats import applies_to, checkpoint, new_checkpoint, provenance
from daimon_ls.model.formats.checkpoint import CARRY_DEFERRED, FOLLOWS, TOPIC, WORKING
from daimon_ls.model.formats.scrub import identity_keys, prose, restore_scope_paths, without_values
from daimon_ls.model.keys import value_key
from daimon_ls.model.notes import KINDS, ROLES, Json, Note, as_code_ref
from daimon_ls.model.path_names import author_slug, checkpoint_file_name, is_pointer
from daimon_ls.model.printable import encodable, plural
from daimon_ls.model.redaction import redact, redact_json
from daimon_ls.model.times import iso_time
from daimon_ls.store import layout
from daimon_ls.team.scope import own_names, writes
from daimon_ls.team.scope.project import FROM_GIT, branch_of
from daimon_ls.team.scope.writes import Route

_OURS_TO_SET = {"team_project", "redactions", "git_branch", CARRY_DEFERRED, FOLLOWS}
_OURS_TO_SET |= {checkpoint.WRITTEN, provenance.KEY, provenance.GRANTED_BY}
WAS_FORGOTTEN = "that text was forgotten, so it is not recorded again; reword it"
EDIT = "edit"  # the source of a checkpoint whose note has exactly the reason and pins given
_NOT_SHARED = "the team does not have that note as you do; daimon-ls team backfill shares both"
_DAIMON_MAY_SHARE = (
    "you also use daimon, which can carry this note to the team in its next checkpoint here;"
    " a note recorded with --private is safe from that"
)
_SHARED_LOGIN = "others may have your login name; daimon-ls team backfill shares it"
_ROOM_FOR_PROJECT = 4096  # a sidecar's copy adds `team_project`


class Audience(NamedTuple):
    private: bool = False
    sidecars: Collection[str | None] | None = None  # only these; None for all that the scope allows


EVERYBODY = Audience()


class CheckpointWrite:
    """Prepares one checkpoint. The slow part, reading code for its pins, needs no lock."""

    def __init__(
        self,
        memory: Memory,
        document: Json,
        source: str,
        to: Audience,
        *,
        one_note: bool = False,
        edits: Note | None = None,
    ) -> None:
        require_enabled(memory)
        _check_name(memory.author)
        checkpoint.check_limits(source, "source")
        self.memory, self.settings, self.to = memory, memory.settings, to
        self.agent = memory.actor.is_agent
        self.one_note = self.carries_every_kind = one_note
        self.edits = edits
        self.inherits: places.Inherited | None = None
        self.redactions: Counter[str] = Counter()
        self.notices: list[str] = []
        given = {key: copy.deepcopy(v) for key, v in document.items() if key not in _OURS_TO_SET}
        lines = [item.pop("at", None) or [] for _, item in checkpoint.items(given)]
        for _, item in checkpoint.items(given) if not edits else ():
            item.pop("versions", None)
            item.pop("undoes", None)
        self.document: Json = redact_json({**given, "source": source}, self.redactions)
        checkpoint.check_limits(self.document)  # a marker can be longer than what it replaces
        # After redaction, which a file's name must not go through.
        if self.agent and any(lines):
            from daimon_ls.memory.write.recording import agent_pins  # slow to import

            lines = agent_pins.checked(memory, self.document, lines, self.notices)
        made = iter(pins.new_pins(memory, list(chain(*lines))) if any(lines) else ())
        both = checkpoint.items(given), checkpoint.items(self.document)
        for at, (_, as_given), (_, item) in zip(lines, *both, strict=True):
            restore_scope_paths(as_given, item)
            if at:
                item["code_ref"] = as_code_ref([next(made) for _ in at])
            if item.get(applies_to.KEY):
                applies_to.parse(item[applies_to.KEY])  # a marker can make a trigger too long
        work.record(memory, self.document)
        if self.agent:
            agent_limits.mark_as_agents(self.document)

    def commit(self, transaction: Transaction) -> Outcome:
        outcome = transaction.commit(self.add_to(transaction))
        outcome.details["sidecars"] = transaction.teams_reached
        if self.one_note:
            for kind, item in checkpoint.items(self.document):
                outcome.notices += _why_unseen(transaction.snapshot, kind, item)
        if transaction.teams_reached:
            outcome.notices += filter(None, [transaction.snapshot.people.warning()])
        return outcome

    def add_to(self, transaction: Transaction) -> Outcome:
        """Add the local copy and each sidecar's to the transaction, which the caller commits."""
        routed = writes.route(self.settings, self.memory.project)
        routes = [r for r in routed.routes if self.settings.team and self._may_go_to(r)]
        is_login_unknown = bool(routes and routed.granted) and self._warn_of_shared_login()
        if is_login_unknown:
            routes = []
        self._drop_withheld()
        path = self._claim_name()
        previous = Previous(transaction.snapshot)
        date = dating.next_date(self.memory, [r.sidecar for r in routes if r in routed.granted])
        self._set_metadata(previous, date.when)
        self._link_to_earlier_notes(previous)
        carried = self._choose_carried(previous)
        whole = _with_carried_that_fit(self._stated_in(None), carried, _ROOM_FOR_PROJECT)
        transaction.store(path, whole, private=self.to.private)
        for route in routes:
            shared = self._copy_for(route, previous, carried)
            transaction.publish_checkpoint(
                route, self.memory.slug, path.name, shared, date.to_move_back.get(route.sidecar, [])
            )
        return self._outcome(
            path, _SHARED_LOGIN if is_login_unknown else self._why_held(routed, routes)
        )

    def _warn_of_shared_login(self) -> bool:
        """Add a notice if others may have the user's name. Tell whether that is news to them."""
        if self.memory.author_source in ("DAIMON_AUTHOR", FROM_GIT):
            return False
        from daimon_ls.memory.write import shared_login

        is_news = shared_login.is_untold(self.memory)
        self.notices += shared_login.tell(self.memory)
        return is_news

    def _may_go_to(self, route: Route) -> bool:
        allowed = self.to.sidecars
        is_allowed = allowed is None or route.sidecar.name in (*allowed, layout.MIRROR)
        return is_allowed and not self.to.private

    def _why_held(self, routed: writes.Routing, taken: list[Route]) -> str | None:
        if self.to.private:
            return "it is private"
        if not self.settings.team and routed.held_because != writes.NO_TEAM:
            return "DAIMON_TEAM is off"
        is_apart = routed.granted and not set(routed.granted).intersection(taken)
        return _NOT_SHARED if is_apart else routed.held_because

    def _outcome(self, path: Path, held: str | None) -> Outcome:
        kind = item_id = None
        if self.one_note:
            for kind, item in checkpoint.items(self.document):
                item_id = checkpoint.id_of(kind, item)
        more = redactions_counted(self.redactions)
        if held:
            more.append(f"kept on this machine: {held}")
            if held != writes.NO_TEAM and not self.to.private and _uses_daimon(self.memory):
                self.notices.append(_DAIMON_MAY_SHARE)
        details = {
            "session_id": self.document["session_id"],
            "path": str(path),
            "kind": kind,
            "held_because": held,
            "private": self.to.private,
            "redactions": dict(self.redactions),
        }
        headline = f"recorded {kind} {item_id}" if item_id else f"wrote checkpoint: {path}"
        return Outcome(item_id, headline, more, details, self.notices)

    def _drop_withheld(self) -> None:
        snapshot = self.memory.snapshot()
        if self.agent:
            self.document, notices = agent_limits.without_private(
                self.memory, self.document, self.one_note
            )
            self.notices += notices
        stated = len(list(checkpoint.items(self.document)))
        self.document = without_values(self.document, self._forgotten_keys())
        if dropped := stated - len(list(checkpoint.items(self.document))):
            if self.one_note:
                raise Refused(WAS_FORGOTTEN)
            self.notices.append(f"left out {plural(dropped, 'note')} whose text was forgotten")
        if snapshot.stored.privacy_filter.sealed:
            self.notices += snapshot.notices

    def _forgotten_keys(self) -> frozenset[str]:
        """Return the values that may not be recorded again.

        A forget of something unshared leaves the user's other notes with those words in use.
        """
        snapshot = self.memory.snapshot()
        privacy_filter = snapshot.stored.privacy_filter
        limited = privacy_filter.forgotten_unshared | privacy_filter.forgotten_private
        if limited and not self.to.private:
            stated = limited & {value_key(text) for _, text in prose(self.document)}
            in_use = snapshot.select(selections.with_value, stated)
            in_use += snapshot.select(selections.with_reason, stated)
            own = [note for note in in_use if note.own]
            limited -= {key for n in own for key in (n.value_key, value_key(n.because or ""))}
        return privacy_filter.forgotten | limited

    def _claim_name(self) -> Path:
        """Choose a free session id and return its path. An id that is in use gets a number."""
        fresh = f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{os.urandom(4).hex()}"
        wanted = session = self.document.get("session_id") or fresh
        disk = self.memory.snapshot().disk
        own = [f.path for f in disk.folders if f.is_local or f.author in disk.own_slugs]
        # In any case of letters, since a teammate's disk may ignore it.
        taken = {path.name.casefold() for f in own for path in layout.checkpoint_files(f)}
        number = 1
        while (name := checkpoint_file_name(session)).casefold() in taken or is_pointer(name):
            number += 1
            session = f"{wanted}-{number}" if wanted.lower() != "prev" else f"{wanted}_{number}"
        self.document["session_id"] = session
        store = self.settings.checkpoint_dir
        return (layout.private_store(store) if self.to.private else store) / name

    def _set_metadata(self, previous: Previous, now: float) -> None:
        """Record who wrote the checkpoint, where, and after which others."""
        memory, document, snapshot = self.memory, self.document, self.memory.snapshot()
        document.update(
            format_version=checkpoint.FORMAT_VERSION,
            created=iso_time(now),
            created_us=max(1, int(now % 1 * 1e6)),
            author=memory.author,
            project_slug=memory.project.bucket,
            project_name=memory.project.checkout_name,
        )
        own_names.record_address(self.settings, memory.author, memory.address_key())
        document[provenance.KEY] = memory.project.repository_to_record().as_json()
        if not self.to.private:
            document[FOLLOWS] = [checkpoint.in_microseconds(order) for order in previous.last]
        if branch := branch_of(memory.project):
            document["git_branch"] = redact(encodable(branch), self.redactions)
        if self.redactions:
            document["redactions"] = dict(self.redactions)
        if snapshot.stored.privacy_filter.sealed:
            document[CARRY_DEFERRED] = True

    def _link_to_earlier_notes(self, previous: Previous) -> None:
        """Tie each item to what came before: its id, its places, and what it supersedes."""
        snapshot = self.memory.snapshot()
        earlier = {} if self.to.private else previous.by_statement()
        earlier_id = next(checkpoint.items(self.document))[1].get("id") if self.edits else None
        new_checkpoint.assign_ids_and_origins(self.document, earlier, private=self.to.private)
        for kind, item in checkpoint.items(self.document):
            if not self.edits:
                same_words.choose_id(self.memory, self.document, kind, item)
            elif earlier_id:  # the note has, or once had, these words
                item.update(id=earlier_id, first_seen=iso_time(self.edits.first_seen))
            elif item["id"] == self.edits.item_id:  # only its case changed; daimon would close it
                item["links"] = [each for each in item["links"] if each["type"] != "supersedes"]
            elif kind != "topic":
                same_words.avoid_undone_id(self.memory, kind, item)
        if self.agent:
            self.notices += agent_limits.keep_standing_notes(snapshot, self.document)
        is_mentioning = any("@" in item["text"] for _, item in checkpoint.items(self.document))
        if is_mentioning and not self.to.private:
            from daimon_ls.memory.write.recording import addressing

            self.notices += addressing.link_mentions(self.memory, self.document)
        for _, item in checkpoint.items(self.document):
            for link in item.get("links") or ():
                self._complete_link(link)
        if not self.edits:
            self.notices += pins.keep_earlier_places(self.memory, self.document)

    def _complete_link(self, link: Json) -> None:
        """Say whose note the link means, and date it after all else that happened to that note."""
        if link["type"] not in ("supersedes", *ROLES) or not (note := self._target_of(link)):
            return
        link["whose"] = note.whose
        if link["type"] == "supersedes" and agent_limits.needs_person(self.memory.actor, note):
            link.update(type="proposes", target=note.item_id)
            where = "" if note.is_document else " in review"
            self.notices.append(f"{note.item_id} stands until a person accepts this{where}")
        is_dated = link["type"] in ("supersedes", "answers")
        if is_dated and note.last_event >= (checkpoint.created_at(self.document) or 0):
            link["after"] = iso_time(note.last_event + 1)

    def _target_of(self, link: Json) -> Note | None:
        """Return the note that a link names by its id or its text. The user's own comes first."""
        snapshot, whose = self.memory.snapshot(), checkpoint.text_field(link, "whose")
        named = snapshot.by_id(link["target"])
        named = named or snapshot.select(selections.with_value, [value_key(link["target"])])
        if whose:
            named = [
                note
                for note in named
                if snapshot.people.key(note.author) == snapshot.people.key(whose)
                or note.is_document
            ]
        return min(named, key=lambda note: (not note.own, -note.created), default=None)

    def _choose_carried(self, previous: Previous) -> Carried:
        kinds: Collection[str] = CARRIED_KINDS if self.settings.carry else ()
        if self.carries_every_kind:
            kinds = KINDS if self.settings.carry else ("topic",)
        if self.one_note:
            for _, item in checkpoint.items(self.document):
                if not self.agent or "recorded_by" in item:  # else it only repeats a person's
                    item["remembered"] = True
            self.document[WORKING][TOPIC]["importance"] = new_checkpoint.NEVER_PRUNED
        if self.to.private:
            return []
        return previous.carried(self.document, kinds, self.settings.carry_max, lend=not self.edits)

    def _stated_in(self, sidecar: str | None) -> Json:
        if self.edits:
            return self.document
        return places.with_earlier_scopes(self.memory.snapshot(), self.document, sidecar)

    def _copy_for(self, route: Route, previous: Previous, carried: Carried) -> Json:
        sidecar = route.sidecar.name
        stated = pins.without_private_pins(previous.snapshot, self._stated_in(sidecar), sidecar)
        if self.inherits:
            self.notices += self.inherits.drop_held_back(previous.snapshot, stated, sidecar)
        return _with_carried_that_fit(
            stated | route.stamps(), previous.as_shared(carried, sidecar), 0
        )


def _uses_daimon(memory: Memory) -> bool:
    """Tell whether daimon has run here. It keeps a log, and dates checkpoints in whole seconds."""
    local = (source for source, folder in memory.snapshot().stored.indexed if folder.is_local)
    has_written = any(source.newest % 1 == 0 for source in local)
    return has_written or (Path.home() / ".daimon" / "logs" / "usage.log").exists()


def _why_unseen(snapshot: Snapshot, kind: str, item: Json) -> list[str]:
    """Return a notice if a note that was just recorded does not show as open."""
    item_id = checkpoint.id_of(kind, item)
    if (
        snapshot.stored.privacy_filter.visibility(kind, item_id, identity_keys(item))
        == "quarantined"
    ):
        return ["that text is quarantined, so it will not be shown"]
    notes = snapshot.by_id(item_id, own=True)
    if later := next((note.item_id for note in notes if note.item_id != item_id), None):
        advice = f"daimon-ls show {later}"
        return [f"those words were edited, and the note stays as it now reads: {advice}"]
    advice = f"daimon-ls reverify {item_id} --evidence TEXT"
    closed = [note.state for note in notes if not note.is_open]
    return [f"it was {state} before and stays so; to reopen it: {advice}" for state in closed[:1]]


def _with_carried_that_fit(document: Json, carried: Carried, room: int) -> Json:
    """Return the checkpoint with as many carried notes as fit. The rest are stored already."""
    while not checkpoint.fits(whole := new_checkpoint.with_carried(document, carried), room):
        if not carried:
            raise BadInput(new_checkpoint.TOO_LARGE)
        carried = carried[:-1:2]
    return whole


def _check_name(author: str) -> None:
    try:
        os.fsencode(author_slug(author))
    except UnicodeEncodeError:
        advice = "use a UTF-8 locale, or set PYTHONUTF8=1"
        raise BadInput(f"this locale cannot write your name as a folder; {advice}") from None
