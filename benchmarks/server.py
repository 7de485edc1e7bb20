"""Times the language server over real pipes, and checks its answers."""

import itertools
import json
import random
import re
import statistics
import sys
import tempfile
import time
from functools import partial

from benchmarks.lsp_client import Client
from benchmarks.turns import duration

_DOES_NOTHING = """
from lsprotocol.types import TextDocumentSyncKind
from pygls.lsp.server import LanguageServer
LanguageServer("nothing", "0", TextDocumentSyncKind.Full).start_io()
"""
BIG_FILE = "shop/legacy.py"
SAMPLES = 100
_PAUSE_SECONDS = 0.02
_PATIENCE_SECONDS = 900


def check(holds, what):
    if not holds:
        raise SystemExit(f"wrong answer: {what}")


def start(tool, **variables):
    return Client([tool.program, "serve"], tool.project, tool.env | variables)


def timed(ask):
    began = time.perf_counter()
    answer = ask()
    return time.perf_counter() - began, answer


def p95(times):
    return statistics.quantiles(times, n=20, method="inclusive")[-1]


def cells(pairs, summary):
    first, second = map(summary, zip(*pairs, strict=True))
    return f"{duration(first)} | {duration(second)} | {second / first:.2f}"


def row(label, pairs):
    return f"| {label} | {cells(pairs, statistics.median)} | {cells(pairs, p95)} |"


def names_it(hover, probe):
    return bool(hover) and probe["identifier"] in hover["contents"]["value"]


def lens_of(lenses, line):
    return next((lens for lens in lenses if lens["range"]["start"]["line"] == line), None)


def first_answers(workload, runs):
    """Time each first answer from the end of `initialize`, beside a server that does nothing."""
    tool, hottest = workload.now, workload.team.summary["positions"][0]
    usual = min(tool.project.glob("shop/*/*.py")).relative_to(tool.project)
    rows = {
        "First lenses of a usual file": (usual, lambda client: client.lenses(usual)),
        "First lenses of the large file": (BIG_FILE, lambda client: client.lenses(BIG_FILE)),
        "First hover in a crowded file": (hottest["file"], lambda client: client.hover(hottest)),
    }
    yield "| | An empty server's start | daimon-ls | Ratio |\n|---|---|---|---|"
    starts = []
    for label, (path, ask) in rows.items():
        pairs = []
        for _ in range(runs):
            with Client([sys.executable, "-c", _DOES_NOTHING], tool.project, tool.env) as empty:
                pass
            with start(tool) as ours:
                began = time.perf_counter()
                ours.open(path)
                check(ask(ours), f"nothing for: {label}")
                pairs.append((empty.started_in, time.perf_counter() - began))
            starts.append((empty.started_in, ours.started_in))
        yield f"| {label} | {cells(pairs, statistics.median)} |"
    yield f"| The start, up to the end of `initialize` | {cells(starts, statistics.median)} |"


def hover_until(client, probes, finished):
    """Hover at a quick human pace until `finished()`, and return the times."""
    times, deadline = [], time.monotonic() + _PATIENCE_SECONDS
    while len(times) < 20 or not finished():
        times.append(timed(partial(client.hover, probes[len(times) % len(probes)]))[0])
        check(time.monotonic() < deadline, "the work did not end")
        time.sleep(_PAUSE_SECONDS)
    return times


def settle(client, probes):
    """Open the probes' files, and hover until each probe has its notes. Return the times."""

    def is_settled():
        return not client.working and all(names_it(client.hover(one), one) for one in probes)

    for path in {BIG_FILE, *(probe["file"] for probe in probes)}:
        client.open(path)
        client.lenses(path)
    return hover_until(client, probes, is_settled)


def in_turns(clients, ask, questions):
    """Ask each client each question, and return the pairs of times."""
    pairs = []
    for question in questions:
        pairs.append([ask(client, question) for client in clients])
        time.sleep(_PAUSE_SECONDS)
    return pairs


def hover(client, probe):
    seconds, answer = timed(partial(client.hover, probe))
    check(answer, f"no hover on {probe['identifier']}")
    return seconds


