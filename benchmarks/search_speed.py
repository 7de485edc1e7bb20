"""Measure the CPU time of one question, as a whole process, among 220,000 notes."""

import argparse
import json
import os
import random
import re
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

from benchmarks.machines import BIN, Team

QUESTIONS = 15
_ONE_IN_THIRTY = r'"id": "\w-0[0-8]\w+",'


def prepare(root):
    """Make a clone in which one note in thirty is standing, and return questions to ask of it."""
    clone = root / "home/.daimon/team/team"
    if not clone.exists():
        subprocess.run(["git", "clone", "-q", Team(root, 100, 20_000).remote, clone], check=True)
        for path in clone.rglob("*.json"):
            path.write_text(re.sub(_ONE_IN_THIRTY, r'\g<0> "remembered": true,', path.read_text()))
    rng, questions = random.Random(0), []
    for path in rng.sample(sorted(clone.rglob("*.json")), QUESTIONS):
        one, other = json.loads(path.read_text())["working_context"]["recent_decisions"][:2]
        words = rng.sample(one["text"].split(), 4) + rng.sample(other["text"].split(), 2)
        questions.append(f"why do we {' '.join(words)}?")
    return questions


def run(root, name, *command):
    env = {"HOME": str(root / "home"), "PATH": os.environ["PATH"], "DAIMON_TEAM": "1"}
    env.update(DAIMON_LS_STATE_DIR=str(root / name), DAIMON_LS_CACHE_DIR=str(root / name / "cache"))
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.check_output(command, cwd=root / "team/project", env=env)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, output


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", type=os.path.abspath, help="another daimon-ls, to compare with")
    parser.add_argument("model", type=os.path.abspath, help="a folder for `meaning on --from`")
    parser.add_argument("--keep", type=os.path.abspath, help="keep the team here, and use it again")
    args = parser.parse_args()
    programs = {"before": args.before, "words": BIN / "daimon-ls", "meaning": BIN / "daimon-ls"}
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(args.keep or scratch)
        questions, seconds = prepare(root), {name: [] for name in programs}
        run(root, "meaning", programs["meaning"], "meaning", "on", "--from", args.model)
        for question in (questions[0], *questions):  # the first builds the index
            for name, program in programs.items():
                spent, output = run(root, name, program, "recall", question, "--json")
                if not json.loads(output):
                    raise SystemExit(f"wrong answer: {name} found nothing for {question}")
                seconds[name].append(spent)
    for name, spent in seconds.items():
        ratios = [ours / base for ours, base in zip(spent, seconds["before"], strict=True)][1:]
        print(
            f"| {name} | {statistics.median(spent[1:]):.2f} s | {statistics.median(ratios):.2f}× |"
        )


if __name__ == "__main__":
    main()
