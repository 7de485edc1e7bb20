"""Times a question, by words alone and with the model for search by meaning, which it downloads."""

import json
import os
import random
import statistics

from benchmarks.machines import Tool
from benchmarks.turns import duration


def questions(tool, count):
    """Yield questions that each mix the words of two notes."""
    rng = random.Random(0)
    for path in rng.sample(sorted(tool.home.glob(".daimon/team/**/*-*-*-*-*.json")), count):
        one, other = json.loads(path.read_text())["working_context"]["recent_decisions"][:2]
        words = rng.sample(one["text"].split(), 4) + rng.sample(other["text"].split(), 2)
        yield f"why do we {' '.join(words)}?"


def ask(tool, question):
    run = tool.run("recall", question, "--json")
    if not json.loads(run.output):
        raise SystemExit(f"wrong answer: nothing was found for {question}")
    return run.seconds


def measure(workload, runs):
    tool = Tool(workload.team, workload.now.program, workload.now.home)
    asked = list(questions(tool, runs))
    yield "| | daimon-ls |\n|---|---|"
    yield f"| A question, by words | {duration(statistics.median(ask(tool, q) for q in asked))} |"
    passed_on = ("HF_", "SSL_", "REQUESTS_")
    tool.env |= {name: value for name, value in os.environ.items() if name.startswith(passed_on)}
    tool.run("meaning", "on")
    try:
        seconds = statistics.median(ask(tool, question) for question in asked)
    finally:
        tool.run("meaning", "off")
    yield f"| A question, with the model | {duration(seconds)} |"
