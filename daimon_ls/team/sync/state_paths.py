"""Where the state of sync is kept, and the one value of it that every reading command asks for."""

from pathlib import Path

from daimon_ls.model.keys import digest
from daimon_ls.settings import Settings
from daimon_ls.system.state_files import StateFile
from daimon_ls.team.scope import clones


def directory(settings: Settings) -> Path:
    """Return the folder of sync state. The server watches it for changes of status."""
    return settings.state_dir / "sync"


def state_file(settings: Settings, clone: Path) -> StateFile:
    return StateFile(directory(settings) / f"{digest(str(clone))}.json", durable=False)


def last_sync(settings: Settings) -> float | None:
    """Return the oldest last sync of any clone: 0 if one never synced, and None with no team."""
    records = (state_file(settings, clone).read() for clone in clones.all_clones(settings))
    times = (record.get("last_sync") for record in records)
    return min((when if isinstance(when, int | float) else 0 for when in times), default=None)
