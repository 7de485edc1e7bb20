"""Search when no note has every word: questions, typos, languages, and what is too old."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daimon_ls.memory.read.recall import find
from daimon_ls.model.search import spelling
from tests.lsp.conftest import start as start
from tests.support.agent import agent_of
from tests.support.world import checkpoint, days_ago

DECISION = "Metadata lives on an orphan branch, not in git notes"
INFLECTED = {
    "Мы храним новый токен в очереди": [
        "токены",
        "нового",
        "хранить очередь",
        "где хранят токены?",
    ],
    "Die Häuser werden nachts gelöscht": ["Hauses", "wann wird das Haus geleert?"],
    "Les fichiers sont signés par le serveur": ["signer", "pourquoi signons-nous un fichier ?"],
    "Não guardamos as configurações": ["configuração", "configuracao guardar"],
    "Le tabelle sono ordinate ogni mese": ["tabella", "ordinavano"],
    "Välimuisti tyhjennetään öisin": ["välimuistissa"],
    "Anahtarlar ve parolalar yenilenir": ["anahtarları"],
    "Οι χρήστες συνδέονται με κλειδί": ["χρηστών", "κλειδιά"],
    "نحفظ الملفات في الخادم": ["خادم", "بالخادم"],
    "हम फ़ाइलें रात में हटाते हैं": ["फ़ाइलों", "रातों"],
    "Kami tidak menghapus cadangan": ["dihapus"],
}


def typed(text, age=300, **more):
    return {"text": text, "remembered": True, "first_seen": days_ago(age), **more}


@pytest.fixture
def me(world):
    return world.machine("Me")


@pytest.fixture
def search(me, memory_of):
    """Plants a teammate's decisions, and returns a function from a query to what it finds."""

    def plant(*decisions, project="acme/shop"):
        document = checkpoint(topic="", decisions=decisions)
        me.plant("Ada", document, project, sidecar=me.team_dir / "team")
        memory = memory_of(me)
        return lambda query, **options: find(memory, query, **options)

    return plant


async def for_agent(machine, query):
    async with agent_of(machine) as agent:
        return await agent.ask("recall", query=query)


def texts(found):
    return [note.text for note in found.notes]


def test_an_old_answer_is_found_under_newer_notes_with_each_of_its_words(search):
    newer = [f"{word} item {n}" for n in range(400) for word in ("use", "git", "notes")]
    ask = search(*newer, {"text": DECISION, "first_seen": days_ago(300)})
    assert texts(ask("why don't we use git notes?"))[0] == DECISION


@pytest.mark.portable
def test_very_common_words_still_count(search, monkeypatch):
    monkeypatch.setattr("daimon_ls.index.search._LISTED_NOTES", 400)
    words = ["rare"] * 310 + ["north"] * 320 + ["south"] * 330 + ["west"] * 340
    best = ["rare north south west", "north south west", "rare west"]
    old = [{"text": text, "first_seen": days_ago(300)} for text in best]
    ask = search(*(f"{word} {n}" for n, word in enumerate(words)), *old)
    assert texts(ask("rare north south west zebra"))[:3] == best


@pytest.mark.portable
def test_rare_words_reasons_and_standing_count(search):
    ask = search(
        *(f"The gateway handles case {n}" for n in range(30)),
        {"text": "Stop after three", "because": "a fourth gets us banned"},
        "Invoices are rounded down",
        typed("Invoices are rounded once"),
    )
    assert texts(ask("when does the gateway ban us?"))[0] == "Stop after three"
    assert texts(ask("how are invoices rounded?"))[0] == "Invoices are rounded once"
    assert texts(ask("why is it that we do this?")) == []


@pytest.mark.portable
def test_a_note_that_has_every_word_by_chance_does_not_hide_the_answer(search):
    chance = "Asked why we use a wrapper: git output and release notes both need one"
    found = search(chance, typed(DECISION))("why we use git notes?")
    assert [(note.text, note.partial) for note in found.notes] == [
        (chance, False),
        (DECISION, True),
    ]


@pytest.mark.portable
def test_weak_matches_are_few_and_marked(search):
    ask = search(*(f"The cluster has node {n}" for n in range(40)), "Staging certificates expire")
    weak = ask("who waters the cluster plants?").notes
    assert 0 < len(weak) <= 5 and all(note.weak for note in weak)
    best, *others = ask("when do the staging cluster's certificates expire?").notes
    assert not best.weak and len(others) <= 4 and all(note.weak for note in others)


@pytest.mark.portable
def test_standing_notes_lead_under_any_number_of_newer_ones(search):
    ask = search(*(f"retry case {n}" for n in range(900)), typed("We retry -> thrice"))
    for query in ("retry", "retries", "retr", "kind:decision", "author:ada retry"):
        assert texts(ask(query, limit=2))[0] == "We retry -> thrice", query
    for query in ("is:standing", "retry IS:standing", "-> is:standing", "is:standing retry case"):
        assert texts(ask(query)) == ["We retry -> thrice"], query
    for other in ("kind:question", "author:bob", "since:1w", "case"):
        assert texts(ask(f"is:standing {other}")) == []