def symbols(client, query):
    seconds, rows = timed(partial(client.symbols, query))
    check(0 < len(rows) <= 5, f"{len(rows)} symbols for {query}")
    command = {"command": "daimon.recall", "arguments": [{"query": query, "limit": 5}]}
    for one, note in zip(rows, client.request("workspace/executeCommand", command), strict=True):
        check(one["name"][:40] == note["text"][:40], f"symbols and recall differ on {query}")
    return seconds


def lenses_after_edit(client, added):
    """Add lines above every definition of the large file, so that each lens moves."""
    before = client.lenses(BIG_FILE)[-1]["range"]["start"]["line"]

    def edit_and_ask():
        client.edit(BIG_FILE, "import os\n" * added + (client.project / BIG_FILE).read_text())
        return client.lenses(BIG_FILE)

    seconds, lenses = timed(edit_and_ask)
    check(lens_of(lenses, before + 1), "a lens did not follow an edit")
    return seconds


def definitions_with_notes(tool):
    """Return a probe for each definition in the large file that a note names, shuffled."""
    notes = json.loads(tool.run("notes", BIG_FILE, "--json").output)
    named = {
        note["location"]["start"] - 1 for note in notes if note["location"]["via"] == "mention"
    }
    lines = enumerate((tool.project / BIG_FILE).read_text().splitlines())
    found = ((at, re.match(r"(?:def|class) (\w+)", line)) for at, line in lines)
    probes = [
        {"file": BIG_FILE, "line": at, "character": name.start(1), "identifier": name[1]}
        for at, name in found
        if name and at in named
    ]
    return random.Random(0).sample(probes, len(probes))


def warm_answers(workload, runs):
    """Time a warm server beside the last release's, and compare their memory afterwards."""
    summary, now = workload.team.summary, workload.now
    probes, queries = summary["positions"], list(summary["queries"].values())
    others = definitions_with_notes(now)
    words = list(
        dict.fromkeys(p["identifier"].split("_")[0] for p in others if "_" in p["identifier"])
    )
    prefixes = sorted({word[:2] for word in words})

    def again(questions):
        return itertools.islice(itertools.cycle(questions), SAMPLES)

    rows = {
        "Hover, on the same three names": (hover, again(probes)),
        "Hover, on a new name each time": (hover, others[:SAMPLES]),
        "Symbol search, for the same three queries": (symbols, again(queries)),
        "Symbol search, for a new word each time": (symbols, words[:SAMPLES]),
        "Symbol search, for two letters": (symbols, prefixes),
        "Lenses after an edit of the large file": (lenses_after_edit, range(1, 21)),
    }
    yield "| | Median: release | daimon-ls | Ratio | 95th percentile: release | daimon-ls | Ratio |"
    yield "|---|---|---|---|---|---|---|"
    with start(workload.release) as release, start(now) as ours:
        for client in (release, ours):
            settle(client, probes)
        time.sleep(5)  # for the work that follows the first answers
        for label, (ask, questions) in rows.items():
            yield row(label, in_turns((release, ours), ask, questions))
        time.sleep(3)
        before, after = release.megabytes(), ours.megabytes()
        sizes = f"{before:.0f} MB | {after:.0f} MB | {after / before:.2f}"
        yield f"| Memory after all that | {sizes} | | | |"


def while_busy(workload, runs):
    """Time hovers while the server syncs and while it first indexes, and watch it when idle."""
    now, probes = workload.now, workload.team.summary["positions"]
    yield "| | daimon-ls |\n|---|---|"
    with start(now) as ours:
        settle(ours, probes)
        times = []
        for _ in range(5):
            workload.team.push_one()
            sync = ours.begin("workspace/executeCommand", {"command": "daimon.sync"})
            times += hover_until(ours, probes, partial(ours.answers.__contains__, sync))
            check(ours.answers[sync] and ours.answers[sync]["lastSync"], "the sync failed")
        yield f"| Hover during a sync, 95th percentile | {duration(p95(times))} |"
        time.sleep(5)
        before = ours.cpu_seconds()
        time.sleep(10)
        yield f"| CPU time when idle | {10 * (ours.cpu_seconds() - before):.1f}% |"
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache,
        start(now, DAIMON_LS_CACHE_DIR=cache) as ours,
    ):
        times = settle(ours, probes)
    yield f"| Hover during the first indexing, 95th percentile | {duration(p95(times))} |"
