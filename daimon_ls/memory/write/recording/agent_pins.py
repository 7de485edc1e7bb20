"""Checks the lines that an agent gives against the definitions that its note names."""

from daimon_ls.code.mentions.parse import Mention, find_mentions
from daimon_ls.code.syntax.definitions import CALLABLE, Definition
from daimon_ls.code.text.hashes import uses
from daimon_ls.code.text.lines import split_lines, unify_newlines
from daimon_ls.code.text.locations import parse_at, relative_path
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.write.recording.places import LinesOfName
from daimon_ls.model.formats import checkpoint
from daimon_ls.model.notes import Json
from daimon_ls.model.printable import one_line


def checked(
    memory: Memory, document: Json, lines: list[list[str]], notices: list[str]
) -> list[list[str]]:
    """Return the lines of each of a checkpoint's notes, and add a notice for each correction.

    A note with several places keeps them, since it need not name each.
    """
    found = []
    for places, (_, item) in zip(lines, checkpoint.items(document), strict=True):
        if len(places) == 1 and not isinstance(places[0], LinesOfName):
            path, start, end = parse_at(places[0])
            start, end, notice = _corrected(memory, item["text"], path, start, end)
            notices += filter(None, [notice])
            found.append([f"{path}:{start}-{end}"])
        else:
            found.append(places)
    return found


def _corrected(
    memory: Memory, text: str, given: str, start: int, end: int
) -> tuple[int, int, str | None]:
    """Return the lines to pin, with a notice if they are not those that the agent gave.

    Lines in another definition than any that the note names give way to the first that it names.
    A type or a value that the lines use does not count, since the note may be about that use.
    """
    code, path = memory.placer.code, relative_path(memory.project.root, given)
    outline = code.outline(path)
    meant = [_definitions_meant(mention, outline.definitions) for mention in find_mentions(text)]
    every_line = split_lines(unify_newlines(code.text(path) or "").removesuffix("\n"))
    is_in_file = end <= len(every_line)
    lines = "\n".join(every_line[start - 1 : end]) if is_in_file else ""
    touched = [d for d in outline.definitions if is_in_file and d.start <= end and start <= d.end]
    named = [found for each in meant for found in each]
    # A class that holds the lines does not vouch for them if the note names another of its members.
    narrowest = [one for one in named if not any(_holds(one, other) for other in named)]
    # Agents give line 1 when they know only the file. Blank or missing lines are no place either.
    is_no_place = (start, end) == (1, 1) or not lines.strip()
    if not (touched or is_no_place) or not set(narrowest).isdisjoint(touched):
        return start, end, None
    for found in (each[0] for each in meant if len(each) == 1 and each[0] in narrowest):
        is_around_it = touched and _holds(touched[-1], found) and touched[-1] in named
        if not is_around_it and (found.kind in CALLABLE or not uses(lines, found.name)):
            were = f"in {touched[-1].qualified}" if touched else "in no definition"
            notice = (
                f"lines {start}-{end} are {were}, so the note is pinned to "
                f"{found.qualified}, which it names: {path}:{found.start}-{found.end}"
            )
            return found.start, found.end, one_line(notice)
    return start, end, None


def _holds(outer: Definition, inner: Definition) -> bool:
    return outer != inner and outer.start <= inner.start and inner.end <= outer.end


def _definitions_meant(mention: Mention, definitions: tuple[Definition, ...]) -> list[Definition]:
    """Return the definitions that a name may mean. `Card.charge` prefers the method of `Card`."""
    bodies = [found for found in definitions if found.kind != "prototype"]
    named = [found for found in bodies if (found.name,) == mention.parts[-1:]]
    written = ".".join(mention.parts[-2:])
    return [found for found in named if f".{found.qualified}".endswith(f".{written}")] or named
