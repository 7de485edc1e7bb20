"""Notes on files, folders, patterns and other projects, and their triggers."""

import json
import os

from tests.support.agent import call_tool
from tests.support.changes import FILE, commit, edit
from tests.support.people import TEAM_OFF, Member, share
from tests.support.world import ORIGIN, checkpoint, files_holding

RULE = "Log, and never print"


def write(member, path, text="x = 1\n"):
    file = member.machine.project / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def scope(member, item_id):
    return member("show", item_id)["applies_to"]


def triggered(member, *args):
    places = (note["location"] for note in member("diff", *args))
    return [(where["path"], where["start"]) for where in places if where["via"] == "trigger"]


def test_each_form_of_place_and_the_narrowest_first(ada):
    write(ada, "pages/[id].py")
    write(ada, "pages/i.py")
    forms = {"repository": ".", "folder": ".\\billing", "pattern": "billing/r*.py", "file": FILE}
    for text, at in (forms | {"odd": "pages/[id].py", "lines": f"{FILE}:refund_order"}).items():
        ada.remember(text, "--at", at)
    notes = ada("notes", FILE)
    assert [note["text"] for note in notes] == ["file", "pattern", "folder", "lines"]
    assert [note["location"]["start"] for note in notes] == [1, 1, 1, 11]
    assert notes[2]["applies_to"] == {"paths": ["billing/"], "when": [], "projects": None}
    assert (ada.texts("notes", "pages/[id].py"), ada("notes", "pages/i.py")) == (["odd"], [])
    options = {"cwd": ada.machine.project / "billing"}
    done = ada.machine.run("remember", "Below", "--at", "*.go", **options)
    assert "billing/**/*.go matches no file yet" in done.stderr
    assert ada("review") == []


def test_bad_input_writes_nothing(ada):
    write(ada, "two.py", "class A:\n    def run(s): ...\nclass B:\n    def run(s): ...\n")
    for args, advice in {
        ("--at", "../"): "outside the project",
        ("--at", "../*.py"): "outside the project",
        ("--at", "nowhere/"): "the project has no",
        ("--at", f"{FILE}:nothing"): "defines no",
        ("--at", "two.py:run"): "two.py:A.run, two.py:B.run",
        ("--at", "*a*a*a*a*b"): "at most 3",
        ("--when", " "): "cannot be empty",
        ("--when", "x" * 201): "200 characters",
        ("--for", "acm"): "acme/shop",
    }.items():
        assert advice in ada.refused("remember", RULE, *args, code=1)
    assert "quotes" in ada.machine.run("remember", RULE, "--at", "two.py", FILE, code=2).stderr


def test_a_scope_follows_renames_and_is_lost_with_its_files(ada):
    ids = [ada.remember(f"On {at}", "--at", at) for at in (FILE, "billing/", "billing/*.py")]
    ada.machine.git("mv", "billing", "pay")
    commit(ada.machine)
    write(ada, "pay/new.py")
    assert (len(ada("notes", "pay/retry.py")), len(ada("notes", "pay/new.py"))) == (3, 2)
    assert ada("review") == []
    (ada.machine.project / "pay/new.py").rename(ada.machine.project / "new.py")
    ada.machine.git("rm", "-rq", "pay")
    assert {n["item_id"]: n["stale"] for n in ada("review")} == dict.fromkeys(ids, "lost")
    ada("confirm", *ids, "--at", "new.py")
    assert ada("review") == [] and len(ada("notes", "new.py")) == 3


