"""Which texts say nearly the same."""

import pytest

from daimon_ls.model.similar import groups, matcher, nearly_same

SAME = [
    ("Cap retries at three", "cap retries at three."),
    ("Cap retries at three", "Retries are capped at 3"),
    ("Cap retries at three", "We cap the payment retries at three"),
    ("Don't log card numbers", "Never log card numbers"),
    ("Use UTC", "We always use UTC"),
    ("La caché dura diez minutos", "la cache dura diez minutos"),
]
DIFFERENT = [
    ("The fraud threshold stays at 4.5", "The fraud threshold stays at 3.5"),
    ("The fraud threshold stays at 4.5", "The fraud threshold stays at 5.4"),
    ("The clock offset of the gateway is 5", "The clock offset of the gateway is -5"),
    ("Cap gateway payment retries at three", "Cap gateway payment retries at four"),
    ("Cap gateway payment retries", "Cap gateway payment retries at thirty"),
    ("Retry 3 times, wait 5 seconds", "Retry 5 times, wait 3 seconds"),
    ("Call the billing gateway through api v1", "Call the billing gateway through api v2"),
    ("Retry failed card payments at night", "Do not retry failed card payments at night"),
    ("We should retry failed card payments", "We shouldn’t retry failed card payments"),
    ("Reintentar pagos fallidos cada noche", "Nunca reintentar pagos fallidos cada noche"),
    ("我们重试失败的付款", "我们不重试失败的付款"),
    (
        "Refund calls through the card gateway are safe",
        "Refund calls through the card gateway are unsafe",
    ),
    ("Use Postgres for the billing ledger tables", "Use MySQL for the billing ledger tables"),
    ("Prefer tabs over spaces", "Prefer spaces over tabs"),
    ("Use tabs, not spaces", "Use spaces, not tabs"),
    ("Block when the score > 4", "Block when the score < 4"),
    ("", "?"),
]


@pytest.mark.parametrize(("one", "other"), SAME)
def test_the_same_in_other_words(one, other):
    assert nearly_same(one, other) and nearly_same(other, one)
    assert matcher(one)(other) and matcher(other)(one)
    assert groups([one, "Deploy on Mondays", other]) == [[0, 2]]


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_different_statements(one, other):
    assert not nearly_same(one, other) and not nearly_same(other, one)
    assert groups([one, other]) == []
