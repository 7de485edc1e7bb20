"""Whatever a parser is fed, it answers or raises BadInput."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daimon_ls.index.ingest.notes import content_of, links_of, pins_of
from daimon_ls.model import path_names, urls
from daimon_ls.model.errors import BadInput
from daimon_ls.model.formats import checkpoint, envfile, new_checkpoint, scrub
from daimon_ls.model.keys import value_key
from daimon_ls.model.search import query
from daimon_ls.model.times import parse_time
from daimon_ls.store import jsonl
from daimon_ls.team.scope import config

pytestmark = pytest.mark.portable


def soup(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=4), max_size=12).map("".join)


FIELDS = st.sampled_from(
    [
        *("text", "trust", "id", "quote", "because", "scene", "links", "type", "target"),
        *("importance", "code_ref", "anchored_to", "first_seen", "at", "stated_by", "carried_from"),
    ]
)
VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=6) | st.just("inferred"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(FIELDS, inner, max_size=4),
    max_leaves=8,
)
ITEMS = st.builds(
    lambda more: {"text": "a note", "trust": "inferred", **more},
    st.dictionaries(FIELDS, VALUES, max_size=2),
)
LISTS = st.lists(ITEMS, max_size=2) | VALUES
DOCUMENTS = st.fixed_dictionaries(
    {
        "created": VALUES,
        "working_context": st.fixed_dictionaries(
            {"active_topic": ITEMS | VALUES, "open_questions": LISTS, "recent_decisions": LISTS}
        ),
        "epistemic_snapshot": st.fixed_dictionaries({"contradictions_flagged": LISTS}) | VALUES,
    }
)


@given(DOCUMENTS)
def test_a_checkpoint_that_decodes_can_be_indexed_and_scrubbed(document):
    try:
        decoded = checkpoint.decode(json.dumps(document).encode())
    except BadInput:
        return
    checkpoint.created_at(decoded)
    for _, item in checkpoint.items(decoded):
        links_of(item), pins_of(item)
        assert content_of(item, frozenset()).text
    scrubbed = scrub.without_values(decoded, {value_key("a note")})
    assert '"a note"' not in json.dumps(scrubbed)
    with suppress(BadInput):
        new_checkpoint.validate(decoded)


@given(st.binary(max_size=40))
def test_bytes_that_are_no_checkpoint_are_refused(data):
    with pytest.raises(BadInput):
        checkpoint.decode(data)


@given(st.binary(max_size=60) | soup("{", "}", '"a"', ":", "\n", "\r", "1").map(str.encode))
def test_a_ledger_line_is_a_row_or_has_a_fault(data):
    for line in jsonl.lines(data):
        assert isinstance(line.row, dict) or line.fault in ("torn", "garbage")


ENV_TEXT = soup("DAIMON_TEAM", "DAIMON_AUTHOR", "=", '"', "'", " #", "export ", "\n", "\r\n", "\0")


@given(ENV_TEXT)
def test_enabling_the_team_changes_no_other_setting(text):
    before = envfile.parse(text)[0]
    after = envfile.parse(envfile.with_setting(text, "DAIMON_TEAM", "1"))[0]
    assert after.pop("DAIMON_TEAM").value == "1"
    assert after == {name: entry for name, entry in before.items() if name != "DAIMON_TEAM"}


@given(soup("[scope]", "[projects", '."a/b"]', "repos", "=", "[", "]", '"h/a/b"', "\n", ","))
def test_toml_grants_only_what_it_lists(text):
    assert not config.parse(text, "f").admits("git@github.com:acme/shop.git")


@given(soup("https://", "ssh://", "git@", "host", ":", "22", "/", "..", ".git", "@", "\\"))
def test_no_url_leads_out_of_a_directory(url):
    urls.without_credentials(url), urls.same_repository(url, url)
    for path in filter(None, (urls.clone_name(url), *urls.derived_paths(url))):
        assert all(segment and not set(segment) & set(".\\") for segment in path.split("/"))


@given(st.sampled_from(["https", "ssh"]), st.text("abc/:@!$%", max_size=6))
def test_a_password_is_in_no_name(scheme, noise):
    url = f"{scheme}://ada:hunter{noise}hunter@git.example.com/org/repo.git"
    shown = (urls.without_credentials(url), urls.normalize(url), urls.clone_name(url))
    assert "hunter" not in " ".join(shown)


@given(st.text())
def test_a_session_id_is_one_visible_file_name(session):
    name = path_names.checkpoint_file_name(f"{session}x")
    assert not set(name) & set("/\\\0") and not name.startswith(".")


@given(soup('"', "author:", "kind:", "since:", "9", "d", " ", "OR", "*", "-", "2026-13"))
def test_no_query_is_a_syntax_error(text):
    assert all(word.literal for word in query.parse(text).words)


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-01T12:00:00Z",
        "2026-03-01t12:00:00z",
        "2026-03-01 12:00:00",
        " 2026-03-01 12:00:00 UTC ",
        "2026-03-01T14:00:00+02:00",
        "2026-03-01T12:00:00.0000000+0000",
        "20260301T120000Z",
        1772366400,
    ],
)
def test_date_spellings(spelling):
    assert parse_time(spelling) == 1772366400


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("ssh://git@host:2222/org/shop.git", "https://host/org/shop", True),
        ("git@ssh.dev.azure.com:v3/o/p/r", "https://o@dev.azure.com/o/p/_git/r", True),
        ("https://o.visualstudio.com/p/_git/r", "https://dev.azure.com/o/p/_git/r", True),
        ("ssh://git@ssh.github.com:443/org/shop", "git@github.com:Org/Shop.git", True),
        ("https://host/org/shop", "https://other/org/shop", False),
        ("http://host:81/org/shop", "http://host:82/org/shop", False),
        ("git@host:2222/org/shop", "https://host/org/shop", False),
    ],
)
def test_which_urls_are_one_repository(a, b, same):
    assert urls.same_repository(a, b) is same
