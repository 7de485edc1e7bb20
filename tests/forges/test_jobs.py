"""The GitHub Action and the GitLab example, with the team's repository behind a real sshd."""

import subprocess
from types import SimpleNamespace

import pytest
import yaml

from tests.forges import runners
from tests.support.changes import CAP, FILE, commit, edit
from tests.support.forges import code_quality, pull_request_event, repository
from tests.support.releases import ROOT
from tests.support.world import files_holding
from tests.transports import servers

MERGED = "refs/pull/1/merge"
ON_MAIN = "A second refund returns the first receipt"


@pytest.fixture
def shop(world, ada):
    """A pull request that touches one note, while its target has moved and touched another."""
    ada.run("remember", CAP, "--because", "the gateway bans us", "--at", f"{FILE}:4-8")
    ada.run("remember", ON_MAIN, "--at", f"{FILE}:11-12")
    ada.sync()
    ada.git("checkout", "-qb", "change")
    edit(ada, "return False", "return None")
    for name in ("venv", "pip", "daimon_ls", "json", "sitecustomize"):
        (ada.project / f"{name}.py").write_text("raise SystemExit('the pull request ran')\n")
    commit(ada)
    ada.git("commit", "-qm", "More", "--allow-empty")
    ada.git("checkout", "-q", "main")
    edit(ada, "MAX_ATTEMPTS = 3", "import gateway\n\nMAX_ATTEMPTS = 3")
    edit(ada, "payment_id", "id")
    commit(ada)
    for step in ("checkout -q --detach", "merge -q --no-edit change", f"update-ref {MERGED} HEAD"):
        ada.git(*step.split())
    ada.git("checkout", "-q", "change")
    ada.git("config", "uploadpack.allowFilter", "true")
    base, head = ada.git("rev-parse", "main", "change").split()
    runner = runners.Runner(world.root, ada.project)
    with servers.sshd(world.root / "sshd") as sshd:
        team, hosts = sshd.url(world.remote), sshd.known_hosts.read_text()
        key = sshd.authorized_key("deploy").read_text().strip()  # as a forge stores a secret
        access = {"team": team, "key": key, "known_hosts": hosts}

        def github(visibility="private", source=None, event=None, ref=MERGED, **inputs):
            event = pull_request_event(visibility, base, head, source) if event is None else event
            return runner.github(event, ref, **access | inputs)

        def gitlab(visibility="private", **variables):
            job = {"DAIMON_LS_TEAM_KEY": key, "DAIMON_LS_KNOWN_HOSTS": hosts, "CI_COMMIT_SHA": head}
            job["CI_MERGE_REQUEST_DIFF_BASE_SHA"] = ada.git("merge-base", base, head)
            return runner.gitlab("change", team, visibility, **job | variables)

        yield SimpleNamespace(github=github, gitlab=gitlab, runner=runner, sshd=sshd, key=key)


def places(job):
    return [(one.level, *one.place) for one in job.annotations if one.place[0]]


