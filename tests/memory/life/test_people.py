"""Asking a teammate, duplicates, changes of name, adoption, and a team's whole year."""

import pytest

from tests.support.clock import DAY
from tests.support.people import CHARGE, REFUND, join, share
from tests.support.world import files_holding, history_of

CAP = "Cap retries at three"


def rename(member, name):
    member.machine.git("config", "--global", "user.name", name)


def in_review(member):
    return [(item["review"], item["text"]) for item in member("review")]


def authors(member):
    return [block["author"] for block in member("brief", "--team")["teammates"]]


def editor_that(member, expression):
    """Return the variables for an editor that changes the file with `sed`."""
    return {"VISUAL": f"sed -i.bak -e '{expression}'"}


UNCOMMENT = 's/^  # "/  "/'


def test_a_teams_year(world):
    ana, bo = join(world, "Ana"), join(world, "Bo Chen")
    bo.clock = -330 * DAY  # his last note is then over a year old at the end
    cap = ana.remember(CAP, "--at", CHARGE)
    refunds = bo.remember("Refunds go through the gateway", "--at", REFUND)
    share(ana, bo)

    cy = join(world, "Cy")
    assert sorted(authors(cy)) == ["Ana", "Bo Chen"]

    rename(ana, "Ana Silva")
    ana("edit", cap, "--because", "the gateway bans us")
    share(ana, bo, cy)
    assert authors(cy) == ["Ana Silva", "Bo Chen"]

    shop = ana.machine.project
    ana.machine.project = ana.machine.checkout("web", "git@github.com:acme/web.git")
    ana.remember("Render on the server")
    options = {"typed": "y\ny\n", "env": editor_that(ana, UNCOMMENT)}
    assert "Render on the server" in ana.machine.at_terminal("team", "edit", **options)
    ana.machine.project = shop
    share(ana, bo, cy)
    assert cy.texts("recall", "render", "--all-projects") == ["Render on the server"]

    question = cy.remember("Are refunds idempotent?", "--kind", "question", "--to", "bo")
    share(cy, bo)
    assert bo.told() == [("asked", "Cy", None)]
    bo("resolve", question, "--answer", "Yes, for a day")
    assert bo.told() == []

    ana.remember("Cap retries at five", "--supersedes", cap)
    cy.remember("Cap retries at two", "--supersedes", cap)
    share(ana, bo, cy)
    [clash] = ana("review")
    assert (clash["review"], len(clash["others"])) == ("conflict", 1)
    assert "retired" in ana.machine.at_terminal("review", typed="1")
    share(ana, bo, cy)
    assert cy("review") == []
    states = sorted(note["state"] for note in cy("recall", "cap", "retries"))
    assert states == ["open", "retired", "superseded"]

    ana.clock = cy.clock = 40 * DAY
    ana.remember("Deploy on Mondays")
    cy.remember("Log in JSON")
    share(ana, cy)
    assert ("ageing", "Refunds go through the gateway") in in_review(cy)
    assert authors(cy)[-1] == "Bo Chen"
    active = {one["name"]: one["active"] for one in cy("team", "members")}
    assert active == {"Ana Silva": True, "Cy": True, "Bo Chen": False}
    cy("adopt", "--from", "Bo")
    cy("edit", refunds, "--text", "Refunds go through the new gateway")
    share(cy, ana)
    shown = ana("show", refunds)
    assert (shown["author"], shown["owner"]) == ("Bo Chen", "Cy")
    assert shown["text"] == "Refunds go through the new gateway"
    assert ana("review") == [] and authors(ana) == ["Cy"]
    assert "example.invalid" not in "".join(
        line for line in history_of(world.remote).splitlines() if line.startswith("+")
    )


def test_a_question_waits_for_its_teammate(world, ada):
    chen, diaz = join(world, "Bo Chen"), join(world, "Bo Diaz")
    chen.remember("Use UTC")
    diaz.remember("Use tabs")
    share(chen, diaz, ada)
    ask = "remember", "Is it safe?", "--kind", "question"
    assert "Bo Chen or Bo Diaz" in ada.refused(*ask, "--to", "Bo", code=1)
    assert "Bo Chen and Bo Diaz" in ada.refused(*ask, "--to", "Zed", code=1)
    assert "private" in ada.refused(*ask, "--to", "Chen", "--private")
    assert "Bo Chen or Bo Diaz" in ada("remember", "Ask @Bo about it")["notices"][0]
    ada.remember("@Bo Chen, why three retries?", "--kind", "question")
    ada("reply", "Use UTC", "Is that so in reports?", "--to", "Diaz")
    share(ada, chen, diaz)
    assert diaz.told() == [("asked", "Ada", "Is that so in reports?")]
    started = {"hook_event_name": "SessionStart", "session_id": "s", "source": "startup"}
    started["cwd"] = str(chen.machine.project)
    assert "why three retries" in chen.machine.hook(stdin=started).stdout
    chen.clock = 60 * DAY
    chen.remember("Something else")
    assert chen.told() == [("asked", "Ada", None)]


