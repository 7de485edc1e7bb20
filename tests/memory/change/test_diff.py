"""`diff`, and the hook for pre-commit, on real history."""

import shutil
from pathlib import Path

from tests.support.changes import CAP, FILE, REFUND, edit, listed
from tests.support.world import BIN, RETRY_PY, checkpoint

ROOT = Path(__file__).parents[3]


def test_it_lists_what_a_change_touches_and_folds_working_notes(ada, bob):
    bob.plant("Cy", checkpoint(decisions=[f"charge_card idea {n}" for n in range(5)]))
    assert "no notes" in bob.run("diff", "--check").stdout
    edit(bob, "(order, attempt)", "(\n            order,\n            attempt,\n        )")
    edit(bob, "MAX_ATTEMPTS = 3", "import os\n\nMAX_ATTEMPTS = 3")
    assert listed(bob, "--check") == []
    edit(bob, "return False", "raise Declined")
    shown = bob.run("diff", "--check", code=3).stdout
    assert all(text in shown for text in (CAP, "bans us", "Ada Lovelace", "5 working notes"))
    assert "idea" not in shown and REFUND not in shown
    assert "idea 4" in bob.run("diff", "--all").stdout
    assert listed(bob)[0] == CAP and len(listed(bob, "retry.py", cwd=bob.project / "billing")) == 6
    assert listed(bob, "--staged") == []
    bob.git("add", ".")
    (bob.project / FILE).write_text(RETRY_PY)
    assert listed(bob, "--staged")[0] == CAP and listed(bob) == []
    edit(ada, "return False", "raise Declined")
    assert listed(ada, "--check") == [CAP]  # her own


def test_a_note_confirmed_on_the_new_code_is_listed_and_not_stale(bob):
    edit(bob, "return False", "raise Declined")
    bob.at_terminal("confirm", CAP)
    assert [(note["text"], note["stale"]) for note in bob.json("diff")] == [(CAP, None)]


def test_deleted_moved_and_renamed_code(bob):
    refund = RETRY_PY[RETRY_PY.index("def refund_order") :]
    edit(bob, refund, "")
    (bob.project / "refunds.py").write_text(refund)
    assert listed(bob) == [REFUND]  # the new file is not yet tracked
    bob.git("add", ".")
    assert listed(bob) == [REFUND]
    bob.git("reset", "-q", "--hard")
    bob.git("mv", FILE, "billing/cobro ñ.py")
    assert listed(bob) == []
    edit(bob, "return False", "return None", "billing/cobro ñ.py")
    assert listed(bob) == [CAP]
    bob.git("reset", "-q", "--hard")
    (bob.project / FILE).unlink()
    assert listed(bob) == [CAP, REFUND]


def test_a_branch_that_is_not_checked_out_and_its_merge(bob):
    bob.git("switch", "-qc", "topic")
    edit(bob, "order.payment_id", "order.id")
    bob.git("commit", "-qam", "Refund by id")
    bob.git("switch", "-q", "main")
    edit(bob, "return True", "return attempt")
    bob.git("commit", "-qam", "Say which")
    assert listed(bob, "main...topic") == listed(bob, "topic^!") == [REFUND]
    assert listed(bob, "main", "topic") == [REFUND, CAP]  # a stale one comes last
    bob.git("merge", "-q", "--no-commit", "topic")
    assert listed(bob) == listed(bob, "--staged") == []  # that was committed on its branch
    edit(bob, "return False", "return None")
    assert listed(bob) == [CAP]
    bob.git("commit", "-qam", "Merge")
    assert listed(bob, "HEAD^!") == [CAP] and listed(bob, "HEAD^", "HEAD") == [REFUND, CAP]
    bob.git("mv", FILE, "pay.py")
    bob.git("commit", "-qm", "Move")
    assert listed(bob, "topic^!") == [REFUND]
    assert listed(bob, bob.git("rev-list", "--max-parents=0", "HEAD") + "^!") == []


def test_no_commit_no_repository_and_bad_revisions(world):
    ada = world.machine("Ada")
    ada.run("remember", REFUND)
    assert "nowhere" in ada.run("diff", "nowhere", code=1).stderr
    assert "unrecognized" in ada.run("diff", "--output=x", code=2).stderr
    assert listed(ada, "--", "--output=x") == [] and not (ada.project / "x").exists()
    shutil.rmtree(ada.project / ".git")
    assert "not in a git repository" in ada.run("diff", code=1).stderr
    ada.git("init", "-q")
    ada.git("add", ".")
    assert listed(ada) == listed(ada, "--staged", "--check") == []


def test_the_real_pre_commit(world, bob):
    ours = world.root / "daimon-ls"
    ours.mkdir()
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", ours)
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Hooks"]):
        bob.git(*step, cwd=ours)
    revision = bob.git("rev-parse", "HEAD", cwd=ours)

    def commit(args, path, code):
        config = f"repos: [{{repo: {ours}, rev: '{revision}', hooks: [{{id: daimon-ls-diff, args: {args}}}]}}]"  # noqa: E501
        (bob.project / ".pre-commit-config.yaml").write_text(config)
        bob.git("add", ".pre-commit-config.yaml")
        edit(bob, "return False", "return False or None")
        return bob.call("git", "commit", "-am", "Change", env={"PATH": path}, code=code).stderr

    bob.call(BIN / "pre-commit", "install")
    with_ours, without = f"{BIN}:{bob.env['PATH']}", str(Path(shutil.which("git")).parent)
    assert CAP in commit("[]", with_ours, code=0)
    assert CAP in commit("[--check]", with_ours, code=1)
    assert "ambiguous" in commit("[--check, nowhere]", with_ours, code=1)
    assert "Passed" in commit("[nowhere]", with_ours, code=0)
    assert "Passed" in commit("[--check]", without, code=0)
