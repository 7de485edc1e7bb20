import stat

import pytest

from daimon_ls import settings
from daimon_ls.model.keys import digest
from daimon_ls.team.clone.repo import complaint
from daimon_ls.team.scope.authors import own_authors
from daimon_ls.team.sync import state
from daimon_ls.team.sync.pushed import ever_pushed
from tests.team.helpers import share

# As version 1 stores them. Later versions must go on reading these.
SYNC = """{"version": 1, "clone": "/team/memory", "running": false, "outcome": "rewritten",
"last_sync": 1798204348.5, "warnings": ["a warning"], "noticed": ["0123456789abcdef"],
"notices": [{"text": "a notice", "at": 1798204348.0, "told": true}]}"""
AUTHORS = '{"version": 1, "authors": ["Ada-Lovelace", "Countess"]}'
PUBLISHED = '{"version": 1, "names": ["s1.json"]}'


def test_version_1_is_read(world, ada, become):
    become(ada)
    loaded = settings.load()
    remote = str(world.remote).lower().strip("/").removesuffix(".git")
    (loaded.state_dir / "published").mkdir()
    for name, text in {
        f"sync/{digest(str(ada.clone))}.json": SYNC,
        "authors.json": AUTHORS,
        f"published/{digest(remote)}.json": PUBLISHED,
    }.items():
        (loaded.state_dir / name).write_text(text)
    notices = [state.Notice("a notice", 1798204348.0, told=True)]
    assert vars(state.load(loaded, ada.clone)) == vars(state.SyncState(ada.clone)) | {
        "outcome": "rewritten",
        "last_sync": 1798204348.5,
        "warnings": ["a warning"],
        "notices": notices,
        "noticed": ["0123456789abcdef"],
    }
    assert own_authors(loaded) == {"Ada-Lovelace", "Countess"}
    assert ever_pushed(loaded, ada.clone) == {"s1.json"}


def test_state_is_private_and_holds_no_note(ada, become):
    share(ada, "a1", "The launch customer is Initech")
    become(ada)
    found = [*settings.load().state_dir.rglob("*"), ada.clone]
    assert "pushed" in state.log_path(settings.load()).read_text()
    assert [path for path in found if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
    assert [path for path in found if path.is_file() and b"Initech" in path.read_bytes()] == []


@pytest.mark.windows
def test_the_log_is_bounded():
    loaded = settings.load()
    for _ in range(200):
        state.log(loaded, ["x" * 300] * 30)
    assert sum(path.stat().st_size for path in loaded.state_dir.iterdir()) < 600_000


@pytest.mark.windows
def test_gits_complaints_lose_credentials_progress_and_escapes():
    password = "hunter" + "2"
    stderr = (
        "Receiving objects:  50% (1/2)\rremote: Total 3 (delta 0)\nhint: try again\n"
        f"fatal: unable to access 'https://ada:{password}@forge.invalid/a': \x1b[2Jrefused\n"
    )
    assert complaint(stderr) == r"unable to access 'https://forge.invalid/a': \x1b[2Jrefused"
