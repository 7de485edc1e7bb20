"""Names that become path segments. None of them can leave its directory."""

import re

AUTHORS = "authors"
UNKNOWN_AUTHOR = "unknown"
_POINTER = re.compile(r"(latest|prev-\d+)\.json", re.IGNORECASE)


def slug(text: str) -> str | None:
    return re.sub(r"[^\w-]", "-", text.strip()) or None


def author_slug(name: str) -> str:
    return slug(name) or UNKNOWN_AUTHOR


def path_segments(text: str) -> list[str]:
    return [segment for segment in map(slug, text.split("/")) if segment]


def project_path(text: str) -> str | None:
    """A logical path, or None when it is empty or holds the reserved segment."""
    segments = path_segments(text)
    return None if AUTHORS in segments else "/".join(segments) or None


def checkpoint_file_name(session_id: str) -> str:
    return re.sub(r"[/\\]|\.\.", "_", session_id) + ".json"


def is_pointer(file_name: str) -> bool:
    return _POINTER.fullmatch(file_name) is not None
