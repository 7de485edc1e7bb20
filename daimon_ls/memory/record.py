"""Recording a checkpoint: checked, redacted, carried, stored, and routed."""

import copy
import os
import time
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from daimon_ls import files
from daimon_ls.index import rows
from daimon_ls.memory import lookup, publishing
from daimon_ls.memory.carry import CARRIED_KINDS, CARRY_DEFERRED, Carried, Previous
from daimon_ls.memory.receipt import Receipt
from daimon_ls.memory.session import Memory
from daimon_ls.model import checkpoint, draft, limits
from daimon_ls.model.checkpoint import LISTS, TOPIC, WORKING
from daimon_ls.model.errors import BadInput, Refused, describe_os_error
from daimon_ls.model.names import checkpoint_file_name
from daimon_ls.model.notes import KINDS, QUESTIONS, Json
from daimon_ls.model.redaction import redact, redact_json
from daimon_ls.model.scrub import identity_keys, without_values
from daimon_ls.model.text import plural
from daimon_ls.model.times import stamp
from daimon_ls.store import checkpoints, layout
from daimon_ls.team import routing
from daimon_ls.team.project import branch_of
from daimon_ls.team.routing import Route

_OURS_TO_SET = ("team_project", "redactions", "git_branch", CARRY_DEFERRED)
_ROOM_FOR_PROJECT = 4096  # a sidecar's copy adds `team_project`


def remember(
    memory: Memory,
    text: str,
    *,
    kind: str = "decision",
    because: str | None = None,
    at: str | None = None,
    cwd: Path | None = None,
    supersedes: str | None = None,
    answers: str | None = None,
    agent: bool = False,
) -> Receipt:
    """Record one note. `at` is `PATH:START-END`, with the path from `cwd` or the project."""
    if kind not in KINDS:
        raise BadInput(f"kind must be one of {', '.join(KINDS)}")
    checkpoint.check_limits({"text": text, "because": because})
    if not text.strip():
        raise BadInput("text is empty")
    if supersedes:
        supersedes = _supersedable(memory, supersedes, agent)
    targets = {"supersedes": supersedes, "answers": answers}
    links = [{"type": name, "target": target} for name, target in targets.items() if target]
    optional = {"because": (because or "").strip(), "at": at, "links": links}
    item = {"text": text.strip(), "trust": "inferred", **{k: v for k, v in optional.items() if v}}
    document = draft.empty()
    if kind == "topic":
        document[WORKING][TOPIC] = item
    else:
        document[LISTS[kind].section][LISTS[kind].key].append(item)
    return _Write(memory, document, "remember", agent, cwd).run(one_note=True)


def _supersedable(memory: Memory, item_id: str, agent: bool) -> str:
    old = lookup.one_note(memory.view(), item_id, by_query=False)
    if old.kind in QUESTIONS and not (old.own and (old.agent or not agent)):
        cure = f"daimon-ls resolve {old.item_id} --answer TEXT"
        raise Refused(f"that {old.kind} is settled by answering it: {cure}")
    if not old.own and (agent or old.kind != "decision"):
        raise Refused("of a teammate's notes only a decision can be superseded, and by a person")
    return old.item_id


def write_checkpoint(
    memory: Memory, document: Json, *, source: str = "introspection", agent: bool = False
) -> Receipt:
    return _Write(memory, document, source, agent, None).run(one_note=False)


def carry_forward(memory: Memory) -> Receipt:
    """A checkpoint with nothing new, so that a sidecar's newest holds all that is open."""
    return _Write(memory, draft.empty(), "carry", False, None).run(one_note=True)


