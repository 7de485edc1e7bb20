"""Finds secrets by their position: in an HTTP header, a URL, or a command that signs in."""

import binascii
import re

from daimon_ls.model.redaction import names, values, words
from daimon_ls.model.redaction.finding import Secret, compiled, holds_any
from daimon_ls.model.redaction.names import Sort
from daimon_ls.model.redaction.values import JUDGED_CHARS, Context

_CREDENTIAL = r"(?P<value>[a-z0-9_.~+/=-]{8,}+)"
_SCHEME = r"(?:bearer|basic|token|bot|api-?key|negotiate|ntlm|oauth|dpop|ssws|key)"
# The header's name goes into the marker where daimon's does.
_HEADER = (
    rf"(?P<plain>authorization\s{{0,9}}:\s{{0,9}}{_SCHEME})\s++{_CREDENTIAL}"
    rf"|authorization[\\\"'`*\]]{{0,4}} ?(?:[:=,]|=>)[\s\\\"'`*]{{0,9}}"
    rf"(?P<scheme>{_SCHEME}) ++{_CREDENTIAL.replace('value', 'quoted')}"
)
_SCHEME_ALONE = rf"(?<![a-z0-9])(?P<scheme>bearer|basic)\s++{_CREDENTIAL}"
_SHORTEST_BEARER = 16  # the specification's limit; also that of a cookie or a signature
_COOKIES = r"cookie[\"']?: ?[\"']?((?:[\w.-]++=[^\s;\"']*+(?:; ?)?)++)"
_SIGNATURE = r"[?&](?:sig|signature|x-amz-signature|x-goog-signature)=([\w%+/=-]++)"

_USERINFO = (
    r"://[^\s:/\[]*+:(?!\d++[/?#])(?P<value>[^\s/]+|(?!/)[^\s@]{1,256})@",
    r"(?<![\w.-])[\w.-]++:(?P<value>[^\s:]{1,256})@(?:tcp|unix)\(",  # Go's MySQL driver
    r"jdbc:oracle:\w++:\w++/(?P<value>[^\s@]{1,256})@",
)
_TOKEN_AS_USER = r"https?://([A-Za-z0-9_-]{20,}+)@"
_PLACEHOLDERS = ("pass", "pw", "password", "passwd", "pwd", "token")
_ARGUMENTS = r"\b[^\n|;&]{0,200}? "
_WORD = r"""(?P<value>(?<=")[^"\n]{1,256}(?=")|(?<=')[^'\n]{1,256}(?=')|[^\s"'`]++)"""
_COMMANDS = {
    "curl": rf"curl{_ARGUMENTS}(?:-u ?|--user[ =])[\"']?[^\s:]{{0,80}}:{_WORD}",
    "mysql": rf"mysql(?:dump|admin)?{_ARGUMENTS}-p[\"']?{_WORD}",
    "sshpass": rf"sshpass -p ?[\"']?{_WORD}",
    "docker login": rf"docker login{_ARGUMENTS}-p [\"']?{_WORD}",
    "redis-cli": rf"redis-cli{_ARGUMENTS}-a [\"']?{_WORD}",
}
_COMMAND_NAMES = tuple(_COMMANDS)


def find_in_headers(text: str, lower: str) -> list[Secret]:
    findings: list[Secret] = []
    if "authorization" in lower:
        findings += filter(None, (_header(m, text) for m in compiled(_HEADER).finditer(lower)))
    if "bearer" in lower or "basic" in lower:
        for match in compiled(_SCHEME_ALONE).finditer(lower):
            if _is_credential_of(match["scheme"], text[match.start("value") : match.end()]):
                findings.append(Secret(*match.span(), "bearer"))
    if "cookie" in lower:
        for header in compiled(_COOKIES).finditer(lower):
            cookies = compiled(r"=([^;]*+)").finditer(text, *header.span(1))
            findings += [Secret(*c.span(1), "api-key") for c in cookies if _is_random(c[1])]
    return findings


def find_in_logins(text: str, lower: str) -> list[Secret]:
    findings = []
    if "@" in text:
        for pattern in _USERINFO:
            for match in compiled(pattern).finditer(text):
                if _is_password(match["value"]):
                    findings.append(Secret(*match.span("value"), "credential-url"))
    if "://" in text:
        matches = [*compiled(_TOKEN_AS_USER).finditer(text), *compiled(_SIGNATURE).finditer(lower)]
        for start, end in (match.span(1) for match in matches):
            if _is_random(text[start:end]):
                findings.append(Secret(start, end, "credential-url"))
    if " -" in text and holds_any(text, _COMMAND_NAMES):
        for pattern in _COMMANDS.values():
            for match in compiled(pattern).finditer(text):
                if values.is_secret(match["value"], "password", Sort.CHOSEN, Context.LITERAL):
                    findings.append(Secret(*match.span("value"), "api-key"))
    return findings


def _header(match: re.Match[str], text: str) -> Secret | None:
    """Return the credential in an Authorization header, if it is a secret."""
    lead, group = ("plain", "value") if match["plain"] else ("scheme", "quoted")
    value = text[match.start(group) : match.end()].rstrip(".=")
    # A lone word is the sentence going on, as in "Authorization: Bearer <word>".
    context = Context.UNSURE if len(value) < _SHORTEST_BEARER else Context.LITERAL
    if _is_basic_login(value) or values.is_secret(value, "TOKEN", Sort.ISSUED, context):
        return Secret(match.start(lead), match.end(), "bearer")
    return None


def _is_credential_of(scheme: str, value: str) -> bool:
    """Tell whether the word after "Basic" or "Bearer" is a credential of that scheme."""
    return _is_basic_login(value) if scheme == "basic" else _is_random(value.rstrip(".="))


def _is_basic_login(value: str) -> bool:
    try:
        login = binascii.a2b_base64(value.rstrip(".=") + "==").decode()
    except ValueError:
        return False
    return ":" in login and login.isprintable()


def _is_random(value: str) -> bool:
    is_long = len(value) >= _SHORTEST_BEARER
    return is_long and values.is_secret(value, "", Sort.DOUBTFUL, Context.UNSURE)


def _is_password(value: str) -> bool:
    """Tell whether a URL's password is real, and not a placeholder or a variable."""
    value = value[:JUDGED_CHARS]
    is_variable = value.isupper() and words.reads_as_words(value) and names.sort_of(value)
    return not (value.lower() in _PLACEHOLDERS or is_variable or values.is_placeholder(value))