def test_the_example_workflow_passes_actionlint_and_fits_the_action(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    (tmp_path / "action.yml").write_text((ROOT / "action.yml").read_text())
    (folder := tmp_path / ".github" / "workflows").mkdir(parents=True)
    example = runners.WORKFLOW.read_text()
    (folder / "published.yml").write_text(example)
    # It checks the inputs only of an action that it can read.
    (folder / "local.yml").write_text(example.replace("OWNER/daimon-ls@COMMIT", "./"))
    # And it checks expressions and scripts only in a workflow.
    inputs = {name: {"type": "string"} for name in runners.ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": runners.ACTION["runs"]["steps"]}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"notes": job}}
    (folder / "steps.yml").write_text(yaml.safe_dump(steps))
    done = subprocess.run(["actionlint"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


def test_the_guide_shows_the_examples_that_are_tested():
    guide = (ROOT / "docs" / "guides" / "pull-requests.md").read_text()
    assert runners.WORKFLOW.read_text() in guide and runners.GITLAB_EXAMPLE.read_text() in guide


def test_the_action_installs_itself_and_annotates_a_shallow_clone(world, ada, shop):
    refs = ada.git("ls-remote", world.remote)
    job = shop.github(installs=True, path="checkouts/shop")
    assert (job.code, places(job)) == (0, [("warning", FILE, "8", "8")]), job.log
    assert CAP in job.log and CAP in job.report and ON_MAIN not in job.text
    assert ada.git("ls-remote", world.remote) == refs  # though this key could push
    assert not ada.git("status", "--porcelain", cwd=shop.runner.workspace / "checkouts/shop")
    secret = shop.key.splitlines()[2]
    assert secret not in job.text
    for text in (secret, ON_MAIN):
        assert not files_holding(text.lower(), shop.runner.machine, shop.runner.caches)
    assert {path.name for path in shop.runner.temp.iterdir()} == {"daimon-ls", "daimon-ls-cache"}


@pytest.mark.parametrize(
    "checkout", [{"fetch": ["--depth=1", "--filter=blob:none"]}, {"fetch": [], "ref": "main"}]
)
def test_a_partial_clone_and_a_checkout_of_the_target_give_the_same(shop, checkout):
    job = shop.github(**checkout)
    assert [one.place for one in job.annotations] == [(FILE, "8", "8")], job.log


def test_only_a_private_repository_gets_the_notes(shop):
    for visibility in ("public", "internal"):
        job = shop.github(visibility, check="true")
        assert (job.code, places(job)) == (3, [])
        assert "touches 1 team note" in job.log and f"is {visibility}" in job.report
        assert CAP not in job.text and "Ada" not in job.text
    assert CAP in shop.github("internal", show_notes="internal").report
    broken = shop.github(event="{")
    assert broken.code == 0 and "event file" in broken.log and CAP not in broken.text


def test_a_public_job_names_nobody_whose_file_cannot_be_checked_out(ada, shop):
    path = f"projects/acme/secret/authors/Ada-Lovelace/{'n' * 300}.json"  # no disk can hold it
    blob = ada.git("rev-parse", "HEAD:daimon-team.toml", cwd=ada.clone)
    ada.git("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}", cwd=ada.clone)
    ada.git("commit", "-qm", "Add a long name", cwd=ada.clone)
    ada.git("push", "-q", "origin", "HEAD", cwd=ada.clone)
    job = shop.github("public")
    assert job.code == 0 and "touches 1 team note" in job.log
    assert "Ada" not in job.text and "acme/secret" not in job.text


def test_a_check_passes_once_the_note_is_confirmed(ada, shop):
    job = shop.github(check="true")
    assert (job.code, places(job)) == (3, [("error", FILE, "8", "8")])
    ada.at_terminal("confirm", CAP)
    ada.sync()
    assert shop.github(check="true").code == 0
    assert shop.github(check="yes").code == 2


def test_a_fork_gets_documents_and_cannot_use_the_cache(ada, shop):
    pushed = shop.github(event={"repository": repository("private")}, ref="main")
    assert pushed.code == 0 and "nothing was compared" in pushed.log
    [cache] = shop.runner.caches.iterdir()

    def restore(checkout):
        (checkout / "billing" / "AGENTS.md").write_text("# Money\n\nAmounts are whole cents.\n")
        ada.git("add", ".", cwd=checkout)
        subprocess.run(["cp", "-r", cache, shop.runner.temp / "daimon-ls-cache"], check=True)

    fork = repository("private", "eve/shop", fork=True)
    job = shop.github(source=fork, key="", check="true", then=restore)
    assert job.code == 0 and "has no key" in job.log and CAP not in job.text
    assert places(job) == [("notice", FILE, "1", "1")] and "whole cents" in job.report
    (shop.sshd.folder / "authorized").write_text("")
    revoked = shop.github()
    assert revoked.code == 0 and "were not read" in revoked.log and CAP not in revoked.text


def test_a_cache_is_brought_up_to_date_or_replaced(world, ada, shop):
    def caches():
        return sorted(shop.runner.caches.glob("*/*"))

    assert CAP in shop.github().log
    ada.run("remember", "Never return None", "--when", "return None")
    ada.run("forget", CAP, "--yes")
    ada.sync()
    job = shop.github()
    assert "Never return None" in job.log and CAP not in job.text and len(caches()) == 1

    damaged = bytearray(caches()[0].read_bytes())
    damaged[100] ^= 1
    caches()[0].write_bytes(damaged)
    assert shop.github().report == job.report and len(caches()) == 2

    ada.git("update-ref", "refs/heads/main", "main^", cwd=world.remote)
    assert CAP in shop.github().log and len(caches()) == 3


@pytest.mark.parametrize("fault", ["host", "key", "text", "url", "history", "project"])
def test_a_fault_fails_only_a_check(ada, shop, fault):
    def set_origin(*words):
        return lambda checkout: ada.git("remote", *words, cwd=checkout)

    def lose_history(checkout):
        ada.git("config", "remote.origin.uploadpack", "false", cwd=checkout)

    inputs, says = {
        "host": ({"known_hosts": ""}, "Host key verification failed"),
        "key": ({"key": servers.make_key(ada.home / "other").read_text()}, "Permission denied"),
        "text": ({"key": "a-token-" + "abc123"}, "whole text of a private ssh key"),
        "url": ({"team": "--upload-pack=$(touch ran)"}, "not a URL"),
        "history": ({"then": lose_history}, "no merge base"),
        "project": ({"then": set_origin("set-url", "origin", ada.project)}, "does not list"),
    }[fault]
    for check, code, level in (("false", 0, "warning"), ("true", 3, "error")):
        job = shop.github(check=check, **inputs)
        [message] = job.annotations
        assert (job.code, message.level) == (code, level) and says in message.message
        assert "abc123" not in job.text and not (shop.runner.workspace / "ran").exists()


def test_the_gitlab_example(shop):
    job = shop.gitlab(source=ROOT.as_uri())
    [finding] = code_quality(job.report)
    assert job.code == 0 and CAP in finding["description"]
    assert finding["location"] == {"path": FILE, "lines": {"begin": 8}}
    assert not files_holding(CAP.lower(), shop.runner.caches, shop.runner.temp)
    for variables, says in (
        ({"visibility": "public"}, "this project is public"),
        ({"visibility": "internal"}, "this project is internal"),
        ({"CI_PROJECT_ID": "2", "CI_PROJECT_PATH": "eve/shop"}, "runs in a fork"),
        ({"DAIMON_LS_TEAM_KEY": ""}, "has no key"),
    ):
        job = shop.gitlab(**variables)
        [finding] = code_quality(job.report)
        assert job.code == 0 and says in finding["description"] and CAP not in job.text
    # GitLab shows only the findings that the target branch's report lacks.
    assert code_quality(shop.gitlab(CI_MERGE_REQUEST_DIFF_BASE_SHA="").report) == []
