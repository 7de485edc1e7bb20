"""`export`, as people run it."""

import json
import os
import re

import pytest
from markdown_it import MarkdownIt

from tests.support.people import CHARGE, TEAM_OFF, join, share
from tests.support.world import BIN, World, checkpoint

FORMATS = ("markdown", "html", "json")
CODE = "https://github.com/acme/shop/blob/HEAD/billing"
HOSTILE = (
    "</script><!-- <img src=x> ![x](https://example.com/x.png) [y](javascript:alert(1)) @nobody"
    " #12 %0A ##[error]\n::error::boom\n/close\n\n# Title"
)


@pytest.fixture(scope="module")
def decided(tmp_path_factory):
    """A team with one note of each sort. No test may change it."""
    world = World(tmp_path_factory.mktemp("export"))
    ada, bob = join(world, "Ada"), join(world, "Bob")
    first = ada.remember("Retry for ever")
    second = ada.remember("Cap retries at five", "--supersedes", first)
    third = ada.remember(
        "Cap retries at three",
        "--because",
        "the bank bans us",
        "--at",
        CHARGE,
        "--supersedes",
        second,
    )
    asked = ada.remember("Are refunds manual?", "--kind", "question", "--at", "billing/")
    ada.remember("Store times in UTC", "--at", ".")
    ada.remember(HOSTILE, "--because", HOSTILE)
    ada("retire", ada.remember("SECRET retired"))
    ada("forget", ada.remember("SECRET forgotten"), "--yes")
    ada.remember("SECRET private", "--private")
    ada.remember("SECRET unshared", env=TEAM_OFF)
    ada.agent_writes(decisions=["SECRET working"])
    share(ada, bob)
    bob("reply", third, "Agreed, after the outage")
    bob("reply", third, "SECRET of an agent", env={"AI_AGENT": "1"})
    bob("confirm", third)
    bob("resolve", asked, "--answer", "Yes, by support")
    share(bob, ada)
    return ada.machine, bob.machine


@pytest.fixture
def pair(world):
    ada, bob = join(world, "Ada"), join(world, "Bob")
    share(ada, bob)
    return ada, bob


def by_text(machine, *args, **options):
    return {note["text"]: note for note in machine.json("export", *args, **options)["notes"]}


def test_the_log_has_reasons_authors_dates_replies_and_what_was_replaced(decided):
    done = decided[0].run("export")
    log = re.sub(r" \(`r-\w+`\)", "", re.sub(r"\d{4}-\d\d-\d\d", "DAY", done.stdout))
    assert re.findall("(?m)^#.*", log) == [
        "# Decision log: acme/shop",
        "## The whole repository",
        "## billing/",
        "## Not tied to code",
    ]
    assert (
        f"""- **Decision:** Cap retries at three
  - Because: the bank bans us
  - By Ada, DAY; confirmed by Bob
  - On [`billing/retry.py:4-8`]({CODE}/retry.py#L4-L8)
  - Replaces a note from Ada, DAY: Cap retries at five
  - Replaces a note from Ada, DAY: Retry for ever
  - Reply from Bob, DAY: Agreed, after the outage
"""
        in log
    )
    assert "Yes, by support\n  - In answer to Ada, DAY: Are refunds manual?\n" in log
    assert done.stderr == "Exported 4 notes. A later `daimon-ls forget` cannot reach this copy.\n"


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("reach", [(), ("--all-projects",)])
def test_nothing_else_leaves_and_no_line_is_a_command(decided, form, reach):
    text = decided[0].run("export", "--format", form, *reach).stdout
    assert "Cap retries at three" in text
    assert "SECRET" not in text and decided[0].home.name not in text
    assert not re.search(r"(?m)^\s*(::|/close)|##\[", text)


def test_hostile_text_stays_text(decided):
    assert by_text(decided[0])[HOSTILE]["because"] == HOSTILE
    html = MarkdownIt().render(decided[0].run("export").stdout)
    assert set(re.findall(r"<(\w+)", html)) == {
        *["h1", "h2", "p", "ul", "li", "strong", "code", "a", "br"]
    }
    assert all(link.startswith(CODE) for link in re.findall('href="(.*?)"', html))
    assert html.count("<h1>") == 1 and html.count("<code>@nobody</code>") == 2


