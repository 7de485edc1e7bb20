"""The index is a cache: however it came about, it answers as a fresh one does."""

import json
import os
import shutil
import sqlite3
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as budget
from hypothesis import strategies as st

from daimon_ls import settings
from daimon_ls.index import changes, queries
from daimon_ls.index.ingest import batch, workers
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import brief, recall
from daimon_ls.model.keys import value_key
from daimon_ls.system import spawn
from tests.support.world import checkpoint, days_ago

TEXTS = [f"note {word}" for word in ("alpha_one", "beta", "gamma", "delta")]
DATES = [days_ago(n) for n in (1, 2, 3, 400)]
TYPED_WITH = "SELECT rowid FROM typed WHERE typed MATCH ?"
TEXT = st.sampled_from(TEXTS)
ITEM = st.fixed_dictionaries(
    {"text": TEXT},
    optional={
        "id": st.sampled_from(["r-111111", "r-222222"]),
        "because": TEXT,
        "first_seen": st.sampled_from(DATES),
        "remembered": st.just(True),
        "code_ref": st.fixed_dictionaries({"path": st.sampled_from("ab")}),
        "links": st.lists(
            st.fixed_dictionaries({"type": st.just("supersedes"), "target": TEXT}), max_size=1
        ),
    },
)
DOCUMENT = st.builds(
    checkpoint,
    topic=TEXT,
    decisions=st.lists(ITEM, max_size=3),
    questions=st.lists(ITEM, max_size=2),
    created=st.sampled_from(DATES),
)
FOLDER = st.sampled_from(["one/Bob", "one/Cy", "two/Bob"])
NAME = st.sampled_from(["a.json", "b.json", "c.json"])
TOMBSTONES = st.lists(TEXT, max_size=2).map(
    lambda texts: "".join(json.dumps({"key": value_key(text)}) + "\n" for text in texts)
)
CHANGE = st.one_of(
    st.tuples(FOLDER, NAME, DOCUMENT.map(json.dumps)),
    st.tuples(FOLDER, NAME, DOCUMENT.map(json.dumps)),
    st.tuples(FOLDER, NAME, st.sampled_from([None, "{broken"])),
    st.tuples(FOLDER, st.just("tombstones.jsonl"), TOMBSTONES),
    st.tuples(FOLDER, st.none(), st.none()),
)


def open_memory(root, cache):
    environ = {"DAIMON_TEAM_DIR": str(root / "team"), "DAIMON_LS_CACHE_DIR": str(root / cache)}
    return Memory(
        settings.load({**environ, "DAIMON_TEAM_PROJECT": "p", "DAIMON_AUTHOR": "Me"}), root
    )


def apply(root, where, name, content):
    sidecar, author = where.split("/")
    folder = root / "team" / sidecar / "projects/p/authors" / author
    folder.mkdir(parents=True, exist_ok=True)
    if name is None:
        shutil.rmtree(folder)
        return
    (folder / name).unlink(missing_ok=True)
    if content is not None:
        (folder / name).write_text(content)


def contents(memory):
    """Every row, with what it is found under and pinned to, free of row numbers."""
    snapshot, index = memory.refresh(), memory._index
    sources = [number for (number,) in index.all("SELECT id FROM sources")]
    words = ("note", "alpha", "beta", "gamma", "delta")
    having = {word: set(queries.matching(index, "1", word)) for word in words}
    found = {}
    for row in queries.lazy_rows(index, "FROM notes n JOIN files f ON f.id = n.file"):
        terms = [word for word in words if row in having[word]]
        named = row in queries.mentioning(index, sources, "alpha_one")
        links = index.all("SELECT type, target, stated FROM links WHERE note = ?", (row.id,))
        found[row[1:]] = (
            terms,
            [word for word in words if (row.id,) in index.all(TYPED_WITH, (word,))],
            named,
            links,
            list(queries.pins(index, [row.id]).values()),
            snapshot.select(lambda loader, row: list(loader.notes([row], any_revision=True)), row),
        )
    folders = [os.fsdecode(path) for (path,) in index.all("SELECT path FROM folders")]
    return found, queries.sources(index, folders), memory.problems(), brief.brief(memory, team=True)


