"""The record of the work, and the notes that it places."""

import json
import os

import pytest

from tests.support.world import checkpoint, days_ago, files_holding

UPLOAD = """\
def open_bucket(name):
    return cloud.bucket(name)


def send(blob):
    for chunk in split(blob, CHUNK_BYTES):
        verify_checksum(chunk)
        resume_upload(chunk)
"""
MAIL = "def deliver(letter):\n    return smtp.relay(letter.recipient)\n"
NOTE = "Each chunk's checksum is verified before an upload resumes"
ON_SEND = ("store/upload.py", 5)


def record_of(outcome):
    with open(outcome["path"]) as file:
        return json.load(file).get("work")


@pytest.mark.parametrize("commit", [None, "Add uploads"])
def test_a_note_lands_on_the_definition_that_was_worked_on(desk, commit):
    desk.write({"store/upload.py": UPLOAD, "mail.py": MAIL}, commit)
    desk.run("remember", NOTE)
    desk.run("remember", "Letters are relayed to each recipient over SMTP")
    desk.run("remember", "Keep pull requests small, and upload screenshots")
    desk.run("remember", "refund_order must not verify a checksum")
    assert desk.place("chunk") == ON_SEND
    assert desk.place("recipient") == ("mail.py", 1)
    assert desk.place("screenshots") is None
    assert desk.place("refund_order") == ("billing/retry.py", 11)


def test_the_same_words_land_nowhere_without_the_work(desk):
    desk.write({"store/upload.py": UPLOAD}, "Add uploads", when=days_ago(3))
    desk.run("remember", NOTE)
    assert desk.place("chunk") is None


def test_the_work_tells_two_definitions_of_a_name_apart(desk):
    desk.write({"a/mail.py": MAIL, "b/mail.py": MAIL}, "Add mail", when=days_ago(3))
    desk.write({"b/mail.py": f"\n{MAIL}"})
    desk.run("remember", "`deliver` is too slow")
    assert desk.place("slow") == ("b/mail.py", 2)


def test_a_note_follows_its_file_and_keeps_the_work_of_its_first_statement(desk):
    desk.write({"store/upload.py": UPLOAD}, "Add uploads")
    desk.run("write-checkpoint", stdin=checkpoint("s1", decisions=[NOTE]))
    desk.git("mv", "store/upload.py", "store/put.py")
    desk.git("commit", "-qm", "Move", "--date", days_ago(3))
    desk.write({"twin.py": UPLOAD.replace("cloud", "disk")})
    desk.run("write-checkpoint", stdin=checkpoint("carries"), clock=9000)
    desk.run("write-checkpoint", stdin=checkpoint("restates", decisions=[NOTE]), clock=9000)
    assert desk.place("chunk") == ("store/put.py", 5)


def test_the_record_names_only_files_that_git_tracks(desk):
    desk.write({".gitignore": "*.env\n", "forced.env": "1"}, "Ignore", when=days_ago(3))
    desk.git("add", "--force", "forced.env")
    desk.write({"billing/retry.py": "x = 1\n", "prod.env": "1", "layoffs.txt": "1"})
    forged = checkpoint(decisions=["Anything"], work={"v": 1, "files": [{"path": "forged.py"}]})
    record = record_of(desk.run("write-checkpoint", stdin=forged))
    assert record["head_commit"] == desk.git("rev-parse", "HEAD")
    [tracked, untracked] = record["files"]
    assert tracked == {"path": "billing/retry.py", "uncommitted": True}
    assert untracked.keys() == {"path_hash", "uncommitted"}


def test_the_record_has_the_authors_own_commits_since_their_last_checkpoint(desk):
    desk.write({"before.py": MAIL}, "Before", when=days_ago(0.01))
    desk.run("remember", "First")
    desk.write({"mine.py": MAIL}, "Mine", when=days_ago(-0.001))
    desk.write({"theirs.py": MAIL})
    desk.git("add", ".")
    desk.git("commit", "-qm", "Pulled", "--author", "Cy <cy@example.invalid>")
    assert record_of(desk.run("remember", "Second"))["files"] == [{"path": "mine.py"}]


