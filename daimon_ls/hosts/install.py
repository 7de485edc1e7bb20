"""Plans and makes the changes to a host's files, and checks later that they are still there."""

import json
import os
import re
import sys
import sysconfig
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from daimon_ls.hosts import commands, saving, steps, table
from daimon_ls.hosts.steps import Setup, Step
from daimon_ls.model.errors import BadInput
from daimon_ls.model.notes import Json
from daimon_ls.settings import Settings
from daimon_ls.system import files
from daimon_ls.system.state_files import StateFile, strings

if TYPE_CHECKING:
    from daimon_ls.hosts.documents import Document, Keys

_SCRIPT = "daimon-ls.exe" if sys.platform == "win32" else "daimon-ls"
_HOOK_SWITCHES = {
    ("disableAllHooks",): True,
    ("hooksConfig", "enabled"): False,
    ("features", "hooks"): False,
}


def _state_file(settings: Settings) -> StateFile:
    return StateFile(settings.state_dir / "agents.json")


def _recorded(settings: Settings, host: str) -> Setup | None:
    """Return the setup that was last installed for the host, if any."""
    entry = _state_file(settings).read().get(host)
    if not (isinstance(entry, dict) and len(paths := strings(entry, "files")) == 2):
        return None
    hooks, servers = map(Path, paths)
    program = strings(entry, "program")
    return Setup(host, program, hooks, servers, strings(entry, "theirs"), program)


def wanted(settings: Settings, host: str, *, installed: bool) -> Setup:
    """Return the setup that the host should have after installing or uninstalling.

    Hosts start from launchers that lack the user's PATH, so the program is named in full.
    """
    # Prefer the launcher that started us, since pipx's and the extension's survive an upgrade.
    run_as = Path(sys.argv[0]).absolute()
    folders = [str(run_as.parent)] if run_as.stem == commands.NAME else []
    folders.append(sysconfig.get_path("scripts"))
    # Not `shutil.which`: on Windows it looks in the current folder first, and answers with `.EXE`.
    scripts = (os.path.join(folder, _SCRIPT) for folder in folders)
    script = next((path for path in scripts if os.access(path, os.X_OK)), None)
    program = [script] if script else [sys.executable, *commands.AS_MODULE]
    setup = Setup(host, program if installed else [], *table.config_paths(host), [], [])
    earlier = _recorded(settings, host)
    if earlier and earlier.paths == setup.paths:
        return setup._replace(theirs=earlier.theirs, earlier_program=earlier.program)
    return setup._replace(theirs=[name for path in setup.paths for name in _existing_parts(path)])


def _folders_of(path: Path) -> list[Path]:
    """Return the folders that installing may have made for the file, the innermost first."""
    return list(path.parents[: 2 if path.parent.name == "hooks" else 1])


def _existing_parts(path: Path) -> Iterator[str]:
    """Yield the folders, files and empty values that exist already, so an uninstall keeps them."""
    yield from (str(folder) for folder in _folders_of(path) if folder.exists())
    value = _document(path, _text(path)).value
    if path.exists() and path.stem != commands.NAME:
        yield str(path)
        if "version" not in value:
            yield _without_version(path)
    yield from (f"{path} {keys}" for keys in _container_keys(value) if not _value_at(value, keys))


def _without_version(path: Path) -> str:
    """Return the entry of `Setup.theirs` which records that the file had no version."""
    return f"{path} without a version"


def plan(setup: Setup) -> dict[Path, list[str]]:
    """Describe the changes to each file, without quoting the user's values, which may be secret."""
    changes = {path: _edited(setup, path, _text(path))[1] for path in setup.paths}
    return {path: lines for path, lines in changes.items() if lines}


def apply(settings: Settings, setup: Setup) -> None:
    """Change every file or none. Each is read again, in case its host has written to it."""
    record, earlier = _state_file(settings), _recorded(settings, setup.host)
    paths = list(plan(setup))
    with saving.FileTransaction() as changes:
        changes.protect(record.path)
        if setup.program:  # first, so that `doctor` finds an installation that was killed
            entry = {"program": setup.program, "theirs": setup.theirs}
            entry["files"] = [str(setup.hooks_file), str(setup.servers_file)]
            record.update(lambda _: {setup.host: entry})
        for path in paths:
            edit = partial(_edited_text, setup, path)
            changes.save(path, files.edited(saving.read(path) or b"", edit))
        if not setup.program and earlier and earlier.paths == setup.paths:
            record.update(lambda _: {setup.host: None})
    for path in paths:
        is_bare = re.fullmatch(r'\s*(\{\s*("version": 1)?\s*\})?\s*', _text(path))
        if is_bare and str(path) not in setup.theirs and not path.is_symlink():
            saving.remove(path, [one for one in _folders_of(path) if str(one) not in setup.theirs])


