"""Our own small JSON files. Later versions only add keys, and a damaged one reads as empty."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from daimon_ls.model.notes import Json
from daimon_ls.system import files

_VERSION = 1
_LOCK_SECONDS = 5


class StateFile(NamedTuple):
    path: Path
    durable: bool = True  # False for what a power cut may take

    def read(self) -> Json:
        try:
            record = json.loads(files.retry_while_locked(self.path.read_bytes))
        except (OSError, ValueError):
            return {}
        return record if isinstance(record, dict) else {}

    def strings(self, key: str) -> set[str]:
        return set(strings(self.read(), key))

    def write(self, record: Json) -> None:
        data = json.dumps({"version": _VERSION, **record}, indent=1).encode()
        files.write_atomic(self.path, data, durable=self.durable)

    def update(self, change: Callable[[Json], Json]) -> None:
        """Set the keys that `change` returns, under a lock that is taken only if they differ."""
        if (before := self.read()) | change(before) != before:
            with files.locked(self.path.with_suffix(".lock"), _LOCK_SECONDS):
                current = self.read()
                self.write(current | change(current))

    def add_strings(self, key: str, values: set[str]) -> None:
        if values:
            self.update(lambda record: {key: sorted({*strings(record, key), *values})})


def strings(record: dict[str, Any], key: str) -> list[str]:
    value = record.get(key)
    return [text for text in value if isinstance(text, str)] if isinstance(value, list) else []
