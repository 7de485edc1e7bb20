"""Finds tokens that their providers mark with a fixed prefix or shape."""

from typing import NamedTuple

from daimon_ls.model.redaction import words
from daimon_ls.model.redaction.finding import Secret, compiled, holds_any, one_of

_ALNUM = "[A-Za-z0-9]"
_URL_SAFE = "[A-Za-z0-9_-]"
_DOTTED = "[A-Za-z0-9_.-]"
_HEX = "[0-9a-f]"
_BASE64 = "[A-Za-z0-9+/=]"
_NO_FULL_STOP = r"(?<!\.)"
_PATH = "[A-Za-z0-9_/-]"


class _Format(NamedTuple):
    kind: str
    prefixes: tuple[str, ...]
    alphabet: str
    least: int  # characters of the alphabet that follow the prefix
    then: str


def _format(kind: str, prefixes: str, alphabet: str, least: int, then: str = "") -> _Format:
    return _Format(kind, tuple(prefixes.split()), alphabet, least, then)


_STRIPE = "sk_live_ rk_live_ pk_live_ sk_test_ rk_test_ pk_test_ sk_prod_ rk_prod_ whsec_"
_GITLAB = "glpat- gldt- glrt- glptt- glcbt- gloas- glft- glimt- glagent- glsoat- glffct-"
_GITLAB += " glrtr- glwt- GR1348941"
_SLACK = "xoxa- xoxb- xoxc- xoxd- xoxe- xoxo- xoxp- xoxr- xoxs- xapp-"
_SLACK_HOOKS = "hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/"
_DISCORD = "discord.com/api/webhooks/ discordapp.com/api/webhooks/"
# Where two formats fit, the first names the marker.
_FORMATS = (
    _format("aws-key", "AKIA ASIA", "[0-9A-Z]", 16),
    _format("aws-key", "ABIA ACCA", "[A-Z2-7]", 16),
    _format("aws-key", "ABSK bedrock-api-key-", _BASE64, 60),
    _format("stripe-key", _STRIPE, _ALNUM, 8),
    _format("github-token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", "[A-Za-z0-9_]", 20),
    _format("gitlab-token", _GITLAB, _URL_SAFE, 16),
    _format("slack-token", _SLACK, "[A-Za-z0-9-]", 10),
    _format("google-key", "AIza", _URL_SAFE, 30),
    _format("google-key", "ya29. GOCSPX-", _URL_SAFE, 20),
    _format("anthropic-key", "sk-ant-", _URL_SAFE, 20),
    _format("openai-key", "sk-", _URL_SAFE, 20),
    _format("npm-token", "npm_", _ALNUM, 30),
    _format("pypi-token", "pypi-AgE", _URL_SAFE, 30),
    _format("rubygems-key", "rubygems_", _HEX, 48),
    _format("huggingface-token", "hf_ api_org_", _ALNUM, 30),
    _format("groq-key", "gsk_", _ALNUM, 40),
    _format("sendgrid-key", "SG.", _DOTTED, 41, _NO_FULL_STOP),
    _format("digitalocean-token", "dop_v1_ doo_v1_ dor_v1_", _ALNUM, 40),
    _format("shopify-token", "shpat_ shpca_ shppa_ shpss_", _ALNUM, 32),
    _format("docker-token", "dckr_pat_ dckr_oat_", _URL_SAFE, 20),
    _format("vault-token", "hvs. hvb. hvr.", _URL_SAFE, 24),
    _format("atlassian-token", "ATATT3 ATCTT3", "[A-Za-z0-9_=-]", 40),
    _format("databricks-token", "dapi", _HEX, 32),
    _format("grafana-token", "glsa_", "[A-Za-z0-9_]", 32),
    _format("linear-key", "lin_api_ lin_oauth_", _ALNUM, 32),
    _format("sentry-token", "sntrys_ sntryu_ sntrya_ sntryi_", "[A-Za-z0-9_+/=]", 40),
    _format("tailscale-key", "tskey-", "[A-Za-z0-9-]", 24),
    _format("age-key", "AGE-SECRET-KEY-1", "[A-Z0-9]", 40),
    _format("slack-webhook", _SLACK_HOOKS, "[A-Za-z0-9_/]", 20),
    _format("discord-webhook", _DISCORD, _PATH, 40),
    _format("teams-webhook", "webhook.office.com/webhookb2/", "[A-Za-z0-9_/@-]", 60),
    _format("1password-token", "ops_eyJ", "[A-Za-z0-9+/=_-]", 100),
    _format("adobe-secret", "p8e-", _URL_SAFE, 32),
    _format("alibaba-key", "LTAI", _ALNUM, 20),
    _format("artifactory-token", "AKCp cmVmd", _ALNUM, 59),
    _format("brevo-key", "xkeysib- xsmtpsib-", _URL_SAFE, 64),
    _format("clojars-token", "CLOJARS_", _ALNUM, 60),
    _format("doppler-token", "dp.pt. dp.st. dp.sa. dp.ct.", _DOTTED, 40, _NO_FULL_STOP),
    _format("duffel-token", "duffel_live_ duffel_test_", _URL_SAFE, 43),
    _format("dynatrace-token", "dt0c01.", _DOTTED, 80, _NO_FULL_STOP),
    _format("easypost-key", "EZAK EZTK", _ALNUM, 54),
    _format("facebook-token", "EAAM EAAC", _ALNUM, 100),
    _format("flutterwave-key", "FLWSECK- FLWSECK_TEST-", "[A-Za-z0-9-]", 12),
    _format("fly-token", "fo1_ fm1a_ fm1r_ fm2_", "[A-Za-z0-9+/=_-]", 43),
    _format("frameio-token", "fio-u-", _URL_SAFE, 64),
    _format("grafana-token", "glc_ eyJrIjoi", _BASE64, 32),
    _format("heroku-key", "HRKU-", _URL_SAFE, 36),
    _format("infracost-key", "ico-", _ALNUM, 32),
    _format("langsmith-key", "lsv2_pt_ lsv2_sk_", "[A-Za-z0-9_]", 32),
    _format("notion-token", "ntn_", _ALNUM, 40),
    _format("nvidia-key", "nvapi-", _URL_SAFE, 40),
    _format("openshift-token", "sha256~", _URL_SAFE, 43),
    _format("perplexity-key", "pplx-", _ALNUM, 40),
    _format("planetscale-token", "pscale_tkn_ pscale_oauth_ pscale_pw_", _URL_SAFE, 32),
    _format("postman-key", "PMAK-", "[A-Za-z0-9-]", 50),
    _format("prefect-key", "pnu_ pnb_", _ALNUM, 36),
    _format("pulumi-token", "pul-", _HEX, 40),
    _format("readme-key", "rdme_", _ALNUM, 70),
    _format("replicate-token", "r8_", _ALNUM, 37),
    _format("scalingo-token", "tk-us-", _URL_SAFE, 48),
    _format("settlemint-token", "sm_aat_ sm_pat_ sm_sat_", _ALNUM, 16),
    _format("shippo-token", "shippo_live_ shippo_test_", _ALNUM, 40),
    _format("sourcegraph-token", "sgp_", "[A-Za-z0-9_]", 40),
    _format("square-token", "sq0atp- sq0csp-", _URL_SAFE, 22),
    _format("supabase-key", "sb_secret_ sbp_", _URL_SAFE, 30),
    _format("vercel-token", "vcp_ vci_ vca_ vcr_ vck_", _ALNUM, 40),
    _format("xai-key", "xai-", _ALNUM, 40),
)
_ANY_PREFIX = one_of(prefix for format in _FORMATS for prefix in format.prefixes)
_SHORTEST = min(len(prefix) + format.least for format in _FORMATS for prefix in format.prefixes)
_BLANK_OR_X = bytes(32 if byte <= 32 else 120 for byte in range(256))
_LONG_WORD = b"x" * _SHORTEST
# An escaped line break or a percent-encoded sign ends a word, though it ends in a letter.
_BOUNDARY = rf"(?:(?<!{_ALNUM})|(?<=\\[nrt])|(?<=%[0-9][0-9A-F]))"
# Tokens that no prefix alone gives away: the kind, a part that each one holds, and its shape.
_SHAPES = (
    ("azure-secret", "Q~", r"[\w~.-]{3}\dQ~[\w~.-]{31,34}(?![\w~-])"),
    ("terraform-token", ".atlasv1.", r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60,}+"),
    ("airtable-token", "pat", r"pat[A-Za-z0-9]{14}\.[0-9a-f]{64}"),
    ("twilio-key", "SK", r"SK[0-9a-f]{32}\b"),
    ("maxmind-key", "_mmk", r"[A-Za-z0-9]{6}_[A-Za-z0-9]{29}_mmk\b"),
    ("1password-key", "A3-", r"A3-[A-Z0-9]{6}-[A-Z0-9]{6}-?[A-Z0-9]{5}(?:-[A-Z0-9]{5}){3}\b"),
)
# The second branch consumes a false start, which would otherwise be scanned again and again.
_JWT = r"(?a)(eyJ[\w-]++\.[\w-]{4,}+\.[\w-]*+(?:(?:\.[\w-]{16,}+){1,2})?)|eyJ[\w-]*+"


