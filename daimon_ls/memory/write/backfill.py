"""Publishes what stayed on this machine, only at a person's request and after a preview."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.memory.write import journal, remember
from daimon_ls.memory.write.acts import confirm, resolutions
from daimon_ls.memory.write.forgetting import tombstones
from daimon_ls.memory.write.outcome import Outcome
from daimon_ls.memory.write.transaction import OutgoingRow, recording, require_enabled
from daimon_ls.model.errors import Refused
from daimon_ls.model.formats import checkpoint, provenance
from daimon_ls.model.formats.checkpoint import EPISTEMIC, WORKING, text_field
from daimon_ls.model.formats.new_checkpoint import Statement, empty, statement, with_carried
from daimon_ls.model.formats.provenance import Provenance, Relation, provenance_of, repository_of
from daimon_ls.model.formats.scrub import identity_keys, prose, without_fields, without_items
from daimon_ls.model.keys import digest, value_key
from daimon_ls.model.notes import KINDS, Json
from daimon_ls.model.path_names import author_slug
from daimon_ls.model.printable import plural
from daimon_ls.model.redaction import redact_json
from daimon_ls.store import checkpoints, layout
from daimon_ls.team.scope import clones, config, writes
from daimon_ls.team.scope.project import reused_buckets
from daimon_ls.team.scope.writes import Route
from daimon_ls.team.sync import pushed

_NOT_PREVIEWED = ("project_name", "git_branch")  # every shared checkpoint has these


@dataclass(frozen=True)
class BackfillPlan:
    route: Route
    checkpoints: dict[str, Json]  # by file name, oldest first, exactly as they would be written
    is_behind: bool  # the sidecar has a newer checkpoint than these
    unknown: int  # how many of these do not record their repository
    left_out: int  # how many more may have been written in another repository
    acts: list[tuple[str, str]]  # what the user did to notes that the sidecar has, and their ids

    @property
    def address(self) -> str:
        return clones.address_of(self.route.sidecar)

    def note_ids(self, names: Collection[str] | None = None) -> set[str]:
        """Return the ids of the notes that it adds, in all its checkpoints or in those named."""
        chosen = (d for name, d in self.checkpoints.items() if names is None or name in names)
        ids = {checkpoint.id_of(*each) for document in chosen for each in _stated(document)}
        return ids | {item_id for _, item_id in self.acts} if names is None else ids

    @property
    def summary(self) -> str:
        """Return how much it holds, or an empty text if it holds nothing."""
        counts = {"checkpoint": len(self.checkpoints), "act": len(self.acts)}
        return " and ".join(plural(count, noun) for noun, count in counts.items() if count)

    def caveats(self) -> list[str]:
        lines = []
        if self.unknown:
            lines.append(
                f"the repository of {plural(self.unknown, 'checkpoint')} is unknown: daimon and "
                "earlier versions record only a path, so check that these notes are this project's"
            )
        if self.left_out:
            lines.append(
                f"left out {plural(self.left_out, 'checkpoint')} whose repository is unknown, "
                "since this path has served another; to see them, add --include-unknown --dry-run"
            )
        return lines

    def preview(self) -> Iterator[str]:
        """Yield every string that the sidecar would gain. A carried note adds none."""
        entries: dict[tuple[str, ...], None] = {}
        for document in self.checkpoints.values():
            for kind, item in checkpoint.items(document):
                if "carried_from" not in item:
                    rest = prose({name: value for name, value in item.items() if name != "text"})
                    entries[(f"{kind}: {item['text']}", *(f"  {n}: {t}" for n, t in rest))] = None
            for name, text in prose(without_items(document, lambda *_: True)):
                if name not in _NOT_PREVIEWED:
                    entries[(f"{name}: {text}",)] = None
        entries.update(dict.fromkeys((f"you {what} {item_id}",) for what, item_id in self.acts))
        return (line for entry in entries for line in entry)


def _own_checkpoints(snapshot: Snapshot, sidecar: str | None) -> dict[str, Json]:
    """Return the user's checkpoints of this project, in that sidecar or in the local store."""
    scope = snapshot.disk.scope
    folders = {folder for folder in snapshot.stored.own_folders() if folder.sidecar == sidecar}
    found = {}
    for folder in sorted(folders):
        for path in layout.checkpoint_files(folder.path):
            document = checkpoints.read_or_none(path)
            if not document or snapshot.people.is_namesake(text_field(document, "author"), folder):
                continue
            written, is_private = provenance_of(document), sidecar in (None, layout.MIRROR)
            if scope.project.shows(written) if is_private else scope.covers(folder, written, True):
                found[path.name] = document
    return found


