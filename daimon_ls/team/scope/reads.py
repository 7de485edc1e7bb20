"""Which directories a project reads. Scope decides what is written, never what is read."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from daimon_ls.model import urls
from daimon_ls.model.formats.provenance import Provenance
from daimon_ls.model.keys import digest
from daimon_ls.settings import Settings
from daimon_ls.store import layout
from daimon_ls.store.layout import Folder
from daimon_ls.system import files, git
from daimon_ls.system.state_files import StateFile
from daimon_ls.team.scope import clones, config, writes
from daimon_ls.team.scope.project import Project


class ReadScope(NamedTuple):
    name: str | None  # the logical path that the project is shown under
    project: Project
    derived: frozenset[str]
    explicit: str | None
    mapped: dict[str, frozenset[str]]  # by sidecar: one path can mean two things to two teams
    related_paths: dict[str, frozenset[str]]  # by sidecar: of its upstream and its earlier names
    teams: dict[str, str]  # its path in each sidecar whose scope admits it

    def holds(self, folder: Folder) -> bool:
        """Tell whether the folder belongs to the project by its logical path."""
        path = folder.project
        return path is not None and (
            path == self.explicit
            or path in self.derived
            or path in self.mapped.get(folder.sidecar or "", ())
            or bool(
                {path, urls.without_port(path)}
                & self.related_paths.get(folder.sidecar or "", set())
            )
            or urls.without_port(path) in self.derived
        )

    def covers(self, folder: Folder, written: Provenance, own: bool) -> bool:
        """Tell whether a checkpoint in that folder, written in that place, is the project's."""
        if folder.sidecar == layout.MIRROR and any(written.repository):
            # No scope guards the mirror, so another host's repository can have our path in it.
            pooled = {self.explicit, *self.mapped.get(layout.MIRROR, ())} - {None}
            return folder.project in pooled or self.project.shows(written)
        if self.holds(folder):
            return True
        return (own or folder.project is None) and self.project.shows(written)


def read_scope(settings: Settings, project: Project) -> ReadScope:
    explicit, origin = writes.explicit_path(settings), project.origin
    origins = project.git.origins
    mapped: dict[str, frozenset[str]] = {}
    related_paths: dict[str, frozenset[str]] = {}
    teams: dict[str, str] = {}
    current: list[str] = []
    for sidecar in layout.directories(settings.team_dir) if origins or project.git.others else ():
        now, past = config.load(sidecar), _past_mappings(settings, sidecar)
        if origin:
            current += now.mappings(origin)
            if now.admits(origin) and (path := writes.write_path(settings, project, now)):
                teams[sidecar.name] = path
        mapped[sidecar.name] = _mappings(origins, now, past)
        if related := writes.related_repositories(project, now):
            derived = map(urls.derived_paths, related)
            related_paths[sidecar.name] = _mappings(related, now, past).union(*derived)
    if explicit and not teams:
        granted = writes.route(settings, project).granted
        teams = {route.sidecar.name: explicit for route in granted}
    mapped[layout.MIRROR] = frozenset().union(*mapped.values())
    name = explicit or next(iter(current), None) or (origin and urls.derived_path(origin))
    paths = frozenset[str]().union(*map(urls.derived_paths, origins))
    return ReadScope(name, project, paths, explicit, mapped, related_paths, teams)


def _mappings(repositories: Sequence[str], *teams: config.Config) -> frozenset[str]:
    return frozenset(path for team in teams for url in repositories for path in team.mappings(url))


def _past_mappings(settings: Settings, clone: Path) -> config.Config:
    """Return every project mapping in the clone's history, so that remapping hides no note."""
    if not (clone / ".git").exists():
        return config.Config()
    cache = StateFile(settings.cache_dir / "mappings" / f"{digest(str(clone))}.json", durable=False)
    match cache.read():
        case {"head": str(seen), "projects": dict(projects)}:
            pass
        case _:
            seen, projects = "", {}
    head = clones.ref_from_files(clone, "HEAD") or git.query(
        clone, "rev-parse", "--verify", "-q", "HEAD"
    )
    if head and head != seen:
        versions = _config_versions(clone, f"{seen}..{head}") if seen else None
        if versions is None:
            versions = _config_versions(clone, head) or []
        for text in versions:
            for path, repos in config.parse(text, config.FILE_NAME).projects.items():
                projects[path] = sorted({*projects.get(path, ()), *repos})
        with suppress(OSError):
            cache.write({"head": head, "projects": projects})
    past = config.Config()
    past.projects = projects
    return past


def _config_versions(clone: Path, commits: str) -> list[str] | None:
    changed = git.query(clone, "rev-list", "--end-of-options", commits, "--", config.FILE_NAME)
    if changed is None:
        return None
    names = [f"{commit}:{config.FILE_NAME}" for commit in re.findall(r"\w+", changed)]
    try:
        return [files.as_text(data) for data in git.blobs(clone, names, {}).values()]
    except (git.Failed, OSError):
        return None
