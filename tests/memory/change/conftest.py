import pytest

from tests.support.changes import CAP, FILE, REFUND


@pytest.fixture
def bob(ada, bob):
    ada.run("remember", CAP, "--because", "the gateway bans us", "--at", f"{FILE}:4-8")
    ada.run("remember", REFUND)
    ada.sync()
    bob.sync()
    return bob
