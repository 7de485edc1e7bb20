"""Finds out whether a name or file that a note mentions was renamed or removed."""

import re
from typing import NamedTuple

from daimon_ls.code.catalog.buffers import SourceText
from daimon_ls.code.catalog.file_names import is_prose
from daimon_ls.code.history import inferred
from daimon_ls.code.history.log import LoggedCommit
from daimon_ls.code.history.past import Moment, Past
from daimon_ls.code.syntax.definitions import DATA, Definition
from daimon_ls.code.syntax.languages import grammar_for
from daimon_ls.code.text.hashes import SURELY_CODE, is_code_shaped, uses
from daimon_ls.code.text.lines import split_lines
from daimon_ls.code.text.local_git import PathChange
from daimon_ls.model.formats.work import name_hash, path_hash

_FILES_TRIED = 6
_LEAST_LIKENESS = 0.7
_COMPARED_WORDS = 600


class Removal(NamedTuple):
    """The removal or renaming of a definition or a file."""

    successor: str | None  # its next name, if it was renamed
    home: str | None = None  # the file that defined it, by its newest path
    is_part_of_work: bool = False  # the change that the note describes may have removed it


def newest_paths(past: Past) -> dict[str, str]:
    """Map each renamed file's earlier path to its newest path."""
    return {old: new for old, new in past.newest_paths.items() if new}


def renamed_files(past: Past) -> dict[str, str]:
    """Map the hash of each renamed file's earlier path to the hash of its newest path."""
    return {path_hash(old): path_hash(new) for old, new in newest_paths(past).items()}


class FormerNames(NamedTuple):
    paths: list[str]
    names: set[str]  # at least the names of the definitions that the file has lost


def former_names(past: Past, path: str) -> FormerNames | None:
    """Return a file's earlier paths and the names that it has lost, or None if it has neither."""
    paths = past.paths_of(path)
    commits = {commit.id: commit for name in paths for commit, _ in past.changes_to(name)}
    names = {
        word
        for _, removed in past.removed(list(commits.values()))
        for word, losers in removed.items()
        if not set(losers).isdisjoint(paths)
    }
    return FormerNames(paths[1:], names) if paths[1:] or names else None


def find_file_removal(past: Past, written: str, moment: Moment) -> Removal | None:
    """Return how a file was renamed or removed, or None unless it existed at that moment."""
    paths = past.left_paths.ending_with(written)
    if len(paths) != 1 or (past.root / paths[0]).exists():
        return None
    path, later = paths[0], {commit.id for commit in past.since(moment)}
    changes = [(commit, change) for commit, change in past.changes_to(path) if commit.id in later]
    if not changes:
        return None
    first = changes[-1][1]
    was_there = bool(first.old_blob) and first.old_path == path
    if _was_recorded(written, moment) if moment.worked_on(path) else was_there:
        return Removal(
            past.newest_paths[path] or None,
            None,
            _is_notes_own_change(past, changes[0][0], moment),
        )
    return None


def find_name_removal(past: Past, name: str, moment: Moment) -> Removal | None:
    """Return how a name was renamed or removed, or None unless it was lost after that moment."""
    losses = [
        (commit, change)
        for commit, removed in past.removed(past.since(moment))
        if name in removed
        for change in commit.changes
        if change.old_path in removed[name]
    ]
    if not losses:
        is_lost = is_code_shaped(name) and _was_recorded(name, moment) and past.was_here(moment)
        return Removal(None) if is_lost and not _is_outside_sparse_checkout(past, name) else None
    losses = losses[:_FILES_TRIED]
    home = next(
        ((c, change) for c, change in losses if _definition(past.before(change), name)), None
    )
    if not (home or SURELY_CODE.search(name)) or _is_outside_sparse_checkout(past, name):
        return None
    changes = [change for _, change in ([home] if home else []) + losses]
    if not (_was_recorded(name, moment) or any(_had_name(past, c, name, moment) for c in changes)):
        return None
    successor = _successor(past, home[1], name) if home else None
    path = home and past.newest_paths.get(home[1].old_path, home[1].old_path)
    return Removal(
        successor, path or None, _is_notes_own_change(past, (home or losses[0])[0], moment)
    )


def was_once_a_file(past: Past, written: str) -> bool:
    """Tell whether a file with that name or partial path was ever renamed or deleted."""
    return bool(past.left_paths.ending_with(written))


def was_once_defined(past: Past, name: str) -> bool:
    """Tell whether a commit, or uncommitted work, removed a definition with that name."""
    losses = [change for change in past.losses.get(name, []) if grammar_for(change.old_path)]
    is_removed = any(_defined_before(past, change, name) for change in losses[:_FILES_TRIED])
    return is_removed and not _is_outside_sparse_checkout(past, name)


