"""A cache of where each pin was found in its own file, so that an unchanged file is not parsed."""

from functools import cached_property
from pathlib import Path
from typing import Any

from daimon_ls import __version__
from daimon_ls.code.syntax import languages
from daimon_ls.code.text.locations import Spot
from daimon_ls.model.keys import digest
from daimon_ls.model.notes import Json
from daimon_ls.system.sqlite import Cache

_CACHE_VERSION = 2  # raise when pins are matched otherwise, or definitions are read otherwise
_MOST_PINS = 20_000
_SCHEMA = "CREATE TABLE spots (pin TEXT PRIMARY KEY, signature TEXT, first, last, drift);"


class PinSpots:
    """The spots of one checkout. It holds only hashes, file signatures and line numbers."""

    def __init__(self, root: Path, cache_dir: Path) -> None:
        path = cache_dir / f"pins-{digest(str(root))}.sqlite"
        self._cache = Cache(path, _SCHEMA, f"{_CACHE_VERSION} {__version__} {languages.checksum()}")

    def close(self) -> None:
        self._cache.close()

    @cached_property
    def _known(self) -> dict[str, tuple[Any, ...]]:
        rows = self._cache.run(lambda: self._cache.all("SELECT * FROM spots"))
        return {row[0]: row for row in rows}

    def get(self, pin: Json, signature: str) -> Spot | None:
        """Return where the pin was found when its file had that signature."""
        row = self._known.get(digest(str(pin)))
        return Spot(pin["path"], *row[2:]) if row and row[1] == signature else None

    def keep(self, pin: Json, signature: str, spot: Spot) -> None:
        """Store where the pin is in its file, which has that signature."""
        row = digest(str(pin)), signature, spot.start, spot.end, spot.drift
        self._known[row[0]] = row

        def write() -> None:
            self._cache.all("PRAGMA synchronous = OFF")  # or each pin would wait for a network disk
            with self._cache.transaction() as db:
                last = db.execute("REPLACE INTO spots VALUES (?, ?, ?, ?, ?)", row).lastrowid
                db.execute("DELETE FROM spots WHERE rowid <= ? - ?", (last, _MOST_PINS))

        self._cache.run(write)
