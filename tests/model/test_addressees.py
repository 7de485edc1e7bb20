"""Which teammate an `@Name` means."""

import pytest

from daimon_ls.model.addressees import mentioned

TEAM = {"Bo Chen": "Bo Chen", "Bo Diaz": "Bo Diaz", "Mark": "Mark", "Ana": "Ana Søl"}
MENTIONS = {
    "@Bo Chen, why?": [{"Bo Chen"}],
    "Ask @bo chen.": [{"Bo Chen"}],
    "Ask @Bo": [{"Bo Chen", "Bo Diaz"}],
    "Ask @Ana and (@Mark)": [{"Ana Søl"}, {"Mark"}],
    "Write to bo@mark.example": [],
    "Use @mark.parametrize and @mark(3)": [],
    "Use `@mark` or @property": [],
    "Install @mark/types": [],
    "Ask @Marketing or @mark_all": [],
}


@pytest.mark.parametrize("text", MENTIONS)
def test_mentions(text):
    assert list(mentioned(text, TEAM)) == MENTIONS[text]
