"""`diff --format`, and what any `diff` prints in CI."""

import json
import re

import pytest
from markdown_it import MarkdownIt

from daimon_ls.memory.change.comparison import Comparison
from daimon_ls.model.notes import Location, Note, NoteKey
from daimon_ls.report import change_markdown, ci_job, github, gitlab
from daimon_ls.report.change import ChangeReport
from tests.support.changes import CAP, FILE, commit, edit
from tests.support.forges import (
    annotations,
    code_quality,
    on_github,
    on_gitlab,
    pull_request_event,
    repository,
)

REPORTS = ("markdown", "github", "gitlab")
EVERY_FORM = [["--json"], ["--all"], *(["--format", form] for form in REPORTS)]
HOSTILE = (
    "100%0A::error::a\n::add-mask::b\r##[error]c ##vso[task.complete] </script><img src=x> "
    "![i](https://example.com/i.png) [l](javascript:alert(1)) www.example.com @bob #12\n/close "
    "%{danger_start}"
)


@pytest.fixture
def bob(ada, bob):
    ada.run("remember", CAP, "--because", "the gateway bans us", "--at", f"{FILE}:4-8")
    ada.sync()
    bob.sync()
    return bob


def diff(machine, form, *args, **options):
    return machine.run("diff", "--format", form, *args, **options).stdout


def places(machine, *args, **options):
    return [(a.level, *a.place) for a in annotations(diff(machine, "github", *args, **options))]


def test_notes_triggers_and_broad_notes_are_on_the_new_lines(ada, bob):
    ada.run("remember", "Money is cents", "--at", "billing/")
    ada.run("remember", "Use the logger", "--when", "print(")
    ada.sync()
    bob.sync()
    edit(bob, "MAX_ATTEMPTS = 3", "print(1)\nprint(2)\nMAX_ATTEMPTS = 3")
    edit(bob, "return False", "return None")
    assert places(bob, cwd=bob.project / "billing") == [
        ("warning", FILE, "1", "1"),
        ("warning", FILE, "10", "10"),
        ("notice", FILE, "1", "1"),
        ("warning", FILE, "2", "2"),
    ]
    found = code_quality(diff(bob, "gitlab"))
    assert [one["location"]["lines"]["begin"] for one in found] == [1, 10, 1, 2]
    assert CAP in found[1]["description"] and "the gateway bans us" in found[1]["description"]
    comment = diff(bob, "markdown")
    assert comment.index("Use the logger") < comment.index(CAP) < comment.index("Money is cents")
    assert f"`{FILE}:1`, `{FILE}:2`" in comment and f"`{FILE}:10`" in comment

    edit(bob, "print(1)", "import os\nprint(1)")
    moved = code_quality(diff(bob, "gitlab"))
    assert [one["fingerprint"] for one in moved] == [one["fingerprint"] for one in found]


def test_deleted_lines_and_renamed_and_deleted_files(ada, bob):
    ada.run("remember", "Keep it small", "--at", FILE)
    ada.sync()
    bob.sync()
    edit(bob, "            return True\n", "")
    assert places(bob)[0] == ("warning", FILE, "7", "7")
    bob.git("mv", FILE, "billing/pay.py")
    commit(bob)
    assert places(bob, "HEAD^!") == [
        ("warning", "billing/pay.py", "7", "7"),
        ("notice", "billing/pay.py", "1", "1"),
    ]
    bob.git("rm", "-q", "billing/pay.py")
    commit(bob)
    assert ("warning", FILE, None, None) in places(bob, "HEAD~2", "HEAD")
    assert f"`{FILE} (deleted)`" in diff(bob, "markdown", "HEAD~2", "HEAD")
    assert code_quality(diff(bob, "gitlab", "HEAD~2", "HEAD"))[0]["location"]["path"] == FILE


def test_a_check_fails_in_every_format(bob):
    assert code_quality(diff(bob, "gitlab", "--check")) == []
    edit(bob, "return False", "return None")
    assert places(bob, "--check", code=3)[0] == ("error", FILE, "8", "8")
    assert code_quality(diff(bob, "gitlab", "--check", code=3))[0]["severity"] == "major"
    assert "not confirmed" in diff(bob, "markdown", "--check", code=3)
    bob.at_terminal("confirm", CAP)
    assert places(bob, "--check") == [("warning", FILE, "8", "8")]
    assert "either" in bob.run("diff", "--json", "--format", "github", code=2).stderr


