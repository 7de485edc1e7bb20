"""Time each limited input at a hundredth, a tenth and nearly all of its limit."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.machines import BIN


def document(texts):
    decisions = [{"text": text, "trust": "inferred"} for text in texts]
    topic = {"text": "Scaling", "trust": "inferred"}
    working = {"active_topic": topic, "open_questions": [], "recent_decisions": decisions}
    return json.dumps({"working_context": working, "epistemic_snapshot": {}})


def many_notes(home, percent):
    texts = (f"decision {n} keeps the retry budget of worker_{n}" for n in range(120 * percent))
    return ["write-checkpoint"], document(texts)


def long_fields(home, percent):
    return ["write-checkpoint"], document(f"{n} " + "token eyJ " * 19 * percent for n in range(100))


def long_ledger(home, percent):
    folder = home / ".daimon/team/team/authors/Bob"
    folder.mkdir(parents=True)
    row = '{{"ts": "2026-01-01T00:00:00Z", "key": "{:016x}", "author": "Bob"}}\n'
    (folder / "tombstones.jsonl").write_text("".join(map(row.format, range(2_000 * percent))))
    return ["brief"], ""


def long_query(home, percent):
    return ["recall", *(f"word{n:04}x" for n in range(percent))], ""


def long_source(home, percent):
    functions = (f"def function_{n}(a):\n    return a + {n}\n\n\n" for n in range(400 * percent))
    (home / "project/big.py").write_text("".join(functions))
    return ["remember", "Pinned", "--at", "big.py:1-2"], ""


CASES = {
    "Checkpoint of up to 12,000 notes, written": many_notes,
    "100 fields of up to 19,000 characters, written": long_fields,
    "Ledger of up to 200,000 rows, read": long_ledger,
    "Query of up to 1,000 characters": long_query,
    "Source file of up to 40,000 functions, pinned": long_source,
}


def seconds(case, percent):
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        (home / "project").mkdir()
        args, stdin = case(home, percent)
        env = {"HOME": scratch, "PATH": os.environ["PATH"]}
        began = time.perf_counter()
        subprocess.run(
            [BIN / "daimon-ls", *args],
            input=stdin.encode(),
            cwd=home / "project",
            env=env,
            check=True,
            stdout=subprocess.DEVNULL,
        )
        return time.perf_counter() - began


if __name__ == "__main__":
    print("| | 1% | 10% | 100% |\n|---|---|---|---|")
    for name, case in CASES.items():
        cells = (f"{seconds(case, percent):.2f} s" for percent in (1, 10, 100))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
