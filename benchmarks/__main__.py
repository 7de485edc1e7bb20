"""Run the speed benchmarks, check their answers, and print the figures of docs/performance.md."""

import argparse
import compileall
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import beside_daimon, change, questions, server, targets, tenfold, with_acts
from benchmarks.workload import Workload
from tests.support.releases import ROOT


def script(name, *arguments):
    """Return a part that runs a benchmark which makes its own data."""
    command = [sys.executable, "-m", f"benchmarks.{name}", *arguments]
    return lambda *_: subprocess.check_output(command, cwd=ROOT, text=True).splitlines()


# Each function takes the workload and a number of runs, and yields the lines of one table.
PARTS = {
    "release": targets.beside_release,
    "python": targets.beside_python,
    "sync": targets.syncing,
    "join": targets.joining,
    "notes": targets.recording,
    "first-answers": server.first_answers,
    "warm-server": server.warm_answers,
    "busy-server": server.while_busy,
    "daimon": beside_daimon.measure,
    "change": change.measure,
    "questions": questions.measure,
    "acts": with_acts.measure,
    "tenfold": tenfold.team,
    "checkout": tenfold.checkout,
    "scopes": script("scopes"),
    "documents": script("documents"),
    "ci": script("ci_job", "--runs=1"),
    "export": script("export_page"),
    "code": script("symbols"),
    "limits": script("limits"),
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    about = f"any of {', '.join(PARTS)}; default: all"
    parser.add_argument("parts", nargs="*", metavar="PART", help=about)
    about = "keep the generated teams here, and use them again"
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help=about)
    parser.add_argument("--runs", type=int, default=9, help="a third as many of the slow ones")
    args = parser.parse_args()
    if unknown := set(args.parts) - PARTS.keys():
        parser.error(f"there is no part named {min(unknown)}")
    if args.runs < 3:
        parser.error("--runs must be 3 or more")
    compileall.compile_dir(ROOT / "daimon_ls", quiet=1)
    with tempfile.TemporaryDirectory(prefix="daimon-ls-bench-") as scratch:
        workload = Workload((args.keep or Path(scratch)).resolve())
        for name in args.parts or PARTS:
            print(f"### {name}\n", flush=True)
            for line in PARTS[name](workload, args.runs):
                print(line, flush=True)
            print()


if __name__ == "__main__":
    main()
