"""Time warm commands with documents off and on, in a checkout that has none and in one with 1,200.

Run it as `python -m benchmarks.documents`.
"""

import argparse
import compileall
import json
import random
import shutil
import tempfile
import time
import uuid
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.machines import timed
from benchmarks.turns import compare, heading
from tests.support.documents import add, record
from tests.support.releases import CURRENT, ROOT
from tests.support.world import RETRY_PY, World, checkpoint

FILES, RECORDS, RULES = 2000, 1000, 200
FILE = "billing/retry.py"
NOTES = "charge_card is idempotent", "The gateway is slow"
WITH_NOTES = {
    "`recall`, a word of one note": ("recall", "idempotent"),
    "`recall`, a word of one note and of every record": ("recall", "gateway"),
    "`notes` on a file": ("notes", FILE),
    "`brief --team`": ("brief", "--team"),
    "`diff`": ("diff",),
    "The hook, with notes to give": ("hook",),
}
WITHOUT_NOTES = {
    "No notes: `recall`, no match": ("recall", "zebra"),
    "No notes: `recall`, a word of every record": ("recall", "gateway"),
    "No notes: `brief`": ("brief",),
}


def sources():
    for n in range(FILES):
        body = "".join(f"def step_{n}_{k}(order):\n    return order + {k}\n\n\n" for k in range(20))
        yield f"p{n % RULES}/module_{n}.py", body


def documents():
    """Yield records of about 300 words, each on one function, and a rule for each folder."""
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghilmnoprstu", k=7)) for _ in range(3000)]
    for n in range(RECORDS):
        name = "charge_card" if n < 3 else f"step_{n}_0"
        decision = f"`{name}` calls the gateway. {' '.join(chance.choices(words, k=40))}."
        context = " ".join(chance.choices(words, k=250))
        yield f"docs/adr/{n:04}-choice.md", record(f"{n}. Choice {n}", decision, context=context)
    for n in range(RULES):
        folder, text = f"p{n}" if n else "billing", " ".join(chance.choices(words, k=200))
        head = f"---\nglobs: {folder}/**/*.py\n---"
        yield f".cursor/rules/r{n}.mdc", f"{head}\n# Rule {n}\n\n{text}\n"


def run(machine, words, is_on):
    """Run a command. Each side has its own cache, or each hook would find the other's outdated."""
    call = {"tool_name": "Read", "tool_input": {"file_path": str(machine.project / FILE)}}
    event = {"hook_event_name": "PostToolUse", "session_id": str(uuid.uuid4()), **call}
    env = {"DAIMON_LS_DOCUMENTS": str(int(is_on))}
    env["DAIMON_LS_CACHE_DIR"] = str(machine.home / f"cache-{is_on}")
    stdin = json.dumps(event) if words == ("hook",) else ""
    done = timed([CURRENT, *words], machine.project, machine.env | env, stdin)
    if not done.output.strip():
        raise SystemExit(f"{words} gave no answer")
    return done


def commit(machine, files):
    """Commit the files, and leave one edit for `diff` to find."""
    add(machine, {**files, FILE: RETRY_PY})
    (machine.project / FILE).write_text(RETRY_PY.replace("False", "None"))
    time.sleep(2)  # a file that is newer than this may be read again by each command


def print_table(machine, title, runs):
    """Print the rows with notes, and then those of the same machine without its team."""
    print(f"\n{title}\n\n{heading('Off', 'On')}")
    without_notes = replace(
        machine, env=machine.env | {"DAIMON_TEAM_DIR": str(machine.home / "no-team")}
    )
    for side, commands in ((machine, WITH_NOTES), (without_notes, WITHOUT_NOTES)):
        for label, words in commands.items():
            off, on = (partial(run, side, words, is_on) for is_on in (False, True))
            print(compare(label, off, on, runs), flush=True)


def measure(world, runs):
    machine = world.member("Ada")
    machine.plant("Cy", checkpoint(decisions=[{"text": t, "remembered": True} for t in NOTES]))
    commit(machine, dict(sources()))
    run(machine, ("notes", FILE), False)
    code = run(machine, ("notes", FILE), True).cpu
    print_table(machine, "No documents", runs)
    commit(machine, dict(documents()))
    first = run(machine, ("recall", "zebra"), True).cpu
    print_table(machine, f"{RECORDS:,} records and {RULES} rules", runs)
    print(f"\nFirst reading: the source files {code:.1f} s, the documents {first:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=9)
    runs = parser.parse_args().runs
    compileall.compile_dir(ROOT / "daimon_ls", quiet=1)
    scratch = Path(tempfile.mkdtemp())
    try:
        measure(World(scratch), runs)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)  # a hook's detached process may still write


if __name__ == "__main__":
    main()
