"""Puts a suggestion in the inbox. Nothing here writes a note, or anything that a sync reads."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from daimon_ls.memory.inbox import prompts, store, waiting, wording
from daimon_ls.memory.inbox.store import Suggestion
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import lookup
from daimon_ls.memory.write.outcome import Outcome, redaction_lines
from daimon_ls.memory.write.recording import places
from daimon_ls.memory.write.transaction import require_enabled
from daimon_ls.model.errors import BadInput, Refused
from daimon_ls.model.keys import digest
from daimon_ls.model.notes import AppliesTo
from daimon_ls.model.printable import encodable
from daimon_ls.model.redaction import redact
from daimon_ls.model.similar import nearly_same
from daimon_ls.team.scope import git_checkout

_MOST_FROM_AGENTS = 30  # in one project
_MOST = 50  # which leaves room for what the person marks as a decision
_LONGEST = 2000  # characters in one field


def was_typed(memory: Memory, quote: str) -> bool:
    """Tell whether the person typed those words in this project, in the last day."""
    if not wording.is_distinctive(quote):
        return False
    folders = set(prompts.folders_where_typed(memory.settings, quote))
    return any(_is_in_project(memory, folder.resolve()) for folder in folders if folder.is_dir())


def _is_in_project(memory: Memory, folder: Path) -> bool:
    git_dir = git_checkout.inspect(folder).git_dir
    if git_dir or memory.project.git.git_dir:
        return git_dir == memory.project.git.git_dir
    return folder.is_relative_to(memory.project.root)


def cleaned(text: str) -> str:
    """Return a text as the inbox stores it, or raise BadInput if it is too long."""
    if len(text) > _LONGEST:
        raise BadInput(f"a suggestion's texts can have {_LONGEST:,} characters each; shorten it")
    return redact(encodable(text.strip()))


def scoped(
    memory: Memory,
    one: Suggestion,
    at: places.At,
    when: Sequence[str] | None,
    projects: str | None = None,
    cwd: Path | None = None,
) -> Suggestion:
    """Return the suggestion with that scope, checked as a note's would be. None keeps a part."""
    if when is not None:
        one = one._replace(when=list(when))
    if projects is not None:
        one = one._replace(projects=projects)
    if at:
        one = one._replace(at=[], pins={})
    for given in places.each_of(at):
        found = places.read(memory, given, cwd, may_be_absent=bool(one.projects))
        root = found.memory.project.root
        if root != memory.project.root:
            one.at.extend([*found.lines, *(str(root / path) for path in found.paths)])
            continue
        if cwd or os.path.isabs(given):  # it may be accepted in another folder or worktree
            given = (found.paths or [Path(found.lines[0]).relative_to(root).as_posix()])[0]
        one.at.append(given)
        if found.lines:
            one.pins[given] = found.new_pin()
    places.new_scope(memory, AppliesTo(), one.when, one.projects, is_pinned=False)
    if any(redact(trigger) != trigger for trigger in one.when):
        raise BadInput("a trigger cannot hold a secret; give only the text around it")
    return one


def keys_when_dropped(suggestion: Suggestion) -> list[str]:
    """Return the hashes by which a dropped suggestion is recognised, in its repository alone."""
    where = suggestion.written_in
    repository = where.get("origin") or sorted(where.items())
    wordings = (wording.key_words(suggestion.text), prompts.words_of(suggestion.quote))
    return [digest(f"{repository} {words}") for words in wordings if words]


def suggest(
    memory: Memory,
    text: str,
    *,
    kind: str = "decision",
    because: str = "",
    quote: str = "",
    source: str = "",
    at: places.At = None,
    when: Sequence[str] | None = None,
    projects: str = "",
    supersedes: str = "",
    by_agent: bool = True,
) -> Outcome:
    """Add a suggestion, unless it is known. The caller has checked that the quote was typed."""
    require_enabled(memory)
    if not text.strip():
        raise BadInput("text is empty")
    if kind == "topic":
        raise BadInput("a topic cannot be suggested; leave out `quote` and `source`")
    if supersedes:
        old = lookup.one_note(memory.snapshot(), supersedes, by_query=False)
        supersedes = lookup.target_of(old)
    new = Suggestion(
        item_id=f"i-{os.urandom(6).hex()}",
        kind=kind,
        text=cleaned(text),
        because=cleaned(because),
        quote=cleaned(quote),
        source=cleaned(source),
        at=[],
        when=[],
        projects="",
        pins={},
        supersedes=supersedes,
        by_agent=by_agent,
        created=time.time(),
        written_in=memory.project.repository_to_record().as_json(),
    )
    new = scoped(memory, new, at, when, projects)
    if known := _why_known(memory, new):
        return Outcome(None, f"not suggested: {known}")
    stored = _add(memory, new)
    if stored.item_id != new.item_id:
        return Outcome(stored.item_id, f"that already waits for the user, as {stored.item_id}")
    more = ["no teammate sees it until the user accepts it in daimon-ls review"]
    if replaced := waiting.replaced_by(memory, new):
        more.append(f"accepting it would replace {replaced.item_id}")
    elif near := waiting.closest_standing(memory, new):
        more.append(f"if it replaces standing note {near.item_id}, call again with `supersedes`")
    more += redaction_lines(text, because, quote)
    return Outcome(new.item_id, f"suggested {new.item_id}", more, {"is_new": True})


def _why_known(memory: Memory, new: Suggestion) -> str | None:
    if waiting.is_withheld(memory, new):
        return "that text is private, or was forgotten or quarantined"
    if store.dropped_keys(memory.settings).intersection(keys_when_dropped(new)):
        return "the user dropped it before"
    for note in waiting.standing_notes(memory):
        if nearly_same(note.text, new.text):
            return f"standing note {note.item_id} says that already"
    if new.source and (path := wording.document_that_says(memory.library, new.text)):
        return f"{path} says that already"
    return None


def _is_repeat(old: Suggestion, new: Suggestion) -> bool:
    """Tell whether they say the same, or an agent is restating a line marked as a decision."""
    has_same_quote = wording.holds(new.quote, old.quote) or wording.holds(old.quote, new.quote)
    return (has_same_quote and new.by_agent and not old.by_agent) or nearly_same(old.text, new.text)


def _add(memory: Memory, new: Suggestion) -> Suggestion:
    """Store the suggestion, or fill the gaps of the one that it repeats. Return what is stored."""
    stored = new

    def with_it(had: list[Suggestion]) -> list[Suggestion]:
        nonlocal stored
        ours = [one for one in had if one.is_of(memory)]
        if old := next((one for one in ours if _is_repeat(one, new)), None):
            stored = old._replace(
                because=old.because or new.because,
                at=old.at or new.at,
                pins=old.pins if old.at else new.pins,
                when=old.when or new.when,
                projects=old.projects or new.projects,
                supersedes=old.supersedes or new.supersedes,
            )
            return [stored if one is old else one for one in had]
        if len(ours) >= (_MOST_FROM_AGENTS if new.by_agent else _MOST):
            raise Refused("not suggested: the inbox is full until the user runs daimon-ls review")
        stored = new
        return [*had, new]

    store.update(memory.settings, with_it)
    return stored
