"""Compares two commands that take turns, as a row of a Markdown table."""

import statistics

WARM_UP = 2  # runs, which fill the caches


def heading(first, second):
    return f"| | {first} | {second} | Ratio | Ratio of CPU time |\n|---|---|---|---|---|"


def duration(seconds):
    return f"{seconds:.1f} s" if seconds >= 2 else f"{1000 * seconds:.{int(seconds < 0.02)}f} ms"


def ratio(value):
    return f"{value:.2f}" if value >= 0.1 else f"{value:.3f}"


def row(label, pairs):
    """Return each side's median time, and the median of the pairs' ratios. A pair is two `Run`s."""
    times = (statistics.median(run.seconds for run in side) for side in zip(*pairs, strict=True))
    elapsed = statistics.median(two.seconds / one.seconds for one, two in pairs)
    cpu = statistics.median(two.cpu / one.cpu for one, two in pairs)
    return f"| {' | '.join([label, *map(duration, times), ratio(elapsed), ratio(cpu)])} |"


def compare(label, first, second, runs, warm_up=WARM_UP):
    """Run both commands in turn, and return their row. Each command returns a `Run`."""
    return row(label, [(first(), second()) for _ in range(warm_up + runs)][warm_up:])