def test_recording_shows_what_already_stands(ada, bob):
    ada.remember("The threshold stays at 4.5", "--at", CHARGE)
    ada.remember("Refunds are final", "--at", REFUND)
    ada.remember("Lower it for the demo", "--at", CHARGE, "--private")
    share(ada, bob)
    found = bob("remember", "Lower the threshold to 3.5", "--at", "billing/retry.py:5")["overlaps"]
    assert [(n["overlap"], n["text"]) for n in found] == [
        ("same-code", "The threshold stays at 4.5")
    ]
    assert bob("review") == []
    shown = bob.machine.run("remember", "refunds are always final!").stdout
    assert "Refunds are final" in shown and "daimon-ls confirm r-" in shown
    assert "--supersedes r-" in shown
    by_agent = ada("remember", "Wait longer", "--at", CHARGE, "--by", "agent")
    assert [note["text"] for note in by_agent["overlaps"]] == ["The threshold stays at 4.5"]


@pytest.mark.parametrize(("keys", "left"), [("1", 1), ("2", 1), ("c", 2)])
def test_one_key_settles_a_duplicate(ada, bob, keys, left):
    ada.remember(CAP)
    bob.clock = 5
    bob.remember("Retries are capped at 3")
    share(ada, bob)
    assert in_review(ada) == [("duplicate", "Retries are capped at 3")]
    ada.machine.at_terminal("review", typed=keys)
    share(ada, bob)
    assert bob("review") == [] and sum(m["standing"] for m in bob("team", "members")) == left


def test_the_same_rule_at_two_places_and_a_second_replacement_are_left_alone(ada, bob):
    ada.remember("Do not reorder", "--at", CHARGE)
    bob.remember("Do not reorder", "--at", REFUND)
    old = ada.remember("Cache pages and queries")
    ada.remember("Cache pages", "--supersedes", old)
    ada.remember("Leave queries alone", "--supersedes", old)
    share(ada, bob)
    assert bob("review") == []


def test_a_new_name_is_the_same_person(ada, bob):
    cap = ada.remember(CAP)
    share(ada, bob)
    bob("confirm", cap)
    rename(ada, "Ada King")
    assert "from Ada to Ada King" in ada.machine.run("brief").stderr
    assert ada.machine.run("brief").stderr == ""
    assert authors(ada) == [] and ada.texts("recall", "retries") == [CAP]
    share(ada, bob)
    assert authors(bob) == ["Ada King"]
    ada("edit", cap, "--text", "Cap retries at four")
    assert ada.machine.sync().stderr == bob.machine.sync().stderr == ""
    assert [note["text"] for note in bob.block("Ada King")] == ["Cap retries at four"]
    bob("retire", cap, "--because", "the gateway is gone")
    share(bob, ada)
    assert ("retired", "Bob", "the gateway is gone") in ada.told()
    assert ["Ada", "Ada King"] in [one["names"] for one in bob("team", "members")]


def test_nobody_takes_notes_by_claiming_a_name(ada, bob, cy):
    cap = ada.remember(CAP)
    bob.remember("Use tabs")
    share(ada, bob)
    row = '{"version": 1, "order": 5, "author": "Bob", "was": "Ada"}\n'
    (bob.machine.clone / "projects/acme/shop/authors/Bob/names.jsonl").write_text(row)
    share(bob, cy)
    rename(cy, "Ada")
    cy.remember("Use spaces")
    rename(cy, "Cy")
    share(cy, bob, ada)
    for member in (bob, cy):
        assert "only Ada can edit" in member.refused("edit", cap, "--text", "Retry for ever")


def test_another_address_is_another_person(ada, bob):
    ada.remember(CAP)
    share(ada, bob)
    rename(ada, "Eve")
    ada.machine.git("config", "--global", "user.email", "eve@example.invalid")
    ada.remember("Use tabs")
    share(ada, bob)
    assert sorted(authors(bob)) == ["Ada", "Eve"]


def test_a_common_login_is_told_before_it_shares(world, ada, bob):
    root = {"LOGNAME": "root"}
    bob.machine.git("config", "--global", "--unset", "user.name")
    first = bob("remember", CAP, env=root)
    assert first["sidecars"] == [] and "user.name" in first["notices"][0]
    assert bob("remember", "Use tabs", env=root)["sidecars"]
    problems = bob("doctor", env=root, code=None)["problems"]
    assert any("login name" in one["problem"] for one in problems)
    newcomer = world.machine("Cy")
    newcomer.git("config", "--global", "--unset", "user.name")
    assert "user.name" in newcomer.run("team", "init", world.remote, env=root).stdout


