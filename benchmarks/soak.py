"""Sync under contention and under kills. Run with `make soak`; exits 1 if a bound is missed."""

import argparse
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from tests.support.world import World
from tests.team.helpers import finish, in_clone, note, on_remote, remote_files, start, tombstone

MAX_ROUNDS = 12


def sync_together(people):
    for run in [start(person, "team", "sync") for person in people]:
        finish(run)


def on_the_remote(world):
    return {path.rpartition("/")[2].removesuffix(".json") for path in remote_files(world)}


def race(world, args):
    """Have eight authors sync at the same moment, and count rounds of one sync by each."""
    people, rounds = [world.member(f"Racer {n}") for n in range(8)], []
    for trial in range(args.races):
        waiting = {f"race-{trial}-{n}": person for n, person in enumerate(people)}
        for session, person in waiting.items():
            note(person, session)
        rounds.append(0)
        while waiting and rounds[-1] < MAX_ROUNDS:
            rounds[-1] += 1
            sync_together(people)
            waiting = {s: waiting[s] for s in waiting.keys() - on_the_remote(world)}
    return max(rounds) <= 2, f"8 authors at once, rounds until all have pushed: {rounds}"


def crowd(world, args):
    """Have thirty authors write and sync together, three times each."""
    people = [world.member(f"Author {n}") for n in range(30)]
    sessions = {f"crowd-{n}-{turn}" for n in range(len(people)) for turn in range(3)}

    def work(n):
        for turn in range(3):
            people[n].write(f"crowd-{n}-{turn}", decisions=[f"Decision {turn} of author {n}"])
            people[n].sync()

    with ThreadPoolExecutor(len(people)) as pool:
        list(pool.map(work, range(len(people))))
    rounds = 0
    while sessions - on_the_remote(world) and rounds < MAX_ROUNDS:
        rounds += 1
        sync_together(people)
    sync_together(people)
    held = ({path.stem for path in person.clone.glob("projects/**/*.json")} for person in people)
    lost = set().union(*(sessions - names for names in held))
    said = f"{len(lost)} of {len(sessions)} checkpoints missing from any clone"
    return not lost, f"30 authors together: {said}, after {rounds} further rounds to push"


def descendants(pid):
    listed = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True)
    parents = dict(map(int, line.split()) for line in listed.stdout.splitlines())
    found = [pid]
    for known in found:
        found += [child for child, parent in parents.items() if parent == known]
    return found[1:]


def kill(process, *, with_git):
    """Kill a process alone, or `with_git` its children too, as a crash of the machine would."""
    process.send_signal(signal.SIGSTOP)
    if with_git and process.returncode is None:
        # The remote's side of a push would be on another machine, so it is spared.
        for pid in descendants(process.pid):
            name = subprocess.run(["ps", "-o", "args=", "-p", str(pid)], capture_output=True).stdout
            if b"receive-pack" not in name:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
    process.kill()
    process.communicate()
    return process.returncode == -signal.SIGKILL


def is_whole(world, person, sessions, rows):
    ledger = next(person.clone.glob("projects/*/*/authors/*/tombstones.jsonl")).read_text()
    return (
        in_clone(person, "rev-parse", "HEAD") == on_remote(world, "rev-parse", "main")
        and in_clone(person, "status", "--porcelain") == ""
        and on_the_remote(world) - {"README.md", "daimon-team.toml", ".gitattributes"}
        == {*sessions, "tombstones.jsonl"}
        and len(set(ledger.splitlines())) == len(ledger.splitlines()) == rows
    )


def kills(world, args):
    """Kill syncs at random moments. Each has a commit, a ledger, a merge and a push to handle."""
    rng = random.Random(args.seed)
    desk, laptop = world.member("Ada"), world.member("Ada")
    sessions, durations, killed, stuck = set(), [], 0, 0
    while killed < args.kills:
        for person in (laptop, desk):
            session = f"kill-{len(sessions)}"
            sessions.add(session)
            tombstone(person, note(person, session).parent, f"forgotten in {session}")
        laptop.sync()
        began, run = time.monotonic(), start(desk, "team", "sync")
        if len(sessions) % 20 == 2:  # now and then a pass runs to its end, to be timed
            finish(run)
            durations.append(time.monotonic() - began)
            continue
        # The first third is Python's start, where a kill proves nothing.
        time.sleep(rng.uniform(0.33, 1) * statistics.median(durations[-3:]))
        killed += kill(run, with_git=rng.random() < 0.5)
        done = desk.sync()
        if done.stderr or not is_whole(world, desk, sessions, len(sessions)):
            stuck += 1
            print(f"not healed after kill {killed}: {done.stdout}{done.stderr}", file=sys.stderr)
    desk.git("fsck", "--no-dangling", cwd=desk.clone)
    return not stuck, f"{killed} kills at random moments: {stuck} not healed by one sync"


def main():
    parts = {part.__name__: part for part in (race, crowd, kills)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--races", type=int, default=10)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    failed = False
    for name in [args.only] if args.only else parts:
        with tempfile.TemporaryDirectory() as folder:
            held, result = parts[name](World(folder), args)
        print(f"{'ok  ' if held else 'FAIL'} {result}", flush=True)
        failed = failed or not held
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
