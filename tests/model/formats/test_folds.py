"""Ledgers are merged by union, so their folds must not depend on order or duplicates."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daimon_ls.model.formats import ledger_folds

pytestmark = pytest.mark.portable

ONE_OF = st.sampled_from
TS = ONE_OF(["2026-01-01T00:00:00Z", "2026-01-01T00:00:01Z", "junk", None])
ORDER = ONE_OF([0, 1, 2, "2", None, 1.5, [], float("inf")])
EVENTS = st.fixed_dictionaries(
    {
        "ts": TS,
        "item_ref": ONE_OF(["o-1", "o-2", None]),
        "status": ONE_OF(
            ["resolved", "reopened", "resolving-candidate", "forgotten:aa", ledger_folds.LIFTED, 7]
        ),
    }
)
TRUST = st.fixed_dictionaries(
    {
        "order": ORDER,
        "event_id": ONE_OF("ab"),
        "event": ONE_OF(["quarantined", "confirmed", "dismissed", "released", None]),
        "quarantine_id": ONE_OF(["tr-1", "tr-2"]),
        "channel": ONE_OF(["cli-tty", "ui", "cli-agent"]),
        "ratified": st.booleans(),
        "kind": st.just("decision"),
        "value_key": ONE_OF(["aa", "bb"]),
    }
)
PUBLISHED = st.fixed_dictionaries(
    {
        "order": ORDER,
        "event_id": ONE_OF("ab"),
        "quarantine_id": ONE_OF(["tr-1", None]),
        "item_id": ONE_OF(["o-1", "o-2"]),
        "kind": ONE_OF(["decision", "belief", "idea"]),
        "value_key": ONE_OF(["aa", "bb"]),
        "state": ONE_OF(["active", "released", "resolved", "reopened"]),
    }
)
FOLDS = {
    "events": (EVENTS, ledger_folds.latest_events),
    "forgets": (EVENTS, ledger_folds.fold_forgets),
    "local resolutions": (EVENTS, lambda rows: set(ledger_folds.local_resolutions(rows, "Ada"))),
    "trust": (TRUST, ledger_folds.fold_trust),
    "claims": (PUBLISHED, ledger_folds.fold_claims),
    "resolutions": (
        PUBLISHED,
        lambda rows: {ledger_folds.read_resolution(row, "Ada") for row in rows},
    ),
}


@pytest.mark.parametrize("name", FOLDS)
@given(data=st.data())
def test_order_and_duplicates_do_not_matter(name, data):
    row, fold = FOLDS[name]
    rows = data.draw(st.lists(row, min_size=1, max_size=8))
    shuffled = data.draw(st.permutations(rows + data.draw(st.lists(ONE_OF(rows), max_size=4))))
    assert fold(shuffled) == fold(rows)


@given(st.lists(TRUST, max_size=8))
def test_no_agent_activates_a_quarantine(rows):
    agents = [{**row, "channel": "cli-agent"} for row in rows]
    assert {record.state for record in ledger_folds.fold_trust(agents).values()} <= {"candidate"}


def test_within_a_second_reopening_wins_and_candidates_lose():
    def winner(*statuses):
        rows = [{"ts": "2026-01-01T00:00:00Z", "item_ref": "o-1", "status": s} for s in statuses]
        return ledger_folds.latest_events(rows)["o-1"]["status"]

    assert winner("resolved", "reopened", "shipped") == "reopened"
    assert winner("resolving-candidate", "resolved") == "resolved"
