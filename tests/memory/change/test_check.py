"""`diff --check` passes on confirmed code, and never on what it could not read."""

import os

import pytest

from tests.support.changes import CAP, FILE, REFUND, check, commit, edit, listed
from tests.support.world import RETRY_PY, checkpoint

BODY = RETRY_PY[RETRY_PY.index("def charge") : RETRY_PY.index("\n\n\ndef refund")]
REFUNDING = RETRY_PY[RETRY_PY.index("def refund") :]
SCRIPT = "# $Id$\ncd /srv\nrm -rf $DIR/tmp\necho cleaned the temporary folder\n# caf\xe9\nexit 0\n"


def share(first, second):
    first.sync()
    second.sync()


def pinned_script(ada, bob, name="clean.sh", attributes="", encoding="utf-8", lines="3"):
    for machine in (ada, bob):
        machine.git("config", "filter.rot.clean", "tr a-z n-za-m")
        machine.git("config", "filter.rot.smudge", "tr a-z n-za-m")
        machine.git("config", "filter.rot.required", "true")
        (machine.project / ".gitattributes").write_text(f"*.sh {attributes}\n")
        (machine.project / name).write_text(SCRIPT, encoding=encoding)
        commit(machine)
        (machine.project / name).unlink()
        machine.git("checkout", "--", ".")
    ada.run("remember", "Only the temporary folder", "--at", f"{name}:{lines}")
    share(ada, bob)


@pytest.mark.parametrize(
    ("note", "old", "new", "at", "again"),
    [
        (CAP, "return False", "raise Declined", (), ("return True", "return 1")),
        (
            CAP,
            BODY,
            "def pay(x):\n    return psp.take(x)",
            ("--at", f"{FILE}:4-5"),
            ("take", "get"),
        ),
        (CAP, "return False", "return 'a b'", (), ("'a b'", "'ab'")),
        (REFUND, "payment_id", "id", (), ("gateway.refund", "bank.refund")),
        (CAP, BODY, "", (), None),
        (REFUND, REFUNDING, "", (), None),
    ],
    ids=["edited", "rewritten", "a space", "named", "deleted", "named and deleted"],
)
def test_it_passes_once_confirmed_and_until_the_next_change(world, bob, note, old, new, at, again):
    cy = world.member("Cy")
    cy.git("fetch", "-q", bob.project, "main")
    cy.git("reset", "-q", "--hard", "FETCH_HEAD")

    def reviewed():
        commit(bob)
        share(bob, cy)
        cy.git("switch", "-q", "main")
        cy.git("fetch", "-q", bob.project, "topic:topic")
        from_main = check(cy, "main...topic")
        cy.git("switch", "-q", "topic")
        assert check(cy, "main...topic") == from_main
        return from_main

    bob.git("switch", "-qc", "topic")
    edit(bob, old, new)
    assert check(bob) == 3
    bob.at_terminal("confirm", note, *at)
    edit(bob, "MAX_ATTEMPTS = 3", "import os\n\nMAX_ATTEMPTS = 3")
    bob.git("add", ".")
    assert (check(bob, "--staged"), reviewed()) == (0, 0)
    if again:
        edit(bob, *again)
        assert (check(bob), reviewed()) == (3, 3)


@pytest.mark.parametrize("note", [CAP, REFUND])
def test_a_confirmation_counts_only_for_the_code_that_it_was_made_on(bob, note):
    old = "return False" if note == CAP else "order.payment_id"
    bob.at_terminal("confirm", note)
    edit(bob, old, "one()")
    bob.git("add", ".")
    assert check(bob) == 3
    edit(bob, "one()", "two()")
    bob.at_terminal("confirm", note)
    assert (check(bob), check(bob, "--staged")) == (0, 3)


def test_a_replacement_that_was_written_on_the_new_code_passes_for_a_reviewer(ada, bob):
    edit(bob, "return False", "return 'a b'")
    old = bob.json("recall", CAP)[0]["item_id"]
    bob.at_terminal("remember", "Say why", "--supersedes", old, "--at", f"{FILE}:4-8")
    share(bob, ada)
    edit(ada, "return False", "return 'a b'")
    assert check(ada) == 0
    edit(ada, "'a b'", "'ab'")
    assert check(ada) == 3


@pytest.mark.parametrize(
    ("old", "new", "at"),
    [
        ("return False", "raise Declined", ()),
        (BODY, "def pay(x):\n    return psp.take(x)", ("--at", f"{FILE}:4-5")),
        (BODY, "", ()),
    ],
    ids=["edited", "rewritten", "deleted"],
)
def test_a_note_is_back_on_its_code_when_a_confirmed_change_is_abandoned(ada, bob, old, new, at):
    edit(bob, old, new)
    bob.at_terminal("confirm", CAP, *at)
    bob.git("checkout", "--", ".")
    share(bob, ada)
    for machine in (ada, bob):
        [where] = [n["location"] for n in machine.json("notes", FILE) if n["text"] == CAP]
        assert where == {"path": FILE, "start": 4, "end": 8, "via": "pin", "drift": "none"}
    edit(bob, "return True", "return 1")
    assert check(bob) == 3