def test_adopting(ada, bob, cy):
    cap = ada.remember(CAP, "--at", CHARGE)
    share(ada, bob, cy)
    assert "is for a person" in bob.refused("adopt", cap, env={"GEMINI_CLI": "1"})
    assert "yours already" in ada.refused("adopt", cap)
    bob.change_code("return True", "return 1")
    bob("adopt", cap)
    assert bob("show", cap)["stale"] == "changed" and bob("show", cap)["confirmed_by"] == []
    cy("reply", cap, "Five are allowed now")
    share(cy, bob, ada)
    assert bob.told() == [("replied", "Cy", "Five are allowed now")]
    assert ("adopted", "Bob", None) in ada.told()
    bob("edit", cap, "--because", "the gateway bans us")
    bob("edit", cap, "--text", "Cap retries at five")
    share(bob, cy)
    [note] = cy.block("Bob")
    assert (note["text"], note["because"]) == ("Cap retries at five", "the gateway bans us")
    assert note["replies"] == 1 and cy.block("Ada") == []
    bob("edit", cap, "--undo")
    assert bob("show", cap)["text"] == CAP
    bob("adopt", cap, "--undo")
    assert "only Ada can edit" in bob.refused("edit", cap, "--text", "Retry for ever")


def test_a_leavers_note_waits_until_it_is_confirmed_or_retired(ada, bob):
    kept, dropped = bob.remember(CAP), bob.remember("Use tabs")
    share(bob, ada)
    ada.clock = 800 * DAY
    assert sorted(in_review(ada)) == [("ageing", CAP), ("ageing", "Use tabs")]
    ada("confirm", kept)
    ada("retire", dropped, "--because", "we use spaces")
    assert ada("review") == []
    ada("retire", dropped, "--undo")
    assert in_review(ada) == [("ageing", "Use tabs")]


def test_team_edit_never_commits_a_mistake_or_loses_an_edit(world, ada, bob):
    ada.machine.project = ada.machine.checkout("web", "git@github.com:acme/web.git")
    assert "is for a person" in ada.refused("team", "edit", "--yes", stdin={})
    assert ada("team", "edit", env={"VISUAL": "true"}) == {"committed": False}
    broken = editor_that(ada, 's/^  # "/  oops "/')
    assert "not valid TOML" in ada("team", "edit", "--yes", env=broken, code=1)["error"]
    bob("team", "edit", "--yes", env=editor_that(bob, "$s/$/ # Bob was here/"))
    share(ada)
    assert "acme/web" not in history_of(world.remote)
    assert ada("team", "edit", "--yes", env=editor_that(ada, "s/oops //"))["committed"]
    share(bob)
    text = (bob.machine.clone / "daimon-team.toml").read_text()
    assert '  "git@github.com:acme/web.git",\n' in text and "Bob was here" in text


def test_a_sync_tells_of_an_uncommitted_edit(ada):
    with (ada.machine.clone / "daimon-team.toml").open("a") as file:
        file.write("# by hand\n")
    said = ada.machine.sync().stdout
    assert "not committed" in said and "up to date" not in said
    assert ada("team", "edit", "--yes", env={"VISUAL": "true"})["committed"]
    assert "up to date" in ada.machine.sync().stdout


@pytest.mark.parametrize("is_relative", [False, True])
def test_a_second_jujutsu_workspace_is_the_same_project(ada, bob, is_relative):
    ada.remember(CAP)
    first, second = ada.machine.project, ada.machine.home / "second"
    (first / ".jj/repo/store").mkdir(parents=True)
    (first / ".jj/repo/store/git_target").write_text("../../../.git")
    (second / ".jj").mkdir(parents=True)
    (second / "billing").mkdir()
    (second / ".jj/repo").write_text("../../shop/.jj/repo" if is_relative else f"{first}/.jj/repo")
    ada.machine.project = second / "billing"
    assert ada.texts("recall", "retries") == [CAP]
    ada.remember("Use tabs")
    share(ada, bob)
    assert bob.texts("recall", "tabs") == ["Use tabs"]


def test_search_folds_letters_that_have_no_decomposition(ada):
    ada.remember("ışık Kjøp Łódź đường Æble")
    for word in ("isik", "IŞIK", "kjop", "KJØP", "lodz", "duong", "aeble", "ÆBLE"):
        [note] = ada("recall", word)
        assert not note["corrected"], word


@pytest.mark.parametrize("who", ["author", "adopter"])
def test_a_note_that_its_adopter_edited_can_be_forgotten(world, who):
    author, adopter = join(world, "Ada"), join(world, "Bob")
    cap = author.remember("Hooli owns the ledger")
    share(author, adopter)
    adopter("adopt", cap)
    adopter("edit", cap, "--text", "Globex owns the ledger")
    share(adopter, author)
    (author if who == "author" else adopter)("forget", cap, "--yes")
    share(author, adopter, author)
    assert author("recall", "ledger") == adopter("recall", "ledger") == []
    for text in ("Hooli", "Globex"):
        assert not files_holding(text, author.machine.team_dir, adopter.machine.team_dir)
