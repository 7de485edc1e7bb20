"""Measure how well agents' notes find the file and the definition that the agent itself named.

It takes any repository that the Entire tool has recorded with summaries. Each finding is written
as a note with its commit's changes uncommitted, and is placed at the head of the default branch.
Precision is the share of lenses that are in the agent's file; coverage is the share of notes with
such a lens. Findings whose file is gone are left out.
"""

import argparse
import json
import os
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from benchmarks.checkout import Checkout, git, percent, print_table, scratch_checkout
from daimon_ls.code.syntax.outline import outline
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot import selections
from daimon_ls.memory.write import remember
from daimon_ls.model.actor import AGENT
from daimon_ls.model.formats.new_checkpoint import holding
from daimon_ls.model.labels import stale_label
from daimon_ls.model.notes import Note
from daimon_ls.model.redaction import redact
from daimon_ls.settings import Settings, load

BRANCH = "entire/checkpoints/v1"
TRAILER = re.compile(r"^Entire-Checkpoint: *(\w+)", re.MULTILINE)


class Finding(NamedTuple):
    text: str
    kind: str  # code, repo or workflow; only the first has a place
    path: str = ""
    line: int | None = None
    end: int | None = None


def commits_by_checkpoint(repository: Path) -> dict[str, str]:
    """Return a commit for each checkpoint, preferring one on the default branch."""
    found = {}
    for revisions in ("--all", "HEAD"):
        log = git(repository, "log", "-z", "--format=%H %B", "--min-parents=1", revisions)
        for entry in log.split("\0"):
            found.update(dict.fromkeys(TRAILER.findall(entry), entry.partition(" ")[0]))
    return found


def read_findings(repository: Path) -> dict[str, list[Finding]]:
    """Return the agents' findings, grouped by the commit that holds their work."""
    commits, found = commits_by_checkpoint(repository), defaultdict(dict)
    listed = git(repository, "grep", "-lz", '"learnings"', BRANCH, "--", "*metadata.json")
    for name in filter(None, listed.split("\0")):
        metadata = json.loads(git(repository, "show", name))
        learnings = (metadata.get("summary") or {}).get("learnings") or {}
        if commit := commits.get(metadata.get("checkpoint_id")):
            for each in learnings.get("code") or ():
                place = each.get("path", ""), each.get("line"), each.get("end_line")
                found[commit][each["finding"]] = Finding(each["finding"], "code", *place)
            for kind in ("repo", "workflow"):
                for text in learnings.get(kind) or ():
                    found[commit].setdefault(text, Finding(text, kind))
    return {commit: list(texts.values()) for commit, texts in found.items()}


def file_meant(written: str, files: list[str]) -> str | None:
    """Return the one file that a path means. Agents also give absolute and partial paths."""
    found = [path for path in files if f"/{written}".endswith(f"/{path}")]
    found = [max(found, key=len)] if found else [p for p in files if p.endswith(f"/{written}")]
    return found[0] if len(found) == 1 else None


def definitions_meant(checkout: Checkout, commit: str, path: str, finding: Finding) -> set[str]:
    """Return the definitions that the agent's lines touch, in the file as it was committed."""
    if not finding.line or finding.line == 1:
        return set()
    last = max(finding.end or 0, finding.line)
    found = outline(path, checkout.git("show", f"{commit}:{path}")).definitions
    return {each.qualified for each in found if each.start <= last and finding.line <= each.end}


def renamed(checkout: Checkout, commit: str) -> dict[str, str]:
    options = ["-z", "--name-status", "--find-renames", "--diff-filter=R"]
    fields = checkout.git("diff", *options, commit, checkout.head).split("\0")
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def replay(checkout: Checkout, commit: str, findings: list[Finding], settings: Settings) -> None:
    checkout.git("checkout", "--quiet", "--force", "-B", f"work-{commit[:8]}", commit)
    checkout.git("reset", "--quiet", f"{commit}^")
    notes = [("decision", {"text": each.text, "trust": "inferred"}) for each in findings]
    remember.write_checkpoint(Memory(settings, checkout.root, AGENT), holding(notes))
    checkout.git("reset", "--quiet", commit)


def judge(memory: Memory, note: Note, path: str | None, meant: set[str]) -> Counter[str]:
    """Count how a note is placed. A stale one is placed too, but is not counted as `shown`."""
    _, links = memory.placer.links(note._replace(standing=bool(note.stale)))
    right = [link for link in links if link.path == path]
    tally = Counter(findings=1, lenses=len(links), right=len(right), covered=bool(right))
    if not note.stale:
        tally.update({f"shown {name}": count for name, count in tally.items()})
    if right and meant:
        tally.update(with_lines=1, on_definition=any(link.symbol in meant for link in right))
    return tally


def measure(repository: Path, args: argparse.Namespace) -> Counter[str]:
    tally: Counter[str] = Counter()
    by_commit = read_findings(repository)
    with scratch_checkout(repository) as checkout:
        home = checkout.root.parent
        for name in [name for name in os.environ if name.startswith(("DAIMON_", "XDG_"))]:
            del os.environ[name]
        os.environ.update(HOME=str(home), DAIMON_AUTHOR="Agent", DAIMON_CARRY="0")
        settings = load()
        for commit, findings in by_commit.items():
            replay(checkout, commit, findings, settings)
        checkout.git("checkout", "--quiet", "--force", "-B", "judged", checkout.head)
        memory = Memory(settings, checkout.root)
        notes = {note.text: note for note in memory.refresh().select(selections.everything)}
        memory.placer.code.refresh()
        present = set(checkout.git("ls-files").splitlines())
        for commit, findings in by_commit.items():
            files = checkout.git("ls-tree", "-r", "--name-only", commit).splitlines()
            moved = renamed(checkout, commit)
            for finding in findings:
                note = memory.placer.locate(notes[redact(finding.text)])
                tally.update({finding.kind: 1, f"{finding.kind} placed": bool(note.location)})
                tally["stale"] += bool(note.stale)
                if args.stale and note.stale:
                    print(f"{commit[:8]} {stale_label(note)}: {note.text}", file=sys.stderr)
                path = file_meant(finding.path, files)
                if path and moved.get(path, path) in present:
                    meant = definitions_meant(checkout, commit, path, finding)
                    tally += judge(memory, note, moved.get(path, path), meant)
    return tally


def cells(tally: Counter[str]) -> list[object]:
    def figures(prefix: str) -> str:
        precision = percent(tally[f"{prefix}right"], tally[f"{prefix}lenses"])
        return f"{precision} / {percent(tally[f'{prefix}covered'], tally['findings'])}"

    return [
        tally["findings"],
        figures(""),
        figures("shown "),
        f"{tally['on_definition']} of {tally['with_lines']}",
        f"{tally['workflow placed']} of {tally['workflow']}",
        f"{tally['stale']} of {tally['code'] + tally['repo'] + tally['workflow']}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path, metavar="REPOSITORY")
    parser.add_argument("--stale", action="store_true", help="list the stale notes, to check them")
    args = parser.parse_args()
    heads = ["Findings", "Precision / coverage", "With stale ones dropped", "On the definition"]
    tallies = ((repository, measure(repository, args)) for repository in args.repositories)
    print_table([*heads, "Workflow notes placed", "Stale"], tallies, cells)


if __name__ == "__main__":
    main()
