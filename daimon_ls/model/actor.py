"""Who is acting: a person, a script or a coding agent."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from daimon_ls.model.errors import Refused

# Agents set these in the shells that they run. Only exact names count, because people have
# variables such as CODEX_HOME and GEMINI_CLI_HOME in their own terminals.
_IN_AN_AGENTS_SHELL = (
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_SESSION_ID",
    "CODEX_THREAD_ID",
    "CODEX_CI",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
    "GEMINI_CLI",
    "CURSOR_AGENT",
    "CURSOR_CONVERSATION_ID",
    "COPILOT_CLI",
    "COPILOT_AGENT",
    "COPILOT_AGENT_SESSION_ID",
    "AI_AGENT",
)
_ALSO_IN_EDITOR_TERMINALS = "CLAUDECODE"
_CURSOR_ROLE = "CURSOR_EXTENSION_HOST_ROLE"
AGENT_VARIABLES = (_ALSO_IN_EDITOR_TERMINALS, *_IN_AN_AGENTS_SHELL, _CURSOR_ROLE)
# Not every CI system sets CI, and people set CI=false to quieten other tools.
CI_VARIABLES = (
    *("GITHUB_ACTIONS", "GITLAB_CI", "GITEA_ACTIONS", "FORGEJO_ACTIONS", "TF_BUILD", "BUILDKITE"),
    *("CIRCLECI", "TRAVIS", "APPVEYOR", "DRONE", "CIRRUS_CI", "SEMAPHORE", "TEAMCITY_VERSION"),
    *("JENKINS_URL", "JENKINS_NODE_COOKIE", "HUDSON_URL", "BITBUCKET_BUILD_NUMBER"),
    *("CODEBUILD_BUILD_ID", "CODEBUILD_BUILD_ARN", "BUILDER_OUTPUT", "GO_PIPELINE_NAME"),
    *("bamboo_buildKey", "PROW_JOB_ID", "CONTINUOUS_INTEGRATION", "CI"),
)

_OWN_TERMINAL = "run it in a terminal of your own"


class Actor(NamedTuple):
    kind: Literal["terminal", "editor", "script", "agent"]
    variable: str | None = None  # the environment variable that showed an agent

    @property
    def is_agent(self) -> bool:
        return self.kind == "agent"

    @property
    def is_person(self) -> bool:
        return self.kind in ("terminal", "editor")

    @property
    def channel(self) -> str:
        """Return the name that daimon's ledgers have for this kind of actor."""
        return {"terminal": "cli-tty", "editor": "ui"}.get(self.kind, "cli-agent")

    def refuse_agent(self, what: str, otherwise: str = _OWN_TERMINAL) -> None:
        """Raise Refused if an agent is acting. A script may go on."""
        if self.is_agent:
            shown = f", and {self.variable} shows that this is an agent" if self.variable else ""
            raise Refused(f"{what} is for a person{shown}; {otherwise}")

    def require_person(self, what: str, otherwise: str = _OWN_TERMINAL) -> None:
        """Raise Refused unless a person is acting, at a terminal or in an editor."""
        self.refuse_agent(what, otherwise)
        if not self.is_person:
            raise Refused(f"{what} is for a person at an interactive terminal; {otherwise}")


TERMINAL = Actor("terminal")
EDITOR = Actor("editor")
SCRIPT = Actor("script")
AGENT = Actor("agent")


def agent_variable(environ: Mapping[str, str], *, has_terminal: bool) -> str | None:
    """Return the name of a variable that shows that an agent runs this process, or None."""
    names = list(_IN_AN_AGENTS_SHELL)
    if not has_terminal:
        names.insert(0, _ALSO_IN_EDITOR_TERMINALS)
    if name := _first_set(environ, names):
        return name
    return _CURSOR_ROLE if environ.get(_CURSOR_ROLE) == "agent-exec" else None


def ci_variable(environ: Mapping[str, str]) -> str | None:
    """Return the name of a variable that shows that a CI job runs this process, or None."""
    return _first_set(environ, CI_VARIABLES)


def _first_set(environ: Mapping[str, str], names: Iterable[str]) -> str | None:
    is_off = ("", "0", "false")
    return next((n for n in names if environ.get(n, "").strip().lower() not in is_off), None)
