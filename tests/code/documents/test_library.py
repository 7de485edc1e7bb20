"""How the library follows the disk and the editor, and what it refuses to read."""

import shutil
import time

import pytest

from daimon_ls.code.documents import discovery, reading
from daimon_ls.code.text.local_git import LocalGit

RECORD = "# Use a queue\n\nStatus: Accepted\n\n## Decision\n\nCall `enqueue_mail`.\n"
PATH = "docs/adr/0001-queue.md"


def settle(checkout):
    """Reads until the cache trusts every time stamp."""
    time.sleep(0.05)
    return checkout.paths()


def test_documents_can_be_turned_off(checkout):
    assert checkout.paths({PATH: RECORD}, DAIMON_LS_DOCUMENTS="0") == []
    assert not checkout.cache.exists()


@pytest.mark.parametrize("files", [{}, {PATH: RECORD}])
def test_a_warm_reading_neither_asks_git_nor_parses(checkout, monkeypatch, files):
    checkout.write({"src/a.py": "", **files})
    settle(checkout)
    checkout.write({"src/a.py": "changed", "src/b.py": "", "notes.md": "new"})
    monkeypatch.delattr(LocalGit, "require")
    monkeypatch.delattr(reading, "read_file")
    found = checkout.library().documents()
    assert [one.decision for one in found] == ["Call `enqueue_mail`."] * len(files)


def test_each_change_on_disk_is_seen_by_the_next_command(checkout):
    checkout.write({"src/deep/a.py": ""})
    (checkout.root / "docs/adr").mkdir(parents=True)
    assert settle(checkout) == []
    assert checkout.paths({PATH: RECORD}) == settle(checkout) == [PATH]
    assert checkout.paths({"src/deep/AGENTS.md": "Be brief."}) == [PATH, "src/deep/AGENTS.md"]
    settle(checkout)
    assert checkout.read({PATH: RECORD.replace("Accepted", "Rejected")})[0].status == "replaced"
    assert checkout.paths({".gitignore": "AGENTS.md"}) == settle(checkout) == [PATH]
    assert checkout.paths({".gitignore": "nothing"}) == settle(checkout)
    assert checkout.paths({".git/info/exclude": "docs"}) == ["src/deep/AGENTS.md"]
    settle(checkout)
    checkout.git("add", "--force", PATH)
    assert checkout.paths() == [PATH, "src/deep/AGENTS.md"]
    shutil.rmtree(checkout.root / "docs")
    assert checkout.paths() == ["src/deep/AGENTS.md"]


@pytest.mark.parametrize("how", ["near", "thorough", "git add"])
def test_a_document_below_the_watched_folders_is_found(checkout, monkeypatch, how):
    monkeypatch.setattr(discovery, "MOST_WATCHED_FOLDERS", 1)
    checkout.write({"a/b/c.py": ""})
    settle(checkout)
    checkout.write({"a/b/AGENTS.md": "Be brief."})
    if how == "git add":
        checkout.git("add", ".")
    library = checkout.library()
    library.refresh(thorough=how == "thorough", near=["a/b/c.py"] if how == "near" else [])
    assert [one.path for one in library.documents()] == ["a/b/AGENTS.md"]


def test_an_unsaved_buffer_counts_until_it_is_closed(checkout):
    checkout.write({PATH: RECORD, "docs/adr/0002-b.md": "# B\n## Decision\nNo."})
    library = checkout.library()
    first = library.version
    checkout.sources.set_buffer("src/a.py", "x = 1")
    library.refresh()
    assert library.version == first
    checkout.sources.set_buffer(PATH, "# Cron\nSupersedes ADR-2\n## Decision\nCall `run_cron`.")
    assert library.version != first
    assert [one.status for one in library.documents()] == ["standing", "replaced"]
    assert [one.decision for one in library.mentioning({"run_cron"})] == ["Call `run_cron`."]
    assert [one.title for one in library.containing(["cro"])] == ["Cron"]
    assert library.mentioning({"enqueue_mail"}) == library.containing(["enqueue"]) == []
    checkout.sources.set_buffer(PATH, None)
    assert [one.title for one in library.mentioning({"enqueue_mail"})] == ["Use a queue"]
    assert [one.path for one in library.containing(["enq", 'a"b', "x y"])] == [PATH]


@pytest.mark.parametrize("damage", [None, b"", b"rubbish" * 999, b'{"key": [1]}'])
def test_a_lost_or_damaged_cache_changes_no_answer(checkout, damage):
    checkout.write({PATH: RECORD})
    settle(checkout)
    for library in checkout.opened:
        library.close()
    for file in list((checkout.cache / "documents").iterdir()):
        file.unlink() if damage is None else file.write_bytes(damage)
    assert [one.title for one in checkout.library().containing(["queue"])] == ["Use a queue"]


def test_a_folder_without_git_is_read_too(checkout):
    shutil.rmtree(checkout.root / ".git")
    files = {PATH: RECORD, ".claude/rules/a.md": "One.", "CLAUDE.md": "Two."}
    assert checkout.paths(files | {".gitignore": "CLAUDE.md"}) == [".claude/rules/a.md", PATH]