class _Write:
    """Nothing reaches disk before the whole checkpoint is known to be sound."""

    def __init__(
        self, memory: Memory, document: Json, source: str, agent: bool, cwd: Path | None
    ) -> None:
        publishing.require_enabled(memory)
        draft.validate(document)
        checkpoint.check_limits(source, "source")
        self.memory, self.settings = memory, memory.settings
        self.redactions: Counter[str] = Counter()
        given = {key: copy.deepcopy(v) for key, v in document.items() if key not in _OURS_TO_SET}
        for _, item in checkpoint.items(given):
            if at := item.pop("at", None):
                item["code_ref"] = _pin(memory, at, cwd)
        self.document: Json = redact_json({**given, "source": source}, self.redactions)
        checkpoint.check_limits(self.document)  # a marker can be longer than what it replaces
        if agent:
            _mark_as_agents(self.document)

    def run(self, *, one_note: bool) -> Receipt:
        with publishing.writing(self.memory):
            routed = routing.route(self.settings, self.memory.project)
            routes = routed.routes if self.settings.team else []
            notices = self._drop_forgotten(one_note)
            path = self._claim_name()
            previous = Previous(self.memory.view())
            carried = self._complete(previous, one_note, bool(routes and routed.granted))
            receipt = Receipt(self.document["session_id"], path, notices=notices)
            receipt.redactions = dict(self.redactions)
            self._store_locally(receipt, carried)
            for route in routes:
                self._mirror(receipt, route, previous, carried)
            receipt.held_because = _why_held(self.memory, routed)
        if receipt.sidecars:
            publishing.start_push(self.memory)
        if one_note:
            self._describe_note(receipt)
        return receipt

    def _drop_forgotten(self, one_note: bool) -> list[str]:
        view = self.memory.view()
        stated = len(list(checkpoint.items(self.document)))
        self.document = without_values(self.document, view.rules.gate.forgotten)
        dropped = stated - len(list(checkpoint.items(self.document)))
        if dropped and one_note:
            raise Refused("that text was forgotten, so it is not recorded again; reword it")
        left_out = [f"left out {plural(dropped, 'note')} whose text was forgotten"] * bool(dropped)
        return left_out + (view.notices if view.rules.gate.sealed else [])

    def _claim_name(self) -> Path:
        """Checkpoints are immutable, so an id that is used again gets a number."""
        fresh = f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{os.urandom(4).hex()}"
        wanted = session = self.document.get("session_id") or fresh
        ground = self.memory.view().ground
        own = [f.path for f in ground.folders if f.author in (None, self.memory.slug)]
        number = 1
        while any(os.path.lexists(folder / checkpoint_file_name(session)) for folder in own):
            number += 1
            session = f"{wanted}-{number}"
            if checkpoint_file_name(session).lower() == f"prev-{number}.json":
                session = f"{wanted}_{number}"
        self.document["session_id"] = session
        return self.settings.checkpoint_dir / checkpoint_file_name(session)

    def _complete(self, previous: Previous, one_note: bool, shared: bool) -> Carried:
        """Stamp the checkpoint and its items, and choose what it carries."""
        memory, document, view = self.memory, self.document, self.memory.view()
        newest = max((view.streams[number].newest for number in view.own_streams()), default=0)
        now = _time_after(newest, whole_second=shared)
        document.update(
            format_version=checkpoint.FORMAT_VERSION,
            created=stamp(now),
            created_us=max(1, int(now % 1 * 1e6)),
            author=memory.author,
            project_slug=memory.project.bucket,
            project_name=redact(memory.project.root.name.encode(errors="replace").decode()),
        )
        if branch := branch_of(memory.project):
            document["git_branch"] = redact(
                branch.encode(errors="replace").decode(), self.redactions
            )
        if self.redactions:
            document["redactions"] = dict(self.redactions)
        if view.rules.gate.sealed:
            document[CARRY_DEFERRED] = True
        draft.stamp_items(document, previous.by_statement())
        kinds: Collection[str] = CARRIED_KINDS if self.settings.carry else ()
        if one_note:
            kinds = KINDS if self.settings.carry else ("topic",)
            for _, item in checkpoint.items(document):
                item["remembered"] = True
            document[WORKING][TOPIC]["importance"] = draft.NEVER_PRUNED
        return previous.carried(document, kinds, self.settings.carry_max)

    def _encode(self, carried: Carried, **extra: str) -> tuple[Json, bytes]:
        """Carried notes are stored already, so they give way when the file would be too large."""
        while True:
            whole = {**draft.with_carried(self.document, carried), **extra}
            data = checkpoint.encode(whole)
            if len(data) <= limits.CHECKPOINT_BYTES - (0 if extra else _ROOM_FOR_PROJECT):
                return whole, data
            if not carried:
                raise BadInput("the checkpoint, as stored, is larger than the limit of 4 MiB")
            carried = carried[:-1:2]

    def _store_locally(self, receipt: Receipt, carried: Carried) -> None:
        whole, data = self._encode(carried)
        files.write_atomic(receipt.path, data)
        store, project = self.settings.checkpoint_dir, self.memory.project
        try:
            checkpoints.advance_pointers(store / project.bucket, whole, self.settings.history)
            checkpoints.record_root(store / project.bucket, project.root)
            checkpoints.advance_pointers(store, whole, self.settings.history)
        except OSError as error:
            receipt.notices.append(f"daimon's brief will not show it: {describe_os_error(error)}")

    def _mirror(self, receipt: Receipt, route: Route, previous: Previous, carried: Carried) -> None:
        name = route.sidecar.name
        shared = previous.as_shared(carried, name)
        _, data = self._encode(shared, **({"team_project": route.project} if route.project else {}))
        try:
            publishing.write_file(self.memory, route, self.memory.slug, receipt.path.name, data)
        except OSError as error:
            cause = describe_os_error(error)
            receipt.failures.append(
                f"not published to {name} ({cause}); run daimon-ls team backfill"
            )
            return
        if name != layout.MIRROR:
            receipt.sidecars.append(name)

    def _describe_note(self, receipt: Receipt) -> None:
        view = self.memory.view()
        for kind, item in checkpoint.items(self.document):
            receipt.kind, receipt.item_id = kind, checkpoint.id_of(kind, item)
            stored = view.notes(rows.by_item_id(view.index, view.own_streams(), receipt.item_id))
            if view.rules.gate.rule(kind, receipt.item_id, identity_keys(item)) == "quarantined":
                receipt.notices.append("that text is quarantined, so it will not be shown")
            elif state := next((note.state for note in stored if note.state != "open"), None):
                cure = f"daimon-ls reverify {receipt.item_id} --evidence TEXT"
                receipt.notices.append(f"it was {state} before and stays so; to reopen it: {cure}")


