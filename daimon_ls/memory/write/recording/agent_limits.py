"""What an agent may not do: make, close or change a standing note, or repeat a private one."""

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot import selections
from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.model.actor import Actor
from daimon_ls.model.errors import Refused
from daimon_ls.model.formats import checkpoint
from daimon_ls.model.formats.checkpoint import LISTS
from daimon_ls.model.formats.new_checkpoint import ORIGIN_FIELDS
from daimon_ls.model.formats.scrub import without_values
from daimon_ls.model.keys import DISTINCTIVE_CHARS, full_text_key, value_key
from daimon_ls.model.notes import Json, Note
from daimon_ls.model.times import iso_time

AGENTS_PROPOSE = "an agent can reply, or propose a note with: remember --by agent --supersedes ID"


def mark_as_agents(document: Json) -> None:
    section, key = LISTS["contradiction"]
    bare = checkpoint.entries(document, "contradiction")
    document[section][key] = [checkpoint.as_item(entry) for entry in bare]
    for _, item in checkpoint.items(document):
        item["recorded_by"] = "agent"
        item.pop("remembered", None)  # only `remember` itself sets this


def without_private(memory: Memory, document: Json, one_note: bool) -> tuple[Json, list[str]]:
    """Leave out the text of any private note, which an agent may have read in another way."""
    texts = memory.private_texts()
    keys = {value_key(text) for text in texts if len(text) >= DISTINCTIVE_CHARS}
    cleared = without_values(document, keys)
    if one_note and not any(checkpoint.items(cleared)):
        raise Refused("that is a private note of the user's, so it is not recorded for the team")
    return cleared, [] if cleared == document else ["left out what repeats a private note"]


def keep_standing_notes(snapshot: Snapshot, document: Json) -> list[str]:
    """Undo any change to a standing note that the agent restates. Return notices for the agent."""
    notices = []
    standing = snapshot.select(selections.own_standing)
    by_id = {item_id: note for note in standing for item_id in note.ids}
    by_words = {(n.kind, full_text_key(n.text)): n for n in standing if not n.answers}
    for kind, item in checkpoint.items(document):
        note = by_id.get(checkpoint.id_of(kind, item))
        if not note and (note := by_words.get((kind, full_text_key(item["text"])))):
            item.update(id=note.item_id, first_seen=iso_time(note.first_seen))
        if not note:
            continue
        kept = {"because": note.because, "importance": note.importance}
        kept |= {"stated_by": note.stated_by, "recorded_by": "agent" if note.agent else None}
        kept |= {name: item.get(name) for name in ("text", "trust", *ORIGIN_FIELDS)}
        if item["id"] == note.item_id and not note.answers:
            kept["text"] = note.text  # in its author's spelling
        added = (
            name
            for name in ("because", "quote", "code_ref", "links", "applies_to")
            if item.get(name)
        )
        if any(item[name] != kept.get(name) for name in added):
            notices.append(f"{note.item_id} is a standing note and stays as it is; reply to it")
        item.clear()
        item.update({name: value for name, value in kept.items() if value})
    return notices


def needs_person(actor: Actor, note: Note) -> bool:
    """Tell whether the actor may only propose to replace the note.

    An agent closes no standing note, and a script no teammate's.
    """
    is_persons = note.standing or note.is_document
    return is_persons and (actor.is_agent or not (note.own or actor.is_person))