def test_arguments_are_gits(bob):
    (bob.project / "main").mkdir()
    bob.git("switch", "-qc", "topic")
    edit(bob, "return False", "raise Declined")
    commit(bob)
    assert "ambiguous" in bob.run("diff", "--check", "main", code=1).stderr
    assert (check(bob, "main", "--"), check(bob, "--", "main")) == (3, 0)
    assert bob.run("diff", "main", "--check", "--", FILE, code=3)
    inside = {"cwd": bob.project / "billing"}
    for path, code in (("*.py", 3), (".", 3), (f":/{FILE}", 3), (":!retry.py", 0), (FILE, 0)):
        assert check(bob, "main", "--", path, **inside) == code, path
    assert "REVISION -- PATH" in bob.run("diff", "main:billing", "topic:billing", code=1).stderr
    (bob.project / "HEAD").write_text("")
    (bob.project / FILE).unlink()
    assert set(listed(bob, "--", FILE)) == {CAP, REFUND}
    assert set(listed(bob, "HEAD", "--", "retry.py", **inside)) == {CAP, REFUND}


@pytest.mark.parametrize(
    ("name", "attributes"),
    [
        ("a\tb.sh", "ident"),
        ('a"\\\nb.sh', "text eol=crlf"),
        (":(x)*\u00f1.sh", "binary"),
        ("clean.sh", "diff=rot working-tree-encoding=ISO-8859-1"),
    ],
)
def test_names_attributes_and_settings_hide_nothing_and_invent_nothing(ada, bob, name, attributes):
    encoding = "latin-1" if "ISO" in attributes else "utf-8"
    pinned_script(ada, bob, name, attributes, encoding, lines="1-5")
    settings = "color.ui=always diff.noprefix=true diff.relative=true diff.orderFile=missing"
    for setting in f"{settings} diff.external=false diff.rot.textconv=true".split():
        bob.git("config", *setting.split("="))
    edit(bob, "exit 0", "exit 1", name)
    assert check(bob) == 0
    edit(bob, "$DIR/tmp", "$DIR /tmp", name)
    assert check(bob) == 3
    bob.git("add", ".")
    assert check(bob, "--staged", cwd=bob.project / "billing") == 3


def test_a_file_under_a_filter_is_named_until_its_note_is_confirmed(ada, bob):
    pinned_script(ada, bob, attributes="filter=rot")
    os.utime(bob.project / "clean.sh", (0, 0))
    assert check(bob) == 0
    edit(bob, "$DIR/tmp", "$DIR/temp", "clean.sh")
    assert "not checked: clean.sh: git stores it" in bob.run("diff", "--check", code=3).stderr
    bob.at_terminal("confirm", "Only the temporary folder")
    bob.git("add", ".")
    assert check(bob, "--staged") == 0
    edit(bob, "$DIR/temp", "$DIR", "clean.sh")
    assert check(bob) == 3


@pytest.mark.parametrize(
    "content",
    [b"\0", b"#\n" * 2**21, b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", None],
    ids=["binary", "huge", "pointer", "link"],
)
def test_an_unreadable_file_matters_only_with_a_note(bob, content):
    def write(name, ending=b""):
        (path := bob.project / name).unlink(missing_ok=True)
        path.write_bytes(content + ending) if content else path.symlink_to(f"gone{len(ending)}")

    write("other")
    bob.git("clone", "-q", ".", "inner")
    commit(bob)
    write("other", b"more")
    bob.git("commit", "-qm", "More", "--allow-empty", cwd=bob.project / "inner")
    assert check(bob) == 0
    write(FILE)
    assert check(bob) == 3
    commit(bob)
    write(FILE, b"more")
    assert check(bob) == (3 if content and content != b"\0" else 0)


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_a_clone_that_lacks_the_old_version_fails_and_fetches_nothing(bob, option):
    (bob.project / "a.txt").write_text("one\n")
    commit(bob)
    edit(bob, "return False", "raise Declined")
    edit(bob, "one", "two", "a.txt")
    commit(bob)
    bob.git("config", "uploadpack.allowFilter", "true")
    root = bob.home / "thin"
    bob.git("clone", "-q", "--origin=bob", option, bob.project.as_uri(), root)
    bob.git("remote", "add", "origin", bob.git("remote", "get-url", "origin"), cwd=root)
    objects = sorted((root / ".git/objects").rglob("*"))
    done = bob.run("diff", "--check", "HEAD^!", cwd=root, code=None)
    assert done.returncode and "clone lacks" in done.stderr and "a.txt" not in done.stderr
    assert sorted((root / ".git/objects").rglob("*")) == objects


@pytest.mark.parametrize(
    "damaged", ["tombstones.jsonl", "confirmations.jsonl", "s9.json", "own ledger", "folder"]
)
def test_notes_that_cannot_be_read_fail_a_change_to_text(bob, damaged):
    (bob.project / "logo.png").write_bytes(b"\0one")
    commit(bob)
    bob.plant("Cy", checkpoint(), project="acme/other").write_text("{")
    edit(bob, "MAX_ATTEMPTS = 3", "MAX_ATTEMPTS = 4")
    assert check(bob) == 0
    folder = bob.clone / "projects/acme/shop/authors/Ada-Lovelace"
    if damaged == "own ledger":
        bob.run("remember", "Mine")
        [bucket] = [path for path in bob.store.iterdir() if path.is_dir()]
        (bucket / "events.jsonl").write_text("garbage\n{}\n")
    elif damaged == "folder":
        folder.symlink_to(folder.rename(bob.home / "moved"))
    else:
        (folder / damaged).write_text("garbage\n{}\n")
    done = bob.run("diff", "--check", code=3)
    assert "not checked" in done.stderr and "no notes" not in done.stdout
    bob.git("checkout", "--", ".")
    edit(bob, "one", "two", "logo.png")
    (bob.project / "new.py").write_text("x = 1\n")
    bob.git("add", ".")
    assert check(bob) == 0
