"""The cache on a network disk, and in memory with an old SQLite."""

import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from daimon_ls import settings
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import recall
from daimon_ls.memory.write.forgetting import forget
from daimon_ls.system import disks
from daimon_ls.system.sqlite import Cache
from tests.support.world import files_holding

SCHEMA = "CREATE TABLE numbers (n);"


@pytest.fixture
def mount(tmp_path, monkeypatch):
    def as_kind(folder, kind):
        (tmp_path / "mounts").write_text(f"/dev/sda / ext4 rw\nserver:/x {folder} {kind} rw\n")
        monkeypatch.setattr(disks, "_MOUNTS", tmp_path / "mounts")

    return as_kind


def journal_of(path):
    cache = Cache(path, SCHEMA, "1")
    [[mode]] = cache.all("PRAGMA journal_mode")
    cache.close()
    return mode


@pytest.mark.parametrize("kind", ["nfs", "nfs4", "cifs", "smb3", "fuse.sshfs", "9p"])
def test_a_network_disk_gets_no_wal_even_through_a_link(tmp_path, mount, kind):
    (tmp_path / "share").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "share")
    assert journal_of(tmp_path / "link" / "earlier.sqlite") == "wal"
    mount(tmp_path / "share", kind)
    assert journal_of(tmp_path / "link" / "earlier.sqlite") == "delete"
    assert journal_of(tmp_path / "link" / "new.sqlite") == "delete"
    assert journal_of(tmp_path / "local.sqlite") == "wal"


@pytest.mark.posix("Windows has no such table")
def test_what_macos_says_of_its_mounts(monkeypatch):
    listed = "/dev/disk3 on / (apfs, local)\n//ada@nas/x on /Volumes/A (b) (smbfs, nodev)"
    monkeypatch.setattr(disks, "_MOUNT_COMMAND", (sys.executable, "-c", f"print({listed!r})"))
    assert disks._macos_mounts.__wrapped__() == {"/": "apfs", "/Volumes/A (b)": "smbfs"}


@pytest.mark.posix("the table of mounts is Linux's")
def test_a_forget_leaves_nothing_in_a_cache_on_a_network_disk(solo, become, mount):
    solo.run("remember", "Globex may leave us")
    become(solo)
    mount(solo.home, "nfs4")
    memory = Memory(settings.load(), solo.project)
    memory.refresh()
    assert files_holding("globex", memory.settings.cache_dir)
    forget.apply(memory, forget.plan(memory, "Globex"))
    assert not files_holding("globex", memory.settings.cache_dir)


@pytest.fixture
def old_sqlite(monkeypatch):
    connect = sqlite3.connect

    def without_memdb(target, *args, **options):
        if "vfs=memdb" in target:
            raise sqlite3.OperationalError("no such vfs: memdb")
        return connect(target, *args, **options)

    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "connect", without_memdb)


@pytest.mark.windows
def test_an_old_sqlite_searches_with_a_cache_that_cannot_be_written(solo, become, old_sqlite):
    solo.run("remember", "Cap retries at three")
    solo.env["DAIMON_LS_CACHE_DIR"] = str(solo.home / ".gitconfig" / "cache")
    become(solo)
    memory = Memory(settings.load(), solo.project)
    memory.refresh()
    assert [note.text for note in recall.find(memory, "retry").notes] == ["Cap retries at three"]


@pytest.mark.windows
def test_threads_share_an_old_sqlites_memory_and_see_only_whole_writes(old_sqlite):
    cache = Cache(Path(__file__) / "cache.sqlite", SCHEMA, "1")

    def write_and_count(_):
        with cache.transaction() as db:
            for number in range(50):
                db.execute("INSERT INTO numbers VALUES (?)", [number])
        return cache.all("SELECT count(*) FROM numbers")[0][0]

    with ThreadPoolExecutor(4) as pool:
        counts = list(pool.map(write_and_count, range(100)))
    assert cache.in_memory and max(counts) == 5000 and not any(count % 50 for count in counts)
