"""What a person does with a suggestion: accept it, reword it or drop it."""

from collections.abc import Collection, Sequence
from pathlib import Path

from daimon_ls.memory.inbox import prompts, store, waiting, wording
from daimon_ls.memory.inbox.store import Suggestion
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import lookup
from daimon_ls.memory.write import remember, suggest
from daimon_ls.memory.write.acts import resolutions
from daimon_ls.memory.write.outcome import Outcome, redaction_lines
from daimon_ls.memory.write.transaction import observer, recording
from daimon_ls.model.errors import BadInput, Refused
from daimon_ls.model.keys import DISTINCTIVE_CHARS
from daimon_ls.model.similar import nearly_same


def still_waiting(memory: Memory, item_id: str) -> Suggestion:
    memory.refresh()
    if not (found := waiting.find(memory, item_id)):
        raise Refused(f"{item_id} is no longer in your inbox")
    return found


def _changed(memory: Memory, before: Suggestion, after: Suggestion | None) -> None:
    if changes := observer.get():
        changes.inbox_changed(memory, before, after)


def accept(
    memory: Memory, one: Suggestion, at: Sequence[str] = (), cwd: Path | None = None
) -> Outcome:
    """Record the suggestion as the person's standing note. Its quote is deleted with it."""
    memory.actor.require_person("accepting a suggestion")
    old = waiting.replaced_by(memory, one)
    try:
        outcome = remember.remember(
            memory,
            one.text,
            kind=one.kind,
            because=one.because,
            at=at or [_place_now(memory, one, place) for place in one.at],
            when=one.when or None,
            projects=one.projects or None,
            cwd=cwd if at else None,
            supersedes=lookup.target_of(old) if old else None,
        )
    except BadInput as error:
        if at or not one.at:
            raise
        advice = f"to give it another place: daimon-ls confirm {one.item_id} --at PLACE"
        raise BadInput(f"{error}; {advice}") from None
    if _reopened(memory, outcome.item_id or ""):
        outcome.notices = [notice for notice in outcome.notices if "reverify" not in notice]
    store.remove(memory.settings, [one])
    _changed(memory, one, None)
    outcome.headline = f"accepted {one.item_id} as {one.kind} {outcome.item_id}"
    return outcome


def _reopened(memory: Memory, item_id: str) -> bool:
    """Open the user's note if it is closed, since the same words are the same note as before."""
    with recording(memory) as transaction:
        closed = [note for note in transaction.snapshot.by_id(item_id, own=True) if note.is_settled]
        closed = [note for note in closed if note.item_id == item_id]
        for note in closed:
            transaction.commit(resolutions.record(transaction, note, "reopened"))
    return bool(closed)


def _place_now(memory: Memory, one: Suggestion, place: str) -> str:
    """Return the place, with the lines to which its code has moved since it was suggested."""
    if place not in one.pins:
        return place
    memory.placer.code.refresh()
    where = memory.placer.pin_location(waiting.as_note(memory, one)._replace(pin=one.pins[place]))
    if not (where and where.start) or where.drift == "lost":
        raise BadInput(f"the code that was at {place} is gone")
    return f"{where.path}:{where.start}-{where.end}"


def reword(
    memory: Memory,
    one: Suggestion,
    text: str | None = None,
    because: str | None = None,
    at: Sequence[str] = (),
    when: Sequence[str] | None = None,
    projects: str | None = None,
    cwd: Path | None = None,
) -> Outcome:
    """Change the suggestion, which goes on waiting. None keeps that part."""
    memory.actor.require_person("editing a suggestion")
    if text is not None and not text.strip():
        raise BadInput("text is empty")
    new = one._replace(
        text=one.text if text is None else suggest.cleaned(text),
        because=one.because if because is None else suggest.cleaned(because),
    )
    new = suggest.scoped(memory, new, at, when, projects, cwd)
    if waiting.is_withheld(memory, new):
        raise Refused("that text was forgotten or quarantined; reword it")
    store.update(memory.settings, lambda had: [new if s.item_id == one.item_id else s for s in had])
    _changed(memory, one, new)
    more = [f"to accept it: daimon-ls confirm {one.item_id}", *redaction_lines(text, because)]
    return Outcome(one.item_id, f"edited suggestion {one.item_id}", more)


def drop(memory: Memory, one: Suggestion) -> Outcome:
    """Delete the suggestion, and keep only the hashes that stop it from coming again."""
    memory.actor.require_person("dropping a suggestion")
    store.remove(memory.settings, [one], suggest.keys_when_dropped(one))
    _changed(memory, one, None)
    return Outcome(one.item_id, f"dropped suggestion {one.item_id}")


def forget(memory: Memory, one: Suggestion) -> Outcome:
    """Delete the suggestion, which needs no tombstone as it was never shared. Refuse an agent."""
    memory.actor.refuse_agent("forget")
    store.remove(memory.settings, [one], suggest.keys_when_dropped(one))
    return Outcome(one.item_id, f"forgot suggestion {one.item_id}")


def put_back(memory: Memory, one: Suggestion) -> Outcome:
    """Undo a change to a suggestion, from the copy that the caller still holds."""
    memory.actor.require_person("restoring a suggestion")
    memory.refresh()
    if waiting.is_withheld(memory, one):
        raise Refused("that text has been forgotten or quarantined meanwhile")

    def with_it(had: list[Suggestion]) -> list[Suggestion]:
        others = (each for each in had if each.item_id != one.item_id)
        return sorted([*others, one], key=lambda each: each.created)

    store.update(memory.settings, with_it, restored=suggest.keys_when_dropped(one))
    return Outcome(one.item_id, f"{one.item_id} waits in your inbox as before")


def matching(memory: Memory, target: str) -> list[Suggestion]:
    """Return the suggestion with that id, or else those that have all the words of that query."""
    if found := waiting.find(memory, target):
        return [found]
    wanted = set(prompts.words_of(target))
    return [
        one
        for one in waiting.suggestions(memory)
        if wanted and wanted.issubset(prompts.words_of(f"{one.text} {one.because} {one.quote}"))
    ]


def erase(memory: Memory, keys: Collection[str], text: str | None) -> None:
    """Delete every project's suggestions that have a forgotten value, or that repeat its text."""

    def has_it(one: Suggestion) -> bool:
        if not one.value_keys.isdisjoint(keys):
            return True
        if not text or len(text) < DISTINCTIVE_CHARS:
            return False
        fields = (one.text, one.because, one.quote)
        return any(wording.holds(f, text) or nearly_same(f, text) for f in fields)

    store.remove(memory.settings, list(filter(has_it, store.read(memory.settings))))
