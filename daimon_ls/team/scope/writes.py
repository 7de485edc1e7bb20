"""Where a project's checkpoints are written. Scope is closed by default, and fails closed."""

from pathlib import Path
from typing import NamedTuple

from daimon_ls.model import urls
from daimon_ls.model.formats.provenance import GRANTED_BY
from daimon_ls.model.path_names import project_path
from daimon_ls.settings import Settings
from daimon_ls.store import layout
from daimon_ls.team.scope import clones, config
from daimon_ls.team.scope.project import Project

NO_TEAM = "no team is joined (daimon-ls team init URL)"
TO_SHARE = "; to share its notes, "
_THEN = "; daimon-ls team edit opens it, and then commits and syncs it"


class Route(NamedTuple):
    sidecar: Path  # a clone, or the local mirror
    project: str | None  # None for the flat layout
    explicit: bool = False  # granted by DAIMON_TEAM_PROJECT, whatever the scope says

    def stamps(self) -> dict[str, str]:
        """Return the keys that a checkpoint's copy here has in addition to the local one's."""
        granted_by = "DAIMON_TEAM_PROJECT" if self.explicit else None
        keys = {"team_project": self.project, GRANTED_BY: granted_by}
        return {name: value for name, value in keys.items() if value}


class Routing(NamedTuple):
    """Where scope allows a project to write, whether or not DAIMON_TEAM is on."""

    granted: list[Route]
    mirror: Route  # for what no remote accepts
    held_because: str | None  # set when nothing is granted

    @property
    def routes(self) -> list[Route]:
        return self.granted or [self.mirror]


def explicit_path(settings: Settings) -> str | None:
    return project_path(settings.team_project or "")


def write_path(settings: Settings, project: Project, team: config.Config) -> str | None:
    if explicit := explicit_path(settings):
        return explicit
    return path_of(project.origin, team) if project.origin else None


def related_repositories(project: Project, team: config.Config) -> list[str]:
    """Return the team's repositories that this one is a fork or a new name of, for reading."""
    is_member = bool(project.origin and team.admits(project.origin))
    remotes = [url for name, url in project.git.others if name == "upstream" or not is_member]
    # A team that has taken the old name out of its scope still has the notes under it.
    return [*filter(team.admits, remotes), *(project.earlier if is_member else ())]


def path_of(url: str, team: config.Config) -> str | None:
    return next(iter(team.mappings(url)), None) or urls.derived_path(url)


def how_to_list(clone: Path, origin: str) -> str:
    """Return the instruction for adding a repository to the team's scope."""
    if (file := clone / config.FILE_NAME).exists():
        edit = f'add "{origin}" to repos under [scope] in {file}'
    else:  # a host that starts a repository with a README leaves nothing to seed
        edit = f'create {file} with the lines [scope] and repos = ["{origin}"]'
    return edit + _THEN


def how_to_pool(clone: Path, team: config.Config, origin: str, path: str) -> str:
    """Return the instruction for making a repository share its notes with that project."""
    table, file = f'[projects."{path}"]', clone / config.FILE_NAME
    if path in team.projects:
        edit = f'add "{origin}" to repos under {table} in {file}'
    else:
        edit = f'add the lines {table} and repos = ["{origin}"] to {file}'
    return edit + _THEN


def how_to_join_related(project: Project, clone: Path, team: config.Config) -> str | None:
    """Return how to pool the project with a related repository, if they are filed apart."""
    origin, paths = (
        project.origin,
        [path_of(url, team) for url in related_repositories(project, team)],
    )
    if not (origin and paths and paths[0]) or path_of(origin, team) in paths:
        return None
    return how_to_pool(clone, team, origin, paths[0])


def route(settings: Settings, project: Project) -> Routing:
    """Decide which clones may receive the project's checkpoints, or why none may."""
    configs = {group[0]: config.load(group[0]) for group in clones.by_remote(settings)}
    # With several clones, DAIMON_TEAM_PROJECT cannot say which one it means.
    explicit = explicit_path(settings) is not None and len(configs) == 1
    granted = [
        Route(clone, write_path(settings, project, team), explicit)
        for clone, team in configs.items()
        if not project.git.fault and (explicit or (project.origin and team.admits(project.origin)))
    ]
    unmapped = write_path(settings, project, config.Config())
    mirror = Route(settings.team_dir / layout.MIRROR, unmapped)
    return Routing(granted, mirror, None if granted else _why_held(settings, project, configs))


def _why_held(settings: Settings, project: Project, configs: dict[Path, config.Config]) -> str:
    if not configs:
        return NO_TEAM
    if project.git.fault:
        return f"git cannot read this checkout ({project.git.fault})"
    if broken := next((team.problems[0] for team in configs.values() if team.broken), None):
        return f"the team's scope cannot be read ({broken})"
    if not project.origin:
        reason = "this project has no origin remote, so no team's scope can list it"
    else:
        reason = f"{urls.normalize(project.origin)} is not in the scope of any {config.FILE_NAME}"
    if explicit_path(settings):
        reason += ", and with several teams DAIMON_TEAM_PROJECT grants none"
    for clone, team in configs.items():
        if project.origin and (related := related_repositories(project, team)):
            path = path_of(related[0], team) or ""
            cure = how_to_pool(clone, team, project.origin, path)
            return f"{reason}, though {urls.normalize(related[0])} is{TO_SHARE}{cure}"
    return reason
