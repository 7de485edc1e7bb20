"""Why git could not reach a remote or was refused: the host's own words, and what to do."""

import os
import re
from pathlib import Path

from daimon_ls.team.clone.repo import GitFailed, complaint, meaningful_lines


class Offline(Exception):
    """The remote did not answer."""


class Refusal(Exception):
    """The host answered, and said no. The message is its own words."""

    @property
    def wants_signatures(self) -> bool:
        return _matches(_SIGNATURES, _without_paths(str(self)))

    @property
    def wants_another_address(self) -> bool:
        return _matches(_ADDRESS, _without_paths(str(self)))

    def cure(self, retry: str) -> str:
        """Return what the user can do. `retry` is a git command that repeats the request."""
        wording = _without_paths(str(self))
        known = (cure for pattern, cure in _CURES if _matches(pattern, wording))
        return next(known, "To see all that it says, run in a terminal: {}").format(retry)


class Denied(Refusal):
    """Credentials are missing, or were refused."""


class Rejected(Refusal):
    """The host took the connection, and not the commits."""


class PushRace(Rejected):
    """Somebody else pushed first."""


_SIGNATURES = r"\b(un)?signed\b(?![- ](off|in))|(?<!host key )\bsignatures?\b|unverified commit"
_ADDRESS = r"private email|(author|committer)('s)? e-?mail|invalid (author|committer)"
_SIGN_IN = (
    r"Authentication failed|could not read (Username|Password)|unable to get password"
    r"|Permission denied \(|HTTP Basic: Access denied|returned (error: )?40[17]"
    r"|Host key verification|Too many authentication failures|Invalid (username or|credentials)"
    r"|No supported authentication methods|(HTTP code|response) 407"
)
_NOT_THERE = (
    r"(repository|project) (\S+ )?not found|could not be found|does not exist|may not have access"
    r"|does not appear to be a git repository|Cannot find repository|returned 404"
)
# The first that matches. Each row has the words of GitHub, GitLab, Bitbucket and Azure DevOps.
_CURES = (
    (
        r"\b(SAML|SSO|single sign-on|AADSTS\d+|conditional access|IP (allow|white) ?list)\b"
        r"|whitelist your IP|two-factor|url base from redirection",
        "Your organization limits how you connect. Authorize your key or token as the host says, "
        "then check in a terminal: {}",
    ),
    (
        r"push protection|\bsecrets?\b|VS403654",
        "If a note holds a secret, `daimon-ls forget` takes it out of the unpushed commits",
    ),
    (_SIGN_IN, "Sync never prompts. To sign in, run in a terminal: {}"),
    (
        r"(key|password|token) (has |is )?expired|privilege scopes|passwords are deprecated"
        r"|RSA key with SHA-1",
        "Replace your key or token on the host, then sign in from a terminal: {}",
    ),
    (r"certificate|\bSSL\b|schannel", "Make git trust the host's certificate, then check: {}"),
    (
        _SIGNATURES,
        "Set user.signingKey in your git configuration and add that key to your account on the "
        "host; queued commits are then signed",
    ),
    (
        _ADDRESS,
        "Set user.email in your git configuration to an address that the host accepts; queued "
        "commits then get it",
    ),
    (
        r"Change-Id|commit message",
        "Ask an administrator to exempt the team's repository from that rule",
    ),
    (
        r"protected branch|branch is protected|(pull|merge) requests?\b|to update branch"
        r"|protected ref|status checks?\b|TF402455|prohibited by Gerrit|creations being restricted"
        r"|default branch .* does not yet exist",
        "Ask an administrator to let every member push straight to the team's branch",
    ),
    (r"dubious ownership", "Add that path to safe.directory in your global git configuration"),
    (
        _NOT_THERE,
        "Either the repository is gone, or you have no access: ask for it, or correct the URL",
    ),
    (
        r"read[- ]only|write access|Permission to \S+ denied|not allowed to|TF401027|archived"
        r"|(access|permission|upload) denied|insufficient permission|(un|not )authorized"
        r"|permission to push|DENIED by|returned 403",
        "Ask an administrator for write access to the team's repository, and check which account "
        "git uses: {}",
    ),
)
_FROM_THE_HOST = ("remote:", "ERROR:", "fatal: remote error:")
_NETWORK = (
    r"Could ?n.t resolve (host|proxy)|unable to look up|failure in name resolution"
    r"|Name or service not known|nodename nor servname|No such host|No route to host"
    r"|Network is (unreachable|down)|Host is (down|unreachable)|timed out|Timeout, server"
    r"|Connection (refused|reset|aborted|was reset|closed by)|closed by remote host|Broken pipe"
    r"|connect to host \S+ port|(Failed|unable) to connect|Could ?n.t connect|Empty reply"
    r"|(Recv|Send) failure|transfer closed|was not closed cleanly|SSL_ERROR_SYSCALL"
    r"|non-properly terminated|unexpected eof while reading|(error:|HTTP|response) 50[234]\b"
    r"|connection timeout|failed to receive handshake|Error in the (pull|push) function"
    r"|GnuTLS recv error|HTTP2 framing layer|Operation too slow|getaddrinfo"
    r"|Host does not exist|Network error|unexpectedly closed network"  # PuTTY's
)
# Git also says these after a refusal, so they mean a lost connection only when they stand alone.
_HUNG_UP = r"hung up|early EOF|unexpected disconnect|index-pack (failed|output)|still expected"
_LOCAL_FAULT = r"No space left|quota exceeded|Read-only file|bad object|corrupt|\.lock'"
_RACE = (
    r"fetch first|non-fast-forward|cannot lock ref|failed to (update|lock)|incorrect old value"
    r"|reference already exists|already been updated by another|daimon-ls: moved"
)
_NO_RACE = r"hook declined|Permission denied|Read-only|No space left|quota exceeded"