def _text(path: Path) -> str:
    return files.as_text(saving.read(path) or b"", "surrogateescape")


def _document(path: Path, text: str) -> "Document":
    """Parse a configuration file, or raise BadInput if it is malformed."""
    from daimon_ls.hosts.documents import JsonDocument, TomlDocument  # slow to import

    try:
        document = TomlDocument(text) if path.suffix == ".toml" else JsonDocument(text)
        if not isinstance(document.value, dict):
            raise ValueError("it is not a JSON object")
        for keys in _container_keys(document.value):
            expected = list if len(keys) == 2 else dict
            if not isinstance(_value_at(document.value, keys), expected):
                raise ValueError(f"{'.'.join(keys)} is not {'a list' if keys[1:] else 'an object'}")
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path}: {error}; mend it first. Nothing was changed") from None
    return document


def _container_keys(value: Json) -> Iterator[tuple[str, ...]]:
    """Yield the keys of the existing tables and lists that we may add to, parents first."""
    yield from ((key,) for key in ("hooks", "mcpServers", "mcp_servers") if key in value)
    events = {event for host in table.HOSTS.values() for event in host.events}
    yield from (("hooks", event) for event in value.get("hooks", ()) if event in events)


def _value_at(value: Any, keys: "Keys") -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _steps(setup: Setup, path: Path, value: Json) -> Iterator[Step]:
    if path == setup.hooks_file and setup.program:
        yield from steps.to_install_hooks(setup, value)
    elif path == setup.hooks_file:
        yield from steps.to_remove_hooks(value)
    if path == setup.servers_file:
        yield from steps.for_server(setup, value)


def _edited(setup: Setup, path: Path, text: str) -> tuple[str, list[str]]:
    """Return the file's new text, and a line about each change."""
    document = _document(path, text)
    try:
        described = _edit(setup, path, document)
    except ValueError as error:
        raise BadInput(f"{path}: {error}. Nothing was changed") from None
    return document.text, described


def _edit(setup: Setup, path: Path, document: "Document") -> list[str]:
    """Change the document, and return a line about each change."""
    described = []
    needed = list(_steps(setup, path, document.value))
    for action, keys, value in needed:
        name = ".".join(key for key in keys[:3] if isinstance(key, str))
        if action == "remove":
            document.remove(keys)
            described.append(f"remove from {name}" if keys[0] == "hooks" else f"remove {name}")
        elif action == "add":
            document.add(keys, value)
            described.append(f"add {name}: {json.dumps(value, ensure_ascii=False)}")
        else:
            document.set(keys, value)
            if isinstance(value, list):  # the user's own arguments follow ours
                value = value[: value.index("mcp") + 1]
            described.append(f"update {name}: {json.dumps(value, ensure_ascii=False)}")
    emptied = {step.keys[:depth] for step in needed for depth in (1, 2)}
    for keys in sorted(emptied, key=len, reverse=True):
        if _value_at(document.value, keys) in ({}, []) and f"{path} {keys}" not in setup.theirs:
            document.remove(keys)
    added_version = setup.host in table.WITH_VERSION and _without_version(path) in setup.theirs
    left = document.value
    if added_version and ("hooks",) in emptied and "version" in left and not left.get("hooks"):
        document.remove(("version",))
    return described


def _edited_text(setup: Setup, path: Path, text: str) -> str:
    return _edited(setup, path, text)[0]


def check(settings: Settings) -> dict[str, str | None]:
    """Return each host that was set up from here, with its problem or None.

    The files of other hosts are not read.
    """
    setups = filter(None, (_recorded(settings, host) for host in table.HOSTS))
    return {setup.host: _problem(setup) for setup in setups}


def _problem(setup: Setup) -> str | None:
    if not (setup.program and os.access(setup.program[0], os.X_OK)):
        return f"it runs {' '.join(setup.program)}, which is gone"
    try:
        if changed := plan(setup):
            return f"what was added to {next(iter(changed))} is missing or out of date"
        for path in setup.paths:
            value = _document(path, _text(path)).value
            for keys, off in _HOOK_SWITCHES.items():
                if _value_at(value, keys) is off:
                    return f"{'.'.join(keys)} in {path} turns its hooks off"
    except (BadInput, OSError) as error:
        return str(error).partition(";")[0]
    return None
