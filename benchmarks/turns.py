"""Compares the CPU time of two commands that take turns, as a row of a Markdown table."""

import statistics

_WARM_UP = 2  # runs, which fill the caches


def heading(first, second):
    return f"| | {first} | {second} | Ratio | Of the fastest runs |\n|---|---|---|---|---|"


def compare(label, first, second, runs):
    """Return both medians, and the median of each pair's ratio. Each command returns a `Run`."""
    pairs = [(first().cpu, second().cpu) for _ in range(_WARM_UP + runs)][_WARM_UP:]
    firsts, seconds = zip(*pairs, strict=True)
    times = (f"{1000 * statistics.median(side):.0f} ms" for side in (firsts, seconds))
    ratios = statistics.median(two / one for one, two in pairs), min(seconds) / min(firsts)
    return f"| {' | '.join([label, *times, *(f'{ratio:.2f}' for ratio in ratios)])} |"