def _defined_before(past: Past, change: PathChange, name: str) -> bool:
    """Tell whether the file defined the name before the change. That is cached on disk."""
    key = f"defines {change.old_blob} {name_hash(name)}"
    if (known := past.log.cache.get([key]).get(key)) is None and (source := past.before(change)):
        known = _definition(source, name) is not None
        past.log.cache.put({key: known})
    return bool(known)


def next_name(past: Past, name: str, moment: Moment) -> str | None:
    """Return the name that a definition was renamed to after that moment, if any."""
    for commit, removed in past.removed(past.since(moment)):
        for change in commit.changes if name in removed else ():
            if change.old_path in removed[name] and (found := _successor(past, change, name)):
                return found
    return None


def _was_recorded(name: str, moment: Moment) -> bool:
    """Tell whether the note's checkpoint recorded that the name existed."""
    return moment.work is not None and name_hash(name) in moment.work.names


def _is_notes_own_change(past: Past, commit: LoggedCommit, moment: Moment) -> bool:
    """Tell whether the commit may be the change that the note was written about."""
    if moment.work:
        return False
    if commit is past.uncommitted:
        return moment.own
    theirs = inferred.commits_of(past, moment.author, moment.own)
    return commit in inferred.around(theirs, moment.when)


def _is_outside_sparse_checkout(past: Past, name: str) -> bool:
    """Tell whether the name may be in a file that a sparse checkout leaves out."""
    if past.git.config.get("core.sparsecheckout", "false") == "false":
        return False
    # Files without it are asked for as well, so that silence is not taken for "none has it".
    having, lacking = (past.git.ask("grep", f"-z{flag}wFe", name, "HEAD", "--") for flag in "lL")
    paths = {entry.removeprefix("HEAD:") for entry in having.split("\0")} - {""}
    paths -= {change.old_path for change in past.status.changes}
    outside = (path for path in paths if not (is_prose(path) or (past.root / path).exists()))
    return any(outside) or not (having or lacking)


def _had_name(past: Past, removal: PathChange, name: str, moment: Moment) -> bool:
    """Tell whether the file had the name at that moment. Git cannot tell for a file in progress."""
    paths = past.paths_of(removal.old_path)
    if any(map(moment.worked_on, paths)):
        return False
    if moment.commit in past.log.commits:
        versions = [past.at(moment.commit or "", path) for path in paths]
    else:
        later = {commit.id for commit in past.since(moment)}
        changes = [each for path in paths for each in past.changes_to(path) if each[0].id in later]
        versions = [past.before(min(changes[::-1], key=lambda each: each[0].written)[1])]
    if is_code_shaped(name):
        return any(source and uses(source.text, name) for source in versions)
    return any(_definition(source, name) for source in versions)


def _definition(source: SourceText | None, name: str) -> Definition | None:
    """Return the definition of the name. A field that is named by a plain word does not count."""
    found = source.outline.definitions if source and name in source.text else ()
    is_distinctive = is_code_shaped(name)
    return next(
        (d for d in found if d.name == name and (is_distinctive or d.kind != "field")), None
    )


def _successor(past: Past, change: PathChange, name: str) -> str | None:
    """Return the name of the one new definition in the file whose body resembles the old one's."""
    from difflib import SequenceMatcher  # few notes name something that is gone

    before, after = past.before(change), past.after(change)
    old = _definition(before, name)
    if not (before and after and old) or _definition(after, name):
        return None
    known, words = {d.name for d in before.outline.definitions}, _body_words(before, old)
    ranked = sorted(
        (SequenceMatcher(None, words, _body_words(after, new), autojunk=False).ratio(), new.name)
        for new in after.outline.definitions
        if new.name not in known and new.kind == old.kind
        if _is_in_place(before, old, after, new) or (old.kind not in DATA and old.end > old.start)
    )
    if not ranked or ranked[-1][0] < _LEAST_LIKENESS:
        return None
    return None if len(ranked) > 1 and ranked[-2][0] == ranked[-1][0] else ranked[-1][1]


def _is_in_place(before: SourceText, old: Definition, after: SourceText, new: Definition) -> bool:
    """Tell whether two definitions have the same words and follow the same definition."""

    def previous(source: SourceText, found: Definition) -> str | None:
        at = source.outline.definitions.index(found)
        return source.outline.definitions[at - 1].name if at else None

    is_same = _body_words(before, old) == _body_words(after, new)
    return is_same and previous(before, old) == previous(after, new)


def _body_words(source: SourceText, found: Definition) -> list[str]:
    body = "\n".join(split_lines(source.text)[found.start - 1 : found.end])
    return [word for word in re.findall(r"\w+", body) if word != found.name][:_COMPARED_WORDS]
