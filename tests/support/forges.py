"""What GitHub and GitLab give a job, and how they read what it writes. Neither is contacted."""

import json
import re
from typing import NamedTuple
from urllib.parse import unquote


class Annotation(NamedTuple):
    level: str
    properties: dict[str, str]
    message: str

    @property
    def place(self):
        return tuple(self.properties.get(key) for key in ("file", "line", "endLine"))


def annotations(log):
    """Return the commands that a runner finds in a log. Any but an annotation fails the test."""
    found = []
    for line in re.split(r"[\r\n]", log):
        if command := re.fullmatch(r"\s*::(\S+?)(?: (.*?))?::(.*)", line):
            level, named, message = command.groups()
            pairs = (pair.split("=", 1) for pair in (named or "").split(",") if pair)
            found.append(Annotation(level, {k: unquote(v) for k, v in pairs}, unquote(message)))
            assert level in ("notice", "warning", "error"), line
            assert found[-1].properties.keys() <= {"file", "line", "endLine", "title"}, line
            assert len(found[-1].message.encode("utf-16-le")) <= 2 * 4096
            line = found[-1].message  # which the runner writes to the log
        assert not re.search(r"##\w*\[", line), line
    return found


def code_quality(text):
    """Return a Code Quality report's findings, after checking its documented fields."""
    findings = json.loads(text)
    assert isinstance(findings, list)
    for finding in findings:
        for key in ("description", "check_name", "fingerprint"):
            assert isinstance(finding[key], str) and finding[key]
        assert finding["severity"] in ("info", "minor", "major", "critical", "blocker")
        path, line = finding["location"]["path"], finding["location"]["lines"]["begin"]
        assert path and not path.startswith(("./", "/"))
        assert type(line) is int and line > 0
    assert len({finding["fingerprint"] for finding in findings}) == len(findings)
    return findings


def repository(visibility, name="acme/shop", fork=False):
    private = visibility != "public"
    return {"full_name": name, "private": private, "visibility": visibility, "fork": fork}


def pull_request_event(visibility, base="", head="", source=None):
    ours = repository(visibility)
    ends = {"base": {"sha": base, "repo": ours}, "head": {"sha": head, "repo": source or ours}}
    return {"repository": ours, "pull_request": ends}


def on_github(folder, event):
    """Return a job's variables. `event` is the event, or the text of a broken one."""
    file = folder / "event.json"
    file.write_text(event if isinstance(event, str) else json.dumps(event))
    files = {"GITHUB_EVENT_PATH": str(file), "GITHUB_STEP_SUMMARY": str(folder / "summary.md")}
    return {"CI": "true", "GITHUB_ACTIONS": "true", "GITHUB_REPOSITORY": "acme/shop", **files}


def on_gitlab(visibility, **more):
    project = {"CI_PROJECT_ID": "1", "CI_PROJECT_PATH": "acme/shop"}
    target = {"CI_MERGE_REQUEST_PROJECT_ID": "1", "CI_MERGE_REQUEST_PROJECT_PATH": "acme/shop"}
    job = {"CI": "true", "GITLAB_CI": "true", "CI_PROJECT_VISIBILITY": visibility}
    return {**job, **project, **target, **more}