def _reused_buckets(memory: Memory) -> set[str]:
    """Return the local project folders that show any sign of having served another repository."""
    snapshot, project = memory.snapshot(), memory.project
    reused = reused_buckets(memory.settings)
    root = checkpoints.recorded_root(memory.settings.checkpoint_dir / project.bucket)
    if root not in (None, project.root):
        reused.add(project.bucket)
    for source, folder in snapshot.stored.indexed:
        relation = project.relation_to(source.written)
        is_filed_apart = bool(folder.sidecar and (folder.project or project.origin))
        is_filed_apart = is_filed_apart and not snapshot.disk.scope.holds(folder)
        is_anothers = is_filed_apart if relation is Relation.UNKNOWN else relation is Relation.OTHER
        if is_anothers and (folder.is_local or folder.author in snapshot.disk.own_slugs):
            reused.add(source.written.bucket)
    return reused


def _doubtful(memory: Memory, route: Route, held: dict[str, Json]) -> set[str]:
    """Return the checkpoints that may come from a repository that the team never admitted."""
    reused, scope = _reused_buckets(memory), config.load(route.sidecar)

    def is_doubtful(written: Provenance) -> bool:
        relation = memory.project.relation_to(written)
        if relation is Relation.EARLIER:
            return not scope.admits(written.repository.origin)
        return relation is Relation.UNKNOWN and written.bucket in reused

    return {name for name, document in held.items() if is_doubtful(provenance_of(document))}


def _addressed(memory: Memory, route: Route, document: Json) -> Json:
    """Return the checkpoint with the project's present origin, which it may have lacked."""
    copy = {k: v for k, v in document.items() if k not in ("team_project", provenance.GRANTED_BY)}
    if any(recorded := repository_of(document)):
        copy[provenance.KEY] = recorded._replace(origin=memory.project.origin or "").as_json()
    return copy | route.stamps()


def _stated(document: Json) -> list[tuple[str, Json]]:
    return [(k, item) for k, item in checkpoint.items(document) if "carried_from" not in item]


def _keys(items: Iterable[tuple[str, Json]]) -> set[str]:
    return {value_key(text) for _, item in items for _, text in prose(item)}


def _cleared(snapshot: Snapshot, document: Json, removed: set[str]) -> Json:
    """Return the checkpoint without what is withheld, and without what the team removed."""
    privacy_filter = snapshot.stored.privacy_filter
    kept = [(k, i) for k, i in checkpoint.items(document) if value_key(i["text"]) not in removed]
    kept = [each for each in kept if not snapshot.stored.is_undone(checkpoint.id_of(*each))]
    removed = removed - {key for _, item in kept for key in identity_keys(item)}
    items = [
        (kind, {"trust": "inferred", **without_fields(cleared, removed)})
        for kind, item in kept
        if (cleared := privacy_filter.cleaned(kind, item))
    ]
    withheld = removed.union(*map(privacy_filter.withheld_keys, KINDS))
    rest = without_fields(without_items(document, lambda *_: True), withheld)
    return with_carried(redact_json(rest), items)


def _carrying_only(document: Json, forms: dict[Statement, Json]) -> Json:
    """Return the checkpoint with only those carried notes that the sidecar has, as it has them."""
    carried = [
        (kind, {**forms[statement(kind, item)], "carried_from": item["carried_from"]})
        for kind, item in checkpoint.items(document)
        if "carried_from" in item and statement(kind, item) in forms
    ]
    own = without_items(document, lambda _, item: "carried_from" in item)
    blank = empty()
    for section in (WORKING, EPISTEMIC):
        own[section] = blank[section] | {k: v for k, v in (own.get(section) or {}).items() if v}
    return with_carried(own, carried)


def _under_free_names(held: dict[str, Json], there: dict[str, Json]) -> dict[str, Json]:
    """Rename each checkpoint whose session id another of the user's machines has used."""
    renamed = {}
    for name, document in held.items():
        if name in there and _created(there[name]) != _created(document):
            session = f"{name[:-5]}-{digest(str(_created(document)), 8)}"
            name, document = f"{session}.json", {**document, "session_id": session}
        renamed[name] = document
    return renamed


def _plan(
    memory: Memory, route: Route, held: dict[str, Json], include_unknown: bool
) -> BackfillPlan:
    snapshot, own = memory.snapshot(), memory.own_authors()
    there = _own_checkpoints(snapshot, route.sidecar.name)
    held = _under_free_names(held, there)
    shared = [each for d in sorted(there.values(), key=_created) for each in checkpoint.items(d)]
    was_pushed = pushed.ever_pushed(memory.settings, route.sidecar)
    # What was pushed and is no longer there was taken out on purpose.
    removed = _keys(each for name in was_pushed & held.keys() for each in _stated(held[name]))
    removed -= _keys(shared)
    present = {
        path.name
        for folder in snapshot.disk.folders
        if folder.sidecar == route.sidecar.name and folder.author in own
        for path in layout.checkpoint_files(folder.path)
    }
    chosen, forms = {}, {statement(*each): each[1] for each in shared}
    waiting = held.keys() - was_pushed - present
    left_out = set() if include_unknown else waiting & _doubtful(memory, route, held)
    for name in sorted(waiting - left_out, key=lambda name: _created(held[name])):
        document = _cleared(snapshot, _carrying_only(held[name], forms), removed)
        if stated := _stated(document):
            forms.update((statement(*each), each[1]) for each in stated)
            chosen[name] = _addressed(memory, route, document)
    newest = max(map(_created, there.values()), default=0)
    is_behind = any(_created(document) < newest for document in chosen.values())
    unknown = sum(not any(repository_of(document)) for document in chosen.values())
    return BackfillPlan(route, chosen, is_behind, unknown, len(left_out), _acts_for(memory, route))


