"""Search by meaning, with the real model. It is downloaded once, as a user would."""

import os
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from daimon_ls.memory.meaning import model, vectors
from daimon_ls.memory.read.recall import find
from daimon_ls.memory.snapshot.search.vectors import Vectors
from tests.lsp.conftest import start as start
from tests.lsp.editor import eventually
from tests.support.agent import agent_of
from tests.support.world import World, checkpoint

RELEASES = "Releases are cut on Tuesdays from main"
DECISIONS = [
    RELEASES,
    "Passwords are hashed with argon2",
    "Invoices are rounded half up",
    "Every dialog must work with a screen reader",
    "The search box waits for two letters",
]
PARAPHRASE = "which weekday do we ship a new version?"  # it shares no word with its answer


@pytest.fixture(scope="module")
def downloaded(tmp_path_factory):
    """The folder in which `meaning on` left the model."""
    machine = World(tmp_path_factory.mktemp("download")).machine("Ada")
    network = ("HF_HUB_", "HF_ENDPOINT", "SSL_CERT_", "HTTPS_PROXY", "NO_PROXY")
    env = {name: value for name, value in os.environ.items() if name.upper().startswith(network)}
    status = machine.json("meaning", "on", env=env)
    assert (status["on"], status["model"]) == (True, "Xenova/all-MiniLM-L6-v2")
    assert machine.json("meaning", "on", env={"HF_HUB_OFFLINE": "1"}) == status  # only once
    [weights] = machine.home.rglob("*.onnx")
    return weights.parent


def typed(*texts, **more):
    return [{"text": text, "remembered": True, **more} for text in texts]


@pytest.fixture
def me(ada, downloaded):
    working = ["The build takes a long time on the old runner", "The office router was replaced"]
    ada.plant("Bob", checkpoint(decisions=[*typed(*DECISIONS), *working]))
    ada.run("meaning", "on", "--from", downloaded)
    return ada


def index_of(machine):
    [path] = (machine.home / ".cache" / "daimon-ls" / "index").glob("*.sqlite")
    return path


def stored(machine):
    with closing(sqlite3.connect(index_of(machine))) as db:
        return {vector for (vector,) in db.execute("SELECT vector FROM vectors")}


def on_disk(machine, vector):
    files = (path for path in machine.home.glob(".cache/**/*") if path.is_file())
    return any(vector[:64] in path.read_bytes() for path in files)


def test_what_the_model_changes(me, memory_of):
    me.plant("Eve", checkpoint(decisions=["Мы храним токены в очереди", "qx_frobnicate is slow"]))
    memory = memory_of(me)

    def both(query):
        answers = (find(memory, query, by_meaning=flag).notes for flag in (False, True))
        return tuple([note.text for note in notes] for notes in answers)

    assert both(PARAPHRASE) == ([], [RELEASES])
    assert both(f'"{PARAPHRASE}"') == ([], [])
    by_words, by_meaning = both("how long should I bake a cake?")
    assert by_words and not by_meaning
    assert both(f"{PARAPHRASE} author:eve") == both(f"{PARAPHRASE} kind:question") == ([], [])
    for query in ("invoices", "где хранят токены?", "who wrote qx_frobnicate?"):
        by_words, by_meaning = both(query)
        assert by_words == by_meaning != []


async def test_every_surface_but_a_picker_goes_by_meaning(me, start):
    editor = await start(me)
    typing = await editor.command("recall", query=PARAPHRASE, typing=True, remarks=True)
    assert (typing["notes"], typing["provisional"]) == ([], True)
    assert await editor.symbols(PARAPHRASE) == []
    assert await editor.recall(PARAPHRASE) == me.recall(PARAPHRASE) == [RELEASES]
    async with agent_of(me) as agent:
        assert RELEASES in await agent.ask("recall", query=PARAPHRASE)
    assert "no note matches" in me.run("forget", PARAPHRASE, code=1).stderr


