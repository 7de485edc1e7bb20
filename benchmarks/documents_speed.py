"""Times commands with documents on and off, in a checkout that has none and in one with 1,200.

Run it as `python -m benchmarks.documents_speed`. Each figure is the median processor time of whole
processes that take turns, in milliseconds.
"""

import json
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

from tests.support.documents import add, record
from tests.support.world import BIN, RETRY_PY, World, checkpoint

FILES, RECORDS, RULES, RUNS = 2000, 1000, 200, int(sys.argv[1]) if sys.argv[1:] else 9
FILE = "billing/retry.py"
OFF = {"DAIMON_LS_DOCUMENTS": "0"}
COMMANDS = {
    "`recall`, a word of one note": ("recall", "idempotent"),
    "`recall`, a word of every record": ("recall", "gateway"),
    "`notes` on a file": ("notes", FILE),
    "`brief`": ("brief", "--team"),
    "`diff`": ("diff",),
    "`hook`": ("hook",),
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


def cpu(machine, words, env):
    call = {"tool_name": "Read", "tool_input": {"file_path": str(machine.project / FILE)}}
    event = {"hook_event_name": "PostToolUse", "session_id": str(uuid.uuid4()), **call}
    if env:  # with a cache of its own, or each hook would find the other's out of date
        env = env | {"DAIMON_LS_CACHE_DIR": str(machine.home / "cache-without-documents")}
    where = {"cwd": machine.project, "env": machine.env | env, "text": True}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.check_output([BIN / "daimon-ls", *words], input=json.dumps(event), **where)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if not output.strip():
        raise SystemExit(f"{words} gave no answer")
    return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def compare(machine, label, words):
    for env in (OFF, {}):
        cpu(machine, words, env)
    pairs = [(cpu(machine, words, OFF), cpu(machine, words, {})) for _ in range(RUNS)]
    off, on = map(statistics.median, zip(*pairs, strict=True))
    ratio = statistics.median(on / off for off, on in pairs)
    print(f"| {label} | {off:.0f} | {on:.0f} | {ratio:.2f}× |", flush=True)


def main(world):
    machine = world.member("Ada")
    add(machine, dict(sources()))
    notes = ["charge_card is idempotent", "The gateway is slow"]
    machine.plant("Cy", checkpoint(decisions=[{"text": t, "remembered": True} for t in notes]))
    (machine.project / FILE).write_text(RETRY_PY.replace("False", "None"))
    cpu(machine, ("recall", "zebra"), OFF)
    code = cpu(machine, ("notes", FILE), OFF)
    for title in ("No documents", f"{RECORDS} records and {RULES} rules"):
        print(f"\n| {title} | Off | On | Ratio |\n|---|---|---|---|")
        if title != "No documents":
            (machine.project / FILE).write_text(RETRY_PY)
            add(machine, dict(documents()))
            (machine.project / FILE).write_text(RETRY_PY.replace("False", "None"))
            time.sleep(2)  # a file that is newer than this is read again by each command
            first = cpu(machine, ("recall", "zebra"), {})
        for label, words in COMMANDS.items():
            compare(machine, label, words)
    print(f"\nFirst reading: {FILES} source files {code:.0f}, the documents {first:.0f}")


if __name__ == "__main__":
    scratch = Path(tempfile.mkdtemp())
    try:
        main(World(scratch))
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
