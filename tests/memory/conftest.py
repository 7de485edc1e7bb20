import pytest

from daimon_ls import settings
from daimon_ls.memory.memory import Memory
from daimon_ls.model.actor import TERMINAL


@pytest.fixture
def memory_of(become):
    """A machine's memory in this process, for tests that ask many questions."""

    def open_memory(machine):
        become(machine)
        memory = Memory(settings.load(), machine.project, TERMINAL)
        memory.refresh()
        return memory

    return open_memory
