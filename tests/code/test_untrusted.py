"""Whatever a user types as a place, and whatever a teammate stores as a pin or an anchor."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from daimon_ls.code.pins.anchors import locate_anchor
from daimon_ls.code.pins.create import make_pin
from daimon_ls.code.pins.locate import locate_pin
from daimon_ls.code.text.locations import parse_at, relative_path
from daimon_ls.model.errors import BadInput

TEXT = "def charge_card(card):\n    if card:\n        pass\n    return gateway.send(card)\n" * 3
many = settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
strings = st.text(st.one_of(st.characters(), st.sampled_from("/.\\:-19\0\ud800")))
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.integers(0, 14) | st.floats() | strings,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(strings, inner, max_size=2),
    max_leaves=3,
)


@pytest.fixture
def pin(folder):
    return make_pin(folder.write({"a.py": TEXT, "b.py": TEXT}), "a.py", 5, 8)


def is_sane(spot):
    if spot is None or spot.drift == "lost":
        return spot is None or spot.start is spot.end is None
    return spot.path in ("a.py", "b.py") and 1 <= spot.start <= spot.end <= 12


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("a.py:3-5", ("a.py", 3, 5)),
        (" mi año/a b.py:7\n", ("mi año/a b.py", 7, 7)),
        ("C:\\shop\\a.py:1-2", ("C:\\shop\\a.py", 1, 2)),
    ],
)
@pytest.mark.windows
def test_parse_at(spec, expected):
    assert parse_at(spec) == expected


@pytest.mark.parametrize(
    "spec",
    ["", "a.py", "a.py:", ":3", "a.py:0", "a.py:5-3", "a.py:-3", "a.py:٣", "a:" + "9" * 5000, 7],
)
@pytest.mark.windows
def test_a_malformed_place_is_bad_input(spec):
    with pytest.raises(BadInput):
        parse_at(spec)


def test_a_relative_path_is_tried_against_cwd_then_root(folder, tmp_path):
    folder.write({"a.py": "", "b.py": "", "sub/a.py": ""})
    root, sub = folder.root, folder.root / "sub"
    (tmp_path / "alias").symlink_to(root)
    assert relative_path(root, "a.py", sub) == "sub/a.py"
    assert relative_path(root, "b.py", sub) == "b.py"
    assert relative_path(root, "../a.py", sub) == "a.py"
    assert relative_path(root, "a.py", tmp_path) == "a.py"
    assert relative_path(tmp_path / "alias", root / "sub" / "a.py") == "sub/a.py"
    for outside in ("../x.py", tmp_path / "x.py", "sub/../../x.py"):
        with pytest.raises(BadInput, match="outside the project"):
            relative_path(root, outside)


@many
@given(strings | st.builds("{}:{}-{}".format, strings | st.just("a.py"), *[st.integers(0, 14)] * 2))
@pytest.mark.windows
def test_any_place_gives_a_pin_or_a_clear_error(folder, pin, spec):
    try:
        path, start, end = parse_at(spec)
        made = make_pin(folder.code, relative_path(folder.root, path), start, end)
    except BadInput as error:
        assert str(error).isprintable()
    else:
        assert locate_pin(folder.code, made)[1:] == (start, end, "none")


@pytest.mark.parametrize(
    "change", [{"v": 2}, {"v": True}, {"start": "5"}, {"marks": ""}, {"size": 9}, {"nth": 7}]
)
@pytest.mark.windows
def test_a_malformed_pin_is_ignored(folder, pin, change):
    assert locate_pin(folder.code, {**pin, "added later": 1}).start == 5
    assert locate_pin(folder.code, {**pin, **change}) is None


@many
@given(st.data())
@pytest.mark.windows
def test_any_field_of_a_pin_may_hold_anything(folder, pin, data):
    changes = data.draw(st.dictionaries(st.sampled_from(sorted(pin)), values, max_size=2))
    assert is_sane(locate_pin(folder.code, {**pin, **changes}))
    assert is_sane(locate_pin(folder.code, data.draw(values)))


@many
@given(st.data())
@pytest.mark.windows
def test_well_formed_marks_may_contradict_each_other(folder, pin, data):
    lines = st.sampled_from([mark[-6:] for mark in pin["marks"].split()] + ["000000"])
    size = data.draw(st.integers(1, 16))
    offsets = sorted({0, size - 1, *data.draw(st.lists(st.integers(-20, 20), max_size=6))})
    marks = " ".join(f"{n}{data.draw(st.sampled_from('USus'))}{data.draw(lines)}" for n in offsets)
    forged = {**pin, "size": size, "marks": marks, "rival": 0, "elsewhere": 0, "others": ""}
    forged["path"] = data.draw(st.sampled_from(["a.py", "gone.py"]))
    spot = locate_pin(folder.code, forged)
    assert spot is not None and is_sane(spot)


@many
@given(st.dictionaries(st.sampled_from(["file", "symbol", "body_hash"]), values, max_size=2))
@pytest.mark.windows
def test_any_field_of_an_anchor_may_hold_anything(folder, pin, changes):
    anchor = {"file": "a.py", "symbol": "charge_card", "body_hash": "0", **changes}
    assert is_sane(locate_anchor(folder.code, anchor))
