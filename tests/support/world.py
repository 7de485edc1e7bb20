"""Scratch machines and teams, driven through the real commands and real git."""

import json
import os
import re
import select
import subprocess
import sys
import sysconfig
import time
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from tests.support import warm

WINDOWS = sys.platform == "win32"
BIN = Path(sysconfig.get_path("scripts"))
ORIGIN = "git@github.com:acme/shop.git"  # a name only; never contacted
RETRY_PY = """\
MAX_ATTEMPTS = 3


def charge_card(order):
    for attempt in range(MAX_ATTEMPTS):
        if gateway.charge(order, attempt):
            return True
    return False


def refund_order(order):
    return gateway.refund(order.payment_id)
"""
_INHERITED = ("PATH", "LANG", "TMPDIR", "SYSTEMROOT", "COVERAGE_PROCESS_START")
_INHERITED += ("WINEPREFIX", "WINEDEBUG", "TEMP")
_UNHURRIED_HOOK = """
from daimon_ls.cli import entry
from daimon_ls.hook import main
from daimon_ls.memory.change import for_agents
main._SECONDS = for_agents._PLACING_SECONDS = 150
entry.main()
"""


def checkpoint(session="s1", topic="Payment retries", **lists):
    """Return input for `write-checkpoint`. Lists hold texts or items: `decisions=["UTC"]`."""

    def items(name):
        entries = lists.pop(name, ())
        return [
            {"trust": "inferred", **({"text": e} if isinstance(e, str) else e)} for e in entries
        ]

    document = {
        "session_id": session,
        "working_context": {
            "active_topic": {"text": topic, "trust": "inferred"},
            "open_questions": items("questions"),
            "recent_decisions": items("decisions"),
        },
        "epistemic_snapshot": {
            "strong_beliefs": items("beliefs"),
            "uncertainties": items("uncertainties"),
            "contradictions_flagged": list(lists.pop("contradictions", ())),
        },
    }
    return {**document, **lists}


def home_variables(home):
    """Return the variables for a scratch home. On Windows, they must also name our folders."""
    windows = {
        "USERPROFILE": str(home),
        "DAIMON_LS_CACHE_DIR": str(home / ".cache" / "daimon-ls"),
        "DAIMON_LS_STATE_DIR": str(home / ".local" / "state" / "daimon-ls"),
    }
    return {"HOME": str(home), "GIT_CONFIG_NOSYSTEM": "1", **(windows if WINDOWS else {})}


def days_ago(days):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - days * 86_400))


@dataclass
class Machine:
    """One person's HOME, with a checkout of the project. Background syncs are off."""

    name: str
    home: Path
    project: Path
    env: dict[str, str] = field(repr=False)
    program: Path = BIN / "daimon-ls"  # see `releases.py` for another

    @property
    def store(self):
        return self.home / ".daimon" / "checkpoints"

    @property
    def team_dir(self):
        return self.home / ".daimon" / "team"

    @property
    def clone(self):
        [clone] = [path for path in self.team_dir.iterdir() if (path / ".git").exists()]
        return clone

    def call(self, *command, stdin="", cwd=None, env=None, code=0):
        """Run a program as this person. `code=None` accepts any exit status."""
        words = [str(part) for part in command]
        stdin = stdin if isinstance(stdin, str) else json.dumps(stdin)
        setting = {"cwd": cwd or self.project, "env": {**self.env, **(env or {})}, "timeout": 180}
        if command[0] == BIN / "daimon-ls":
            words = warm.command(words, setting["env"])
        done = subprocess.run(
            words, input=stdin, capture_output=True, encoding="utf-8", errors="replace", **setting
        )
        assert code in (None, done.returncode), (command, done.returncode, done.stdout, done.stderr)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def run(self, *args, **options):
        return self.call(self.program, *args, **options)

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def hook(self, *args, **options):
        """Run the hook. On Wine its time limits are raised, since its start can exceed them."""
        program = (sys.executable, "-P", "-c", _UNHURRIED_HOOK) if WINDOWS else (self.program,)
        return self.call(*program, "hook", *args, **options)

    def daimon(self, *args, **options):
        """Run the real `daimon` tool, once the dates of this machine's checkpoints have passed."""
        self._wait_for_checkpoint_dates()
        return self.call(BIN / "daimon", *args, **options)

    def _wait_for_checkpoint_dates(self):
        """Make up for `clock.never_wait`, or daimon would date its checkpoint before ours."""
        for path in self.store.glob("*.json"):
            for date in re.findall(rb'"created": ?"([\d-]+T[\d:]+Z)"', path.read_bytes()):
                lead = datetime.fromisoformat(date.decode()).timestamp() - time.time()
                if 0 < lead < 60:  # a later date was set on purpose
                    time.sleep(lead)

    def git(self, *args, **options):
        return self.call("git", *args, **options).stdout.strip()

    def at_terminal(self, *args, typed="", program="daimon-ls", cwd=None, env=None, code=0):
        """Run on a pseudo-terminal, as a person would, and return what it showed."""
        env = {**self.env, **(env or {})}
        command = [self.program if program == "daimon-ls" else BIN / program, *args]
        ours, theirs = os.openpty()
        with subprocess.Popen(
            warm.command(command, env) if command[0] == BIN / "daimon-ls" else command,
            cwd=cwd or self.project,
            env=env,
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
        ) as process:
            os.close(theirs)
            os.write(ours, typed.encode())
            shown = _drain(ours)
            process.kill() if shown is None else process.wait()
        os.close(ours)
        assert shown is not None, f"{args} is waiting for input"
        assert code in (None, process.returncode), (args, process.returncode, shown)
        return shown

    def write(self, *args, **kwargs):
        return self.run("write-checkpoint", stdin=checkpoint(*args, **kwargs))

    def daimon_write(self, *args, **kwargs):
        return self.daimon("write-checkpoint", stdin=checkpoint(*args, **kwargs))

    def sync(self, **options):
        return self.run("team", "sync", **options)

    def recall(self, *args, **options):
        """Return the texts that a search finds, best first."""
        return [note["text"] for note in self.json("recall", *args, **options)]

    def checkout(self, folder, origin=ORIGIN):
        """Create a repository that holds `billing/retry.py`, and return its path."""
        root = self.home / folder
        (root / "billing").mkdir(parents=True)
        (root / "billing" / "retry.py").write_text(RETRY_PY, newline="")
        if WINDOWS:  # Wine has no git, so the project is a plain folder
            return root
        steps = [["init", "-q", "-b", "main"], ["add", "."], ["commit", "-qm", "Start"]]
        for step in steps + ([["remote", "add", "origin", origin]] if origin else []):
            self.git(*step, cwd=root)
        return root

    def plant(self, author, document, project="acme/shop", sidecar=None):
        """Put a teammate's file in the clone, as a `git pull` would. Returns its path."""
        parent = (sidecar or self.clone) / (f"projects/{project}" if project else "")
        path = parent / "authors" / author.replace(" ", "-") / f"{document['session_id']}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        head = {"author": author, "created": days_ago(0), "team_project": project}
        path.write_text(json.dumps({**head, **document}))
        return path