def test_somebody_with_no_checkout_gets_the_same_notes(decided):
    ada, bob = decided
    assert by_text(bob, "--all-projects", cwd=bob.home) == by_text(ada)
    assert "--all-projects" in bob.run("export", cwd=bob.home, code=1).stderr


def test_the_format_follows_the_extension_and_an_export_replaces_an_export(decided, tmp_path):
    for name, start in (("a.md", "<!--"), ("a.HTML", "<!doctype"), ("a.json", "{"), ("a", "<!--")):
        path = tmp_path / name
        assert decided[0].run("export", "--output", path).stdout == ""
        assert path.read_text().startswith(start)
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
        path.chmod(0o644)
        decided[0].run("export", "--output", path, "--format", "json")
        assert len(json.loads(path.read_text())["notes"]) == 4
        assert path.stat().st_mode & 0o777 == 0o644


def test_nothing_but_an_export_is_overwritten(decided, tmp_path):
    decided[0].run("export", "--output", tmp_path / "ours.md")
    (tmp_path / "theirs.md").write_text("My notes on <!-- daimon-ls export -->")
    (tmp_path / "empty.md").touch()
    (tmp_path / "folder").mkdir()
    (tmp_path / "link.md").symlink_to("ours.md")
    (tmp_path / "dangling.md").symlink_to("nothing.md")
    os.mkfifo(tmp_path / "pipe")
    before = {path: path.lstat().st_mtime_ns for path in tmp_path.iterdir()}
    for path in before.keys() - {tmp_path / "ours.md"}:
        assert "is left as it is" in decided[0].run("export", "--output", path, code=2).stderr
    missing = decided[0].run("export", "--output", tmp_path / "no" / "a.md", code=1)
    assert "there is no folder" in missing.stderr
    for name in ("new", "folder", "ours.md"):
        slashed = decided[0].run("export", "--output", f"{tmp_path / name}/", code=2)
        assert "names a folder" in slashed.stderr
    assert {path: path.lstat().st_mtime_ns for path in tmp_path.iterdir()} == before


def test_a_write_that_fails_halfway_keeps_the_earlier_export(pair, tmp_path):
    ada, _ = pair
    (folder := tmp_path / "out").mkdir()
    for number in range(40):  # a page far larger than any file of the index
        note = {"text": f"{number} " + "<" * 3000, "remembered": True}
        ada.machine.plant("Cy", checkpoint(f"s{number}", decisions=[note]))
    ada.machine.run("export", "--output", path := folder / "a.md")
    before = path.read_bytes()
    limited = 'ulimit -f 1200; exec "$0" export --format html --output "$1"'
    done = ada.machine.call("sh", "-c", limited, BIN / "daimon-ls", path, code=1)
    assert f"{path}: File too large" in done.stderr
    assert list(folder.iterdir()) == [path] and path.read_bytes() == before


def test_a_place_follows_the_code_in_a_checkout(pair):
    ada, bob = pair
    ada.remember("Cap retries at three", "--at", CHARGE)
    ada.remember("`refund_order` is never retried")
    share(ada, bob)
    bob.change_code("MAX_ATTEMPTS = 3\n", "import gateway\nMAX_ATTEMPTS = 3\n")
    links = sorted(note["places"][0]["url"] for note in by_text(bob.machine).values())
    assert links == [f"{CODE}/retry.py#L12-L13", f"{CODE}/retry.py#L5-L9"]


def test_each_project_keeps_its_own_notes_links_and_retirements(pair):
    ada, bob = pair
    origin = "git@gitlab.com:acme/site.git"
    site = ada.machine.checkout("site", origin)
    scope = ada.machine.clone / "daimon-team.toml"
    scope.write_text(f'[scope]\nrepos = ["git@github.com:acme/shop.git", "{origin}"]\n')
    ada.machine.git("commit", "-qam", "Add the site", cwd=ada.machine.clone)
    ada.remember("Store times in UTC", "--at", "billing/", "--project", site)
    ada("resolve", ada.remember("Store times in UTC", "--at", "billing/"))
    ada.remember("Log in English", "--for", "*")
    share(ada, bob)
    notes = bob.machine.json("export", "--all-projects", cwd=bob.machine.home)["notes"]
    assert [(n["project"], n["text"], [p["url"] for p in n["places"]]) for n in notes] == [
        ("acme/shop", "Log in English", []),
        ("acme/site", "Store times in UTC", ["https://gitlab.com/acme/site/-/blob/HEAD/billing"]),
    ]
    assert by_text(bob.machine).keys() == {"Log in English"}
    assert len(by_text(ada.machine, cwd=site)) == 2