def _matches(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE) is not None


def _without_paths(text: str) -> str:
    """Remove paths before matching words, since a repository may be named `secrets`."""
    return re.sub(r"\S*/\S*", "PATH", text)


def failure(stderr: str, url: str) -> Exception:
    """Return the exception for git's error. Only a known network fault is Offline, and silent."""
    lines, words = (
        meaningful_lines(stderr),
        complaint(stderr) or "the connection ended without a word",
    )
    ours = "\n".join(line for line in lines if not line.startswith(_FROM_THE_HOST))
    if _matches(_SIGN_IN, stderr):
        return Denied(words)
    if _matches(_LOCAL_FAULT, ours):
        return GitFailed(words)
    is_folder = os.path.isabs(url) or url.startswith("file:")
    if is_folder and _matches(_NOT_THERE, ours):  # a share that is not mounted
        return Offline(words)
    others = _without_paths("\n".join(line for line in lines if not _matches(_NETWORK, line)))
    if _matches(_NETWORK, ours) and not any(_matches(pattern, others) for pattern, _ in _CURES):
        return Offline(words)
    if all(_matches(_HUNG_UP, line) for line in lines):
        return Offline(words)
    return Refusal(words)


def rejection(reason: str, stderr: str) -> Rejected:
    """Return the exception for a refused push. `reason` is what git printed beside the branch."""
    message = f"{stderr}\n{reason}"
    if _matches(_RACE, message) and not _matches(_NO_RACE, message):
        return PushRace("teammates kept pushing first")
    return Rejected(complaint(re.sub(r"error: failed to push.*|daimon-ls: ", "", message)))


def warning(refusal: Refusal, clone: Path) -> str:
    if isinstance(refusal, PushRace):
        return f"{refusal}; your commits stay queued for the next sync"
    denied = isinstance(refusal, Denied)
    what = "credentials are missing or were refused" if denied else "sync was refused"
    retry = f'git -C "{clone}" push --dry-run'
    return f"{what} ({refusal}). {refusal.cure(retry)}"
