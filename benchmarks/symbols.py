"""Measure how fast code is read: outlines, the project index, links and pins.

The project is generated, in all ten languages. Repositories given as arguments are indexed too.
"""

import argparse
import itertools
import random
import resource
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.checkout import git, scratch_checkout
from daimon_ls.code.code_index import CodeIndex
from daimon_ls.code.mentions.parse import mention_keys
from daimon_ls.code.pins.create import make_pin
from daimon_ls.code.pins.locate import locate_pin
from daimon_ls.code.syntax.outline import outline

BRACES = """
    int total = count * WORD_rate + 1;
    if (total > limit) {
        report("WORD is over the limit", total);
        return 0;
    }
    return total;
}
"""
SCRIPT = BRACES.replace("int ", "const ")
BARE = BRACES.replace("(total > limit)", "total > limit")
# A function of about ten lines, and what must surround a file of them.
FUNCTIONS = {
    "py": """def NAME(count: int, limit: int) -> int:
    total = count * WORD_rate + 1
    if total > limit:
        report("WORD is over the limit", total)
        return 0
    return total

""",
    "js": "function NAME(count, limit) {" + SCRIPT,
    "ts": "export const NAME = (count: number, limit: number): number => {" + SCRIPT,
    "go": "func NAME(count int, limit int) int {" + BARE.replace("int total =", "total :="),
    "rs": "pub fn NAME(count: u32, limit: u32) -> u32 {" + BARE.replace("int total", "let total"),
    "java": "public int NAME(int count, int limit) {" + BRACES,
    "c": "static int NAME(int count, int limit) {" + BRACES,
    "cpp": "int Ledger::NAME(int count, const int& limit) {" + BRACES,
    "cs": "public int NAME(int count, int limit) {" + BRACES,
    "rb": """def NAME(count, limit)
  total = count * WORD_rate + 1
  if total > limit
    report("WORD is over the limit", total)
    return 0
  end
  total
end
""",
}
FRAMES = {"java": "class Ledger {\n%s}\n", "cs": "class Ledger {\n%s}\n", "go": "package p\n%s"}
PROSE = "We decided to keep the old behaviour for now, because the gateway bans clients that retry"


def source(extension: str, lines: int, label: int) -> str:
    function = FUNCTIONS[extension] + "\n"
    count = lines // function.count("\n") + 1
    body = "".join(
        function.replace("NAME", f"settle_{label}_{n}").replace("WORD", f"item{label}x{n}")
        for n in range(count)
    )
    return FRAMES.get(extension, "%s") % body


def seconds(work: Callable[..., object], *args: object) -> float:
    """Return the CPU time of a call, including git's, which a busy machine changes little."""
    started = cpu_time()
    work(*args)
    return cpu_time() - started


def cpu_time() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def median_ms(work: Callable[..., object], *args: object) -> str:
    return f"{1000 * statistics.median(seconds(work, *args) for _ in range(9)):.1f} ms"


def outlines() -> None:
    print("| 5,000 lines | From scratch | After an edit | With an unclosed bracket |")
    print("|---" * 4 + "|")
    for extension in FUNCTIONS:
        path, text = f"big.{extension}", source(extension, 5000, 0)
        previous = outline(path, text)
        edited = text.replace("item0x200_rate", "item0x200_rates")
        broken = text.replace("item0x2_rate", "item0x2_rate(")  # near the top: the worst place
        trials = (text, None), (edited, previous), (broken, previous)
        cells = (median_ms(outline, path, *trial) for trial in trials)
        print(f"| {extension} | {' | '.join(cells)} |")


def project(root: Path, files: int) -> CodeIndex:
    root.mkdir()
    for n, extension in zip(range(files), itertools.cycle(FUNCTIONS)):
        file = root / f"part{n // 50}" / f"unit{n}.{extension}"
        file.parent.mkdir(exist_ok=True)
        file.write_text(source(extension, 200, n))
    git(root, "init", "--quiet")
    git(root, "add", ".")
    return CodeIndex(root, root.with_suffix(".cache"))


def notes(code: CodeIndex, files: int) -> None:
    rng = random.Random(0)
    plain = [f"{PROSE} {n} times" for n in range(15_000)]
    named = [f"{PROSE} in settle_{rng.randrange(files)}_{rng.randrange(20)}" for _ in plain]
    for kind, texts in (("plain", plain), ("naming a function", named)):
        for label, work in (("Keys", mention_keys), ("Links", code.links)):
            first, *again = (seconds(list, map(work, texts)) * 1e6 / len(texts) for _ in range(4))
            print(f"{label} of a note, {kind}: {first:.1f} µs, again {min(again):.1f} µs")


def keystroke(code: CodeIndex) -> None:
    text = source("py", 5000, 9999)
    (code.root / "big.py").write_text(text)
    code.refresh()
    pins = [make_pin(code, "big.py", start, start + 3) for start in range(1, 4800, 16)]
    typed = itertools.count()

    def type_and_look() -> None:
        code.set_buffer("big.py", text.replace("x200_rate", f"x200_rate{next(typed)}"))
        code.links("settle_9999_7 rounds down")
        for pin in pins:
            locate_pin(code, pin)

    print(f"A keystroke in 5,000 lines with {len(pins)} pins: {median_ms(type_and_look)}")


def index(name: str, code: CodeIndex) -> None:
    started = time.perf_counter()
    cold = f"{seconds(code.refresh):.2f} s ({time.perf_counter() - started:.2f} s elapsed)"
    print(f"{name}, {len(code.files())} files: cold {cold}, unchanged {median_ms(code.refresh)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="*", type=Path, metavar="REPOSITORY")
    args = parser.parse_args()
    outlines()
    with tempfile.TemporaryDirectory() as scratch:
        large, small = project(Path(scratch, "large"), 2000), project(Path(scratch, "small"), 300)
        index("Generated, 200 lines each", large)
        index("Generated, 200 lines each", small)
        notes(large, 2000)
        keystroke(small)
    for repository in args.repositories:
        with scratch_checkout(repository) as checkout:
            checkout.git("checkout", "--quiet", "--force", checkout.head)
            index(str(repository), checkout.code)


if __name__ == "__main__":
    main()