def test_the_instructions_in_a_home_folder_are_personal(checkout, monkeypatch):
    monkeypatch.setenv("HOME", str(checkout.root))
    assert checkout.paths({".claude/CLAUDE.md": "My own."}) == []


def test_nothing_ignored_or_outside_is_read_by_any_route(checkout, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "0001-a.md").write_text(RECORD)
    checkout.write({".gitignore": "mine/\n", "mine/CLAUDE.md": RECORD, ".adr-dir": "../outside"})
    checkout.write({"CLAUDE.md": "@mine/CLAUDE.md\n@../outside/0001-a.md", PATH: RECORD})
    checkout.git("add", ".")
    settle(checkout)
    shutil.rmtree(checkout.root / "docs/adr")
    (outside / "0001-queue.md").write_text(RECORD)
    links = {"AGENTS.md": "mine/CLAUDE.md", "GEMINI.md": outside / "0001-a.md", "docs/adr": outside}
    for link, target in (links | {".cursorrules": ".git/config"}).items():
        (checkout.root / link).symlink_to(target)
    checkout.sources.set_buffer("mine/CLAUDE.md", RECORD)
    library = checkout.library()
    assert library.documents() == []
    assert [one.path for one in library.skipped()] == [
        ".cursorrules",
        "AGENTS.md",
        "GEMINI.md",
        PATH,
    ]
    assert "holds no file" in dict(library.left_out())["../outside/"]


def test_secrets_reach_neither_a_document_nor_the_cache(checkout):
    tail = "a1B2c3D4e5" * 3 + "f6G7h8"
    token, kind = "ghp" + "_" + tail, "RSA PRIVATE" + " KEY"
    key = f"-----BEGIN {kind}-----\n" + f"MIIE{tail}\n" * 3 + f"-----END {kind}-----"
    record = f'# Use {token}\n## Decision\nChosen option: "{token}", because `{token}` works.'
    found = checkout.read({PATH: record, "AGENTS.md": f"# Keys\n{key}\n\n# Tests\nRun them."})
    assert [(one.line, one.title) for one in found[:2]] == [(1, "Keys"), (8, "Tests")]
    assert tail not in repr([(d.title, d.decision, d.reason, d.body, d.mentions) for d in found])
    stored = b"".join(file.read_bytes() for file in (checkout.cache / "documents").iterdir())
    assert b"Run them" in stored and tail.lower().encode() not in stored.lower()


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        (PATH, "word " * 60_000, "is larger than 256 KB"),
        (PATH, "a\n" * 10_001, "has more than 10,000 lines"),
        (PATH, b"\x89PNG\0\0", "is not a text file"),
        (
            ".claude/rules/a.md",
            f"---\npaths: {'{a,b}' * 40}\n---\nX",
            "has more than 1,000 patterns",
        ),
    ],
    ids=["large", "long", "binary", "braces"],
)
def test_a_huge_or_broken_file_is_named_and_the_others_are_read(checkout, path, content, cause):
    assert checkout.paths({path: content, "adr/0002-b.md": RECORD}) == ["adr/0002-b.md"]
    assert checkout.library().skipped() == [(path, cause)]


@pytest.mark.parametrize(
    "piece", [">", "- ", "[", "[a](", "*a ", "`", "<!--", "_", " ", "a", "§1§"]
)
def test_crafted_markup_does_not_hide_the_rest(checkout, piece):
    crafted = piece * (40_000 // len(piece))
    files = {
        "adr/1-a.md": f"# Queue\n## Decision\nYes.\n## Status\nProposed {crafted}\n\n{crafted}",
        "adr/2-a.rst": f"Queue\n=====\n\nStatus\n------\n\nProposed {crafted}\n\n{crafted}",
        "adr/3-a.adoc": f"= Queue\n\n== Status\n\nProposed {crafted}\n\n{crafted}",
    }
    assert [one.title for one in checkout.read(files)] == ["Queue"] * 3


def test_a_crafted_pattern_is_matched_without_trying_every_split(checkout):
    pattern = "**/a*/" * 30 + "*a" * 60 + "*b*"
    found = checkout.one(f"---\nglobs: {pattern}\n---\nX", ".cursor/rules/a.mdc")
    assert not found.covers("a/" * 60 + "a" * 200)
    assert found.covers("a/" * 60 + "a" * 200 + "b")


def test_a_file_that_the_user_comes_to_ignore_everywhere_goes(checkout, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    checkout.write({"CLAUDE.md": "My own."})
    assert settle(checkout) == ["CLAUDE.md"]
    assert checkout.paths({"../git/ignore": "CLAUDE.md"}) == []


def test_nothing_is_read_while_git_cannot_say_what_is_ignored(checkout):
    head = (checkout.root / ".git/HEAD").read_bytes()
    checkout.write({"CLAUDE.md": "Be brief.", ".git/HEAD": "broken"})
    assert settle(checkout) == []
    assert "cannot be searched" in checkout.library().left_out()[0].cause
    assert checkout.paths({".git/HEAD": head}) == ["CLAUDE.md"]