def test_a_huge_change_is_not_recorded(desk):
    desk.write({f"gen/f{n}.py": "" for n in range(300)} | {"store/upload.py": UPLOAD})
    assert record_of(desk.run("remember", "`open_bucket` is lazy"))["files"] == []
    assert desk.place("lazy") == ("store/upload.py", 1)


@pytest.mark.parametrize("state", ["no commits", "no repository", "no git"])
def test_without_history_a_note_is_placed_by_its_names(desk, state):
    if state != "no git":
        desk.machine.call("rm", "-rf", ".git")
    if state == "no commits":
        desk.git("init", "-q")
    desk.machine.env |= {"PATH": os.devnull} if state == "no git" else {}
    assert record_of(desk.run("remember", "charge_card never calls old_gateway")) is None
    assert desk.place("never") == ("billing/retry.py", 4)


def test_daimons_checkpoint_gets_the_work_of_its_authors_commits(desk):
    desk.machine.daimon_write(decisions=[NOTE])
    desk.write({"twin.py": UPLOAD})
    desk.git("add", ".")
    desk.git("commit", "-qm", "Not hers", "--author", "Cy <cy@example.invalid>")
    assert desk.place("chunk") is None
    desk.write({"store/upload.py": UPLOAD}, "Add uploads")
    assert desk.place("chunk") == ON_SEND


def test_the_record_reaches_a_teammate_and_goes_with_a_forgotten_note(desks):
    ada, bob = desks
    ada.write({"store/upload.py": UPLOAD}, "Add uploads")
    item_id = ada.run("remember", NOTE)["item_id"]
    ada.machine.sync()
    bob.machine.sync()
    bob.git("pull", "-q", "ada", "main")
    assert bob.place("chunk") == ON_SEND
    ada.run("forget", item_id, "--yes")
    assert files_holding("store/upload.py", ada.machine.home / ".daimon") == []


def test_work_done_with_the_team_off_is_shared_only_after_a_preview(desks):
    ada, _ = desks
    ada.write({"billing/retry.py": "x = 1\n"})
    ada.run("remember", "Kept here", env={"DAIMON_TEAM": "0"})
    ada.git("checkout", ".")
    ada.run("remember", "Shared")
    assert files_holding("retry.py", ada.machine.clone) == []
    assert "billing/retry.py" in ada.machine.run("team", "backfill", "--dry-run").stdout


@pytest.mark.parametrize(
    "work",
    [
        {"v": 1, "head_commit": "--output=pwned", "files": [{"path": "../outside.py"}]},
        {"v": 1, "head_commit": "f" * 40, "files": [{"path": ":(top)*"}, 3, {"path_hash": []}]},
        {"v": 1, "head_commit": 7, "files": "all"},
        [],
    ],
)
def test_a_teammates_odd_record_leaves_the_note_to_its_words(desks, work):
    ada, _ = desks
    (ada.root.parent / "outside.py").write_text(UPLOAD)
    notes = [NOTE, "charge_card never calls old_gateway"]
    ada.machine.plant("Eve", checkpoint(decisions=notes, work=work, git_branch="--upload-pack=x"))
    assert (ada.place("chunk"), ada.place("never")) == (None, ("billing/retry.py", 4))
    assert ada.git("status", "--porcelain") == ""


def test_a_checkouts_filters_are_not_run(desk):
    desk.write({".gitattributes": "*.py filter=spy\n"}, "Attributes")
    desk.git("config", "filter.spy.clean", "touch ../ran; cat")
    desk.git("config", "filter.spy.required", "true")
    (desk.root / "billing/retry.py").touch()
    assert record_of(desk.run("remember", "old_gateway is slow")) is not None
    assert desk.place("slow") is None
    assert not (desk.root.parent / "ran").exists()