async def test_only_standing_notes_get_vectors_and_in_the_background(me, start):
    assert len(stored(me)) == len(DECISIONS)
    me.run("remember", "Cats are welcome in the office")
    assert me.recall("may I bring my kitten?") == ["Cats are welcome in the office"]

    async def count():
        return len(stored(me))

    await eventually(count, lambda found: found == len(DECISIONS) + 1)
    await start(me)
    me.plant("Eve", checkpoint(decisions=[*typed("Logs are kept for a month"), "An agent's"]))
    await eventually(count, lambda found: found == len(DECISIONS) + 2)


def test_a_forget_removes_the_vector(me, memory_of):
    before, text = stored(me), "We will acquire Zanzibar Holdings"
    item_id = me.json("remember", text, "--because", "they are cheap")["item_id"]
    memory = memory_of(me)
    chosen = model.chosen(memory.settings)
    late = memory.snapshot().select(Vectors, chosen.id)
    notes, forgotten = list(late.missing()), memory.snapshot().stored.disk.forgotten
    vectors.make(memory)
    [vector] = stored(me) - before
    assert on_disk(me, vector)

    me.run("forget", item_id)

    assert not late.store(model.load(chosen.folder), notes, forgotten)  # it began before the forget
    assert stored(me) == before and not on_disk(me, vector)
    assert me.recall("which company are we buying?") == []


def test_what_is_withheld_has_no_meaning(me):
    reason = "the kitchen is infested with cockroaches"
    me.run("remember", "Rule 7 applies", "--because", reason)
    me.run("meaning", "on", "--from", next(me.home.rglob("*.onnx")).parent)
    questions = PARAPHRASE, "any insect problems?"
    assert [me.recall(question) for question in questions] == [[RELEASES], ["Rule 7 applies"]]
    for text in (RELEASES, reason):
        withhold = "--text", text, "--kind", "decision", "--evidence", "issue:1", "--reason", "r"
        me.at_terminal("trust", "propose", *withhold)
    assert [me.recall(question) for question in questions] == [[], []]


def test_a_search_loads_no_more_than_it_needs_and_leaves_no_telemetry(me):
    def imported(query):
        done = me.run("recall", query, env={"PYTHONPROFILEIMPORTTIME": "1"})
        return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    assert "onnxruntime" not in imported("invoices")
    assert imported(PARAPHRASE) & {"onnxruntime", "huggingface_hub"} == {"onnxruntime"}
    assert [path.name for path in (me.home / ".cache").iterdir()] == ["daimon-ls"]


def test_off_and_damaged(me):
    [vector, *_] = stored(me)
    next(me.home.rglob("*.onnx")).write_bytes(b"cut short")
    done = me.run("recall", "how are invoices totalled?")
    assert "rounded half up" in done.stdout and "by words alone" in done.stdout
    assert "does not load" in me.run("meaning", "status").stdout

    assert me.json("meaning", "off")["on"] is False
    assert not stored(me) and not on_disk(me, vector) and not list(me.home.rglob("*.onnx"))
    assert me.run("recall", PARAPHRASE).stdout == "no matches\n"


def test_a_bad_source_changes_nothing(me, downloaded):
    folder = me.home / "my model"
    assert "not a folder" in me.run("meaning", "on", "--from", folder, code=1).stderr
    folder.mkdir()
    assert "must hold" in me.run("meaning", "on", "--from", folder, code=1).stderr
    shutil.copy(downloaded / "tokenizer.json", folder)
    (folder / "model.onnx").write_text("version https://git-lfs.github.com/spec/v1\n")
    assert "does not load" in me.run("meaning", "on", "--from", folder, code=1).stderr
    assert me.recall(PARAPHRASE) == [RELEASES]


def test_a_failed_download_names_the_other_way(ada):
    done = ada.run("meaning", "on", env={"HF_HUB_OFFLINE": "1"}, code=1)
    assert "--from" in done.stderr and ada.json("meaning", "status")["on"] is False


def test_without_the_extra_it_goes_by_words(me):
    hide = "import sys; sys.modules['onnxruntime'] = None"
    lacking = sys.executable, "-c", f"{hide}; from daimon_ls.cli.main import main; sys.exit(main())"
    assert me.call(*lacking, "recall", PARAPHRASE).stdout == "no matches\n"
    assert "half up" in me.call(*lacking, "recall", "how are invoices totalled?").stdout
    assert "[meaning]" in me.call(*lacking, "meaning", "on", code=2).stderr