def test_the_standing_option(ada):
    ada.run("remember", "Cap retries at three")
    ada.run("remember", "Log the retries", "--by", "agent")
    assert ada.recall("retries") == ["Cap retries at three", "Log the retries"]
    assert (
        ada.recall("retries", "--standing") == ada.recall("--standing") == ["Cap retries at three"]
    )


@pytest.mark.portable
def test_each_language_finds_its_inflections(search):
    ask = search(*INFLECTED, "Sort the lists by name", "नीति")
    for text, queries in INFLECTED.items():
        for query in queries:
            found = ask(query)
            assert (texts(found), found.notices) == ([text], ()), query
    assert texts(ask("listen")) == []  # in German it would be the same word as `lists`
    assert texts(ask("नाता")) == texts(ask("почему мы это?")) == []


@pytest.mark.parametrize(
    ("query", "typo", "meant"),
    [
        ("retreis", "retreis", "retries"),
        ("gatway", "gatway", "gateway"),
        ("hateway retries", "hateway", "gateway"),
        ("why do we cap retriess?", "retriess", "retries"),
        ("idenpotant", "idenpotant", "idempotent"),
        ("chargeCrad", "chargecrad", "chargecard"),
        ("платжей", "платжей", "платежей"),
    ],
)
@pytest.mark.portable
def test_a_typo_is_corrected_and_told(search, query, typo, meant):
    text = "Cap retries in charge_card: the gateway is not idempotent (шлюз платежей)"
    found = search(text, "Something else")(query)
    assert [(note.text, note.corrected) for note in found.notes] == [(text, ((typo, meant),))]
    assert found.notices == (f'No note has "{typo}"; searched for "{meant}" instead.',)


@pytest.mark.portable
def test_what_is_not_corrected(search):
    ask = search("Retries stop at build 12345", "It retires the hook", "The lock is fair")
    assert texts(ask("retires")) == ["It retires the hook"]
    for query in ('"retreis"', "12346", "book", "lok", "loock-free", "sourdough"):
        assert ask(query).notices == ()
    assert ask("is the lock fair on a boild?").notices == ()  # `build` is beside neither word


@given(st.text("abc", min_size=4, max_size=12), st.text("abc", min_size=3, max_size=12))
@pytest.mark.portable
def test_the_pieces_of_a_typo_lose_no_candidate(word, other):
    swaps = [word[:n] + word[n + 1] + word[n] + word[n + 2 :] for n in range(len(word) - 1)]
    for meant in (other, *swaps, *(swap[:-1] for swap in swaps), word[1:], f"{word}c"):
        if spelling.errors(word, meant):
            assert any(piece in meant for piece in spelling.pieces(word))


def test_a_correction_gives_away_no_word_of_a_note_that_may_not_be_seen(ada):
    ada.plant("Bob", checkpoint(decisions=["Acquire Tanganyika"]), project="acme/secret")
    ada.run("remember", "Bill Zanzibar twice a year")
    assert "zanzibar" in ada.run("recall", "zanzibra").stdout
    withhold = "--text", "Bill Zanzibar twice a year", "--kind", "decision", "--evidence", "issue:1"
    ada.at_terminal("trust", "propose", *withhold, "--reason", "r")
    for query in ("zanzibra", "tanganyiak"):
        assert ada.run("recall", query).stdout == "no matches\n"
    assert ada.recall("tanganyiak", "--all-projects") == ["Acquire Tanganyika"]


def test_a_command_that_changes_a_note_corrects_nothing(ada):
    ada.run("remember", "Cap retries at three")
    assert "no note matches" in ada.run("forget", "retreis", code=1).stderr
    assert ada.recall("retries") == ["Cap retries at three"]


async def test_every_surface_tells_of_a_correction_and_of_weak_matches(ada, start):
    ada.run("remember", "Cap retries at three")
    editor = await start(ada)
    for query, said, key in (
        ("retreis", 'match for "retries"', "corrected"),
        ("three blind mice running", "weak match", "weak"),
    ):
        assert said in ada.run("recall", query).stdout
        assert said in await for_agent(ada, query)
        assert said in (await editor.symbols(query))[0].container_name
        [note] = await editor.command("recall", query=query)
        assert note[key] and note[key] == ada.json("recall", query)[0][key]
    assert "searched for" in ada.run("recall", "retreis", "--json").stderr
    assert editor.said == []


async def test_matches_past_the_retention_window_are_counted_and_not_shown(ada, start):
    old = ["Zanzibar invoices go by post", "Zanzibar pays late"]
    ada.plant("Gone", checkpoint(decisions=old, created=days_ago(400)))
    ada.plant("Bob", checkpoint(decisions=["Zanzibars is a nickname", "We retry twice"]))
    editor = await start(ada)
    for query, said in (
        ('"zanzibar"', "2 matching notes are past the retention window"),
        ("do invoices still go by post?", "1 matching note is past the retention window"),
    ):
        full = await editor.command("recall", query=query, remarks=True)
        await editor.command("recall", query=query)
        answers = ada.run("recall", query).stdout, await for_agent(ada, query)
        for answer in (*answers, str(full), str(editor.said[-1])):
            assert said in answer and not any(text in answer for text in old)
    for query in ("retry", "zanzibar", "nothing", "late author:bob"):
        assert "retention" not in ada.run("recall", query).stdout
    assert len(ada.recall('"zanzibar"', env={"DAIMON_TEAM_RETENTION_DAYS": "0"})) == 2
