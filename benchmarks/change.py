"""Time `hook` and `diff` beside `recall`, as whole processes that take turns."""

import json
import statistics
import time
from pathlib import Path

from benchmarks.turns import duration
from daimon_ls.memory.change.files_with_notes import text_hash

_MOST_RUNS = 9  # the project has files for no more
CHANGED_FILES = 30


class Agent:
    """A simulated coding agent. Each of its calls is the first of a new session."""

    def __init__(self, tool):
        self.tool, self.root = tool, Path(tool.team.project)
        self.cache_dir = tool.home / ".cache" / "daimon-ls" / "surveys"

    def call(self, name, expects_notes=False, **given):
        run = self.tool.hook(name, **given)
        if bool(run.output) != expects_notes:
            raise SystemExit(f"wrong answer: the hook said {run.output!r} to {given}")
        return run

    def prompt(self, text):
        event = {"hook_event_name": "UserPromptSubmit", "session_id": "one", "prompt": text}
        return self.tool.run("hook", stdin=json.dumps(event))

    def read(self, file, expects_notes=False):
        run = self.call("Read", expects_notes, file_path=str(file))
        self.wait_for_cache(file)
        return run

    def edit(self, file, expects_notes=False):
        text = file.read_text()
        old = "\n".join(text.splitlines()[:3])
        file.write_text(text.replace(old, new := f"{old} + 1", 1))
        run = self.call("Edit", expects_notes, file_path=str(file), old_string=old, new_string=new)
        self.wait_for_cache(file)
        file.write_text(text)
        return run

    def read_uncached(self, file):
        for cache_file in self.cache_dir.glob("*.json"):
            cache_file.unlink()
        return self.read(file)

    def wait_for_cache(self, file):
        """Wait for the hook's background process, which would otherwise slow the next row."""
        name, known = file.relative_to(self.root).as_posix(), text_hash(file.read_text())
        for _ in range(1200):
            for cache_file in self.cache_dir.glob("*.json"):
                if json.loads(cache_file.read_text())["files"].get(name, [0])[0] == known:
                    return
            time.sleep(0.1)
        raise SystemExit(f"the hook never cached {name}")


def measure(workload, runs):
    """Yield the table. No file is read or edited twice in one row."""
    tool, runs = workload.now, min(runs, _MOST_RUNS)
    agent = Agent(tool)
    modules = sorted(agent.root.glob("shop/*/*.py"))
    plain = [agent.root / f"plain{n}.py" for n in range(2 * runs)]
    for n, file in enumerate(plain):
        file.write_text(f"def helper_{n}(n):\n    total = n\n    return total + {n}\n")
    changed = {file: file.read_text() for file in modules[1::10][:CHANGED_FILES]}
    for file, text in changed.items():
        file.write_text(text.replace(" = n + ", " = n - ", 1))

    def diff():
        run = tool.run("diff")
        if "working notes" not in run.output:
            raise SystemExit("wrong answer: diff found no notes")
        return run

    rows = {
        "`recall`": lambda n: tool.recall(),
        "The hook, no notes and an empty cache": lambda n: agent.read_uncached(plain[0]),
        "The hook, after a read, no notes": lambda n: agent.read(plain[n + 1]),
        "The hook, after an edit, no notes": lambda n: agent.edit(plain[-n - 1]),
        "The hook, after a read, with notes": lambda n: agent.read(modules[30 * n], True),
        "The hook, after an edit, with notes": lambda n: agent.edit(modules[30 * n + 2], True),
        "The hook, before a prompt": lambda n: agent.prompt("Rename the helper"),
        f"`diff`, of {CHANGED_FILES} files": lambda n: diff(),
    }
    rounds = [[row(n).seconds for row in rows.values()] for n in range(runs)]
    for file in plain:
        file.unlink()
    for file, text in changed.items():
        file.write_text(text)
    medians = list(map(statistics.median, zip(*rounds, strict=True)))
    yield "| | Time | Beside `recall` |\n|---|---|---|"
    for label, seconds in zip(rows, medians, strict=True):
        yield f"| {label} | {duration(seconds)} | {seconds / medians[0]:.2f} |"
