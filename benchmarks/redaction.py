"""Show which commit messages of the given git repositories redaction would change."""

import argparse
import difflib
import subprocess
import time

from daimon_ls.model.redaction import redact


def messages(repository):
    """Return the distinct messages of HEAD's history, each with a commit that has it."""
    log = ["git", "-C", repository, "log", "-z", "--format=%h %B", "HEAD"]
    output = subprocess.run(log, check=True, capture_output=True).stdout.decode(errors="replace")
    entries = (entry.partition(" ") for entry in output.split("\0") if entry)
    return {message: commit for commit, _, message in entries}


def changed_lines(before, after):
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm="")
    return [line for line in list(lines)[2:] if not line.startswith("@@")]


def report(repository):
    commits = messages(repository)
    began = time.perf_counter()
    redacted = {message: redact(message) for message in commits}
    seconds = time.perf_counter() - began
    changed = {before: after for before, after in redacted.items() if after != before}
    print(f"{repository}: {len(changed)} of {len(commits):,} messages changed, in {seconds:.2f} s")
    for before, after in changed.items():
        print(f"  {commits[before]}")
        for line in changed_lines(before, after):
            print(f"    {line}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", metavar="REPOSITORY")
    for repository in parser.parse_args().repositories:
        report(repository)
