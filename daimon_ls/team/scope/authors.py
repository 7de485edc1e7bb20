"""The names that this machine writes under. Their directories are the only ones it commits."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from daimon_ls.model.formats.checkpoint import text_field
from daimon_ls.model.path_names import AUTHORS, author_slug
from daimon_ls.model.people import is_filed_under
from daimon_ls.model.redaction import redact
from daimon_ls.settings import Settings
from daimon_ls.store import checkpoints, layout
from daimon_ls.system.state_files import StateFile


def _file(settings: Settings) -> StateFile:
    return StateFile(settings.state_dir / "authors.json")


def record_authors(settings: Settings, slugs: set[str]) -> None:
    with suppress(OSError):
        _file(settings).add_strings("authors", slugs)


def writers(settings: Settings) -> set[str]:
    """Return the author folders that this machine has written to, with daimon or with us."""
    buckets = layout.directories(settings.checkpoint_dir)
    latest = (checkpoints.read_or_none(bucket / "latest.json") or {} for bucket in buckets)
    names = filter(None, (text_field(document, "author") for document in latest))
    return _file(settings).strings("authors") | set(map(author_slug, names))


def own_authors(settings: Settings, *names: str) -> set[str]:
    """Return the names of the user's author folders, in every spelling that a sidecar has."""
    slugs = writers(settings) | {author_slug(name) for name in (settings.author, *names) if name}
    present = layout.folders_named(layout.directories(settings.team_dir), slugs)
    return slugs | {folder.author or "" for folder in present}


def name_of(folder: layout.Folder) -> str:
    """Return the name of the person who writes to a folder, as its checkpoints spell it."""
    documents = map(checkpoints.read_or_none, layout.checkpoint_files(folder.path)[-3:])
    names = filter(None, (text_field(document or {}, "author") for document in documents))
    filed_as = folder.author or ""
    return redact(next((name for name in names if is_filed_under(name, filed_as)), filed_as))


def owner_of(path: str) -> str | None:
    """Return the name of the author folder that holds a path in a sidecar, or None."""
    match path.split("/"):
        case ["authors", slug, _]:
            return slug
        case ["projects", first, *rest, "authors", slug, _] if AUTHORS not in (first, *rest):
            return slug
    return None


def is_checkpoint(path: str) -> bool:
    return owner_of(path) is not None and layout.is_checkpoint(path.rpartition("/")[2])


def is_ledger(path: str) -> bool:
    return owner_of(path) is not None and path.rpartition("/")[2] in layout.PUBLISHED_LEDGERS


def own_directories(clone: Path, authors: Collection[str]) -> list[str]:
    """Return these authors' folders, as paths relative to the clone."""
    folders = layout.folders_named([clone], authors)
    return [f.path.relative_to(clone).as_posix() for f in folders if f.author in authors]