def test_a_trigger_shows_only_on_added_lines_and_never_fails_the_check(ada, bob):
    write(bob, "billing/old.py", "a = 1\nprint(a)\nb = 2\nprint(b)\n")
    commit(bob.machine)
    rule = ada.remember(RULE, "--at", "billing", "--when", "print(")
    share(ada, bob)
    assert bob("show", rule)["matching_lines"] == 2
    write(bob, "billing/old.py", "a = 1\nif a:\n    print(a)\n")
    write(bob, "billing/moved.py", "print(b)\n")
    write(bob, "tools.py", "print(1)\n")
    assert [note["location"]["via"] for note in bob("diff", "--check")] == ["scope"]
    commit(bob.machine)
    bob.machine.git("mv", "billing/old.py", "billing/renamed.py")
    assert triggered(bob) == []
    write(bob, "billing/moved.py", "print(b)\nc = 3\nprint(b)\n")
    write(bob, "billing/new.py", "print(9)\n")
    assert triggered(bob, "--check") == [("billing/moved.py", 3), ("billing/new.py", 1)]


def test_edits_and_replacements_keep_what_is_not_given(ada):
    rule = ada.remember(RULE, "--at", "billing", "--when", "print(")
    ada("edit", rule, "--text", "Never print")
    ada("edit", rule, "--when", "pprint(")
    assert scope(ada, rule) == {"paths": ["billing/"], "when": ["pprint("], "projects": None}
    ada("edit", rule, "--undo")
    ada.agent_writes(decisions=[{"text": "Never print", "at": FILE}])
    new = ada.remember("Use the logger", "--supersedes", rule)
    assert scope(ada, new) == {"paths": ["billing/"], "when": ["print("], "projects": None}
    ada("edit", new, "--at", f"{FILE}:4-5", "--no-when")
    assert scope(ada, new) is None


def test_a_held_back_scope_is_not_published(ada, bob):
    rule = ada.remember(RULE, "--at", "billing")
    ada("edit", rule, "--when", "unannounced_product", env=TEAM_OFF)
    ada.remember("Something else")
    ada("edit", rule, "--at", FILE)
    ada.remember(RULE, "--when", "print(")
    assert scope(ada, rule)["when"] == ["print(", "unannounced_product"]
    new = ada.remember("Use the logger", "--supersedes", rule)
    ada.remember("This carries the replacement")
    assert scope(ada, new)["when"] == ["print(", "unannounced_product"]
    assert not files_holding("unannounced_product", ada.machine.team_dir)
    ada("edit", new, "--at", FILE, "--when", "print(", "--when", "unannounced_product")
    share(ada, bob)
    assert scope(bob, new) == scope(ada, new)


def test_a_replacement_shares_no_path_or_project_that_was_held_back(ada, bob):
    rule = ada.remember(RULE, "--at", "billing")
    ada("edit", rule, "--at", "clients/globex/**", "--for", "*", env=TEAM_OFF)
    new = ada.remember("Use the logger", "--supersedes", rule, "--when", "print(")
    share(ada, bob)
    assert scope(bob, new) == {"paths": ["billing/"], "when": ["print("], "projects": None}
    assert scope(ada, new)["paths"] == ["clients/globex/**"]
    assert not files_holding("globex", ada.machine.team_dir)


def test_triggers_are_redacted_and_forgotten(ada, bob):
    token, name = "ghp_" + "a1B2" * 9, "the unannounced product name"
    first = ada.remember("No such token", "--when", token)
    second = ada.remember("Not that word", "--when", name, "--when", "print(")
    third = ada.remember("Nor this one", "--when", "another_hidden_word")
    share(ada, bob)
    assert token not in str(scope(bob, first))
    ada("forget", ada.remember(name), "--yes")
    ada("forget", third, "--yes")
    share(ada, bob)
    assert scope(bob, second)["when"] == ["print("]
    for text in (token, name, "another_hidden_word"):
        assert not files_holding(text, ada.machine.home, bob.machine.home)


def test_a_teammates_note_past_the_limits_is_skipped_and_named(ada):
    slow = {"text": "Slow", "id": "r-0123456789ab", "applies_to": {"paths": ["*a" * 30]}}
    ada.machine.plant("Cy", checkpoint(decisions=[slow, "Slow is fine"]))
    assert ada.texts("recall", "slow") == ["Slow is fine"]
    assert "r-0123456789ab is skipped" in str(ada("team", "status", code=None))


