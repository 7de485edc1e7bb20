"""Documents in the reports on a change. What the team says about one is a team note."""

import pytest

from tests.support import documents
from tests.support.changes import FILE, edit
from tests.support.forges import annotations, code_quality, on_gitlab

FORMS = [["--json"], ["--all"], *(["--format", f] for f in ("markdown", "github", "gitlab"))]
RECORD, RULE = "tries three times at most", "Amounts are whole cents"


@pytest.fixture
def record(ada):
    """The id of a record on code that Ada changes, as she does the code of a proposed one."""
    documents.add(ada)
    edit(ada, "return False", "return None")
    edit(ada, "payment_id", "id")
    [found] = [note for note in ada.json("diff") if RECORD in note["text"]]
    return found["item_id"]


def printed(machine, form, **options):
    done = machine.run("diff", "--check", *form, code=None, **options)
    return done.stdout + done.stderr


def test_standing_documents_are_notices_that_pass_a_check(ada, record):
    found = annotations(ada.run("diff", "--check", "--format", "github").stdout)
    assert [(one.level, *one.place, one.properties["title"]) for one in found] == [
        ("notice", FILE, "8", "8", f"Decision record in {documents.CAP}"),
        ("notice", FILE, "1", "1", f"Rule in {documents.RULE}"),
    ]
    findings = code_quality(ada.run("diff", "--format", "gitlab").stdout)
    assert [(f["check_name"], f["severity"]) for f in findings] == [
        ("daimon-ls/document", "info")
    ] * 2
    comment = ada.run("diff", "--format", "markdown").stdout
    assert RECORD in comment and RULE in comment and "enqueues" not in comment


def test_a_public_job_gets_documents_without_what_the_team_said(ada, record):
    ada.run("reply", record, "Globex pays us for five")
    ada.sync()
    assert "Globex" in printed(ada, ["--format", "markdown"], env=on_gitlab("private"))
    for form in FORMS:
        text = printed(ada, form, env=on_gitlab("public"))
        assert RECORD in text and RULE in text and "this project is public" in text
        assert not any(word in text for word in ("Globex", "Ada", "1 reply", '"replies": 1'))

    ada.at_terminal("remember", "Globex allows five", "--supersedes", record)
    ada.sync()
    assert "Globex allows" in printed(ada, ["--format", "markdown"], env=on_gitlab("private"))
    for form in FORMS:
        text = printed(ada, form, env=on_gitlab("public"))
        assert RULE in text and "touches 1 team note" in text
        assert "Globex" not in text and "Ada" not in text


def test_a_private_reply_or_replacement_changes_no_report(ada, record):
    before = ada.run("diff", "--format", "markdown").stdout
    ada.run("reply", record, "Hush", env={"DAIMON_TEAM": "0"})
    ada.at_terminal("remember", "Secretly five", "--supersedes", record, "--private")
    assert ada.run("diff", "--format", "markdown").stdout == before
