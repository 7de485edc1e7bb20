"""What a CI system says of its job: who can read the output, and which pull request it is for."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from daimon_ls.model.actor import ci_variable
from daimon_ls.model.errors import BadInput
from daimon_ls.model.notes import Json

SETTING = "DAIMON_LS_SHOW_IN_CI"
_ALLOWED = {"private": ("private",), "internal": ("private", "internal"), "always": None}
_FORGES = {"GITHUB_ACTIONS": "github", "GITLAB_CI": "gitlab"}


class Audience(NamedTuple):
    """Who can read a job's output."""

    visibility: str  # "private", "internal", "public" or "unknown"
    reason: str


class PullRequest(NamedTuple):
    base: str
    head: str  # the commit whose lines the forge shows, which may not be the one checked out


def forges(environ: Mapping[str, str]) -> list[str]:
    """Return the forges that claim to run this job, each by the name of its report format."""
    return [forge for variable, forge in _FORGES.items() if environ.get(variable) == "true"]


def why_notes_are_hidden(environ: Mapping[str, str]) -> str | None:
    """Return why this process must not print the team's notes, or None if it may."""
    if not (variable := ci_variable(environ)):
        return None
    setting = environ.get(SETTING, "").strip().lower() or "private"
    if setting not in _ALLOWED:
        raise BadInput(f"{SETTING} must be private, internal or always")
    if (allowed := _ALLOWED[setting]) is None:
        return None
    readers = {"github": _github_audiences, "gitlab": _gitlab_audiences}
    audiences = [one for forge in forges(environ) for one in readers[forge](environ)]
    if not audiences:
        return f"the variable {variable} shows a CI job, and nothing says who can read its output"
    return next((one.reason for one in audiences if one.visibility not in allowed), None)


def _stated(forge: str, subject: str, visibility: object) -> Audience:
    if visibility in ("private", "internal", "public"):
        return Audience(str(visibility), f"{forge} says that {subject} is {visibility}")
    return Audience("unknown", f"{forge} does not say whether {subject} is private")


def _in_a_fork() -> Audience:
    return Audience("unknown", "this job runs in a fork, and may be shown in another repository")


def _github_audiences(environ: Mapping[str, str]) -> list[Audience]:
    """Return what the event says of this repository, and of each side of its pull request."""
    event = _github_event(environ)
    if not event:
        return [Audience("unknown", "GitHub's event file is missing or cannot be read")]
    repositories = {"this repository": _part(event, "repository")}
    if "pull_request" in event:
        repositories["the pull request's target"] = _part(event, "pull_request", "base", "repo")
        repositories["the pull request's source"] = _part(event, "pull_request", "head", "repo")
    found = [
        _stated("GitHub", subject, _github_visibility(event, repository))
        for subject, repository in repositories.items()
        # An event need not repeat what it says of this repository.
        if subject == "this repository" or repository.keys() & {"visibility", "private"}
    ]
    return [*found, _in_a_fork()] if _part(event, "repository").get("fork") else found


def _github_visibility(event: Json, repository: Json) -> object:
    """Return the repository's visibility, or None if the event leaves it open.

    `private` is true of an internal repository as well, which only an enterprise can have.
    """
    if repository.get("private") is False:
        return "public"
    if "visibility" in repository:
        return repository["visibility"]
    may_be_internal = "enterprise" in event or repository.get("internal")
    return "private" if repository.get("private") is True and not may_be_internal else None


def _gitlab_audiences(environ: Mapping[str, str]) -> list[Audience]:
    """Read the project's visibility. In a fork's pipeline, that says nothing of the target."""
    found = [_stated("GitLab", "this project", environ.get("CI_PROJECT_VISIBILITY"))]
    requests = environ.get("CI_OPEN_MERGE_REQUESTS", "").split(",")
    paths = [environ.get("CI_MERGE_REQUEST_PROJECT_PATH"), *(r.partition("!")[0] for r in requests)]
    targets = [(path, environ.get("CI_PROJECT_PATH")) for path in paths]
    targets.append((environ.get("CI_MERGE_REQUEST_PROJECT_ID"), environ.get("CI_PROJECT_ID")))
    is_fork = any(target and target != ours for target, ours in targets)
    return [*found, _in_a_fork()] if is_fork else found


def _github_event(environ: Mapping[str, str]) -> Json:
    """Return the event that started the job, or nothing if it cannot be read."""
    try:
        return _part(json.loads(Path(environ.get("GITHUB_EVENT_PATH", "")).read_bytes()))
    except (OSError, ValueError, RecursionError):
        return {}


def _part(value: object, *keys: str) -> Json:
    """Return the object that the keys lead to, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def pull_request(environ: Mapping[str, str]) -> PullRequest | None:
    """Return the commits to compare, or None if the job is for something else, such as a push."""
    running = forges(environ)
    if "github" in running:
        if not (event := _github_event(environ)):
            raise BadInput("GitHub's event file is missing or cannot be read")
        if queued := _part(event, "merge_group"):
            return PullRequest(str(queued.get("base_sha")), str(queued.get("head_sha")))
        ends = (_part(event, "pull_request", end).get("sha") for end in ("base", "head"))
        return PullRequest(*map(str, ends)) if "pull_request" in event else None
    if "gitlab" in running:
        base = environ.get("CI_MERGE_REQUEST_DIFF_BASE_SHA")
        head = environ.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or environ.get("CI_COMMIT_SHA")
        return PullRequest(base, head or "HEAD") if base else None
    raise BadInput("neither GitHub nor GitLab says what to compare; name the branch with --base")
