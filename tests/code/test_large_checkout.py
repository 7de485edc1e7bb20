"""A large checkout is asked of git, and not file by file. It must give the same answers."""

import os
import subprocess
import time

import pytest

from daimon_ls.code.catalog import scan

IDENTITY = ["-c", "user.name=Ada", "-c", "user.email=ada@example.invalid"]
OLD, NEW = "def old_name():\n    pass\n", "def new_name():\n    pass\n"


def git(folder, *args):
    subprocess.run(["git", *IDENTITY, *args], cwd=folder.root, check=True, capture_output=True)


def settle(folder):
    """Refresh until nothing is too new to be trusted, and git's status alone is used."""
    time.sleep(0.05)
    for _ in range(3):
        assert folder.code.refresh()


def defined(folder):
    return {name: folder.code.files_defining(name) for name in ("old_name", "new_name")}


@pytest.fixture
def large(folder):
    folder.git_init()
    folder.write({f"data/{n}.txt": f"{n}\n" for n in range(300)} | {"pay.py": OLD})
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Start")
    settle(folder)
    return folder


def test_only_what_git_names_is_looked_at(large, monkeypatch):
    looked_at, signature = [], scan.file_signature
    monkeypatch.setattr(scan, "file_signature", lambda f: looked_at.append(f) or signature(f))
    large.write({"pay.py": NEW})
    assert list(map(os.path.basename, looked_at)) == ["pay.py"]
    assert defined(large) == {"old_name": [], "new_name": ["pay.py"]}


@pytest.mark.parametrize("hidden", [None, "--assume-unchanged", "--skip-worktree"])
def test_an_edit_and_its_reversal(large, hidden):
    if hidden:
        git(large, "update-index", hidden, "pay.py")
    for text, name in ((NEW, "new_name"), (OLD, "old_name")):
        settle(large)
        large.write({"pay.py": text})
        assert defined(large) == {"old_name": [], "new_name": [], name: ["pay.py"]}


def test_files_that_come_go_and_are_ignored(large):
    steps = (
        ({"new.py": NEW}, ["pay.py"], ["new.py"]),
        ({"pay.py": None}, [], ["new.py"]),
        ({"pay.py": OLD}, ["pay.py"], ["new.py"]),
        ({".git/info/exclude": "new.py\n"}, ["pay.py"], []),
        ({".gitattributes": ""}, ["pay.py"], []),
        ({".gitattributes": "pay.py linguist-generated\n"}, [], []),
    )
    for files, old, new in steps:
        settle(large)
        large.write(files)
        assert defined(large) == {"old_name": old, "new_name": new}, files


def test_another_branch(large):
    git(large, "switch", "-qc", "rename")
    (large.root / "pay.py").write_text(NEW)
    git(large, "commit", "-qam", "Rename")
    settle(large)
    assert defined(large)["new_name"] == ["pay.py"]
    git(large, "switch", "-q", "-")
    assert large.code.refresh() and defined(large) == {"old_name": ["pay.py"], "new_name": []}
