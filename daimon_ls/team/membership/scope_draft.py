"""A draft of `daimon-team.toml`. The real file decides what is shared, so it changes only whole."""

import difflib
import json
import re
from pathlib import Path

from daimon_ls.model import limits, urls
from daimon_ls.model.errors import BadInput, Refused
from daimon_ls.model.redaction import redact
from daimon_ls.settings import Settings
from daimon_ls.system import files
from daimon_ls.team.clone.refs import read_refs
from daimon_ls.team.clone.repo import Repo
from daimon_ls.team.scope import clones, config
from daimon_ls.team.sync import commit, worktree
from daimon_ls.team.sync.locks import pass_lock

_HINT = "  # uncomment this line to share this repository's notes"


def with_suggestion(text: str, table: str, origin: str) -> str:
    """Return the text with the origin in that table's list, on a line that is commented out."""
    line = f"\n  # {json.dumps(origin, ensure_ascii=False)},{_HINT}\n"
    header = re.search(rf"(?m)^[ \t]*{re.escape(table)}.*$", text)
    if not header:
        return f"{text.rstrip()}\n\n{table}\nrepos = [{line}]\n".lstrip()
    rest = text[header.end() :]
    body = re.split(r"(?m)^[ \t]*\[", rest, maxsplit=1)[0]
    if not (opening := re.search(r"(?m)^[ \t]*repos[ \t]*=[ \t]*\[", body)):
        return f"{text[: header.end()]}\nrepos = [{line}]{rest}"
    at = header.end() + opening.end()
    after = text[at + 1 :] if text[at : at + 1] == "\n" else f"  {text[at:]}"
    return f"{text[:at]}{line}{after}"


def _is_suggestion(line: str) -> bool:
    return _HINT in line and line.lstrip().startswith("#")


def _read(path: Path) -> str:
    try:
        data = files.read_bounded(path, limits.CONFIG_BYTES)
    except FileNotFoundError:
        return ""
    if len(data) > limits.CONFIG_BYTES:
        raise BadInput(f"{path} is {limits.too_large(limits.CONFIG_BYTES)}")
    return files.as_text(data).replace("\r\n", "\n")


class ScopeDraft:
    def __init__(self, clone: Path) -> None:
        self.clone, self._repo = clone, Repo(clone)
        folder = self._repo.scratch / "scope-draft"
        self.file = folder / config.FILE_NAME
        self._base = folder / "base"  # the committed text that the draft started from
        self._offered = folder / "offered"  # the same with the suggested line

    def _committed(self) -> str:
        name = f"HEAD:{config.FILE_NAME}"
        return files.as_text(self._repo.contents([name]).get(name, b"")).replace("\r\n", "\n")

    @property
    def is_edited(self) -> bool:
        return self.file.exists() and _read(self.file) != _read(self._offered)

    def begin(self, suggestion: tuple[str, str] | None) -> None:
        """Write the draft, unless an unfinished one is there. `suggestion` is a table and a URL."""
        if self.is_edited:
            return
        committed = self._committed()
        texts = [committed, _read(self.clone / config.FILE_NAME) or committed]
        if suggestion:
            texts = [with_suggestion(text, *suggestion) for text in texts]
        for path, text in zip(
            (self._base, self._offered, self.file), (committed, *texts), strict=True
        ):
            files.write_atomic(path, text.encode())

    def suggested_line(self) -> int | None:
        """Return the zero-based number of the suggested line, while it is commented out."""
        lines = enumerate(_read(self.file).split("\n"))
        return next((number for number, line in lines if _is_suggestion(line)), None)

    def checked(self) -> str:
        """Return the text to commit. Raise BadInput, and keep the draft, if it has a mistake."""
        self._take_in_teammates_edits()
        text = _read(self.file)
        known = {problem.cause for problem in config.parse(self._committed(), "").problems}
        team = config.parse(text, str(self.file))
        mistakes = [str(one) for one in team.problems if team.broken or one.cause not in known]
        added = "\n".join(line for line in self.difference(text) if line.startswith("+"))
        addresses = re.findall(r"https?://[^\s\"']+", added)
        if redact(added) != added or any(urls.without_credentials(a) != a for a in addresses):
            mistakes.append("it holds a password or a token, which every member could read")
        if mistakes:
            kept = "Nothing was committed. Your edit is kept, and `daimon-ls team edit` opens it"
            raise BadInput(f"{'; '.join(mistakes)}. {kept}")
        kept_lines = (line for line in text.split("\n") if not _is_suggestion(line))
        return "\n".join(kept_lines).replace(_HINT, "")

    def _take_in_teammates_edits(self) -> None:
        """Merge what was committed since the draft began. A conflict leaves git's markers in it."""
        if (committed := self._committed()) != _read(self._base):
            files.write_atomic(self._offered, committed.encode())
            labels = "-L", "yours", "-L", "before", "-L", "the team's"
            self._repo.attempt(
                "merge-file", *labels, *map(str, (self.file, self._base, self._offered))
            )
            files.write_atomic(self._base, committed.encode())

    def difference(self, text: str) -> list[str]:
        before, after = self._committed().splitlines(), text.splitlines()
        return list(difflib.unified_diff(before, after, n=1, lineterm=""))[2:]

    def commit(self, settings: Settings, text: str, author_folder: str) -> None:
        """Commit the text that `checked` gave, and remove the draft."""
        repo, data = self._repo, text.encode()
        with pass_lock(self.clone, lambda: None), clones.worktree_lock(self.clone):
            if self._committed() != _read(self._base):
                advice = "your edit is kept, so run `daimon-ls team edit` again"
                raise Refused(f"a teammate has just changed {config.FILE_NAME}; {advice}")
            refs, change = read_refs(repo), {config.FILE_NAME: repo.store(data)}
            who = commit.identity(repo, commit.git_name(settings, repo, author_folder))
            tree, parents = repo.tree_with(refs.head, change), filter(None, [refs.head])
            made = repo.commit(tree, parents, "Change which repositories the team shares\n", who)
            by_hand = _read(self.clone / config.FILE_NAME)
            if by_hand not in ("", self._committed(), text):
                worktree.keep_copy(repo, config.FILE_NAME, by_hand.encode())
            worktree.check_out(repo, change)
            repo.update_refs(refs.move_to(made))
        self.discard()

    def discard(self) -> None:
        for path in (self.file, self._base, self._offered):
            path.unlink(missing_ok=True)