def _unpublished_rows(memory: Memory) -> Iterator[tuple[str, tuple[str, ...], list[OutgoingRow]]]:
    """Yield each ledger's name, what tells its rows apart, and the rows that a sidecar lacks."""
    local = memory.snapshot().stored.local
    resolved = resolutions.outgoing(memory, (row for one in local for row in one.events.rows))
    confirmed = confirm.outgoing(memory, (row for one in local for row in one.confirmations.rows))
    for name, unique_by, outgoing in (
        (layout.RESOLUTIONS, resolutions.UNIQUE_BY, resolved),
        (layout.CONFIRMATIONS, confirm.UNIQUE_BY, confirmed),
    ):
        missing: list[OutgoingRow] = []
        for route, author in dict.fromkeys(each[:2] for each in outgoing):
            ledger = layout.author_folder(route.sidecar, route.project, author).path / name
            rows = [row for to, _, row in outgoing if to == route]
            lacking = journal.rows_missing_from(ledger, rows, unique_by)
            missing += [(route, author, row) for row in lacking]
        yield name, unique_by, missing


def _acts_for(memory: Memory, route: Route) -> list[tuple[str, str]]:
    """Return what the user did with the team off, or while away from it."""
    words = {"withdrawn": "took back a confirmation of", "superseded": "replaced"}
    acts = [
        (str(row.get("as") or words.get(row["state"], row["state"])), row["item_id"])
        for *_, outgoing in _unpublished_rows(memory)
        for to, _, row in outgoing
        if to == route
    ]
    return acts + [("forgot", item_id) for item_id in tombstones.unpublished(memory, route)]


def _created(document: Json) -> float:
    return checkpoint.created_at(document) or 0


def plans(memory: Memory, *, include_unknown: bool = False) -> list[BackfillPlan]:
    """Return what a backfill would publish to each of the project's sidecars."""
    require_enabled(memory)
    snapshot, routed = memory.snapshot(), writes.route(memory.settings, memory.project)
    if not memory.settings.team:
        raise Refused(f"DAIMON_TEAM is off; set DAIMON_TEAM=1 in {memory.settings.env_file}")
    if not routed.granted:
        raise Refused(f"nothing can be published: {routed.held_because}")
    privacy_filter = snapshot.stored.privacy_filter
    if privacy_filter.sealed or snapshot.disk.own_slugs & privacy_filter.skipped_authors:
        raise Refused(snapshot.notices[0])
    held = {**_own_checkpoints(snapshot, layout.MIRROR), **_own_checkpoints(snapshot, None)}
    made = (_plan(memory, route, held, include_unknown) for route in routed.granted)
    return [plan for plan in made if plan.summary or plan.left_out]


def backfill(
    memory: Memory, previewed: list[BackfillPlan], *, include_unknown: bool = False
) -> Outcome:
    """Publish what was previewed, without anything that has been withheld since."""
    memory.actor.refuse_agent("team backfill")
    wanted = {(plan.route, name) for plan in previewed for name in plan.checkpoints}
    ids = {item_id for plan in previewed for _, item_id in plan.acts}
    acts, count = sum(len(plan.acts) for plan in previewed), 0
    with recording(memory) as transaction:
        for plan in plans(memory, include_unknown=include_unknown):
            for name, document in plan.checkpoints.items():
                if (plan.route, name) in wanted:
                    # It goes under the name that it was written with, which may be an earlier one.
                    author = author_slug(text_field(document, "author") or memory.author)
                    transaction.publish_checkpoint(plan.route, author, name, document)
                    ids |= {checkpoint.id_of(*each) for each in checkpoint.items(document)}
                    count += 1
        transaction.commit(Outcome(None, "stored"))
        for name, unique_by, outgoing in _unpublished_rows(memory):
            chosen = (each for each in outgoing if each[2]["item_id"] in ids)
            transaction.publish_rows(name, chosen, unique_by)
        transaction.commit(Outcome(None, "stored"))
        if any(what == "forgot" for plan in previewed for what, _ in plan.acts):
            tombstones.republish_in(transaction)
        if any(plan.is_behind for plan in previewed) and memory.settings.carry:
            remember.carrying_forward(memory).commit(transaction)
    done = f"published {plural(count, 'checkpoint')}"
    if acts:
        done += f" and {plural(acts, 'act')}"
    return Outcome(None, done, details={"published": count, "acts": acts})
