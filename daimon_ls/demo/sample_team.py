"""A small sample team, built in a scratch folder by running the product's own commands."""

import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

from daimon_ls.model.actor import AGENT_VARIABLES
from daimon_ls.model.errors import BadInput, UserError
from daimon_ls.system import files, git, spawn

COMMAND = [sys.executable, "-P", "-m", "daimon_ls"]
FILE = "billing/retry.py"
FUNCTION = "charge_card"
_ORIGIN = "git@git.example.invalid:acme/shop.git"  # a name only; never contacted
_SOURCE = '''\
"""Charging cards through the payment gateway."""

import random
import time

from billing import gateway

MAX_ATTEMPTS = 3


def charge_card(order):
    for attempt in range(MAX_ATTEMPTS):
        result = gateway.charge(order.card, order.total, key=order.id)
        if not result.retryable:
            return result
        time.sleep(backoff_delay(attempt))
    raise gateway.Declined(order.id)


def backoff_delay(attempt):
    delay = min(30, 2**attempt)
    return delay * random.uniform(0.5, 1.0)


def refund_order(order):
    # TODO(ada): partial refunds
    return gateway.refund(order.payment_id)
'''
_GATEWAY = """\
class Declined(Exception):
    pass


def charge(card, amount, key):
    raise NotImplementedError


def refund(payment_id):
    raise NotImplementedError
"""


# Who types what, in turn. Each step ends with a sync, so the next person's brings it.
_STORY = (
    ("You", ["remember", "Is refund_order safe to call twice?", "--kind", "question"]),
    (
        "Ada Lovelace",
        [
            *("remember", "Cap retries at three", "--at", f"{FILE}:11-17"),
            *("--because", "the gateway bans a merchant after five failures a minute"),
        ],
    ),
    (
        "Grace Hopper",
        [
            *("remember", "Keep the jitter between retries", "--at", f"{FILE}:21-22"),
            *("--because", "without it every worker came back in the same second"),
        ],
    ),
    (
        "Grace Hopper",
        [
            *("remember", "Log, and never print, in billing", "--at", "billing/"),
            *("--when", "print(", "--because", "printed lines are not masked"),
        ],
    ),
    ("Grace Hopper", ["reply", "cap retries", "Their support confirmed the limit last week"]),
    ("Ada Lovelace", ["reply", "safe twice", "Only within a day, then the key expires"]),
)
_AGENTS_DECISIONS = (
    "charge_card passes the order id as the idempotency key",
    "Log every attempt of charge_card at debug level",
    "The tests of charge_card use a fake clock",
    "Outage alerts go to the payments channel, not to the pager",
    "Amounts are integer cents everywhere",
    "Declined carries the order id and nothing of the card",
)
YOUR_CHANGE = "min(30, 2**attempt)", "min(60, 2**attempt)"  # under Grace's note
_YOUR_ADDITION = "    return gateway.refund(", "    print(order.card)\n    return gateway.refund("


def _agents_checkpoint() -> str:
    topic, *decisions = ({"text": t, "trust": "inferred"} for t in ("Retries", *_AGENTS_DECISIONS))
    working = {"active_topic": topic, "recent_decisions": decisions, "open_questions": []}
    return json.dumps({"working_context": working, "epistemic_snapshot": {}})


class SamplePerson(NamedTuple):
    workspace: Path
    settings: dict[str, str]  # the variables that point a process at this person's files

    def environment(self) -> dict[str, str]:
        """Return an environment without the real user's settings or git configuration."""
        clean = {k: v for k, v in os.environ.items() if not k.startswith(("DAIMON_", "GIT_"))}
        for name in AGENT_VARIABLES:  # the sample's people are people, whoever starts the demo
            clean.pop(name, None)
        return {**clean, **self.settings, "GIT_CONFIG_GLOBAL": str(self.workspace / "no-config")}

    def run(self, *args: str, stdin: str = "") -> str:
        env = {**self.environment(), "DAIMON_LS_AUTOSYNC": "0"}
        return spawn.run_program([*COMMAND, *args], self.workspace, env, stdin)


class Sample(NamedTuple):
    remote: Path
    you: SamplePerson
    line: int  # of FUNCTION in FILE


def _git(directory: Path, *args: str) -> None:
    if git.query(directory, *args) is None:
        raise UserError(f"the demo needs git, and `git {args[0]}` failed in {directory}")


def _commit_all(workspace: Path) -> None:
    """Commit every file, without running the user's hooks or signing."""
    _git(workspace, "add", "--force", ".")
    who = ("-c", "user.name=Sample", "-c", "user.email=sample@example.invalid")
    tree = git.output(workspace, "write-tree")
    commit = git.output(workspace, *who, "commit-tree", "--no-gpg-sign", "-m", "Start", tree)
    _git(workspace, "-c", f"core.hooksPath={os.devnull}", "update-ref", "HEAD", commit)


def _create_person(root: Path, name: str) -> SamplePerson:
    home = root / name.split()[0].lower()
    workspace = files.private_dir(home / "shop" / "billing").parent
    (workspace / FILE).write_text(_SOURCE, encoding="utf-8")
    (workspace / "billing" / "gateway.py").write_text(_GATEWAY, encoding="utf-8")
    _git(workspace, "init", "--template=")
    _commit_all(workspace)
    _git(workspace, "remote", "add", "origin", _ORIGIN)
    settings = {
        "DAIMON_TEAM": "1",
        "DAIMON_AUTHOR": name,
        "DAIMON_TEAM_PROJECT": "",
        "DAIMON_TEAM_DIR": str(home / "team"),
        "DAIMON_CHECKPOINT_DIR": str(home / "checkpoints"),
        "DAIMON_LS_CACHE_DIR": str(home / "cache"),
        "DAIMON_LS_STATE_DIR": str(home / "state"),
    }
    lines = "".join(f'{key}="{value}"\n' for key, value in settings.items())
    (home / "env").write_text(lines, encoding="utf-8")
    return SamplePerson(workspace, {"DAIMON_ENV_FILE": str(home / "env"), **settings})


def build(root: Path) -> Sample:
    """Create the sample team. The user's copy stays behind, so that the server has to sync."""
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise BadInput(f"{root} is not an empty directory")
    remote = files.private_dir(root / "team-memory.git")
    _git(remote, "init", "--bare", "--template=")
    people = {name: _create_person(root, name) for name in dict(_STORY)}
    for person in people.values():
        person.run("team", "init", str(remote))
    for name, command in _STORY:
        people[name].run(*command)
        people[name].run("team", "sync")
    people["Ada Lovelace"].run("write-checkpoint", "--by", "agent", stdin=_agents_checkpoint())
    people["Ada Lovelace"].run("team", "sync")
    you = people["You"]
    (you.workspace / FILE).write_text(
        _SOURCE.replace(*YOUR_CHANGE).replace(*_YOUR_ADDITION), encoding="utf-8"
    )
    return Sample(remote, you, _SOURCE.split(f"def {FUNCTION}")[0].count("\n") + 1)
