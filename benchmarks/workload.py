"""The team that the benchmarks run on, with standing notes, broad notes and documents."""

import json
import random
import subprocess
from functools import cached_property
from pathlib import Path

from benchmarks.machines import Team, Tool
from tests.support.documents import record
from tests.support.releases import CURRENT, RELEASES, install_release

STANDING, BROAD, TRIGGERS, RECORDS, RULES = 2_000, 200, 50, 100, 20  # all in the first project


class Workload:
    """A team and its members' machines. Each is made on first use, unless `folder` has it."""

    def __init__(self, folder, authors=100, checkpoints=20_000, projects=1):
        self.folder, self._size = folder, (authors, checkpoints, STANDING, projects)

    @cached_property
    def team(self):
        team = Team(self.folder, *self._size)
        root = Path(team.project)
        if not (root / "docs").exists():
            modules = sorted(path.relative_to(root) for path in root.glob("shop/*/*.py"))
            add_broad_notes(team, modules)
            add_documents(root, modules)
        return team

    @cached_property
    def now(self):
        """Return this version's machine, which has joined the team."""
        return self.member(CURRENT, "now")

    @cached_property
    def release(self):
        """Return the last release's machine, which has joined the team."""
        program = self.folder / "release" / "bin" / "daimon-ls"
        if not program.exists():
            install_release(RELEASES[-1], self.folder / "release")
        return self.member(program, "release")

    def member(self, program, name):
        tool = Tool(self.team, program, self.folder / f"home-{name}")
        if not (tool.home / ".daimon" / "team").exists():
            tool.run("team", "init", self.team.url)
        tool.run("team", "sync")
        return tool


def add_broad_notes(team, modules):
    """Push notes on folders, files and patterns, in a checkpoint too old to be anyone's newest."""
    chance, notes = random.Random(2), []
    for n in range(BROAD):
        path = chance.choice(modules)
        paths = f"{path.parent}/", str(path), f"{path.parent}/**/*.py"
        scope = {"paths": [paths[n % 3]], "when": [f"banned_{n}("] if n < TRIGGERS else []}
        note = {"text": f"Rule number {n}", "id": f"r-b{n:011x}", "trust": "inferred"}
        notes.append({**note, "remembered": True, "applies_to": scope})
    head = {"session_id": "broad", "created": team.days_ago(200), "author": "Dev 001"}
    head.update(team_project="acme/shop", project_slug="-home-dev001-src-shop")
    document = {**head, "working_context": {"recent_decisions": notes}}
    team.push({"projects/acme/shop/authors/Dev-001/broad.json": json.dumps(document)})


def add_documents(root, modules):
    for folder in ("docs/adr", ".cursor/rules"):
        (root / folder).mkdir(parents=True)
    for n, path in enumerate(modules[:RECORDS]):
        text = record(f"{n}. Choice {n}", f"`{path}` calls the gateway.")
        (root / f"docs/adr/{n:04}-choice.md").write_text(text)
    for n, path in enumerate(modules[:: len(modules) // RULES]):
        text = f"---\nglobs: {path.parent}/**/*.py\n---\n# Rule {n}\n\nKeep {path.stem} small.\n"
        (root / f".cursor/rules/r{n}.mdc").write_text(text)
    identity = "-c", "user.name=Architect", "-c", "user.email=architect@example.invalid"
    for step in (("add", "."), ("commit", "-qm", "Write things down")):
        subprocess.run(["git", "-C", root, *identity, *step], check=True)
