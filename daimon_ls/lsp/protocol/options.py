"""The settings that an editor sends."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

_A_YEAR = 365 * 24 * 60


@dataclass(frozen=True)
class Options:
    lenses: str = "all"
    inlay_hints: str = "auto"
    hovers: bool = True
    diagnostics: bool = True
    workspace_symbols: bool = True
    sync_interval: float = 5  # minutes


def _is_flag(value: object) -> bool:
    return isinstance(value, bool)


def _is_minutes(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= _A_YEAR


_KEYS: dict[str, tuple[str, Callable[[Any], bool], str]] = {
    "lenses": ("lenses", lambda value: value in ("all", "top", "off"), '"all", "top" or "off"'),
    "inlayHints": ("inlay_hints", lambda value: value in ("auto", "always"), '"auto" or "always"'),
    "hovers": ("hovers", _is_flag, "true or false"),
    "diagnostics": ("diagnostics", _is_flag, "true or false"),
    "workspaceSymbols": ("workspace_symbols", _is_flag, "true or false"),
    "syncInterval": ("sync_interval", _is_minutes, "a number of minutes, 0 or more"),
}


def updated(options: Options, sent: object) -> tuple[Options, list[str]]:
    """Return the new options and any problems. A bad or missing key keeps its value."""
    changes: dict[str, Any] = {}
    problems = []
    for key, (field, is_valid, expected) in _KEYS.items():
        if not isinstance(sent, dict) or (value := sent.get(key)) is None:
            continue
        if is_valid(value):
            changes[field] = value
        else:
            problems.append(f"The setting {key} must be {expected}.")
    return replace(options, **changes), problems
