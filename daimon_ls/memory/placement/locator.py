"""Which code a note's text is about, and which of the things that it names have gone."""

from typing import NamedTuple

from daimon_ls.code.code_index import CodeIndex
from daimon_ls.code.history import inferred
from daimon_ls.code.mentions.resolve import CodeLink
from daimon_ls.model.notes import Note


class ResolvedText(NamedTuple):
    """A note's text, with the names in it checked against the code as it is now."""

    text: str  # with the new names of what was renamed
    gone: tuple[str, ...] = ()
    last_file: str | None = None  # the file that defined the first of those


class Locator:
    def __init__(self, code: CodeIndex) -> None:
        self._code = code

    def read(self, note: Note) -> ResolvedText:
        """Update the renamed names in a note's text, and list those that were removed."""
        if not (absent := self._code.absent(note.text)):
            return ResolvedText(note.text)
        from daimon_ls.memory.placement.gone_names import GoneNames

        text, gone = GoneNames(self._code).read(note, absent)
        return ResolvedText(text, tuple(gone), next(filter(None, gone.values()), None))

    def links(
        self, note: Note, resolved: ResolvedText, within: str | None = None
    ) -> list[CodeLink]:
        """Return the code that a note names, or for a standing note the file that last had it."""
        links = self._code.links(resolved.text, self._files_in_progress(note), within)
        home = resolved.last_file
        if links or not (note.standing and home and within in (None, home)):
            return links
        is_placed = within and self._code.links(resolved.text, self._files_in_progress(note))
        return [] if is_placed or self._code.text(home) is None else [CodeLink(home, None)]

    def _files_in_progress(self, note: Note) -> list[str]:
        """Return the files that the author was working on. A topic is placed by names alone."""
        if note.kind == "topic":
            return []
        history = self._code.history
        if note.work:
            files = note.work.files
        else:
            theirs = history.ask(inferred.commits_of, note.author, note.own)
            files = inferred.files_around(theirs, note.first_seen) if theirs else ()
        if not files:
            return []
        with_hash = self._code.file_with_hash
        present = [with_hash(file.key) for file in files]
        if not all(present):
            from daimon_ls.code.history import removals

            renamed = history.ask(removals.renamed_files) or {}
            present = [with_hash(f.key) or with_hash(renamed.get(f.key, f.key)) for f in files]
        return list(filter(None, present))
