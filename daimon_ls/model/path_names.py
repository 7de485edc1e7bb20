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
    """Return a project's path in a sidecar, or None if it is empty or has a reserved segment."""
    segments = path_segments(text)
    return None if AUTHORS in segments else "/".join(segments) or None


def checkpoint_file_name(session_id: str) -> str:
    """Return daimon's file name for a session, made neither hidden nor invalid on Windows."""
    name = re.sub(r'[/\\:*?"<>|\x00-\x1f]|\.\.|^\.', "_", session_id)
    is_device = re.fullmatch(r"(?i)con|prn|aux|nul|com\d|lpt\d", name.partition(".")[0])
    return f"{'_' if is_device else ''}{name}.json"


def is_pointer(file_name: str) -> bool:
    return _POINTER.fullmatch(file_name) is not None
