"""A generated team, and one scratch HOME for each tool that is timed on it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path
from typing import NamedTuple

BIN = Path(sys.executable).parent
NEWCOMER = "Dev 000"


class Run(NamedTuple):
    seconds: float
    megabytes: float  # peak resident size
    output: str
    cpu: float  # seconds, with those of its children


def together(runs):
    """Return what several runs, one after the other, cost in all."""
    seconds, megabytes, outputs, cpu = zip(*runs, strict=True)
    return Run(sum(seconds), max(megabytes), outputs[-1], sum(cpu))


def timed(command, cwd, env, stdin=""):
    """Run a command, which must succeed, and return what it printed and what it cost."""
    began = time.perf_counter()
    with subprocess.Popen(
        command,
        cwd=cwd,
        env=env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        process.stdin.write(stdin)
        process.stdin.close()
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} exited {process.returncode}")
    cpu = usage.ru_utime + usage.ru_stime
    return Run(time.perf_counter() - began, usage.ru_maxrss / 1024, output, cpu)


class Team:
    """A team that is generated in `root`, unless it is already there."""

    def __init__(self, root, authors, checkpoints, standing=0, projects=1):
        sizes = ["--authors", str(authors), "--checkpoints", str(checkpoints)]
        sizes += ["--standing", str(standing), "--projects", str(projects)]
        generate = [sys.executable, "-m", "benchmarks.make_team", root / "team", *sizes]
        self.root = root
        if not (summary := root / "team.json").exists():
            root.mkdir(parents=True, exist_ok=True)
            summary.write_bytes(subprocess.check_output(generate, cwd=Path(__file__).parents[1]))
        self.summary = json.loads(summary.read_bytes())
        self.remote, self.project = self.summary["remote"], self.summary["project"]
        self.url = Path(self.remote).as_uri()

    def days_ago(self, days):
        return time.strftime("%FT%TZ", time.gmtime(self.summary["now"] - days * 86_400))

    def push_one(self):
        """Push a teammate's checkpoint of the usual size, and return a word that only it holds."""
        digits = os.urandom(6).hex()
        word, session = f"fresh{digits}x", f"pushed-{digits}"
        folder = f"projects/acme/shop/authors/{NEWCOMER.replace(' ', '-')}"
        name = self._git("ls-tree", "--name-only", f"main:{folder}").split()[0]
        document = json.loads(self._git("show", f"main:{folder}/{name}"))
        document.update(session_id=session, created=time.strftime("%FT%TZ", time.gmtime()))
        note = {"text": f"decided on {word}", "trust": "inferred", "id": f"r-{digits}"}
        document["working_context"]["recent_decisions"].insert(0, note)
        self.push({f"{folder}/{session}.json": json.dumps(document, indent=2)})
        return word

    def push(self, files):
        """Push one commit with these texts, which are given by path."""
        commit = (
            f"commit refs/heads/main\ncommitter {NEWCOMER} <dev@example.invalid> now\n"
            "data 4\nadd\nfrom refs/heads/main^0\n"
        )
        commit += "".join(f"M 100644 inline {p}\ndata {len(t)}\n{t}\n" for p, t in files.items())
        self._git("fast-import", "--quiet", "--date-format=now", stdin=commit)

    def _git(self, *args, stdin=None):
        return subprocess.check_output(["git", "-C", self.remote, *args], input=stdin, text=True)


class Tool:
    """A program in a scratch HOME. Every command is timed as a whole process."""

    def __init__(self, team, program, home=None):
        self.team, self.program, self.project = team, program, Path(team.project)
        self.home = home or Path(tempfile.mkdtemp(prefix="home-", dir=team.root))
        self.home.mkdir(exist_ok=True)
        (self.home / ".gitconfig").write_text("[user]\nname = Reader\nemail = r@example.invalid\n")
        self.env = {"HOME": str(self.home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        self.env.update(DAIMON_TEAM="1", DAIMON_PLAIN="1", DAIMON_LS_AUTOSYNC="0")

    def run(self, *args, stdin=""):
        return timed([BIN / self.program, *args], self.project, self.env, stdin)

    def join(self):
        """Join the team, and find a rare word for the first time."""
        joined = self.run("team", "init", self.team.url)
        return together([joined, self.recall()])

    def remove(self):
        """Delete the HOME, and wait until the disk is quiet again."""
        shutil.rmtree(self.home)
        os.sync()

    def recall(self, word=None, *options):
        word = word or self.team.summary["queries"]["rare"]
        # Without the flag, daimon finds nothing from teammates whose checkout has another path.
        scope = ["--all-projects"] if self.program == "daimon" else []
        run = self.run("recall", word, "--json", *scope, *options)
        notes = json.loads(run.output)
        if not notes or word not in f"{notes[0]['text']} {notes[0]['quote']}".lower():
            raise SystemExit(f"wrong answer: {self.program} did not find {word}")
        return run

    def brief(self):
        run = self.run("brief", "--team")
        if not all(f"Dev {n:03}" in run.output for n in range(self.team.summary["authors"])):
            raise SystemExit(f"wrong answer: a teammate is missing from {self.program}'s brief")
        return run

    def hook(self, tool, **given):
        """Run the hook for a call of an agent's tool, as the first of a new session."""
        event = {"session_id": str(uuid.uuid4()), "cwd": str(self.project)}
        event |= {"hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": given}
        return self.run("hook", stdin=json.dumps(event))

    def read_file_with_notes(self):
        file = sorted(self.project.glob("shop/*/*.py"))[30]
        run = self.hook("Read", file_path=str(file))
        if not run.output:
            raise SystemExit(f"wrong answer: {self.program} gave no notes on {file}")
        return run

    def index_megabytes(self):
        ours = self.home.glob(".cache/daimon-ls/**/*")
        found = (*ours, *self.home.glob(".daimon/recall.db*"))
        return sum(path.stat().st_size for path in found if path.is_file()) / 1e6