@pytest.mark.parametrize("name", ["broken.json", "tombstones.jsonl", "resolutions.jsonl"])
def test_a_file_that_cannot_be_read_is_told_of_in_the_export_too(pair, name):
    ada, bob = pair
    ada.remember("Cap retries at three")
    share(ada, bob)
    (bob.machine.clone / "projects/acme/shop/authors/Ada" / name).write_text("garbage\n")
    done = bob.machine.run("export")
    assert name in done.stderr and "Some notes may be missing" in done.stdout
    assert name not in done.stdout


def test_a_damaged_local_ledger_stops_the_export(pair):
    ada, _ = pair
    ada("retire", ada.remember("Cap retries at three"))
    [ledger] = ada.machine.store.glob("*/events.jsonl")
    ledger.write_text("garbage\n" + ledger.read_text())
    done = ada.machine.run("export", code=1)
    assert done.stdout == "" and "ledger repair events" in done.stderr
    (folder := ada.machine.clone / "projects/acme/shop/authors/Cy").mkdir(parents=True)
    (folder / "tombstones.jsonl").write_text("garbage\n")
    assert "Cy" in ada.machine.run("export", code=1).stderr
    public = ada.machine.run("export", env={"CI": "true"}, code=1).stderr
    assert "a ledger is damaged" in public and "Cy" not in public


def test_a_queued_note_is_left_out_and_its_author_is_told(pair):
    pair[0].remember("Cap retries at three")
    done = pair[0].machine.run("export")
    assert "retries" not in done.stdout and "daimon-ls team sync" in done.stderr


def test_no_team(world):
    done = world.machine("Ada").run("export", code=1)
    assert done.stdout == "" and "you have not joined a team" in done.stderr


@pytest.mark.parametrize("form", FORMATS)
def test_a_ci_job_gets_team_notes_only_in_a_private_repository(decided, form, tmp_path):
    path = tmp_path / "export"
    for visibility in ("private", "public", "internal", ""):
        job = {"GITLAB_CI": "true", "CI_PROJECT_VISIBILITY": visibility}
        done = decided[1].run("export", "--format", form, env=job)
        decided[1].run("export", "--format", form, "--all-projects", "--output", path, env=job)
        for text in (done.stdout, done.stderr + path.read_text()):
            assert ("retries" in text or "Ada" in text) == (visibility == "private")
            assert ("4 team notes" in text) == (visibility != "private")


def add_record(machine, name, text):
    path = machine.project / "docs" / "adr" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    machine.git("add", ".")


def record(title, status, decision):
    return f"# {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n"


def test_standing_records_come_with_replies_except_in_a_public_job(pair):
    ada, bob = pair
    later = "Superseded by [2](0002-cap.md)"
    add_record(ada.machine, "0001-retry.md", record("Retry", later, "We retry for ever."))
    add_record(ada.machine, "0002-cap.md", record("Cap", "Accepted", "`charge_card` tries thrice."))
    add_record(ada.machine, "0003-idea.md", record("Idea", "Proposed", "We might queue."))
    [found] = by_text(ada.machine).values()
    ada("reply", found["item_id"], "Still true")
    share(ada, bob)
    ada("reply", found["item_id"], "Unshared", env=TEAM_OFF)
    [found] = by_text(ada.machine).values()
    assert [old["text"] for old in found["replaced"]] == ["Retry: We retry for ever."]
    assert [reply["text"] for reply in found["replies"]] == ["Still true"]
    assert [place["path"] for place in found["places"]] == [
        "billing/retry.py",
        "docs/adr/0002-cap.md",
    ]
    public = ada.machine.run("export", env={"CI": "true"}).stdout
    assert "tries thrice" in public and "Still true" not in public


def test_without_a_team_the_records_are_still_exported(world):
    add_record(ada := world.machine("Ada"), "0001-cap.md", record("Cap", "Accepted", "Try thrice."))
    done = ada.run("export")
    assert "Try thrice." in done.stdout and "you have not joined a team" in done.stderr
