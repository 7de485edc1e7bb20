"""The suggestions that one reader may see. They pass the privacy filter, as notes do."""

from collections.abc import Iterable
from contextlib import suppress

from daimon_ls.memory.inbox import store
from daimon_ls.memory.inbox.store import Suggestion
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot import selections
from daimon_ls.model.errors import BadInput
from daimon_ls.model.keys import value_key
from daimon_ls.model.notes import Note, NoteKey

_SHORTEST_ID = 4
_RELATED = 0.5  # of their key words are shared


def suggestions(memory: Memory) -> list[Suggestion]:
    """Return this project's suggestions, and delete those that are forgotten or now stand."""
    ours = [one for one in store.read(memory.settings) if one.is_of(memory)]
    if not ours:
        return []
    over = [one for one in ours if _is_forgotten(memory, one) or _stands(memory, one)]
    with suppress(OSError):  # they are hidden anyway
        store.remove(memory.settings, over)
    return [one for one in ours if one not in over and not is_withheld(memory, one)]


def _is_forgotten(memory: Memory, suggestion: Suggestion) -> bool:
    return not memory.snapshot().stored.privacy_filter.forgotten.isdisjoint(suggestion.value_keys)


def _stands(memory: Memory, suggestion: Suggestion) -> bool:
    same = memory.snapshot().select(selections.with_value, [value_key(suggestion.text)])
    return any(note.standing and note.is_open and not note.private for note in same)


def is_withheld(memory: Memory, suggestion: Suggestion) -> bool:
    """Tell whether it has text that is forgotten, quarantined, or private to an agent."""
    privacy = memory.snapshot().stored.privacy_filter
    keys = {*privacy.forgotten, *privacy.forgotten_unshared}
    keys.update(key for _, key in privacy.quarantined)
    if memory.actor.is_agent:
        keys.update(map(value_key, memory.private_texts()))
    return privacy.sealed or not keys.isdisjoint(suggestion.value_keys)


def find(memory: Memory, target: str) -> Suggestion | None:
    """Return the suggestion with that id, or with an id that starts so, if there is one."""
    start = target.strip().partition("@")[0]
    if not start.startswith("i-") or len(start) < _SHORTEST_ID:
        return None
    found = [one for one in suggestions(memory) if one.item_id.startswith(start)]
    if len(found) > 1:
        raise BadInput(f"{len(found)} ids start with {start}; give more of it")
    return found[0] if found else None


def split(memory: Memory, targets: Iterable[str]) -> tuple[list[Suggestion], list[str]]:
    """Return the suggestions among the targets, and the targets that name something else."""
    found = {target: find(memory, target) for target in targets}
    named = {one.item_id: one for one in found.values() if one}
    return list(named.values()), [target for target, one in found.items() if not one]


def as_note(memory: Memory, one: Suggestion) -> Note:
    """Return the suggestion in the form that every surface can show."""
    return Note(
        one.item_id,
        one.kind,
        one.text,
        memory.author,
        one.created,
        one.created,
        NoteKey("", memory.snapshot().people.me, one.item_id),
        because=one.because or None,
        quote=one.quote or None,
        own=True,
        agent=one.by_agent,
        suggested=True,
        value_key=value_key(one.text),
    )


def standing_notes(memory: Memory) -> list[Note]:
    standing = memory.snapshot().select(selections.standing)
    return [note for note in standing if note.is_open and not note.private and not note.about]


def replaced_by(memory: Memory, suggestion: Suggestion) -> Note | None:
    """Return the open note that accepting the suggestion would replace."""
    item_id, _, author = suggestion.supersedes.partition("@")
    named = memory.snapshot().by_id(item_id) if item_id else []
    return next((note for note in named if note.is_open and note.author == author), None)


def closest_standing(memory: Memory, suggestion: Suggestion) -> Note | None:
    """Return the standing note that shares most of the suggestion's words, if one does."""
    from daimon_ls.memory.inbox.wording import overlap

    scored = [(overlap(note.text, suggestion.text), note) for note in standing_notes(memory)]
    score, note = max(scored, key=lambda pair: pair[0], default=(0, None))
    return note if score >= _RELATED else None


def describe(memory: Memory, one: Suggestion) -> str:
    """Say where a suggestion came from, and what accepting it would do."""
    parts = [f"your agent found this in {one.source}" if one.source else "you told your agent this"]
    if one.at:
        parts.append(f"it applies to {', '.join(one.at)}")
    if one.when:
        parts.append(f"it warns when a change adds {' or '.join(one.when)}")
    if one.projects:
        parts.append(f"it is also for the projects under {one.projects}")
    if old := replaced_by(memory, one):
        parts.append(f"it would replace {old.author}'s {old.item_id}, “{old.text}”")
    elif near := closest_standing(memory, one):
        parts.append(f"it may replace {near.item_id}, “{near.text}”, which stays until retired")
    return "; ".join([*parts, "accepting shares it as your note"])
