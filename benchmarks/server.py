#!/usr/bin/env python3
"""Time the language server beside a pygls server that does nothing, and check its answers.

The team comes from make_team.py. HOME, in the environment, must have joined it already.
"""

import argparse
import itertools
import json
import os
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import NamedTuple

from lsp_client import Client

OURS = [str(Path(sys.executable).with_name("daimon-ls")), "serve"]
NOTHING = """
from lsprotocol.types import TextDocumentSyncKind
from pygls.lsp.server import LanguageServer
server = LanguageServer("nothing", "0", TextDocumentSyncKind.Full)
for method in ("textDocument/hover", "textDocument/codeLens", "workspace/symbol"):
    server.feature(method)(lambda params: None)
server.start_io()
"""
BASELINE = [sys.executable, "-c", NOTHING]
BIG_FILE = "shop/legacy.py"
HOVER_PAUSE = 0.02
PATIENCE = 900


class Figure(NamedTuple):
    name: str
    unit: str
    ours: float
    baseline: float | None = None

    def row(self):
        cells = [self.name, f"{self.ours:.1f} {self.unit}", "", ""]
        if self.baseline is not None:
            cells[2] = f"{self.baseline:.1f} {self.unit}"
        if self.baseline and self.unit != "%":
            cells[3] = f"{self.ours / self.baseline:.2f}×"
        return f"| {' | '.join(cells)} |"


def check(holds, what):
    if not holds:
        raise SystemExit(f"wrong answer: {what}")


def timed(ask):
    began = time.perf_counter()
    answer = ask()
    return 1000 * (time.perf_counter() - began), answer


def p95(milliseconds):
    return statistics.quantiles(milliseconds, n=20, method="inclusive")[-1]


def names_it(hover, probe):
    return bool(hover) and probe["identifier"] in hover["contents"]["value"]


def initialize(name, project, env_for_run, runs):
    def once(command):
        with Client(command, project, env_for_run()) as client:
            return 1000 * client.started_in

    pairs = [(once(OURS), once(BASELINE)) for _ in range(runs)]
    return Figure(name, "ms", *map(statistics.median, zip(*pairs, strict=True)))


def open_probes(client, probes):
    for path in {BIG_FILE, *(probe["file"] for probe in probes)}:
        client.open(path)


def first_answer(name, project, env, path, ask):
    """Time both servers from `initialize` to a first answer."""
    pairs = []
    for _ in range(7):
        with Client(BASELINE, project, env) as baseline:
            pass
        with Client(OURS, project, env) as ours:
            began = time.perf_counter()
            ours.open(path)
            check(ask(ours), f"nothing for: {name}")
            pairs.append((1000 * (time.perf_counter() - began), 1000 * baseline.started_in))
    return Figure(name, "ms", *map(statistics.median, zip(*pairs, strict=True)))


def first_answers(project, env, hottest):
    def lenses(what, path):
        ask = methodcaller("lenses", path)
        return first_answer(f"First lenses of {what}", project, env, path, ask)

    name, ask = "First hover in a crowded file", methodcaller("hover", hottest)
    hover = first_answer(name, project, env, hottest["file"], ask)
    usual = lenses("a usual file", min(project.glob("shop/*/*.py")).relative_to(project))
    return [usual, lenses("the large file", BIG_FILE), hover]


def hover_until(client, probes, finished):
    """Hover at a quick human pace until `finished()`, and return the times."""
    times, deadline = [], time.monotonic() + PATIENCE
    while len(times) < 20 or not finished():
        times.append(timed(partial(client.hover, probes[len(times) % len(probes)]))[0])
        check(time.monotonic() < deadline, "the work did not end")
        time.sleep(HOVER_PAUSE)
    return times


def settled(client, probes):
    """Tell whether indexing has ended, and every probe has its notes and its lens."""
    return (
        not client.working
        and all(names_it(client.hover(probe), probe) for probe in probes)
        and all(lens_of(client.lenses(probe["file"]), probe["line"]) for probe in probes)
    )


def lens_of(lenses, line):
    return next((lens for lens in lenses if lens["range"]["start"]["line"] == line), None)


def hovers(ours, baseline, probes, samples):
    times = []
    for probe in itertools.islice(itertools.cycle(probes), samples):
        (mine, hover), (theirs, _) = (timed(partial(c.hover, probe)) for c in (ours, baseline))
        check(names_it(hover, probe), f"no hover on {probe['identifier']}")
        times.append((mine, theirs))
        time.sleep(HOVER_PAUSE)
    return Figure("Hover, p95", "ms", *map(p95, zip(*times, strict=True)))


def symbols(name, ours, baseline, queries, samples):
    times = []
    for query in itertools.islice(itertools.cycle(queries), samples):
        (mine, rows), (theirs, _) = (timed(partial(c.symbols, query)) for c in (ours, baseline))
        check(0 < len(rows) <= 5, f"{len(rows)} symbols for {query}")
        arguments = [{"query": query, "limit": 5}]
        command = {"command": "daimon.recall", "arguments": arguments}
        for row, note in zip(rows, ours.request("workspace/executeCommand", command), strict=True):
            found = f"{note['text']} {note['quote']}".lower()
            check(row["name"][:40] == note["text"][:40], f"symbols and recall differ on {query}")
            check(all(word[:-1] in found for word in query.split()), f"a stray note for {query}")
        times.append((mine, theirs))
        time.sleep(HOVER_PAUSE)
    return Figure(name, "ms", *map(p95, zip(*times, strict=True)))


