"""A refusal is never "offline". The stand-ins answer in the words that each host documents."""

import pytest

from daimon_ls import settings
from daimon_ls.memory.teams.summary import summary
from daimon_ls.team.clone import failures
from tests.team.helpers import (
    ADA,
    commit_by_hand,
    in_clone,
    note,
    on_remote,
    remote_files,
    said,
    script,
    share,
    status,
    wrapped_git,
)

URL = "git@forge.invalid:acme/secrets.git"
OLD_KEY_EXCHANGE = """\
** WARNING: connection is not using a post-quantum key exchange algorithm.
** This session may be vulnerable to "store now, decrypt later" attacks.
** The server may need to be upgraded. See https://openssh.com/pq.html
"""
AFTER_SSH = """
fatal: Could not read from remote repository.

Please make sure you have the correct access rights
and the repository exists.
"""
HTTP = "\nfatal: unable to access 'https://forge.invalid/a/b/': The requested URL returned error: "
RULE = "remote: " + "=" * 72
NO_ACCESS, READ_ONLY, SIGN_ON = "you have no access", "write access", "Authorize your key"
PROTECTED, SECRET, UNSIGNED = "push straight to", "daimon-ls forget", "user.signingKey"
SIGN_IN, UNKNOWN = "To sign in", "To see all that it says"
EXPIRED, ADDRESS, EXEMPT = "Replace your key", "Set user.email", "exempt the team's repository"

AT_THE_DOOR = [
    ("ERROR: Repository not found.", NO_ACCESS),
    ("ERROR: Write access to repository not granted.", READ_ONLY),
    ("ERROR: Permission to acme/secrets.git denied to ada.", READ_ONLY),
    ("ERROR: The key you are authenticating with has been marked as read only.", READ_ONLY),
    ("ERROR: The `acme' organization has enabled or enforced SAML SSO.", SIGN_ON),
    ("remote: ERROR: The project you were looking for could not be found or you don't", NO_ACCESS),
    ("remote: ERROR: You are not allowed to push code to this project.", READ_ONLY),
    ("remote: Cannot find valid SSO session. Please login via your group's SSO", SIGN_ON),
    ("The requested repository either does not exist or you do not have access.", NO_ACCESS),
    ("repository access denied. access via a deployment key is read-only.", READ_ONLY),
    ("remote: TF401019: The Git repository with name or identifier m does not exist", NO_ACCESS),
    ("remote: TF401027: You need the Git 'GenericContribute' permission", READ_ONLY),
    ("remote: VS403463: The conditional access policy defined by your admin has failed.", SIGN_ON),
    ("fatal: 'acme/memory.git' does not appear to be a git repository", NO_ACCESS),
    ("fatal: unable to get password from user", SIGN_IN),
    ("fatal: SSL certificate problem: self signed certificate", "trust the host's certificate"),
    ("Gitea: User: 2:ada with Key: 3:k is not authorized to write to acme/m.", READ_ONLY),
    ("Forgejo: Cannot find repository: acme/m", NO_ACCESS),
    ("FATAL: W any memory ada DENIED by fallthru", READ_ONLY),
    ("fatal: Project not found: memory", NO_ACCESS),
    ("remote: Your SSH key has expired.", EXPIRED),
    ("remote: Your credentials lack one or more required privilege scopes.", EXPIRED),
    ("remote: To access this repository, an admin must whitelist your IP.", SIGN_ON),
    ("FATAL ERROR: No supported authentication methods available", SIGN_IN),
    ("fatal: Received HTTP code 407 from proxy after CONNECT", SIGN_IN),
    ("Your account is suspended.", UNKNOWN),
]
AT_THE_PUSH = [
    (
        "GH006: Protected branch update failed for refs/heads/main.\n\n"
        "- Changes must be made through a pull request.",
        PROTECTED,
    ),
    ("GitLab: You are not allowed to push code to protected branches on this project.", PROTECTED),
    ("Permission denied to update branch main.", PROTECTED),
    ("TF402455: Pushes to this branch are not permitted; you must use a pull request", PROTECTED),
    (
        "GH013: Repository rule violations found for refs/heads/main.\n\n- GITHUB PUSH PROTECTION\n"
        "  —————————\n  Resolve the following violations before pushing again\n\n"
        "  - Push cannot contain secrets\n  locations:\n  path: projects/a/authors/b/c.json:34",
        SECRET,
    ),
    ("PUSH BLOCKED: Secrets detected in code changes\n\n-- c.json:2 Access Token", SECRET),
    ("VS403654: The push was rejected because it contains one or more secrets.", SECRET),
    ("GH006: Protected branch update failed\n- Commits must have verified signatures.", UNSIGNED),
    ("GitLab: Commit must be signed with a GPG key", UNSIGNED),
    ("GH007: Your push would publish a private email address.", ADDRESS),
    ("GitLab: Committer's email 'a@b.invalid' does not follow the pattern", ADDRESS),
    ("GitLab: Commit message does not follow the pattern 'SHOP-'", EXEMPT),
    ("prohibited by Gerrit: not permitted: update", PROTECTED),
    ("Welcome\nto the\ncompany's\nhost\nError: 3 files lack a Signed-off-by line", UNKNOWN),
    ("checking\n" + "".join(f"file {n} is fine\n" for n in range(300)) + "Too large", UNKNOWN),
    ("Only fast-forwards: non-fast-forward is off\nand the freeze lasts until Monday", UNKNOWN),
]
NETWORK = [
    "ssh: Could not resolve hostname forge.invalid: nodename nor servname provided",
    "ssh: connect to host forge.invalid port 22: Operation timed out",
    "Authorized use only\nkex_exchange_identification: read: Connection reset by peer",
    "Connection closed by 192.0.2.1 port 22",
    "fatal: unable to access 'https://forge.invalid/': Failed to connect to forge.invalid port 443",
    "error: RPC failed; curl 18 transfer closed with outstanding read data remaining",
    "fetch-pack: unexpected disconnect while reading sideband packet\nfatal: early EOF",
    f"{HTTP}503",
    "fatal: unable to access 'https://forge.invalid/': SSL connection timeout",
    "fatal: unable to access 'https://forge.invalid/': schannel: failed to receive handshake",
    "error: RPC failed; curl 56 GnuTLS recv error (-9)\nfatal: early EOF",
    "Unable to open connection:\nHost does not exist",
]