def _drain(descriptor):
    """Return all that a terminal shows, or None if it stays silent for two minutes."""
    shown = b""
    while select.select([descriptor], [], [], 120)[0]:
        try:
            chunk = os.read(descriptor, 65536)
        except OSError:  # how Linux reports the end of a terminal
            chunk = b""
        if not chunk:
            return shown.decode().replace("\r\n", "\n")
        shown += chunk
    return None


class World:
    def __init__(self, root):
        self.root = Path(root).resolve()
        self._homes = 0
        self.remote = None if WINDOWS else self.bare("team-memory")

    def bare(self, name):
        path = self.root / f"{name}.git"
        command = ["git", "init", "-q", "--bare", "-b", "main", str(path)]
        subprocess.run(command, check=True, env={"PATH": os.environ["PATH"]})
        return path

    def machine(self, name, origin=ORIGIN, team=True):
        """Create the machine of a person who has joined no team yet."""
        self._homes += 1
        home = self.root / f"home{self._homes}"
        (home / ".daimon").mkdir(parents=True)
        (home / ".daimon" / "env").write_text("DAIMON_TEAM=1\n" if team else "")
        identity = f'[user]\nname = "{name}"\nemail = person{self._homes}@example.invalid\n'
        (home / ".gitconfig").write_text(identity, encoding="utf-8")
        env = {key: os.environ[key] for key in _INHERITED if key in os.environ}
        env.update(home_variables(home), DAIMON_PLAIN="1", DAIMON_LS_AUTOSYNC="0")
        if WINDOWS:  # with no git, these name the person and the team's project
            env.update(LOGNAME=name, DAIMON_TEAM_PROJECT="acme/shop" if team and origin else "")
        machine = Machine(name, home, home, env)
        machine.project = machine.checkout("shop", origin)
        return machine

    def member(self, name, tool="daimon-ls", **options):
        """Create a machine, and run `team init` on the world's remote with either tool."""
        machine = self.machine(name, **options)
        machine.call(BIN / tool, "team", "init", self.remote)
        return machine


def files_holding(text, *roots):
    """Return the files under those directories that hold the text, apart from git's own."""
    paths = (path for root in roots for path in root.rglob("*") if ".git" not in path.parts)
    return [p for p in paths if p.is_file() and text.encode() in p.read_bytes().lower()]


def is_private(path):
    """Tell whether only its owner may read a file. On Windows the user's profile decides that."""
    return WINDOWS or path.stat().st_mode & 0o077 == 0


def history_of(repository):
    """Return every change that was ever committed to a repository, as text."""
    command = ["git", "-C", str(repository), "log", "--all", "-p", "-m"]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def rows_of(ledger):
    return [json.loads(line) for line in ledger.read_text().splitlines()]