def lenses_after_edits(ours, baseline, probes, samples):
    """Time the lenses after edits that add a line above every definition, so that all move."""
    text, times = (ours.project / BIG_FILE).read_text(), []
    lines = [probe["line"] for probe in probes if probe["file"] == BIG_FILE]

    def edit_and_ask(client, added):
        client.edit(BIG_FILE, "import os\n" * added + text)
        return client.lenses(BIG_FILE)

    for added in range(1, samples + 1):
        (mine, lenses), (theirs, _) = (
            timed(partial(edit_and_ask, client, added)) for client in (ours, baseline)
        )
        check(all(lens_of(lenses, line + added) for line in lines), "a lens did not follow an edit")
        times.append((mine, theirs))
        time.sleep(0.1)
    ours.edit(BIG_FILE, text)
    name = f"Lenses after an edit, p95 ({text.count(chr(10)):,} lines, {len(lenses)} lenses)"
    return Figure(name, "ms", *map(p95, zip(*times, strict=True)))


def hover_during_syncs(ours, probes, before_sync, syncs):
    times = []
    for _ in range(syncs):
        before_sync()
        sync = ours.begin("workspace/executeCommand", {"command": "daimon.sync"})
        times += hover_until(ours, probes, partial(ours.answers.__contains__, sync))
        check(ours.answers[sync] and ours.answers[sync]["lastSync"], "the sync failed")
    return p95(times)


def idle_cpu(clients, seconds):
    time.sleep(3)
    before = [client.cpu_seconds() for client in clients]
    time.sleep(seconds)
    used = (client.cpu_seconds() - then for client, then in zip(clients, before, strict=True))
    return Figure(f"Idle CPU over {seconds} s", "%", *(100 * cpu / seconds for cpu in used))


def first_indexing(project, env, probes, hover_baseline):
    with Client(OURS, project, env) as ours:
        began = time.perf_counter()
        open_probes(ours, probes)
        times = hover_until(ours, probes, partial(settled, ours, probes))
        return [
            Figure("Hover during the first indexing, p95", "ms", p95(times), hover_baseline),
            Figure("First indexing", "s", time.perf_counter() - began),
        ]


def measure(project, env, summary, *, before_sync=lambda: None, samples=200, idle=65):
    """Return the figures. `before_sync` can push something for each timed sync to fetch.

    The server's first indexing is timed in a cache of its own; the one in `env` is kept.
    """
    project, probes, queries = Path(project).resolve(), summary["positions"], summary["queries"]
    env = {**env, "DAIMON_LS_AUTOSYNC": "0"}
    prefixes = sorted({word[:2] for query in queries.values() for word in query.split()})
    with ExitStack() as stack:

        def without_index():
            scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            return {**env, "DAIMON_LS_CACHE_DIR": stack.enter_context(scratch)}

        with Client(OURS, project, env) as ours:
            open_probes(ours, probes)
            hover_until(ours, probes, partial(settled, ours, probes))
        figures = [
            initialize("Initialize", project, lambda: env, 9),
            initialize("Initialize with no index", project, without_index, 9),
            *first_answers(project, env, probes[0]),
        ]
        with Client(BASELINE, project, env) as baseline, Client(OURS, project, env) as ours:
            for client in (baseline, ours):
                open_probes(client, probes)
            for probe in probes:  # as an editor does for each file that it opens
                ours.lenses(probe["file"])
            hover = hovers(ours, baseline, probes, samples)
            in_sync = hover_during_syncs(ours, probes, before_sync, 5)
            both = (ours, baseline)
            figures += [
                hover,
                Figure("Hover during a sync, p95", "ms", in_sync, hover.baseline),
                symbols("Workspace symbols, p95", *both, list(queries.values()), samples // 2),
                symbols("Workspace symbols for two letters, p95", *both, prefixes, samples // 2),
                lenses_after_edits(*both, probes, samples // 5),
                idle_cpu(both, idle),
                Figure("Memory after all that", "MB", ours.megabytes(), baseline.megabytes()),
            ]
        return figures + first_indexing(project, without_index(), probes, hover.baseline)


def table(figures):
    head = ["| | daimon-ls | Does nothing | Ratio |", "|---|---|---|---|"]
    return "\n".join([*head, *(figure.row() for figure in figures)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("summary", type=Path, help="the JSON that make_team.py printed")
    parser.add_argument("--project", type=Path, help="default: the summary's")
    parser.add_argument("--samples", type=int, default=200, help="hovers; fewer of the rest")
    parser.add_argument("--idle", type=int, default=65, help="seconds to watch an idle server")
    args = parser.parse_args()
    summary = json.loads(args.summary.read_text())
    project = args.project or summary["project"]
    print(table(measure(project, os.environ, summary, samples=args.samples, idle=args.idle)))


if __name__ == "__main__":
    main()