@pytest.mark.parametrize("ending", [AFTER_SSH, f"{HTTP}403", "\nConnection closed by 192.0.2.1"])
@pytest.mark.parametrize(("words", "cure"), AT_THE_DOOR)
@pytest.mark.portable
def test_a_host_that_turns_us_away(words, cure, ending):
    error = failures.failure(f"{OLD_KEY_EXCHANGE}{RULE}\nremote: \n{words}{ending}", URL)
    if "closed" in ending and cure == UNKNOWN:
        assert isinstance(error, failures.Offline)  # nothing tells those words from a banner
        return
    assert words.split(": ", 1)[-1] in str(error) and "quantum" not in str(error)
    assert (READ_ONLY if cure == UNKNOWN and "403" in ending else cure) in error.cure("")


@pytest.mark.parametrize(("words", "cure"), AT_THE_PUSH)
@pytest.mark.portable
def test_a_host_that_rejects_the_commits(words, cure):
    lines = "".join(f"remote: {line}        \n" for line in words.splitlines())
    stderr = f"{OLD_KEY_EXCHANGE}Writing objects: 100% (7/7), done.\n{lines}"
    error = failures.rejection("[remote rejected] (pre-receive hook declined)", stderr)
    assert words.splitlines()[-1].strip() in str(error) and cure in error.cure("")
    assert error.wants_signatures is (cure == UNSIGNED) and "objects" not in str(error)


@pytest.mark.parametrize("words", NETWORK)
@pytest.mark.portable
def test_only_the_network_is_offline(words):
    assert isinstance(failures.failure(words + AFTER_SSH, URL), failures.Offline)


@pytest.mark.portable
def test_a_full_disk_on_the_host_is_no_race():
    said = "remote: error: cannot update the ref 'refs/heads/main': No space left on device"
    assert "No space" in str(failures.rejection("[remote rejected] (failed to update ref)", said))


def through_ssh(world, machine, refused, words):
    """The host serves the world's remote, but answers those services with the words."""
    (machine.home / "words").write_text(f"{OLD_KEY_EXCHANGE}{words}\n")
    body = f"""for last; do :; done
case $last in {refused}*) cat ~/words >&2; exit 1;; esac
exec git $(echo "$last" | sed 's/^git-//; s/ .*//') {world.remote}"""
    machine.env |= {"GIT_SSH": str(script(machine.home / "ssh", body))}


def test_a_member_who_may_only_read_is_told_everywhere(world, ada, bob, become):
    share(bob, "b1")
    in_clone(ada, "remote", "set-url", "origin", URL)
    through_ssh(world, ada, "git-receive-pack", "ERROR: Write access to repository not granted.")
    note(ada, "a1")
    synced = said(ada.sync())
    assert "1 checkpoint received, not synced" in synced
    for shown in (synced, ada.run("team", "status").stdout, ada.run("doctor").stdout):
        assert "Write access to repository not granted" in shown and "Ask an administrator" in shown
        assert "offline" not in shown and "fresh" not in shown
    become(ada)
    assert (status(ada)["state"], summary(settings.load()).state) == ("refused", "attention")

    through_ssh(world, ada, "git-", "ssh: connect to host forge.invalid port 22: timed out")
    assert ada.sync().stderr == ""
    through_ssh(world, ada, "nothing", "")
    assert status(ada)["state"] == "refused"  # until a push shows otherwise
    assert ada.sync().stderr == "" and status(ada)["state"] == "fresh"


