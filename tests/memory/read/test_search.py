import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from daimon_ls.memory.read.recall import find
from tests.support.world import checkpoint, days_ago

FOUND_BY = {
    "See src/pay.py for the rounding": ["src/pay.py", "pay.py"],
    "The rate-limit is per tenant": ["rate-limit", "rate limit", "rateLimit", "RATELIMIT", "ten"],
    "Don’t trust the clock": ["don't", "dont", '"trust the clock"'],
    "The parser stays in C++": ["C++", "c++ parser"],
    "The driver stays in C": ["driver c"],
    "我们决定缓存用户令牌": ["缓存", "缓", "用户令牌", "决定 令牌"],
    "キャッシュを使う": ["キャッシュ"],
    "La sesión caduca tras las migraciones": [
        "sesion",
        "SESIÓN",
        "migración",
        "caducar",
        "sesiones",
    ],
    "Cap retries at three": ["retry", "retrying", "retry OR", "cap thr", "how do we cap it?"],
    "Call getUserToken once": ["get_user_token", "user token", "GET-USER-TOKEN", "getusertoken"],
    "Pin to v1.2.3 with --no-verify": ["v1.2.3", "--no-verify", "v1.2"],
    'A lone " and an -> arrow': ['"', "->"],
    "Straße 🚀 launched": ["STRASSE", "🚀", "launch"],
    "Version 3 of plan 2 in v1": ["plan 2"],
}


@pytest.fixture
def search(world, memory_of):
    """Plants checkpoints by author, and returns a function from a query to the texts found."""

    def plant(**by_author):
        me = world.machine("Me")
        for author, lists in by_author.items():
            me.plant(author, checkpoint(topic="", **lists), sidecar=me.team_dir / "team")
        memory = memory_of(me)
        return lambda query, **options: [n.text for n in find(memory, query, **options).notes]

    return plant


@pytest.mark.portable
def test_each_query_finds_its_note_alone(search):
    find = search(Ada={"decisions": list(FOUND_BY)})
    for text, queries in FOUND_BY.items():
        assert {query: find(query) for query in queries} == {query: [text] for query in queries}
    for query in ("", "   ", "zebra", '"clock the trust"', "存缓", "*", "NEAR(", "\0", "\udc80"):
        assert find(query) == []


@pytest.mark.portable
def test_all_words_and_then_any(search):
    find = search(Ada={"decisions": ["retry budget", "retry later", "budget cuts", "the end"]})
    assert find("budget retry") == ["retry budget"]
    assert find("the retry budget zebra")[0] == "retry budget"
    assert len(find("the retry budget zebra")) == 3


@pytest.mark.portable
def test_ranking(search):
    def note(text, age=10, **more):
        return {"text": text, "first_seen": days_ago(age), **more}

    decisions = [
        note("reason only", age=0, because="the cache"),
        note("cached inflected", age=0),
        note("cache older", age=60),
        note("cache plain"),
        note("cache important", importance=9),
        note("cache replaced", age=1),
        note("newer", age=0, links=[{"type": "supersedes", "target": "cache replaced"}]),
        note("said aloud", age=20, quote="no cache"),
    ]
    assert search(Ada={"decisions": decisions})("cache") == [
        *("cache important", "cache plain", "cache older", "cached inflected"),
        *("reason only", "said aloud", "cache replaced"),
    ]


@pytest.mark.portable
def test_filters(search):
    old = {"text": "deploy old", "first_seen": days_ago(40)}
    find = search(Ada={"decisions": ["deploy new", old]}, José={"questions": ["deploy when?"]})
    assert find("deploy author:jose") == find("kind:questions") == ["deploy when?"]
    assert find("deploy author:Ada since:1w") == ["deploy new"]
    assert len(find(f"deploy since:{days_ago(50)[:10]}")) == 3
    assert find("deploy author:nobody") == find("deploy author:me") == []


@pytest.mark.portable
def test_a_common_word_gives_the_newest_and_a_rare_one_is_never_crowded_out(search):
    notes = [{"text": f"common {n}", "first_seen": days_ago(n / 10)} for n in range(900)]
    find = search(
        Ada={"decisions": [*reversed(notes), {"text": "com", "first_seen": days_ago(200)}]}
    )
    assert find("common", limit=2) == ["common 0", "common 1"]
    assert find("com", limit=1) == ["com"]
    assert find("common 899") == ["common 899"]
    assert len(find("common", limit=1000)) == 900


@pytest.mark.portable
def test_no_query_raises(search):
    find = search(Ada={"decisions": list(FOUND_BY)})
    pieces = st.sampled_from([*'"*()^:-+ #', "OR", "NOT", "retry", "缓", "kind:", "since:1"])

    @settings(suppress_health_check=list(HealthCheck))
    @given(st.lists(pieces | st.text(max_size=3), max_size=8).map("".join))
    def check(query):
        assert set(find(query)) <= set(FOUND_BY)

    check()


def test_the_command_line(ada):
    ada.run("remember", "Never push --force from charge_card", "--because", "history")
    assert (
        ada.recall("--force") == ada.recall("push", "--kind", "decision", "--author", "ada") != []
    )
    assert ada.recall("push", "--since", "2999-01-01") == ada.recall() == []
    assert "1,000" in ada.run("recall", "x" * 1001, code=1).stderr
    assert "--since" in ada.run("recall", "x", "--since", "1/2/26", code=1).stderr
    piped = ada.run("recall", "pushing").stdout
    assert "\x1b" not in piped and "Ada Lovelace · just now · billing/retry.py:4-8" in piped
    assert "mpush\x1b[0m" in ada.at_terminal("recall", "pushing", env={"TERM": "xterm"})
    assert "\x1b" not in ada.at_terminal(
        "recall", "pushing", env={"TERM": "xterm", "NO_COLOR": "1"}
    )


@pytest.mark.parametrize("is_typed_first", [False, True])
def test_an_old_note_that_was_also_typed_is_found_behind_many_newer(ada, is_typed_first):
    text = "Every zebra is counted"
    copies = [
        checkpoint("typed", decisions=[{"text": text, "remembered": True}], created=days_ago(90)),
        checkpoint("restated", decisions=[text], created=days_ago(80)),
    ]
    ada.plant("Cy", checkpoint(decisions=[f"zebra number {n}" for n in range(400)]))
    for document in copies if is_typed_first else copies[::-1]:
        ada.plant("Bob", document)
        found = ada.recall("zebra")
    assert found[0] == text
