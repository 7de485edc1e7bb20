"""Takes out of a team view what the user has written for the team, but not yet pushed."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from daimon_ls.memory.snapshot.disk_state import DiskState
from daimon_ls.store import layout, ledgers
from daimon_ls.store.layout import Folder
from daimon_ls.store.ledgers import Published

Queued = Mapping[Path, bytes | None]  # each file, with its content on the remote
_ACTS = (layout.RESOLUTIONS, layout.CONFIRMATIONS, layout.NAMES)


def without_queued(disk: DiskState, queued: Queued) -> DiskState:
    """Return the clones as the remotes have them. Queued tombstones and quarantines do hold."""

    def pushed_part(folder: Folder) -> Folder:
        new = (path for path, pushed in queued.items() if pushed is None)
        return folder._replace(skipped=frozenset(p.name for p in new if p.parent == folder.path))

    published = [_as_pushed(one, queued) for one in disk.ledgers.published]
    return disk._replace(
        folders=[pushed_part(folder) for folder in disk.folders],
        ledgers=disk.ledgers._replace(published=published),
    )


def _as_pushed(now: Published, queued: Queued) -> Published:
    names = [name for name in _ACTS if now.folder.path / name in queued]
    if not names:
        return now
    with TemporaryDirectory() as scratch:
        for name in names:
            Path(scratch, name).write_bytes(queued[now.folder.path / name] or b"")
        pushed = ledgers.read_published(now.folder._replace(path=Path(scratch)))
    return now._replace(
        resolutions=(pushed if layout.RESOLUTIONS in names else now).resolutions,
        confirmations=(pushed if layout.CONFIRMATIONS in names else now).confirmations,
        names=(pushed if layout.NAMES in names else now).names,
    )
