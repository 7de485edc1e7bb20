"""Measure `export` of 10,000 standing notes, and how its page responds in Chromium."""

import argparse
import shutil
import statistics
import tempfile
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.machines import Team, Tool
from benchmarks.team_acts import Acts

RUNS = 5
# A timer that is set in an animation frame runs after that frame is painted.
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def export(root, count):
    """Export a team that has that many typed notes. Return the page, and words of one note."""
    team = Team(root, authors=100, checkpoints=100)
    acts = Acts(team.project, team.summary["authors"], team.summary["now"])
    team.push(acts.standing(count))
    tool, page = Tool(team, "daimon-ls"), root / "notes.html"
    tool.run("team", "init", f"file://{team.remote}")
    tool.run("export", "--output", str(page))
    run = tool.run("export", "--output", str(page))
    print(f"export: {run.cpu:.1f} s of CPU, and a page of {page.stat().st_size / 1e6:.1f} MB")
    return page, acts.notes[0][1]["text"][:20]


def cost(page, session, act):
    """Return the milliseconds of CPU time that the page's thread takes to act and to paint."""

    def used():
        metrics = session.send("Performance.getMetrics")["metrics"]
        return 1000 * next(one["value"] for one in metrics if one["name"] == "ThreadTime")

    before = used()
    act()
    page.evaluate(PAINTED)
    return used() - before


def measure(browser, path, count, typed):
    loads, keystrokes = [], []
    for _ in range(RUNS):
        page = browser.new_page()
        page.goto(path.with_name("blank.html").as_uri())  # so that the page keeps its process
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})
        loads.append(cost(page, session, partial(page.goto, path.as_uri())))
        if page.inner_text("#count") != f"{count:,} notes":
            raise SystemExit("wrong answer: the page lacks some notes")
        page.focus("input[type=search]")
        keystrokes += [cost(page, session, partial(page.keyboard.type, key)) for key in typed]
        if typed not in page.inner_text("#list"):
            raise SystemExit("wrong answer: the search did not find its note")
        page.close()
    print(f"load: {statistics.median(loads):.0f} ms, of {[round(each) for each in loads]}")
    print(f"keystroke: {statistics.median(keystrokes):.0f} ms, at worst {max(keystrokes):.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=10_000)
    count = parser.parse_args().notes
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        path, typed = export(Path(scratch), count)
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        path.with_name("blank.html").touch()
        measure(browser, path, count, typed)


if __name__ == "__main__":
    main()
