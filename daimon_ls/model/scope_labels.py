"""The words in which every surface says where a note applies."""

from daimon_ls.model.notes import REPOSITORY, AppliesTo, Note

OTHER_PROJECTS = "From the team's other projects"


def scope_label(note: Note) -> str | None:
    """Return a text such as `billing/, when a change adds “print(”`, or None without a scope."""
    return label_of(note.applies_to) if note.applies_to else None


def label_of(scope: AppliesTo) -> str:
    parts = ["the whole repository" if path == REPOSITORY else path for path in scope.paths]
    parts = parts or ["its pinned lines"]
    if scope.projects:
        parts.append("in every project" if scope.projects == "*" else f"also in {scope.projects}")
    if scope.when:
        parts.append("when a change adds " + " or ".join(f"“{text}”" for text in scope.when))
    return ", ".join(parts)


def matching_lines_label(count: int) -> str:
    return "1 line matches today" if count == 1 else f"{count:,} lines match today"


def origin_label(note: Note) -> str | None:
    return note.from_project and f"from {note.from_project}"
