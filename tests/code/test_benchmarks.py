"""The history benchmarks, on a repository small enough to know the answers."""

import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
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
        identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.invalid"]
        for command in (["add", "--all"], [*identity, "commit", "--quiet", "-m", message]):
            subprocess.run(["git", *command], cwd=folder.root, check=True)
    return folder.root


def totals(script, *args):
    output = subprocess.check_output([sys.executable, BENCHMARKS / script, *args], text=True)
    return output.splitlines()[-1].strip("| ").split(" | ")[1:]


def test_mentions(history):
    assert totals("mentions.py", history, "--lag", "1") == ["3", *["50.0% / 33.3%"] * 4]


def test_pins(history):
    found = totals("pins.py", history, "--commits", "1", "--windows", "1")
    assert found == ["7", "7", "100.0%", "7", "0.00%", "0 / 0 / 0"]