def _time_after(newest: float, *, whole_second: bool) -> float:
    """Now, but later than the author's last checkpoint, even if another machine's clock is ahead.

    A teammate's daimon reads one checkpoint, and of two in one second it may take the older.
    """
    earliest = int(newest) + 1.001 if whole_second else newest + 0.001
    if 0 < (wait := earliest - time.time()) <= 1.001:
        time.sleep(wait)
    return max(time.time(), earliest)


def _why_held(memory: Memory, routed: routing.Routing) -> str | None:
    if memory.settings.team or routed.held_because == routing.NO_TEAM:
        return routed.held_because
    return "DAIMON_TEAM is off"


def _mark_as_agents(document: Json) -> None:
    section, key = LISTS["contradiction"]
    bare = checkpoint.entries(document, "contradiction")
    document[section][key] = [checkpoint.as_item(entry) for entry in bare]
    for _, item in checkpoint.items(document):
        item["recorded_by"] = "agent"


def _pin(memory: Memory, at: str, cwd: Path | None) -> Json:
    from daimon_ls.code.pins import make_pin, parse_at, relative_path

    path, start, end = parse_at(at)
    placer = memory.placer
    pin = make_pin(placer.code, relative_path(memory.project.root, path, cwd), start, end)
    return {**pin, "repo": placer.repository} if placer.repository else pin
