import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from daimon_ls.code.mentions.parse import hover_keys, mention_keys, name_at

pytestmark = pytest.mark.portable

CALLER = "from billing.retry import *\n\ncharge_card(pay(RetryPolicy().next_delay()))\n"
SHOP = {
    "billing/retry.py": """\
MAX_RETRIES = 3

class RetryPolicy:
    def next_delay(self):
        return 1

def charge_card(card):
    return send(card, idempotency_key=card.id)  # see GitHub

def pay(order):
    log_event(order)
""",
    "billing/card_reader.py": "class Reader:\n    def load_all(self): ...\n",
    "billing/utils.py": "def log_event(event): ...\ndef main(): ...\n",
    "web/session.py": "class Session:\n    size = 1\n    def load_all(self): ...\n",
    "web/utils.py": "class A:\n    def to_json(self): ...\nclass B:\n    def to_json(self): ...\n",
    "web/RateLimiter.scala": "class RateLimiter\n",
    "deploy/values.yaml": "POOL_SIZE: 4\n",
    "CHANGELOG.md": "Removed old_gateway.\n",
    "order.rb": "class Order\n  def save; end\n  def save!; end\nend\n",
    "app/page.tsx": "",
    "app/orders/[id]/page.tsx": "",
    "app/(shop)/[...slug]/page.tsx": "",
    "routes/cart/+page.server.ts": "",
    "web/chart.js": "/*! Chart v4.4.1 | MIT */\nvar scale = {maxTicks: 1};\n",
    "static/lib/plot.js": "function drawAxis() {}\n",
    "web/all.js": "__webpack_require__(1);\n" * 1000 + "function easeIn() {}\n",
    "bin/setup": "make\n",
    "Makefile": "all:\n",
    "tests/helpers.py": "def make_card(): ...\ndef charge_card(): ...\n",
    "tests/test_retry.py": "def test_gives_up():\n    next_delay(make_card())\n",
    **{f"jobs/job{n}.py": CALLER for n in range(3)},
    **{f"jobs/logs{n}.py": "log_event(1)\n" for n in range(5)},
}
NOTES = {
    "Cap retries at three in charge_card": ["billing/retry.py:charge_card"],
    "`pay` must be idempotent": ["billing/retry.py:pay"],
    "Never call pay() twice": ["billing/retry.py:pay"],
    "RetryPolicy.next_delay ignores jitter": ["billing/retry.py:RetryPolicy.next_delay"],
    "RetryPolicy#next_delay's result is in seconds": ["billing/retry.py:RetryPolicy.next_delay"],
    "policy.next_delay() may be zero.": ["billing/retry.py:RetryPolicy.next_delay"],
    "RetryPolicy.jitter is set late": ["billing/retry.py:RetryPolicy"],
    "A RetryPolicy-based client": ["billing/retry.py:RetryPolicy"],
    "billing::pay and retry.pay": ["billing/retry.py:pay"],
    "Call .next_delay() once": ["billing/retry.py:RetryPolicy.next_delay"],
    "Use Order#save! here": ["order.rb:Order.save!"],
    "Use Order#save here": ["order.rb:Order.save"],
    "Run bin/setup first": ["bin/setup"],
    "Keep MAX_RETRIES low": ["billing/retry.py:MAX_RETRIES"],
    "我们决定在charge_card里重试": ["billing/retry.py:charge_card"],
    "La función charge_card está lenta": ["billing/retry.py:charge_card"],
    "retry.py is frozen": ["billing/retry.py"],
    "See (billing/retry.py:12).": ["billing/retry.py"],
    "See ./billing/retry.py#L12": ["billing/retry.py"],
    "See billing\\retry.py": ["billing/retry.py"],
    "See /srv/shop/billing/retry.py": ["billing/retry.py"],
    "billing.retry is frozen": ["billing/retry.py"],
    "charge_card in retry.py is slow": ["billing/retry.py:charge_card"],
    "web/utils.py is a dump": ["web/utils.py"],
    "The utils.py in web is a dump": ["web/utils.py"],
    "The card reader drops bytes": ["billing/card_reader.py"],
    "card_reader drops bytes": ["billing/card_reader.py"],
    "RateLimiter is per process": ["web/RateLimiter.scala"],
    "The Makefile needs bash": ["Makefile"],
    "We expire a Session after an hour": ["web/session.py:Session"],
    "load_all is slow in Reader": ["billing/card_reader.py:Reader.load_all"],
    "Session.load_all is slow": ["web/session.py:Session.load_all"],
    "to_json drops nulls": ["web/utils.py"],
    "Always send an idempotency_key": ["billing/retry.py:charge_card"],
    "POOL_SIZE is too low": ["deploy/values.yaml"],
    "The tests of next_delay need a clock": ["tests/test_retry.py:test_gives_up"],
    "next_delay has too few tests": ["billing/retry.py:RetryPolicy.next_delay"],
    "test_gives_up is flaky": ["tests/test_retry.py:test_gives_up"],
    "`log_event` must not block": ["billing/utils.py:log_event"],
    "charge_card ignores Session.size": ["billing/retry.py:charge_card"],
    "`pay` must only touch live sessions (`order.Session.size`)": ["billing/retry.py:pay"],
    "`pay` does not use the card reader": ["billing/retry.py:pay"],
    "log_event must not block": ["billing/utils.py:log_event"],
    "We need to set Session.size in charge_card": ["billing/retry.py:charge_card"],
    "`app/orders/[id]/page.tsx` is cached.": ["app/orders/[id]/page.tsx"],
    "Mind (app/(shop)/[...slug]/page.tsx:3)": ["app/(shop)/[...slug]/page.tsx"],
    "[id]/page.tsx is cached": ["app/orders/[id]/page.tsx"],
    "Load in routes/cart/+page.server.ts.": ["routes/cart/+page.server.ts"],
    "+page.server.ts loads twice": ["routes/cart/+page.server.ts"],
    "app/users/[id]/page.tsx is cached": [],
    "See [the rule](billing/retry.py)": ["billing/retry.py"],
    "We never set maxTicks, drawAxis or easeIn": [],
    "charge_card and Session.size must agree": [
        "billing/retry.py:charge_card",
        "web/session.py:Session.size",
    ],
    "Use RetryPolicy in load_all of Reader": ["billing/card_reader.py:Reader.load_all"],
    "Use RetryPolicy everywhere": ["billing/retry.py:RetryPolicy"],
    "RateLimiter leaks. We saw it in charge_card": ["web/RateLimiter.scala"],
    "The gateway bans us. `pay` must wait": ["billing/retry.py:pay"],
    "Drop open_link(RetryPolicy)": [],
    "We pay the gateway for each retry of a session": [],
    "Session replay is a legal risk": [],
    "load_all is slow": [],
    "utils.py is a dump": [],
    "other/retry.py is frozen": [],
    "Use log_event for this": [],
    "Use make_card for this": [],
    "`size` is wrong": [],
    "Release from `main` only": [],
    "Requests.charge_card is theirs": [],
    "GitHub was down": [],
    "old_gateway is gone": [],
    "See https://example.invalid/billing/retry.py": [],
    "Ask charge_card@example.invalid": [],
    "": [],
}


