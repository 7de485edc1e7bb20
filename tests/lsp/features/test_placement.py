"""Lenses, hints and hovers: where they sit, and what they say."""

import pytest

from tests.lsp.editor import (
    EGLOT,
    HELIX,
    NEOVIM,
    RETRY,
    VS_CODE,
    eventually,
    lines_of,
    marked,
    unmarked,
    until_gone,
)
from tests.support.world import RETRY_PY, checkpoint, days_ago

CHARGE = "def charge_card(order):"
REFUND = "def refund_order(order):"
CAPPED = "charge_card stops after three attempts"


def pin(machine, text, fragment):
    first = RETRY_PY[: RETRY_PY.index(fragment)].count("\n") + 1
    machine.run("remember", text, "--at", f"{RETRY}:{first}-{first + fragment.count(chr(10))}")


@pytest.mark.windows
async def test_own_notes_show_with_no_team(solo, start):
    solo.write(decisions=[{"text": CAPPED, "because": "the gateway bans us"}])
    editor = await start(solo)

    assert await eventually(editor.lenses) == [(CHARGE, f"Decision: {CAPPED} — Ada Lovelace")]
    assert await editor.hover(marked("charge_card")) == (
        f"**Decision**: {CAPPED} — Ada Lovelace · just now · inferred  \n"
        "*Because: the gateway bans us*"
    )
    assert await editor.hover(marked("refund_order")) is None
    assert await editor.hover(marked("gateway")) is None
    await eventually(lambda: editor.state == "off")
    assert editor.said == []


@pytest.mark.parametrize(("profile", "begins"), [(VS_CODE, 10), (NEOVIM, 14), (EGLOT, 8)])
@pytest.mark.portable
async def test_a_hover_counts_in_the_clients_encoding(solo, start, profile, begins):
    (solo.project / "pay.py").write_text("def pay():\n    pass\n")
    solo.write(decisions=["`pay()` is never retried"])
    editor = await start(solo, profile)
    text = 'x="😀😀"; pa$0y()\n'

    hover = await eventually(lambda: editor.hover_result(text, "use.py"))

    assert (hover.range.start.character, hover.range.end.character) == (begins, begins + 3)


@pytest.mark.parametrize(
    "text",
    [
        "\f\n" + RETRY_PY,
        "# one\u2028line\x0b\x85\n" + RETRY_PY,
        RETRY_PY.replace("\n", "\r\n"),
        RETRY_PY.replace("\n", "\r"),
    ],
    ids=["form feed", "line separator", "CRLF", "CR"],
)
@pytest.mark.windows
async def test_lines_are_the_editors(solo, start, text):
    solo.write(decisions=[CAPPED])
    pin(solo, "Refunds are final", f"{REFUND}\n    return gateway.refund(order.payment_id)")
    editor = await start(solo)
    editor.open(text=text)

    assert await eventually(editor.lenses, lambda found: len(found) == 2) == [
        (CHARGE, f"Decision: {CAPPED} — Ada Lovelace"),
        (REFUND, "Decision: Refunds are final — Ada Lovelace"),
    ]
    assert "changed" not in await editor.hover(marked("refund_order", text))


@pytest.mark.portable
async def test_a_pin_follows_unsaved_edits_and_is_then_lost(solo, start):
    function = RETRY_PY[RETRY_PY.index(CHARGE) : RETRY_PY.index(REFUND)]
    pin(solo, "Three is what the gateway allows", function.rstrip())
    editor = await start(solo)
    placed = await eventually(editor.lenses)
    assert [line for line, _ in placed] == [CHARGE]

    padding = "import os\n" * 10
    editor.open(text=padding + RETRY_PY)
    assert await editor.lenses() == placed

    editor.open(text=padding + RETRY_PY.replace(function, ""))
    assert await editor.lenses() == []
    [lost] = (await editor.command("team"))["lost"]
    assert (lost["text"], lost["target"]) == ("Three is what the gateway allows", None)

    editor.close()  # without saving
    assert await editor.lenses() == placed


@pytest.mark.portable
async def test_changed_code_is_said_to_have_changed(solo, start):
    pin(solo, "Retry on any failure", RETRY_PY[RETRY_PY.index(CHARGE) :].partition("\n\n")[0])
    editor = await start(solo)
    await eventually(editor.lenses)
    edited = RETRY_PY.replace("return False", "raise Declined(order)")

    at = marked("charge_card", edited)
    await eventually(lambda: editor.hover(at), lambda shown: "its code changed" in shown)
    assert (await editor.lenses())[0][1].endswith("code changed")


