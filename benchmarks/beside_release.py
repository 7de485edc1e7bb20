"""Time warm commands beside the last release, at 100 authors and 20,000 checkpoints.

Run it as `python -m benchmarks.beside_release [FOLDER]`. Generating the team and indexing it take
minutes, so a later run reuses what an earlier one left in FOLDER.
"""

import argparse
import compileall
import json
import random
import subprocess
import sys
import tempfile
import uuid
from functools import partial
from pathlib import Path

from benchmarks.machines import Team, Tool
from benchmarks.turns import compare, heading
from tests.support.documents import record
from tests.support.releases import CURRENT, RELEASES, ROOT, install_release

AUTHORS, CHECKPOINTS, STANDING = 100, 20_000, 2_000
BROAD, TRIGGERS, RECORDS, RULES = 200, 50, 100, 20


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


def prepared(folder):
    """Return this version and the release, each a member of the same team with a warm index."""
    team = Team(folder, AUTHORS, CHECKPOINTS, STANDING)
    root, release = Path(team.project), folder / "release" / "bin" / "daimon-ls"
    if not (root / "docs").exists():
        modules = sorted(path.relative_to(root) for path in root.glob("shop/*/*.py"))
        add_broad_notes(team, modules)
        add_documents(root, modules)
    if not release.exists():
        install_release(RELEASES[-1], folder / "release")
    compileall.compile_dir(ROOT / "daimon_ls", quiet=1)
    tools = Tool(team, CURRENT, folder / "home-now"), Tool(team, release, folder / "home-release")
    for tool in tools:
        if not (tool.home / ".daimon").exists():
            tool.run("team", "init", Path(team.remote).as_uri())
        tool.run("team", "sync")
    return tools


def hook(tool, name, **given):
    """Run the hook for a tool's call, as the first of a new session."""
    event = {"session_id": str(uuid.uuid4()), "cwd": tool.team.project}
    event |= {"hook_event_name": "PostToolUse", "tool_name": name, "tool_input": given}
    return tool.run("hook", stdin=json.dumps(event))


def recall(tool):
    return tool.recall(tool.team.summary["queries"]["rare"])


def read_file(tool):
    file = sorted(Path(tool.team.project).glob("shop/*/*.py"))[30]
    run = hook(tool, "Read", file_path=str(file))
    if not run.output:
        raise SystemExit(f"wrong answer: {tool.program} gave no notes on {file}")
    return run


def brief(tool):
    run = tool.run("brief", "--team")
    if not all(f"Dev {n:03}" in run.output for n in range(AUTHORS)):
        raise SystemExit(f"wrong answer: a teammate is missing from {tool.program}'s brief")
    return run


def measure(folder, runs):
    now, release = prepared(folder)
    print(heading("ed4558a", "Now"))
    rows = {
        "`recall`": recall,
        "The hook, on a file with notes": read_file,
        "`brief --team`": brief,
    }
    for label, row in rows.items():
        print(compare(label, partial(row, release), partial(row, now), runs), flush=True)
    python = partial(Tool(now.team, sys.executable, now.home).run, "-c", "pass")
    print(f"\n{heading('`python -c pass`', 'Now')}")
    print(compare("`--version`", python, partial(now.run, "--version"), runs))
    other_tool = partial(hook, now, "WebSearch", query="retries")
    print(compare("The hook, for an unrelated tool", python, other_tool, runs))
    shell = partial(hook, now, "Bash", command="make test")
    print(compare("The hook, for a command that uses no file", python, shell, runs))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="default: a temporary one")
    parser.add_argument("--runs", type=int, default=9)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure((args.folder or Path(scratch)).resolve(), args.runs)


if __name__ == "__main__":
    main()
