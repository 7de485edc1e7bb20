"""Times lenses, a diagnostic, the hook and `diff`, with and without thousands of broad notes.

Run it as `python -m benchmarks.scopes`. Each figure is the median processor time, in milliseconds.
"""

import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from daimon_ls import settings
from daimon_ls.memory.change.edits import EditTracker
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import file_notes
from tests.support.world import _UNHURRIED_HOOK, RETRY_PY, World, checkpoint

FILE, RUNS = "billing/retry.py", 5
OLD, NEW = "return False", "return None"


def rules():
    """Yield 2,000 broad notes, of which 500 have a trigger and 10 cover the file."""
    for n in range(2000):
        paths = f"p{n % 500}/", f"p{n % 500}/f{n % 20}.txt", f"p{n % 500}/**/*.txt", f"*.x{n}"
        scope = {"paths": ["billing/" if n % 200 == 0 else paths[n % 4]]}
        scope["when"] = [f"banned_{n}("] if n < 500 else []
        yield {"text": f"Rule number {n}", "remembered": True, "applies_to": scope}


def prepared(world, name, with_rules):
    machine = world.member(name)
    for n in range(10_000):
        file = machine.project / f"p{n // 20}" / f"f{n % 20}.txt"
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"{n}\n")
    machine.git("add", "-A")
    machine.git("commit", "-qm", "Add the files")
    machine.plant("Cy", checkpoint(decisions=[{"text": "Keep charge_card", "remembered": True}]))
    if with_rules:
        machine.plant("Di", checkpoint(decisions=list(rules())))
    (machine.project / FILE).write_text(RETRY_PY.replace(OLD, NEW))
    machine.run("diff")
    return machine


def measured(machine):
    """Return the four things to time on that machine. The first two run in this process."""
    os.environ.clear()
    os.environ.update(machine.env)
    memory, tracker = Memory(settings.load(), machine.project), EditTracker(FILE)
    memory.refresh()
    file_notes.index_code(memory)
    file_notes.when_git_is_needed(memory, lambda: None)

    def typed(run):
        file_notes.open_buffer(memory, FILE, text := RETRY_PY.replace(OLD, f"return {run}"))
        return text

    def afresh(command, stdin=""):
        where = {"cwd": machine.project, "env": machine.env}
        return subprocess.check_output(
            [sys.executable, "-c", _UNHURRIED_HOOK, command], input=stdin, text=True, **where
        )

    def hook(run):
        edit = {"file_path": str(machine.project / FILE), "old_string": OLD, "new_string": NEW}
        event = {"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": edit}
        payload = json.dumps(event | {"session_id": str(run)})
        assert "charge_card" in afresh("hook", payload)

    return {
        "lenses": lambda run: (typed(run), file_notes.file_notes(memory, FILE)),
        "diagnostic": lambda run: tracker.notes(memory, typed(-run)),
        "hook": hook,
        "diff": lambda run: afresh("diff"),
    }


def processor_time():
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main():
    world = World(Path(tempfile.mkdtemp()))
    machines = [prepared(world, "Ada", False), prepared(world, "Bob", True)]
    sides = list(map(measured, machines))
    print("| CPU time | Without | With | Ratio |\n|---|---|---|---|")
    for name in sides[0]:
        times = [[], []]
        for run in range(RUNS + 1 if name in ("hook", "diff") else 101):
            for side, taken in zip(sides, times, strict=True):
                started = processor_time()
                side[name](run)
                taken.append(1000 * (processor_time() - started))
        without, with_rules = (statistics.median(taken[1:]) for taken in times)
        print(f"| {name} | {without:.1f} ms | {with_rules:.1f} ms | {with_rules / without:.2f} |")
    shutil.rmtree(world.root, ignore_errors=True)


if __name__ == "__main__":
    main()
