"""Measure how often `recall` answers a question, on public data, and print a Markdown table."""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import search_sets as sets
from daimon_ls import settings
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import recall

TOP = 5
MONTH = 30 * 86_400
FOREIGN_QUESTIONS = 50


def stamp(seconds):
    return time.strftime("%FT%TZ", time.gmtime(seconds))


def memory_with(notes, home, model):
    """Return a project in which a teammate wrote these notes over the last month."""
    now, project = time.time(), home / "project"
    items = [
        {"trust": "inferred", "first_seen": stamp(now - MONTH * n / len(notes)), **note}
        for n, note in enumerate(notes)
    ]
    document = {"session_id": "s", "author": "Ada", "created": stamp(now), "team_project": "a/b"}
    document["working_context"] = {"open_questions": [], "recent_decisions": items}
    path = home / ".daimon/team/team/projects/a/b/authors/Ada/s.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(document))
    project.mkdir()
    for name in [name for name in os.environ if name.startswith(("DAIMON_", "XDG_"))]:
        del os.environ[name]
    os.environ.update(HOME=str(home), DAIMON_TEAM="1", DAIMON_TEAM_PROJECT="a/b")
    if model:
        command = [sys.executable, "-m", "daimon_ls", "meaning", "on", "--from", model]
        subprocess.run(command, cwd=project, check=True, stdout=subprocess.DEVNULL)
    memory = Memory(settings.load(), project)
    memory.refresh()
    return memory


def mistyped(question, rng):
    """Drop, double, replace or swap one letter of the question's longest word."""
    word = max(re.findall("[a-z]+", question), key=len, default="")
    if len(word) < 5:
        return question
    at = rng.randrange(1, len(word) - 1)
    a, b = word[at : at + 2]
    slip = rng.choice([b, a + a + b, rng.choice("etaoinsr") + b, b + a])
    return question.replace(word, word[:at] + slip + word[at + 2 :], 1)


def measure(memory, questions, off_topic):
    """Return which questions are answered, also with a typo, and which others find nothing."""

    def answered(question, right):
        return any(n.text in right for n in recall.find(memory, question).notes[:TOP])

    rng = random.Random(0)
    return (
        [answered(*asked) for asked in questions],
        [answered(mistyped(question, rng), right) for question, right in questions],
        [not recall.find(memory, question).notes for question in off_topic],
    )


def rows(args):
    """Return each row's name, its corpora, and questions that they cannot answer."""
    talks = [sets.conversation(args.locomo, number) for number in (26, 30, 41, 42, 43)]
    pytest, pip = sets.changelog(args.pytest), sets.changelog(args.pip)
    on_people, on_code = (
        [question for question, _ in corpus.questions[:FOREIGN_QUESTIONS]]
        for corpus in (talks[0], pytest)
    )
    unanswered = sets.WRITTEN["unanswered"]
    return [
        ("LoCoMo 26, 30, 41 (tuned)", talks[:3], on_code),
        ("LoCoMo 42, 43", talks[3:], on_code),
        ("pytest (tuned)", [pytest], on_people),
        ("pip", [pip], on_people),
        ("20 decisions (tuned)", [sets.team(args.entire, "tuned")], unanswered),
        ("20 other decisions", [sets.team(args.entire, "untuned")], unanswered),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    clones = ("snap-research/locomo", "pytest-dev/pytest", "pypa/pip", "entireio/cli")
    for name, clone in zip(("locomo", "pytest", "pip", "entire"), clones, strict=True):
        parser.add_argument(name, help=f"a clone of {clone}")
    parser.add_argument("--model", type=os.path.abspath, help="a folder for `meaning on --from`")
    args = parser.parse_args()
    print("| | Notes | Questions | In the top five | With a typo | Silent when off topic |")
    print("|---|---|---|---|---|---|")
    for name, corpora, off_topic in rows(args):
        columns = [], [], []
        for corpus in corpora:
            with tempfile.TemporaryDirectory() as home:
                memory = memory_with(corpus.notes, Path(home), args.model)
                results = measure(memory, corpus.questions, off_topic)
            for column, values in zip(columns, results, strict=True):
                column += values
        sizes = sum(len(corpus.notes) for corpus in corpora), len(columns[0])
        shares = (f"{sum(column) / len(column):.3f}" for column in columns)
        print(f"| {' | '.join(map(str, (name, *sizes, *shares)))} |", flush=True)


if __name__ == "__main__":
    main()