def test_only_shared_standing_notes_are_reported(ada, bob):
    at = "--at", f"{FILE}:4-8"
    ada.run("remember", "An agent's guess", *at, "--by", "agent")
    ada.sync()
    bob.run("remember", "Bob shared this", *at)
    bob.run("remember", "Hush, a private note", *at, "--private")
    bob.run("remember", "Hush, an unshared note", *at, env={"DAIMON_TEAM": "0"})
    bob.run("reply", CAP, "Hush, an unshared reply", env={"DAIMON_TEAM": "0"})
    bob.sync()
    edit(bob, "return False", "return None")
    for form in REPORTS:
        printed = diff(bob, form, "--all")
        assert CAP in printed and "Bob shared this" in printed
        assert "Hush" not in printed and "guess" not in printed
    listed = [note["text"] for note in bob.json("diff", env=on_gitlab("private"))]
    assert sorted(listed) == ["An agent's guess", "Bob shared this", CAP]


def test_no_form_gives_a_public_job_anything_but_a_count(bob):
    edit(bob, "return False", "return None")
    [note] = bob.json("diff")
    job = on_github(bob.home, pull_request_event("public"))
    for form in EVERY_FORM:
        done = bob.run("diff", "--check", *form, env=job, code=3)
        printed = done.stdout + done.stderr
        assert "touches 1 team note" in printed and "this repository is public" in printed
        assert not re.search(f"{CAP}|gateway|Ada|{note['item_id']}|retry.py:|line=", printed)
    summary = (bob.home / "summary.md").read_text()
    assert "touches 1 team note" in summary and CAP not in summary
    assert CAP in bob.run("diff", env={**job, "DAIMON_LS_SHOW_IN_CI": "always"}).stdout
    mistyped = bob.run("diff", env={**job, "DAIMON_LS_SHOW_IN_CI": "yes"}, code=1)
    assert "private, internal or always" in mistyped.stderr and not mistyped.stdout


def test_a_public_job_does_not_name_whose_notes_are_unreadable(bob):
    edit(bob, "return False", "return None")
    [folder] = bob.clone.glob("projects/acme/shop/authors/Ada*")
    (folder / "tombstones.jsonl").write_text("garbage\n")
    assert "Ada" in bob.run("diff", "--check", code=3).stderr
    for form in EVERY_FORM:
        done = bob.run("diff", "--check", *form, env={"CI": "1"}, code=3)
        assert "not checked" in done.stdout + done.stderr
        assert "Ada" not in done.stdout + done.stderr


FORK = repository("private", "eve/shop", fork=True)