def find(text: str, lower: str) -> list[Secret]:
    findings = []
    if _has_a_long_word(text) and compiled(_ANY_PREFIX).search(text):
        for format in _FORMATS:
            if holds_any(text, format.prefixes):
                findings += _find_format(format, text)
    for kind, part, shape in _SHAPES:
        if part in text:
            findings += [
                Secret(*m.span(), kind) for m in compiled(f"(?a){_BOUNDARY}{shape}").finditer(text)
            ]
    if "eyJ" in text:
        findings += [Secret(*m.span(), "jwt") for m in compiled(_JWT).finditer(text) if m[1]]
    return findings


def _has_a_long_word(text: str) -> bool:
    """Tell whether any word is as long as a token, which rules out most prose quickly."""
    return _LONG_WORD in text.encode(errors="replace").translate(_BLANK_OR_X)


def _find_format(format: _Format, text: str) -> list[Secret]:
    body = f"{format.alphabet}{{{format.least},}}{format.then}"
    matches = compiled(f"{_BOUNDARY}{one_of(format.prefixes)}({body})").finditer(text)
    return [Secret(*match.span(), format.kind) for match in matches if not _is_a_name(match[1])]


def _is_a_name(body: str) -> bool:
    """Tell whether the text after a prefix is words, as in the class `sk-button-group`."""
    is_joined = compiled(r"[A-Za-z][a-z]{2}[_.-][A-Za-z0-9]").search(body)
    return bool(is_joined) and words.reads_as_words(body.rstrip("0123456789"))
