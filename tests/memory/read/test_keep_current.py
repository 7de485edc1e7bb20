"""A long-lived memory says when its answers may have changed."""

import pytest

from daimon_ls import settings
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read.keep_current import keep_current
from daimon_ls.model.actor import EDITOR
from tests.support.people import CHARGE
from tests.support.world import RETRY_PY


def has_changed(memory):
    changes = []
    keep_current(memory, lambda done, total: None, lambda: changes.append(True))
    return bool(changes)


@pytest.mark.parametrize("is_indexed_by_another_process", [False, True])
def test_an_edit_to_a_file_that_is_not_open_is_announced(
    desk, become, is_indexed_by_another_process
):
    desk.run("remember", "Cap retries at three", "--at", CHARGE)
    become(desk.machine)
    memory = Memory(settings.load(), desk.root, EDITOR)
    assert has_changed(memory) and not has_changed(memory)

    desk.write({"billing/retry.py": RETRY_PY.replace("return True", "return False")})
    if is_indexed_by_another_process:
        desk.run("notes")
    assert has_changed(memory) and not has_changed(memory)