@pytest.mark.posix("it deletes an open database")
@budget(max_examples=60, suppress_health_check=list(HealthCheck))
@given(st.lists(st.lists(CHANGE, min_size=1, max_size=3), min_size=2, max_size=6))
def test_any_sequence_of_changes_equals_a_fresh_index(steps):
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        memory = open_memory(root, "cache")
        for step in steps:
            for change in step:
                apply(root, *change)
            memory.refresh()
        assert contents(memory) == contents(open_memory(root, "fresh"))


@pytest.fixture
def many(tmp_path):
    for n in range(700):
        document = checkpoint(f"s{n}", decisions=[f"note {n}"], created=days_ago(n / 10))
        apply(tmp_path, f"one/Dev{n % 7}", f"{n * 37 % 701}.json", json.dumps(document))
    return tmp_path


@pytest.mark.windows
def test_newest_first_and_resumed_after_a_kill(many):
    def killed(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        open_memory(many, "cache").refresh(killed)
    memory, steps = open_memory(many, "cache"), []
    first = {note.text for note in recall.find(memory, "note", limit=999).notes}
    assert first == {f"note {n}" for n in range(len(first))} and 0 < len(first) < 700
    memory.refresh(lambda done, total: steps.append(total))
    assert set(steps) == {700 - len(first)}
    assert len(recall.find(memory, "note", limit=999).notes) == 700


@pytest.mark.windows
def test_one_new_checkpoint_costs_one_read(many, monkeypatch):
    memory, read = open_memory(many, "cache"), []
    memory.refresh()
    apply(many, "one/Dev0", "new.json", json.dumps(checkpoint(created=days_ago(0))))
    load = batch.load.load
    monkeypatch.setattr(batch.load, "load", lambda new, *rest: load(read.extend(new) or new, *rest))
    memory.refresh()
    assert [source.name for source in read] == ["new.json"]


@pytest.mark.windows
def test_an_edit_in_place_in_a_large_team_is_found_by_a_thorough_refresh(many, monkeypatch):
    monkeypatch.setattr(changes, "_SWEPT_FILES", 0)
    monkeypatch.setattr(changes, "_SETTLE_NS", 0)
    memory = open_memory(many, "cache")
    memory.refresh()
    path = next(many.glob("team/**/Dev3/*.json"))
    path.write_text(path.read_text().replace("note", "edited"))
    memory.refresh(thorough=True)
    assert len(recall.find(memory, "edited").notes) == 1


def test_four_processes_start_together_with_no_index(ada):
    for n in range(300):
        ada.plant("Bob", checkpoint(f"s{n}", decisions=[f"note {n}"]))
    shutil.rmtree(ada.home / ".cache", ignore_errors=True)
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda _: len(ada.recall("note", "--limit", "999")), range(4))
    assert list(found) == [300] * 4


def outdate(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 1")


def drop_a_table(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("DROP TABLE words")


DAMAGE = {
    "deleted": lambda path: shutil.rmtree(path.parents[1]),
    "garbage": lambda path: path.write_bytes(b"garbage" * 999),
    "truncated": lambda path: path.write_bytes(path.read_bytes()[:20_000]),
    "zeroed": lambda path: path.write_bytes(
        path.read_bytes()[:16_384].ljust(path.stat().st_size, b"\0")
    ),
    "outdated": outdate,
    "table": drop_a_table,
    "unwritable": lambda path: shutil.rmtree(path.parents[1]) or path.parents[1].touch(),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.windows
def test_a_damaged_index_rebuilds_itself(world, damage):
    ada = world.machine("Ada")
    ada.run("remember", "Still here")
    DAMAGE[damage](next(ada.home.glob(".cache/daimon-ls/index/*.sqlite")))
    assert ada.recall("still") == ["Still here"]
    ada.run("remember", "Still writing")
    assert len(ada.recall("still")) == 2


@pytest.mark.parametrize("broken", [False, True])
@pytest.mark.windows
def test_workers_give_the_same_index_even_when_they_die(many, monkeypatch, broken):
    alone = contents(open_memory(many, "alone"))
    monkeypatch.setattr(workers, "_FEWEST_FILES", 0)
    if broken:
        monkeypatch.setattr(spawn, "_COMMAND", ["false"])
    else:
        monkeypatch.setattr(workers, "prepare", None)
    assert contents(open_memory(many, "together")) == alone