@pytest.mark.portable
async def test_twelve_notes_make_one_lens_that_stays_put(solo, start):
    solo.write(decisions=[f"charge_card follows rule {number}" for number in range(12)])
    editor = await start(solo)
    [(line, title)] = placed = await eventually(editor.lenses)
    assert line == CHARGE and title.endswith("Ada Lovelace · +11 more")

    hover = await editor.hover(marked("charge_card"))
    assert hover.count("**Decision**") == 3 and hover.endswith("and 9 more notes")

    for typed in ("(", "(1,", "(1, [", '(1, ["'):
        editor.open(text=RETRY_PY.replace("= 3", f"= max{typed}"))
        assert await editor.lenses() == placed

    [lens] = await editor.lens_results()
    page = await editor.execute(lens.command)
    assert page["markdown"].count("follows rule") == 12


@pytest.mark.portable
async def test_a_hover_at_a_call_site(solo, start):
    solo.write(decisions=[CAPPED])
    editor = await start(solo)
    text = "from billing import retry\nretry.charge$0_card(order)\n"

    assert CAPPED in await eventually(lambda: editor.hover(text, "checkout.py"))
    assert await editor.lenses("checkout.py") == []


async def test_teammates_at_the_top_of_a_file_and_by_name(ada, bob, start):
    bob.plant("Ada Lovelace", checkpoint("a", "Payment retries", decisions=[CAPPED]))
    stale = checkpoint("c", "Old work", decisions=["refund_order is slow"], created=days_ago(20))
    bob.plant("Cleo Park", stale)
    editor = await start(bob)

    older, top, own = await eventually(editor.lens_results, lambda found: len(found) == 3)

    assert top.range.start.line == older.range.start.line == 0 < own.range.start.line
    assert older.command.title == "1 older working note"
    assert top.command.title == "Recently here: Ada Lovelace (now on: Payment retries)"
    brief = (await editor.execute(top.command))["markdown"]
    assert CAPPED in brief and "Cleo" not in brief
    for mention in ("TODO(a$0da)", "ask @Ada-$0Lovelace"):
        hover = await editor.hover(f"# {mention}\n", "todo.py")
        assert "**Ada Lovelace**" in hover and "Topic: Payment retries" in hover and CAPPED in hover
    assert await editor.hover("# TODO(nob$0ody)\n", "todo.py") is None

    editor.configure(lenses="top")
    assert await editor.lens_results() == [older, top]

    bob.run("remember", "Amounts are whole cents", "--at", "billing/")
    first, *rest = await eventually(editor.lens_results, lambda found: len(found) == 3)
    assert "whole cents" in first.command.title and rest == [older, top]


@pytest.mark.portable
async def test_any_text_file_gets_its_mentions(solo, start):
    (solo.project / "deploy.cfg").write_text("region = eu\n")
    solo.write(decisions=["deploy.cfg is owned by operations"])
    editor = await start(solo)

    [(line, title)] = await eventually(lambda: editor.lenses("deploy.cfg"))

    assert line == "region = eu" and "owned by operations" in title


@pytest.mark.portable
async def test_hints_stand_in_for_lenses(solo, start):
    solo.write(decisions=[CAPPED])
    helix, neovim = await start(solo, HELIX), await start(solo, NEOVIM)
    text = RETRY_PY.replace(CHARGE, f"{CHARGE}  # año$0")
    for editor in (helix, neovim):
        editor.open(text=text)

    [hint] = await helix.hints()  # it cannot be told to ask again

    assert (hint.label, hint.position) == (
        f"Decision: {CAPPED} — Ada Lovelace",
        helix.position(text),
    )
    assert helix.offers.inlay_hint_provider and not neovim.offers.inlay_hint_provider
    assert await neovim.hints() == []


@pytest.mark.portable
async def test_settings_apply_at_once(solo, start):
    solo.write(decisions=[CAPPED])
    editor = await start(solo, hovers=False, workspaceSymbols=False)
    await eventually(editor.lenses)
    assert await editor.hover(marked("charge_card")) is None
    assert await editor.symbols("attempts") == []

    before = editor.lens_refreshes
    editor.configure(lenses="off", hovers=True, workspaceSymbols=True)
    await eventually(lambda: editor.lens_refreshes > before)
    assert await editor.lenses() == []
    assert await editor.hover(marked("charge_card")) and await editor.symbols("attempts")

    editor.configure(lenses="sometimes")
    assert await eventually(lambda: editor.said) == [
        'The setting lenses must be "all", "top" or "off".'
    ]
    assert await editor.lenses() == []


@pytest.mark.windows
async def test_a_saved_rename_takes_the_mention_away(solo, start):
    solo.write(decisions=[CAPPED])
    editor = await start(solo)
    await eventually(editor.lenses)

    editor.open(text=RETRY_PY.replace("charge_card", "take_payment"))
    editor.save()
    await until_gone(editor.lenses)
    moved = "class Cards:\n    pass\n\n\n$0def charge_card(order):\n    pass\n"
    editor.open("cards.py", moved)
    editor.save("cards.py")
    editor.close("cards.py")

    async def target():
        return (await editor.find("attempts"))["target"]

    line = lines_of(unmarked(moved)).index(CHARGE)
    await eventually(target, lambda to: to == {"uri": editor.uri("cards.py"), "line": line})
