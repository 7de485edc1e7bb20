"""Noticing that HEAD has moved, however git stores its references."""

import pytest

from daimon_ls.code.text.git_dir import head_files
from daimon_ls.memory.change.files_with_notes import file_signature


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_pull_shows_without_a_reflog(world, is_linked):
    ada = world.machine("Ada")
    ada.git("config", "core.logAllRefUpdates", "false")
    root = ada.home / "linked" if is_linked else ada.project
    if is_linked:
        ada.git("worktree", "add", "-q", root)
    later = ada.git("commit-tree", "-p", "HEAD", "-m", "Later", "HEAD^{tree}")
    before = [file_signature(str(mark)) for mark in head_files(root)]
    ada.git("merge", "-q", later, cwd=root)
    assert [file_signature(str(mark)) for mark in head_files(root)] != before


@pytest.mark.windows
def test_a_new_reftable_shows(tmp_path):
    """Git rewrites this list with each update of a reference, and leaves HEAD as it is."""
    tables = tmp_path / ".git" / "reftable" / "tables.list"
    tables.parent.mkdir(parents=True)
    (tmp_path / ".git" / "HEAD").write_text("ref: refs/heads/.invalid\n")
    tables.write_text("1.ref\n")
    before = [file_signature(str(mark)) for mark in head_files(tmp_path)]
    tables.write_text("1.ref\n2.ref\n")
    assert [file_signature(str(mark)) for mark in head_files(tmp_path)] != before
