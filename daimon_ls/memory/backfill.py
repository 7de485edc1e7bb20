"""Publishing what stayed on this machine. Only ever at a person's request, after a preview."""

from collections.abc import Iterator
from dataclasses import dataclass

from daimon_ls.memory import publishing, record, settle
from daimon_ls.memory.receipt import Outcome
from daimon_ls.memory.session import Memory
from daimon_ls.memory.view import View
from daimon_ls.model import checkpoint
from daimon_ls.model.errors import NotPublished, Refused, describe_os_error
from daimon_ls.model.keys import value_key
from daimon_ls.model.names import author_slug
from daimon_ls.model.notes import KINDS, Json
from daimon_ls.model.redaction import redact_json
from daimon_ls.model.scrub import identity_keys, publishable, without_fields, without_items
from daimon_ls.model.text import plural
from daimon_ls.store import checkpoints, layout
from daimon_ls.team import published, routing
from daimon_ls.team.routing import Route


@dataclass(frozen=True)
class Offer:
    route: Route
    checkpoints: dict[str, Json]  # by file name, oldest first, exactly as they would be written
    already_shared: set[str]  # value keys
    is_behind: bool  # the sidecar has a newer checkpoint than these

    @property
    def sidecar(self) -> str:
        return self.route.sidecar.name

    def new_notes(self) -> Iterator[tuple[str, Json]]:
        """Each statement once; one that is shared already only if it was restated."""
        seen = set()
        for document in self.checkpoints.values():
            for kind, item in checkpoint.items(document):
                said = (kind, item["text"], str(item.get("because")), str(item.get("quote")))
                is_old = "carried_from" in item and value_key(item["text"]) in self.already_shared
                if said not in seen and not is_old:
                    seen.add(said)
                    yield kind, item


def _own_checkpoints(view: View, sidecar: str | None) -> dict[str, Json]:
    """This project's, in that sidecar or in the local store."""
    reach = view.ground.reach
    folders = {s.folder for s in view.streams.values() if s.own and s.folder.sidecar == sidecar}
    found = {}
    for folder in sorted(folders):
        for path in layout.checkpoint_files(folder.path):
            document = checkpoints.read_or_none(path)
            bucket = str((document or {}).get("project_slug"))
            # The mirror's paths are not scoped: another host's repository can have the same one.
            private = sidecar in (None, layout.MIRROR)
            if document and (
                bucket in reach.buckets if private else reach.covers(folder, bucket, view.me)
            ):
                found[path.name] = document
    return found


def _stated(document: Json) -> set[str]:
    fresh = (item for _, item in checkpoint.items(document) if "carried_from" not in item)
    return {value_key(item["text"]) for item in fresh}


def _cleared(view: View, document: Json, removed: set[str]) -> Json:
    gate = view.rules.gate

    def withheld(kind: str, item: Json) -> bool:
        ruling = gate.rule(kind, checkpoint.id_of(kind, item), identity_keys(item))
        return ruling != "shown" or value_key(item["text"]) in removed

    keys = frozenset().union(*map(gate.withheld_keys, KINDS), removed)
    kept = without_items(document, withheld)
    keys -= {key for _, item in checkpoint.items(kept) for key in identity_keys(item)}
    cleared: Json = redact_json(without_fields(kept, keys))
    return cleared


def _offer(memory: Memory, route: Route, held: dict[str, Json]) -> Offer:
    view = memory.view()
    there = _own_checkpoints(view, route.sidecar.name)
    shared = set().union(*map(checkpoint.value_keys, there.values()))
    pushed = published.ever_pushed(memory.settings, route.sidecar)
    # What was pushed and is no longer there was taken out on purpose.
    removed = set().union(*(_stated(held[name]) for name in pushed & held.keys())) - shared
    present = {
        path.name
        for folder in view.ground.folders
        if folder.sidecar == route.sidecar.name and folder.author in publishing.own_slugs(memory)
        for path in layout.checkpoint_files(folder.path)
    }
    chosen, known = {}, set(shared)
    for name in sorted(held.keys() - pushed - present, key=lambda name: _created(held[name])):
        document = publishable(_cleared(view, held[name], removed), known)
        if stated := _stated(document):
            known |= stated
            document.pop("team_project", None)
            chosen[name] = (
                {**document, "team_project": route.project} if route.project else document
            )
    newest = max(map(_created, there.values()), default=0)
    is_behind = any(_created(document) < newest for document in chosen.values())
    return Offer(route, chosen, shared, is_behind)


def _created(document: Json) -> float:
    return checkpoint.created_at(document) or 0


def offers(memory: Memory) -> list[Offer]:
    publishing.require_enabled(memory)
    view, routed = memory.view(), routing.route(memory.settings, memory.project)
    if not memory.settings.team:
        raise Refused(f"DAIMON_TEAM is off; set DAIMON_TEAM=1 in {memory.settings.env_file}")
    if not routed.granted:
        raise Refused(f"nothing can be published: {routed.held_because}")
    if view.rules.gate.sealed or memory.slug in view.rules.gate.skipped_authors:
        raise Refused(view.notices[0])
    held = {**_own_checkpoints(view, layout.MIRROR), **_own_checkpoints(view, None)}
    return [offer for route in routed.granted if (offer := _offer(memory, route, held)).checkpoints]


def publish(memory: Memory, previewed: list[Offer]) -> Outcome:
    """Publishes the previewed checkpoints, less anything withheld since the preview."""
    wanted = {(offer.route, name) for offer in previewed for name in offer.checkpoints}
    count, ids = 0, set()
    with publishing.writing(memory):
        for offer in offers(memory):
            for name, document in offer.checkpoints.items():
                if (offer.route, name) in wanted:
                    _write(memory, offer.route, name, document)
                    ids |= {checkpoint.id_of(*each) for each in checkpoint.items(document)}
                    count += 1
    settle.publish_verdicts(memory, ids)
    if any(offer.is_behind for offer in previewed) and memory.settings.carry:
        record.carry_forward(memory)
    publishing.start_push(memory)
    return Outcome(None, [f"published {plural(count, 'checkpoint')}"], {"published": count})


def _write(memory: Memory, route: Route, name: str, document: Json) -> None:
    """Under the name that it was written with, which may be an earlier one."""
    slug = author_slug(checkpoint.text_field(document, "author") or memory.author)
    try:
        publishing.write_file(memory, route, slug, name, checkpoint.encode(document))
    except OSError as error:
        cause = describe_os_error(error)
        raise NotPublished(f"not published to {route.sidecar.name} ({cause})") from None
