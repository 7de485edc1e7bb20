"""A fixture is source with `$0` before each defined name, then `---`, then the outline."""

import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daimon_ls.code.mentions.parse import name_at
from daimon_ls.code.pins.create import make_pin
from daimon_ls.code.pins.locate import locate_pin
from daimon_ls.code.syntax.outline import outline
from daimon_ls.code.text.lines import split_lines
from daimon_ls.code.text.locations import Spot

pytestmark = pytest.mark.portable

FIXTURES = sorted((Path(__file__).parent / "fixtures").glob("*.txt"))
each_language = pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
TWO = "def first(a):\n    return a\n\n\nclass Box:\n    def second(self):\n        return 2\n"


def load(fixture):
    """The source, its cursors as (line, column), and the expected outline."""
    marked, expected = fixture.read_text("utf-8").split("---\n")
    cursors = []
    for number, line in enumerate(split_lines(marked), 1):
        while (column := line.find("$0")) >= 0:
            cursors.append((number, column))
            line = line.replace("$0", "", 1)
    return marked.replace("$0", ""), cursors, expected.splitlines()


def rendered(found):
    return [f"{d.kind} {d.qualified} {d.start}-{d.end}" for d in found.definitions]


def names(found):
    return [(d.qualified, d.line) for d in found.definitions]


@each_language
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_outline(fixture, newline):
    text, _, expected = load(fixture)
    found = outline(fixture.stem, text.replace("\n", newline))
    assert rendered(found) == expected
    assert found.clean


@each_language
def test_each_cursor_is_on_a_definitions_name(fixture):
    text, cursors, _ = load(fixture)
    lines = split_lines(text)
    under = [(line, name_at(lines[line - 1], column)[0]) for line, column in cursors]
    defined = [(d.line, d.name.rstrip("?")) for d in outline(fixture.stem, text).definitions]
    assert sorted(under) == sorted(defined)


@each_language
def test_every_definition_can_be_named_and_pinned(fixture, folder):
    text, path = load(fixture)[0], fixture.stem
    code = folder.write({path: text})
    definitions = [d for d in code.outline(path).definitions if d.kind != "constructor"]
    for found in definitions:
        assert folder.places(f"Mind `{found.qualified}` here") == [f"{path}:{found.qualified}"]
    pins = [make_pin(code, path, found.start, found.end) for found in definitions]
    code.set_buffer(path, "\n\n" + text)
    for found, pin in zip(definitions, pins, strict=True):
        assert locate_pin(code, pin) == Spot(path, found.start + 2, found.end + 2, "none")


@each_language
@pytest.mark.parametrize("typed", ["foo(", "x = [1,", "{", '"'])
def test_definitions_stay_put_while_something_is_unclosed(fixture, typed):
    text = load(fixture)[0]
    before = outline(fixture.stem, text)
    lines = split_lines(text)
    for at in range(len(lines)):
        broken = outline(fixture.stem, "\n".join([*lines[:at], typed, *lines[at:]]), before)
        if not broken.clean:
            shifted = {(name, line + (line > at)) for name, line in names(before)}
            assert {each for each in names(broken) if each[1] != at + 1} == shifted


def test_a_function_deleted_while_the_text_is_broken_disappears():
    broken = outline("a.py", TWO.replace("return 2", "return max("), outline("a.py", TWO))
    rest = TWO[TWO.index("class") :].replace("return 2", "return max(")
    assert rendered(outline("a.py", rest, broken)) == ["class Box 1-3", "method Box.second 2-3"]


def test_a_header_being_edited_keeps_its_definition():
    found = outline("a.py", TWO)
    for header in ("first(a, b=(", "first(a, b=(1", "first(a, b=(1,"):
        found = outline("a.py", TWO.replace("first(a)", header), found)
        assert names(found) == [("first", 1), ("Box", 5), ("Box.second", 6)]


def test_edits_in_two_places_keep_what_lies_between():
    text = "x = (\n" + TWO.replace("return 2", "return [")
    found = outline("a.py", text, outline("a.py", TWO))
    assert {("first", 2), ("Box", 6), ("Box.second", 7)} <= set(names(found))


def test_a_file_that_never_parses_still_follows_edits():
    text = "int one(void) { return 1; }\nint two(void) { return 2; }\n@ @\n"
    before = outline("a.c", text)
    after = outline("a.c", "/*\n" + text.replace("\n", "\n*/\n", 1), before)
    assert not before.clean
    assert names(after) == [("two", 4)]


@given(st.lists(st.tuples(st.integers(0, 90), st.integers(0, 9), st.text("(é\n x:", max_size=4))))
def test_any_edits_once_undone_leave_the_same_outline(edits):
    text, found = TWO, outline("a.py", TWO)
    for at, removed, typed in edits:
        text = text[:at] + typed + text[at + removed :]
        found = outline("a.py", text, found)
        assert all(
            1 <= d.start <= d.line <= d.end <= text.count("\n") + 1 for d in found.definitions
        )
    mended = outline("a.py", TWO, found)
    assert mended.clean and mended.definitions == outline("a.py", TWO).definitions


def test_only_an_editors_line_breaks_count():
    text = "# a\u2028b \x85 \ud800\n\f\ndef pay(): ...\n"
    assert len(split_lines(text)) == 4
    assert names(outline("a.py", text)) == [("pay", 3)]


@pytest.mark.parametrize(
    ("path", "text"),
    [("a.txt", TWO), ("py", TWO), ("a.py", TWO + "#" * 2**21), ("a.py", "(\n" * 300_000)],
    ids=["no grammar", "no extension", "huge", "brackets"],
)
def test_texts_without_an_outline(path, text):
    assert outline(path, text).definitions == ()


def test_importing_does_not_load_tree_sitter():
    program = (
        "import sys, daimon_ls.code.pins.create, daimon_ls.code.pins.anchors;"
        "print([name for name in sys.modules if name.startswith(('tree_sitter', 'pathspec'))])"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "[]\n"
