"""A command reads only the pinned notes that may be in its file. It must miss none."""

import time

from tests.support.world import RETRY_PY

FILE, OTHER = "billing/retry.py", "billing/tax.py"
TAX_PY = "def vat_rate(country):\n    return RATES_BY_COUNTRY[country]\n"


def test_a_pin_is_followed_into_a_file_after_it_was_found_in_its_own(solo):
    (solo.project / OTHER).write_text(TAX_PY)
    solo.run("remember", "Three tries are enough", "--at", f"{FILE}:4-8")
    solo.run("remember", "Rates come from finance", "--at", f"{OTHER}:1-2")
    solo.run("remember", "Both are audited", "--at", f"{FILE}:4-8", "--at", f"{OTHER}:1-2")

    def listed(path):
        time.sleep(0.05)  # where a pin is in a newer file is not kept
        printed = solo.run("notes", path).stdout
        return [word for word in ("tries", "finance", "audited") if word in printed]

    for _ in range(2):
        assert listed(FILE) == ["tries", "audited"]
        assert listed(OTHER) == ["finance", "audited"]
    (solo.project / FILE).write_text("")
    (solo.project / OTHER).write_text(f"{TAX_PY}\n\n{RETRY_PY}")
    assert listed(OTHER) == ["tries", "finance", "audited"]
