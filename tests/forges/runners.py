"""Runs the steps of action.yml and of the examples as each forge documents, on this machine."""

import os
import re
import shutil
import subprocess
import sys
from typing import NamedTuple

import yaml

from tests.support.forges import annotations, on_github, on_gitlab
from tests.support.releases import INSTALLER_ENV, ROOT
from tests.support.world import BIN

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
WORKFLOW = ROOT / "examples" / "github-workflow.yml"
GITLAB_EXAMPLE = ROOT / "examples" / "gitlab-ci.yml"
ORIGIN = "https://github.com/acme/shop"  # a name only: git is told to use a folder in its place
_BASH = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c"]


class Job(NamedTuple):
    code: int
    log: str
    report: str  # the job's summary, or its Code Quality report

    @property
    def annotations(self):
        return annotations(self.log)

    @property
    def text(self):
        return self.log + self.report


class Runner:
    """A machine that is wiped before each job, and the forge's store of caches."""

    def __init__(self, root, project):
        self.machine, self.caches = root / "runner", root / "caches"
        self.temp, self.workspace = self.machine / "temp", self.machine / "work"
        self._project = project
        self.caches.mkdir()

    def _start(self, ref, folder, fetch_options):
        """Check out one ref, detached, and return the variables that any job has."""
        shutil.rmtree(self.machine, ignore_errors=True)
        for path in (self.temp, self.workspace / folder):
            path.mkdir(parents=True)
        rewrite = f'[url "{self._project.as_uri()}"]\ninsteadOf = {ORIGIN}\n'
        (self.machine / ".gitconfig").write_text(rewrite)
        env = {"PATH": os.environ["PATH"], "HOME": str(self.machine), "LANG": "C.UTF-8"}
        env |= {"GIT_CONFIG_NOSYSTEM": "1", "TMPDIR": str(self.temp)}
        steps = ["init", "-q"], ["remote", "add", "origin", ORIGIN]
        steps += ["fetch", "-q", *fetch_options, "origin", ref], ["checkout", "-q", "FETCH_HEAD"]
        for step in steps:
            subprocess.run(["git", *step], cwd=self.workspace / folder, env=env, check=True)
        return env

    def github(self, event, ref, *, fetch=("--depth=1",), installs=False, then=None, **inputs):
        """Run the Action. `then` changes the checkout first, as an earlier step could."""
        env = self._start(ref, inputs.get("path", "."), fetch) | on_github(self.machine, event)
        env |= {"RUNNER_TEMP": str(self.temp), "GITHUB_WORKSPACE": str(self.workspace)}
        env |= {"GITHUB_ACTION_PATH": str(ROOT), "GITHUB_OUTPUT": str(self.machine / "outputs")}
        if not installs:  # as when the job has used the Action before
            (self.temp / "daimon-ls").symlink_to(BIN.parent)
        if then:
            then(self.workspace)
        given = {name.replace("_", "-"): value for name, value in inputs.items()}
        assert given.keys() <= ACTION["inputs"].keys()
        values = {
            f"inputs.{n}": given.get(n, i.get("default")) for n, i in ACTION["inputs"].items()
        }
        values |= {"runner.temp": self.temp, "github.job": "notes", "github.run_attempt": 1}
        values["github.run_id"] = len(list(self.caches.iterdir()))
        code, log = 0, ""
        for step in ACTION["runs"]["steps"]:
            if not _should_run(step.get("if", ""), values, has_failed=code != 0):
                continue
            if "uses" in step:
                outputs = self._use(step["uses"], _filled(step["with"], values))
            else:
                # The installer needs this machine's package index.
                base = env | INSTALLER_ENV if step["id"] == "install" else env
                done, outputs = self._run(step, {**base, **_part(env, "GITHUB_")}, values)
                code, log = done.returncode, log + done.stdout + done.stderr
            values |= {f"steps.{step.get('id')}.outputs.{k}": v for k, v in outputs.items()}
        summary = self.machine / "summary.md"
        return Job(code, log, summary.read_text() if summary.exists() else "")

    def _run(self, step, env, values):
        assert step["shell"] == "bash" and "${{" not in step["run"]
        folder = _filled(step, values).get("working-directory", self.workspace)
        outputs = self.machine / "outputs"
        outputs.write_text("")
        done = _bash(step["run"], folder, env | _filled(step.get("env", {}), values))
        return done, dict(line.split("=", 1) for line in outputs.read_text().splitlines())

    def _use(self, action, given):
        """Stand in for one of GitHub's own actions, and return its outputs."""
        name = action.partition("@")[0]
        if name == "actions/setup-python":
            return {"python-path": sys.executable}
        if name == "actions/cache/save":
            shutil.copytree(given["path"], self.caches / given["key"])
        else:
            assert name == "actions/cache/restore"
            for newest in sorted(self.caches.glob(f"{given['restore-keys']}*"))[-1:]:
                shutil.copytree(newest, given["path"])
        return {}

    def gitlab(self, ref, team, visibility, *, source=None, **variables):
        """Run the example's job. With `source`, its `before_script` installs from that URL."""
        job = yaml.safe_load(GITLAB_EXAMPLE.read_text())["notes"]
        env = self._start(ref, ".", ["--depth=1"]) | on_gitlab(visibility, **variables)
        programs, [cached] = BIN, job["cache"]["paths"]
        if source:
            subprocess.run([sys.executable, "-m", "venv", self.machine / "image"], check=True)
            programs = self.machine / "image" / "bin"
        env["PATH"] = f"{programs}{os.pathsep}{env['PATH']}"
        for line in job["before_script"] if source else ():
            command = re.sub(r"git\+\S+", source, line)
            done = _bash(command, self.workspace, INSTALLER_ENV | {"PATH": env["PATH"]})
            assert done.returncode == 0, done.stderr
        if (stored := self.caches / job["cache"]["key"]).exists():
            shutil.copytree(stored, self.workspace / cached)
        done = _bash(re.sub(r"git@\S+", team, "\n".join(job["script"])), self.workspace, env)
        if (self.workspace / cached).exists():
            shutil.copytree(self.workspace / cached, stored, dirs_exist_ok=True)
        report = self.workspace / job["artifacts"]["reports"]["codequality"]
        return Job(done.returncode, done.stdout + done.stderr, report.read_text())


def _bash(script, folder, env):
    done = subprocess.run([*_BASH, script], cwd=folder, env=env, capture_output=True, text=True)
    assert "Traceback" not in done.stderr and "internal error" not in done.stdout + done.stderr
    return done


def _part(env, prefix):
    return {name: value for name, value in env.items() if name.startswith(prefix)}


def _filled(texts, values):
    """Return the texts with each `${{ name }}` replaced. An unknown name fails the test."""
    return {
        name: re.sub(r"\$\{\{ (\S+) \}\}", lambda found: str(values[found[1]]), str(text))
        for name, text in texts.items()
    }


def _should_run(condition, values, *, has_failed):
    terms = [term for term in condition.strip("${} ").split(" && ") if term]
    if "!cancelled()" in terms:
        terms.remove("!cancelled()")
    elif has_failed:
        return False
    compared = (re.fullmatch(r"(\S+) ([!=])= '(.*)'", term).groups() for term in terms)
    return all((values.get(name, "") == text) == (sign == "=") for name, sign, text in compared)
