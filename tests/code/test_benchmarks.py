"""The history benchmarks, on a repository small enough to know the answers."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
IDENTITY = ["-c", "user.name=Ada", "-c", "user.email=ada@example.invalid"]
PAY = "".join(f"def settle_{n}(order):\n    return ledger.entry_number_{n}(order)\n" for n in "abc")


@pytest.fixture
def history(folder):
    folder.git_init()
    commits = [
        ("Start", {"pay.py": PAY}),
        ("Explain settle_a", {"pay.py": "# Amounts are in cents.\n" + PAY}),
        ("Call settle_b", {"jobs.py": "settle_b(None)\n"}),
        ("Move", {"pay.py": None, "billing.py": "# Amounts are in cents.\n" + PAY}),
    ]
    for message, files in commits:
        folder.write(files)
        for command in (["add", "--all"], [*IDENTITY, "commit", "--quiet", "-m", message]):
            subprocess.run(["git", *command], cwd=folder.root, check=True)
    return folder.root


def totals(script, *args):
    command = [sys.executable, "-m", f"benchmarks.{script}", *args]
    output = subprocess.check_output(command, cwd=ROOT, text=True)
    return output.splitlines()[-1].strip("| ").split(" | ")[1:]


def test_mentions(history):
    assert totals("mentions", history, "--lag", "1") == ["3", *["50.0% / 33.3%"] * 4]


def test_findings(history, folder):
    def commit(files, message):
        folder.write(files)
        for command in (["add", "--all"], [*IDENTITY, "commit", "--quiet", "-m", message]):
            subprocess.run(["git", *command], cwd=history, check=True)

    commit(
        {"mail.py": "\ndef send(letter):\n    smtp.relay(letter)\n"},
        "Mail\n\nEntire-Checkpoint: a1",
    )
    findings = [
        {"path": "mail.py", "line": 3, "finding": "Letters are relayed over SMTP"},
        {"path": "jobs.py", "finding": "settle_b is called with nothing"},
    ]
    metadata = {"checkpoint_id": "a1", "summary": {"learnings": {"code": findings}}}
    subprocess.run(["git", "switch", "-qc", "entire/checkpoints/v1"], cwd=history, check=True)
    commit({"a1/0/metadata.json": json.dumps(metadata)}, "Checkpoint")
    subprocess.run(["git", "switch", "-q", "-"], cwd=history, check=True)
    found = totals("findings", history)
    assert found == ["2", "50.0% / 50.0%", "50.0% / 50.0%", "1 of 1", "0 of 0", "0 of 2"]


def test_pins(history):
    found = totals("pins", history, "--commits", "1", "--windows", "1")
    assert found == ["7", "7", "100.0%", "7", "0.00%", "0 / 0 / 0"]