@pytest.fixture
def shop(folder):
    folder.write(SHOP)
    return folder


def passes(wanted, note):
    words = set(re.findall(r"[^\W_]+", note.lower()))
    return bool(wanted.keys & mention_keys(note)) or any(map(words.issuperset, wanted.phrases))


@pytest.mark.parametrize(("note", "expected"), NOTES.items())
def test_where_a_note_lands(shop, note, expected):
    assert shop.places(note) == expected
    assert all(passes(shop.code.wanted(link.path), note) for link in shop.code.links(note))


WORDS = sorted({word for note in NOTES for word in re.findall(r"[A-Za-z_]+", note)})
GLUE = [" ", " ", ", ", ".", "::", "#", "->", "/", "-", "`", "()", "().", "? ", ".py ", "\n"]


@settings(max_examples=1500, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(GLUE)), max_size=5))
def test_wanted_passes_every_note_that_links(shop, pieces):
    note = "".join(word + glue for word, glue in pieces)
    assert all(passes(shop.code.wanted(link.path), note) for link in shop.code.links(note))


def test_wanted_leaves_out_notes_about_other_things(shop):
    wanted = shop.code.wanted("billing/card_reader.py")
    assert not passes(wanted, "Cap retries at three in charge_card, e.g. for a card")


def test_a_long_list_of_names_gets_only_its_explicit_links(shop):
    note = "Reviewed charge_card, RateLimiter, to_json, test_gives_up and billing/utils.py"
    assert shop.places(note) == ["billing/utils.py"]


@pytest.mark.parametrize(
    "note",
    ["Plain words, e.g. these (or v1.2).", "Ship by 10:30, and/or never", "The file(s) stay"],
)
def test_prose_matches_no_hover(note):
    assert not any(mention_keys(note) & hover_keys(word) for word in re.findall(r"\w\w+\b", note))


@pytest.mark.parametrize(
    ("name", "note", "matches"),
    [
        ("charge_card", "Mind charge_card.", True),
        ("charge_card", "Mind billing.charge_card", True),
        ("_charge_card", "Mind charge_card", True),
        ("RetryPolicy", "RetryPolicy.next_delay is off", True),
        ("HTTPServer", "The HTTPServer leaks", True),
        ("charge_card", "Mind charge_cards", False),
        ("pay", "Mind `pay`", True),
        ("pay", "Mind pay()", True),
        ("pay", "Mind `order.pay`", True),
        ("pay", "We pay twice in pay.py", False),
        ("or", "Take this and/or that", False),
    ],
)
def test_hover(name, note, matches):
    assert bool(hover_keys(name) & mention_keys(note)) is matches


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ('x="😀😀"; $0pay()', ("pay", 8, 11)),
        ("a.año_f$0in + 1", ("año_fin", 2, 9)),
        ("pay$0()", None),
        ("x = 1$0e5", None),
        ("$0", None),
    ],
)
def test_name_at(marked, expected):
    assert name_at(marked.replace("$0", ""), marked.index("$0")) == expected


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.one_of(st.characters(), st.sampled_from("aB_.`(/:\ud800"))))
def test_any_text_is_harmless(shop, note):
    assert all(key and not key.isspace() for key in mention_keys(note))
    assert {link.path for link in shop.code.links(note)} <= set(SHOP)
