"""How many of our modules each common command imports, and how many git processes it starts.

Those two counts are most of a short command's time. Raise a budget only for a good reason.
"""

import json
import sys
import time
from typing import NamedTuple

import pytest

from daimon_ls.index.changes import _SETTLE_NS
from tests.support.world import files_holding

# It logs as it goes, because the hook ends by `os._exit`.
_OBSERVED_PROGRAM = """
import os, sys
log = open(sys.argv.pop(1), "w", buffering=1, encoding="utf-8")

class ImportLogger:
    def find_spec(name, path=None, target=None):
        print("module" if name.split(".")[0] == "daimon_ls" else "library", name, file=log)

def log_git(event, details):
    if event == "subprocess.Popen" and os.path.basename(details[1][0]) == "git":
        print("git", ascii(details[1][1:]), file=log)

sys.meta_path.insert(0, ImportLogger)
sys.addaudithook(log_git)
from daimon_ls.cli.entry import main
sys.exit(main())
"""

# Each of these adds several percent to a short command.
_SLOW_TO_IMPORT = "dataclasses", "inspect", "rich", "tree_sitter", "pathspec"


class Cost(NamedTuple):
    printed: str
    modules: list[str]
    git: list[str]
    libraries: set[str]

    def check(self, *, modules, git, without=()):
        assert not self.libraries.intersection(without)
        assert 0 < len(self.modules) <= modules, "\n".join(self.modules)
        assert len(self.git) <= git, "\n".join(self.git)


def cost_of(machine, *args, **options):
    log = machine.home / "cost.log"
    done = machine.call(sys.executable, "-P", "-c", _OBSERVED_PROGRAM, log, *args, **options)
    rows = [line.split(" ", 1) for line in log.read_text(encoding="utf-8").splitlines()]
    modules = [name for kind, name in rows if kind == "module"]
    git = [words for kind, words in rows if kind == "git"]
    return Cost(done.stdout, modules, git, {name for kind, name in rows if kind == "library"})


@pytest.fixture
def reader(ada, bob):
    """Bob, who has a note of his own and a pinned one of Ada's, and whose caches are warm."""
    ada.run("remember", "Cap retries at three", "--at", "billing/retry.py:4-8")
    ada.sync()
    bob.run("remember", "Amounts are cents")
    bob.sync()
    time.sleep(_SETTLE_NS / 1e9)  # until then, the index lists a changed folder again at each read
    bob.run("recall", "retries")
    return bob


def test_version_and_help(solo):
    cost_of(solo, "--version").check(modules=3, git=0)
    listing = cost_of(solo, "--help")
    listing.check(modules=18, git=0)
    assert not [name for name in listing.modules if ".memory" in name or ".commands" in name]


def test_reading_and_writing(reader):
    nothing = cost_of(reader, "recall", "zebra")
    assert nothing.printed == "no matches\n"
    nothing.check(modules=121, git=2, without=_SLOW_TO_IMPORT)

    reader.git("pack-refs", "--all", cwd=reader.clone)  # as git's housekeeping does
    found = cost_of(reader, "recall", "retries")
    assert "billing/retry.py" in found.printed
    found.check(modules=159, git=3, without=_SLOW_TO_IMPORT)

    brief = cost_of(reader, "brief", "--team")
    assert "Cap retries" in brief.printed
    brief.check(modules=153, git=3, without=_SLOW_TO_IMPORT)

    written = cost_of(reader, "remember", "Refunds are final")
    assert "recorded" in written.printed
    written.check(modules=146, git=10)


def test_the_hook(reader):
    read = {"file_path": str(reader.project / "billing" / "retry.py")}
    event = {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": read}
    answer = cost_of(reader, "hook", stdin=json.dumps({**event, "session_id": "one"}))
    assert "Cap retries" in answer.printed
    answer.check(modules=163, git=10, without=["argparse", *_SLOW_TO_IMPORT])


def test_the_hook_for_another_tool(solo):
    event = {"hook_event_name": "PostToolUse", "tool_name": "WebSearch", "tool_input": {}}
    answer = cost_of(solo, "hook", stdin=json.dumps(event))
    answer.check(modules=9, git=0, without=("pathlib", "subprocess", "sqlite3"))


def test_syncing(reader, ada):
    ada.run("remember", "Store times in UTC")
    ada.sync()
    one = cost_of(reader, "team", "sync")
    assert "1 checkpoint received" in one.printed
    one.check(modules=136, git=15)
    assert "daimon_ls.memory.write.forgetting.tombstones" not in one.modules

    idle = cost_of(reader, "team", "sync")
    assert "up to date" in idle.printed
    idle.check(modules=71, git=6, without=_SLOW_TO_IMPORT)


def test_an_idle_sync_still_indexes_what_another_tool_pulled(reader, ada):
    reader.sync()
    ada.at_terminal("forget", "cap retries", "--yes")
    ada.sync()
    reader.git("pull", "-q", cwd=reader.clone)
    index = reader.home / ".cache" / "daimon-ls" / "index"
    assert files_holding("cap retries at three", index)
    assert "up to date" in reader.sync().stdout
    assert not files_holding("cap retries at three", index)


def test_a_change_in_an_included_git_configuration_counts_at_once(solo):
    included = solo.home / "identity"
    solo.git("config", "include.path", included)
    for name in ("Ada One", "Ada Two"):
        included.write_text(f"[user]\nname = {name}\n")
        assert solo.json("doctor")["facts"]["author"].startswith(name)