@pytest.mark.parametrize(
    ("event", "setting", "reason"),
    [
        (pull_request_event("private"), "", None),
        (pull_request_event("private", source=FORK), "", None),
        (pull_request_event("public", source=FORK), "", "this repository is public"),
        (pull_request_event("private", source=repository("public")), "", "source is public"),
        (pull_request_event("internal"), "", "is internal"),
        (pull_request_event("internal"), "internal", None),
        (pull_request_event("public"), "internal", "is public"),
        ({"repository": FORK}, "internal", "runs in a fork"),
        ({"repository": {"private": True}}, "", None),
        ({"repository": {"private": True}, "enterprise": {"slug": "acme"}}, "", "does not say"),
        ({"repository": {"private": True, "internal": True}}, "", "does not say"),
        ({"repository": {"private": True, "visibility": None}}, "", "does not say"),
        ({"repository": {"private": "false"}}, "", "does not say"),
        ({"repository": {"private": False}}, "", "this repository is public"),
        ({"repository": {"private": False, "visibility": "private"}}, "", "is public"),
        (pull_request_event("private", source={"private": False}), "", "source is public"),
        ({"repository": {"visibility": ["private"]}}, "", "does not say"),
        ({"repository": "private"}, "", "does not say"),
        *((text, "", "cannot be read") for text in ("", "{", "[]", "null", "[" * 100_000)),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_what_github_says(tmp_path, event, setting, reason):
    job = {**on_github(tmp_path, event), "DAIMON_LS_SHOW_IN_CI": setting}
    why = ci_job.why_notes_are_hidden(job)
    assert reason in why if reason else why is None


@pytest.mark.parametrize(
    ("job", "reason"),
    [
        ({}, None),
        ({"CI": "false"}, None),
        ({"CI": "true"}, "CI shows"),
        ({"CI": "true", "CI_PROJECT_VISIBILITY": "private"}, "CI shows"),
        ({"TF_BUILD": "True", "CI": "false"}, "TF_BUILD shows"),
        ({"JENKINS_URL": "https://ci.example.com"}, "JENKINS_URL shows"),
        ({"GITHUB_ACTIONS": "true"}, "missing"),
        (on_gitlab("private"), None),
        (on_gitlab("private", CI_MERGE_REQUEST_SOURCE_PROJECT_ID="2"), None),
        (on_gitlab("private", CI_OPEN_MERGE_REQUESTS="acme/shop!3"), None),
        (on_gitlab("private", GITHUB_ACTIONS="true"), "missing"),
        (on_gitlab("internal"), "is internal"),
        (on_gitlab("public"), "is public"),
        (on_gitlab(""), "does not say"),
        (on_gitlab("private", CI_PROJECT_ID="2"), "runs in a fork"),
        (on_gitlab("private", CI_OPEN_MERGE_REQUESTS="acme/shop!3,up/shop!4"), "runs in a fork"),
    ],
)
def test_what_other_jobs_say(job, reason):
    why = ci_job.why_notes_are_hidden(job)
    assert reason in why if reason else why is None


@pytest.mark.parametrize("name", ["::error::a,b%0A ##[group]`@bob`.py", "a\n::error::b<img>.py"])
def test_text_and_file_names_do_nothing(ada, bob, name):
    ada.run("remember", HOSTILE, "--because", HOSTILE, "--at", "*.py")
    ada.sync()
    bob.sync()
    (bob.project / name).write_text("x = 1\n")
    commit(bob)
    job = on_github(bob.home, pull_request_event("private"))
    [found] = annotations(diff(bob, "github", "HEAD^!", env=job))
    assert found.place == (name, "1", "1") and found.message.startswith("100%0A::error::a ::add")
    [finding] = code_quality(diff(bob, "gitlab", "HEAD^!", env=job))
    assert finding["location"]["path"] == name and "##[error]c" in finding["description"]
    assert "% {danger_start}" in finding["description"]
    for form in (["--json"], [], ["--format", "markdown"], ["--format", "gitlab"]):
        done = bob.run("diff", "HEAD^!", *form, env=job)
        assert "add-mask" in done.stdout and annotations(done.stdout + done.stderr) == []
    failed = bob.run("diff", "--project", "##[error]x", env=job, code=1)
    assert "[error]x" in failed.stderr and annotations(failed.stderr) == []
    for comment in (diff(bob, "markdown", "HEAD^!"), (bob.home / "summary.md").read_text()):
        *_, [entry] = ([b] for b in MarkdownIt().parse(comment) if b.type == "inline")
        assert {part.type for part in entry.children} == {"text", "code_inline", "hardbreak"}
        plain = " ".join(part.content for part in entry.children if part.type == "text")
        assert "<img src=x>" in plain and not re.search(r"@bob|#12|https://|www\.", plain)
        assert not re.search(r"(?m)^\s*/", comment)


def crowded(count, text):
    def note(number):
        where = Location("a.py", number + 1, number + 1, "trigger" if number % 2 else "scope")
        fields = {"identity": NoteKey("", "ada", str(number)), "because": text, "location": where}
        fields["standing"] = True
        return Note(f"r-{number}", "decision", f"Note {number}, {text}", "Ada", 0, 0, **fields)

    return ChangeReport(Comparison([], "HEAD"), list(map(note, range(count))))


def test_each_forges_limits_hold_and_the_rest_is_counted(tmp_path):
    report = crowded(1_100, "😀" * 3_000)
    *shown, count = annotations("\n".join(github.annotations(report)))
    assert [one.message.split(",")[0] for one in shown] == [f"Note {n}" for n in range(18)]
    assert count.level == "notice" and count.message.startswith("1082 more")

    summary = tmp_path / "summary.md"
    summary.write_text("x" * 500_000)
    github.add_to_summary(report, summary)
    for text, most in ((summary.read_text(), 2**20), (change_markdown.render(report), 65_536)):
        assert most - 20_000 < len(text.encode()) <= most and "Note 0," in text
        assert f"\n{1_100 - text.count('- Decision')} more notes did not fit" in text

    *findings, count = code_quality(json.dumps(gitlab.findings(report)))
    assert len(findings) == 1_000 and count["description"].startswith("100 more")
