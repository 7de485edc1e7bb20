from collections import Counter
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daimon_ls.model.redaction import redact, redact_json

pytestmark = pytest.mark.portable

X = "x" * 40
SECRETS = {
    "anthropic-key": "sk-" + "ant-api03-" + X,
    "npm-token": "np" + "m_" + X,
    "pypi-token": "py" + "pi-AgE" + X,
    "huggingface-token": "h" + "f_" + X,
    "sendgrid-key": "S" + "G." + X + "." + X,
    "digitalocean-token": "do" + "p_v1_" + X,
    "shopify-token": "sh" + "pat_" + X,
    "docker-token": "dc" + "kr_pat_" + X,
    "vault-token": "hv" + "s." + X,
    "age-key": "AGE-SEC" + "RET-KEY-1" + X.upper(),
    "slack-webhook": "hooks.sl" + "ack.com/services/" + X,
    "rubygems-key": "ruby" + "gems_" + "0a" * 24,
    "groq-key": "gs" + "k_" + X,
    "atlassian-token": "ATA" + "TT3" + X,
    "databricks-token": "da" + "pi" + "0a" * 16,
    "grafana-token": "gl" + "sa_" + X,
    "linear-key": "lin" + "_api_" + X,
    "sentry-token": "snt" + "rys_" + X,
    "tailscale-key": "tsk" + "ey-auth-" + X,
    "discord-webhook": "disc" + "ord.com/api/webhooks/1/" + X,
    "github-token": "gh" + "o_" + X,
    "google-key": "ya" + "29." + X,
    "aws-key": "AS" + "IA" + "X" * 16,
    "xai-key": "xa" + "i-" + X,
    "supabase-key": "sb_sec" + "ret_" + X,
    "perplexity-key": "pp" + "lx-" + X,
    "doppler-token": "dp" + ".st.prd." + X,
    "1password-token": "op" + "s_eyJ" + X * 7,
    "azure-secret": "abc8" + "Q~" + X[:34],
    "terraform-token": X[:14] + ".atl" + "asv1." + X * 2,
    "twilio-key": "S" + "K" + "0a" * 16,
    "jwt": "ey" + "Jabcd.ey" + "Jabcd.abcd",
}


@pytest.mark.parametrize("kind", SECRETS)
@pytest.mark.parametrize("around", ["use {} now", "({})", "密钥{}。", r"one\n{}"])
def test_fixed_prefix_tokens(kind, around):
    counts = Counter()
    assert redact(around.format(SECRETS[kind]), counts) == around.format(f"[redacted:{kind}]")
    assert counts == {kind: 1}


@pytest.mark.parametrize(
    "prose",
    [
        "the task-management-service-refactor is done",
        "see https://example.com:8080/a@b for the bearer of bad news",
        "git@github.com:acme/shop.git",
        "token = None when signed out",
    ],
)
def test_prose_is_left_alone(prose):
    assert redact(prose) is prose


@pytest.mark.parametrize("password", ["p@ss@word", "with/slash"])
def test_awkward_passwords_in_urls(password):
    assert redact(f"db://app:{password}@host/x") == "db://app:[redacted:credential-url]@host/x"


def test_every_string_of_a_document_is_covered():
    token = SECRETS["npm-token"]
    document = {"a": [{token: token}], "db_pass" + "word": "correct horse", "n": 3}
    assert redact_json(document) == {
        "a": [{"[redacted:npm-token]": "[redacted:npm-token]"}],
        "db_password": "[redacted:api-key]",
        "n": 3,
    }


PIECES = [*SECRETS.values(), "token", "=", ": ", " ", "://", "@", ":", "'", "Bearer ", X, "é", "/"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join))
def test_redacting_twice_changes_nothing(text):
    """A value's key is of its stored text, so readers must not redact it into something else."""
    once = redact(text)
    assert redact(once) == once


@given(st.text(), st.sampled_from(sorted(SECRETS.values())), st.text())
def test_a_token_never_survives(before, secret, after):
    assert secret not in redact(f"{before} {secret} {after}")


@pytest.mark.parametrize("times", [1, 2, 3])
@pytest.mark.parametrize(
    "shape",
    [
        "https://shop.invalid/cb?access_token={}&page=2",
        "https://shop.invalid/?contraseña={}&page=2",
        "postgres://app:{}@db/shop",
    ],
)
def test_a_secret_in_percent_encoded_text(shape, times):
    secret = "q7Zk" + "29xWp4Lm8Rv3"
    text = shape.format(secret)
    for _ in range(times):
        text = quote(text, safe="")
    kind = "credential-url" if "@" in shape else "api-key"
    text = f"see /login?next={text} for more"
    assert redact(text) == text.replace(secret, f"[redacted:{kind}]")


@pytest.mark.parametrize(
    "text",
    [
        "max_cost_token: 0.002",
        "max_cost_token=0.000002",
        '"input_cost_per_token": 1.5e-07,',
        '"cost_per_token": "0.00000015"',
        "MAX_TOKEN=128000",
        "max_token = 10_000_000",
        "cost_per_secret=0.4000",
        "/docs?next=%2Freset%3Ftoken%3D%7Btoken%7D%26page%3D2, 100%25 sure",
    ],
)
def test_amounts_and_encoded_placeholders_are_stored_as_typed(text):
    assert redact(text) is text


@pytest.mark.parametrize(
    "text",
    ["password=4821", "max_password: 482193", "token=482193", 'pwd="3.14159"', "api_key: 48219375"],
)
def test_a_numeric_secret_stays_hidden(text):
    assert "[redacted:api-key]" in redact(text)


def test_a_secret_that_a_sentence_states():
    assert redact("the password is hunter2 for now") == "the password is [redacted:api-key] for now"
    for prose in ("the password is required", "the token is base64-encoded", "its token was `nil`"):
        assert redact(prose) is prose