def test_no_access_stops_joining_and_syncing_with_the_cure(world, ada):
    words = "The requested repository either does not exist or you do not have access."
    bob = world.machine("Bob Stone")
    in_clone(ada, "remote", "set-url", "origin", URL)
    for person, args, code in ((ada, ["sync"], 0), (ada, ["status"], 0), (bob, ["init", URL], 1)):
        through_ssh(world, person, "git-", words)
        shown = said(person.run("team", *args, code=code))
        assert words in shown and NO_ACCESS in shown and "offline" not in shown


def test_what_a_hook_quotes_stays_out_of_the_log(world, ada):
    script(world.remote / "hooks" / "pre-receive", "seq 4; echo found Initech in a1.json; exit 1")
    note(ada, "a1")
    assert "found Initech" in ada.sync().stderr and status(ada)["state"] == "refused"
    logged = next(ada.home.rglob("sync.log")).read_text()
    assert "refused" in logged and "Initech" not in logged


SIGNER = 'cat >/dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo "signed by $3"'
SIGNED_ONLY = """read old new ref
for commit in $(git rev-list $new --not --all); do
    git cat-file commit $commit | grep -q ^gpgsig && continue
    echo "GitLab: Commit must be signed with a GPG key"; exit 1
done"""


def give_key(machine, signer=SIGNER):
    machine.git("config", "--global", "gpg.program", script(machine.home / "sign", signer))
    machine.git("config", "--global", "user.signingKey", "K1")


def test_queued_commits_are_signed_once_there_is_a_key(world, ada, bob):
    note(ada, "a1")
    commit_by_hand(ada)
    share(bob, "b1")
    script(world.remote / "hooks" / "pre-receive", SIGNED_ONLY)
    note(ada, "a2")
    assert UNSIGNED in ada.sync().stderr
    give_key(ada, "exit 1")
    assert "signing with your key failed" in ada.sync().stderr
    assert "gpgsign" not in in_clone(ada, "config", "--local", "--list")
    give_key(ada)
    assert "now signs them" in ada.sync().stderr
    assert {f"{ADA}/a1.json", f"{ADA}/a2.json"} < set(remote_files(world))
    assert "By hand" in on_remote(world, "log") and in_clone(ada, "status", "-s") == ""
    note(ada, "a3")
    assert ada.sync().stderr == "" and status(ada)["state"] == "fresh"
    assert "3 checkpoints received" in bob.sync().stdout


NO_PRIVATE_ADDRESS = """read old new ref
git log --format='%ae %ce' $new --not --all | grep -q person1@ || exit 0
echo "error: GH007: Your push would publish a private email address."; exit 1"""


def test_queued_commits_get_an_address_that_the_host_accepts(world, ada, bob):
    script(world.remote / "hooks" / "pre-receive", NO_PRIVATE_ADDRESS)
    note(ada, "a1")
    assert ADDRESS in ada.sync().stderr
    share(bob, "b1")
    bobs = on_remote(world, "log", "-1")
    assert ADDRESS in ada.sync().stderr
    ada.git("config", "--global", "user.email", "ada@noreply.invalid")
    assert ada.sync().stderr == "" and status(ada)["state"] == "fresh"
    assert bobs in on_remote(world, "log") and in_clone(ada, "status", "-s") == ""
    assert "1 checkpoint received" in bob.sync().stdout


def test_an_empty_remote_that_requires_signatures_is_seeded(world):
    script(world.remote / "hooks" / "pre-receive", SIGNED_ONLY)
    ada = world.machine("Ada Lovelace")
    assert UNSIGNED in ada.run("team", "init", world.remote, code=1).stderr
    give_key(ada)
    ada.run("team", "init", world.remote)
    share(ada, "a1")


def test_a_git_that_is_too_old_says_which_it_needs(world, ada):
    old = wrapped_git(ada, '[ "$1" = version ] && echo git version 2.30.2 && exit')
    note(ada, "a1")
    for args in (["team", "sync"], ["team", "status"], ["doctor"]):
        assert "sync needs 2.33 or later" in ada.run(*args, env=old).stdout
    assert "2.33" in ada.run("team", "init", world.bare("other"), env=old, code=2).stderr
    assert f"{ADA}/a1.json" not in remote_files(world)


def test_the_git_stub_of_macos_is_never_run(ada):
    stubs, tools = ada.home / "usr-bin", ada.home / "CommandLineTools"
    script(stubs / "git", f"echo >> {ada.home}/dialogs; exit 1")
    script(stubs / "xcode-select", f"echo {tools}")
    env = {"PATH": str(stubs)}
    ada.run("remember", "Works without git", env=env)
    assert "git is not installed" in ada.run("doctor", env=env).stdout
    assert "up to date" in ada.sync(env={"PATH": f"{stubs}:{ada.env['PATH']}"}).stdout
    assert not (ada.home / "dialogs").exists()
    script(tools / "usr" / "bin" / "git", "")
    ada.run("doctor", env=env)
    assert (ada.home / "dialogs").exists()