def test_a_note_for_other_projects(world, ada):
    web, apart = (ORIGIN.replace("acme/shop", name) for name in ("acme/web", "acme/apart"))
    config = ada.machine.clone / "daimon-team.toml"
    config.write_text(f"[scope]\nrepos = {json.dumps([ORIGIN, web])}\n")
    ada.machine.git("commit", "-qam", "Add a project", cwd=ada.machine.clone)
    rule = ada.remember(RULE, "--at", "billing", "--when", "print(", "--for", "acme")
    ada.remember("Only the shop prints receipts", "--at", "billing")
    share(ada)
    bob, cy = Member(world.machine("Bob", web)), Member(world.machine("Cy", apart))
    for member in (bob, cy):
        member("team", "init", world.remote)
    [note] = bob("notes", FILE)
    assert (note["item_id"], note["from_project"]) == (rule, "acme/shop")
    assert bob.texts("recall", "print") == [RULE] and cy("recall", "print") == []
    assert [one["text"] for one in bob("brief", "--team")["from_other_projects"]] == [RULE]
    bob("reply", rule, "Agreed")
    bob("confirm", rule)
    share(bob, ada)
    shown = ada("show", rule)
    assert (shown["replies"], shown["confirmed_by"]) == (1, ["Bob"])
    ada("edit", rule, "--for", "acme/shop")
    share(ada, bob)
    assert bob("notes", FILE) == []
    ada("edit", rule, "--for", "acme/web")
    share(ada, bob)
    assert "acme/shop" in bob.refused("remember", "Print freely", "--supersedes", rule, code=1)
    ada("edit", rule, "--for", "*")
    share(ada, bob)
    bob("retire", rule, "--because", "we print again")
    share(bob, ada)
    assert ada("show", rule)["state"] == "retired" and bob("notes", FILE) == []


def test_an_agent_gets_each_once_and_again_for_a_trigger(ada):
    machine = ada.machine
    ada.remember("Money is in cents", "--at", ".")
    ada.remember(RULE, "--at", "billing", "--when", "print(")
    ada.remember("Cap retries", "--at", f"{FILE}:charge_card")

    def told(session, event, **more):
        payload = {"session_id": session, "cwd": str(machine.project), "hook_event_name": event}
        return machine.hook(stdin=json.dumps(payload | more)).stdout

    def after(tool, **given):
        given["file_path"] = str(machine.project / FILE)
        return told("one", "PostToolUse", tool_name=tool, tool_input=given)

    read = after("Read")
    assert read.index("Cap retries") < read.index(RULE) and "cents" not in read
    assert RULE not in after("Read", offset=2)
    old, new = "    return False", "    print(order)\n    return False"
    edit(machine, old, new)
    assert "holds its trigger" in after("Edit", old_string=old, new_string=new)
    for number in range(16):
        ada.remember(f"A newer decision of a good length, number {number}")
    assert "Money is in cents" in told("two", "SessionStart", source="startup")


def test_an_agents_tools(ada):
    call_tool(ada.machine, "remember", text=RULE, at="billing/", when="print(")
    assert ada("recall", "print")[0]["applies_to"]["when"] == ["print("]
    assert RULE in call_tool(ada.machine, "notes_for_file", path=FILE, start_line=5)


def test_a_file_that_was_only_saved_again_is_no_change(ada):
    ada.remember(RULE, "--at", "billing")
    os.utime(ada.machine.project / FILE, (1, 1))
    assert ada("diff") == []


def test_a_note_for_every_project_stays_in_its_team(world, ada):
    ada.remember(RULE, "--when", "print(", "--for", "*")
    share(ada)
    elsewhere = ada.machine.checkout("client", ORIGIN.replace("acme/shop", "client/app"))
    ada.machine.run("team", "init", world.bare("client-team"), cwd=elsewhere)
    ada.machine.run("remember", "The client prints receipts", cwd=elsewhere)
    assert ada.machine.recall("print", cwd=elsewhere) == ["The client prints receipts"]
    assert ada.machine.json("brief", "--team", cwd=elsewhere)["from_other_projects"] == []
