"""Which of a file's old lines an edit reaches."""

import pytest

from daimon_ls.code.syntax.difference import Difference

pytestmark = pytest.mark.portable

PAY = """\
def pay(order, card):
    for attempt in range(3):
        total = charge(order, card, 'a b') + fee(order)
        log(total)
    return (total + 1) * 2
"""
GO = """\
func a() {
\tone()
}

func b() {
\ttwo()
}
"""


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", PAY, PAY.replace("\n", "\r\n")),
        ("a.py", PAY, "\ufeff" + PAY.replace("    ", "\t").replace("\n", "  \n\n")),
        ("a.py", PAY, PAY.replace("'", '"').replace(", ", ",")),
        ("a.py", PAY, PAY.replace("(order, card):", "(\n    order,\n    card,\n):")),
        ("a.py", PAY, PAY.replace("= charge", "= (\n  charge").replace("e(order)", "e(order)\n)")),
        ("a.py", PAY, PAY.replace("+ fee", "\\\n  + fee")),
        ("a.py", "x = [\n  1,\n  2\n]\n", "x = [\n  1,\n  2,\n]\n"),
        ("a.py", "f(a, b)\ng(\n  c\n)\n", "f(\n  a, b\n)\ng(c)\n"),
        ("a.js", "m(x => f({a: 'it\\'s'}))\n", 'm((x) =>\n  f({\n a: "it\'s",\n}),\n);\n'),
        ("a.py", "from a import b, c\n", "from a import (\n    b,\n    c,\n)\n"),
        ("a.ts", "const a = 'b'\nf(x => 1)\n", 'const a = "b";\n\nf((x) => 1);\n'),
        ("a.go", GO, GO.replace("\t", "  ").replace("\n\n", "\n\n\n")),
        ("a.rs", "fn f() { g(a, b); }\n", "fn f() {\n    g(\n a,\n b,\n );\n}\n"),
        ("a.sh", "# $Id$\nls\n", f"# $Id: {'0' * 40} $\r\nls"),
        ("a.c", "if (a) {\n  b();\n}\n", "if (a)\n{\n        b();\n}\n"),
    ],
)
def test_formatting_is_no_change(path, old, new):
    assert not Difference(path, old, new) and not Difference(path, new, old)


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("range(3)", "range(5)", 2),
        ("'a b'", "'ab'", 3),
        ("        log", "    log", 4),
        ("(total + 1) * 2", "total + 1 * 2", 5),
        ("        log(total)\n", "", 4),
    ],
)
def test_what_only_looks_like_formatting_is_one(old, new, line):
    difference = Difference("a.py", PAY, PAY.replace(old, new))
    assert [n for n in range(1, 6) if difference.within(n, n)] == [line]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.sh", "rm $DIR/tmp", "rm $DIR /tmp"),
        ("a.sh", "echo '$X'", 'echo "$X"'),
        ("a.sh", "a \\\nb", "a \\\n\nb"),
        ("a.sh", "a; b", "a b"),
        ("a.css", "nav .item {}", "nav.item {}"),
        ("a.yaml", "a: '1'\nb: 2", "a: '1'\n b: 2"),
        ("a.sql", "select 'a'", 'select "a"'),
        ("Makefile", "a:\n\tb", "a:\n  b"),
        ("a.c", "void f() { if (a)\n b(); }", "void f() { if (a);\n b(); }"),
        ("a.c", "int a = 'b';", 'int a = "b";'),
        ("a.c", "int a = b - -c;", "int a = b --c;"),
        ("a.c", "#define F (x)", "#define F(x)"),
        ("a.py", "x = (a,)", "x = (a)"),
        ("a.py", "x = y[a,]", "x = y[a]"),
        ("a.py", "x = a,", "x = a"),
        ("a.py", "assert a, b", "assert (\n a, b\n)"),
        ("a.py", 'x = """\n a\n b"""', 'x = """\n a\n  b"""'),
        ("a.py", 'x = """a\nb"""', 'x = """a\n\nb"""'),
        ("a.py", "a()\nb()", "a()\n  b()"),
        ("a.py", "x = r'\\''", 'x = r"\'"'),
        ("a.js", "function f() { return a }", "function f() { return\n a }"),
        ("a.js", "a;\n(b)()", "a\n(b)()"),
        ("a.js", "x = [a,,]", "x = [a,]"),
        ("a.js", "x = /a b/", "x = /ab/"),
        ("a.js", "x = `a ${b}`", "x = `a${b}`"),
        ("a.jsx", "x = <p><b/> <i/></p>", "x = <p><b/><i/></p>"),
        ("a.rs", "fn f() -> u8 { a }", "fn f() -> u8 { a; }"),
        ("a.rb", "puts '#{a}'", 'puts "#{a}"'),
        ("a.rb", "a -1", "a - 1"),
        ("a.go", "var a = 'b'", 'var a = "b"'),
    ],
)
def test_layout_that_can_carry_meaning_is_a_change(path, old, new):
    assert Difference(path, f"{old}\n", f"{new}\n").within(1, 9)
    assert Difference(path, f"{new}\n", f"{old}\n").within(1, 9)


@pytest.mark.parametrize(
    ("new", "reached"),
    [
        (GO.replace("func b", "func c() {\n\tthree()\n}\n\nfunc b"), ""),
        (GO + "\nfunc c() {\n\tthree()\n}\n", ""),
        ("// Package p.\n" + GO, ""),
        (GO.replace("\tone()\n", "\tone()\n\tmore()\n"), "a"),
        (GO[: GO.index("func b")], "b"),
        (GO[GO.index("func b") :], "a"),
        ("", "ab"),
    ],
)
def test_a_neighbour_is_not_reached(new, reached):
    difference = Difference("a.go", GO, new)
    spans = {"a": (1, 3), "b": (5, 7)}
    assert "".join(name for name, span in spans.items() if difference.within(*span)) == reached


def test_lines_added_at_the_edges_of_a_function():
    assert Difference("a.py", PAY, PAY + "    done()\n").within(1, 5) == (6, 6)
    assert Difference("a.py", PAY, "@retry\n" + PAY).within(1, 5) == (1, 1)
    assert not Difference("a.py", PAY, PAY + "\ndef other():\n    pass\n").within(1, 5)


def test_what_another_parent_brought_is_not_this_edit():
    theirs = PAY.replace("range(3)", "range(5)")
    assert not Difference("a.py", PAY, theirs, [theirs])
    difference = Difference("a.py", PAY, theirs.replace("log(", "say("), [theirs])
    assert difference.within(4, 4) and not difference.within(2, 2)
