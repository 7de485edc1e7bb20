import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from daimon_ls.code.pins.anchors import locate_anchor
from daimon_ls.code.text.locations import Spot

TEXT = '''\
@cache
def pay(order, *, tip=None):
    return f"{order:>{tip}}", [], "\\d"


class Policy:
    def delay(self):
        """Seconds,
never zero."""
        return 1
'''
# sha256 of ast.dump of `pay`, from each interpreter.
PYTHONS = {
    "3.11": "6db672a8ccbcc07a0b303e9255c77f7a8eb715516e8306361719b39c05001996",
    "3.12": "a4b4c60341f9ff1b46a11f98708279dacbc99e75238a3b689656e80dc7dd5c60",
    "3.13": "b0c8413d310f5e62d6ea8f762031ff28e55ea4ecc20d402b6bf41524df414f37",
}


@pytest.fixture
def anchor(folder):
    """Anchors are made by the real daimon."""
    folder.write({"pay.py": TEXT})

    def make(symbol):
        command = [Path(sys.executable).with_name("daimon"), "anchor", "pay.py", symbol]
        env = {**os.environ, "DAIMON_PLAIN": "1"}
        return json.loads(subprocess.check_output(command, cwd=folder.root, env=env))

    return make


@pytest.mark.parametrize(
    ("symbol", "start", "end"), [("pay", 1, 3), ("Policy", 6, 10), ("Policy.delay", 7, 10)]
)
def test_an_anchor_ignores_moves_and_comments(folder, anchor, symbol, start, end):
    made = anchor(symbol)
    folder.code.set_buffer("pay.py", "# new\n" + TEXT.replace("return 1", "return (1)  # why"))
    assert locate_anchor(folder.code, made) == Spot("pay.py", start + 1, end + 1, "none")


def test_an_anchor_drifts_and_is_lost(folder, anchor):
    made, code = anchor("Policy.delay"), folder.code
    code.set_buffer("pay.py", TEXT.replace("return 1", "return (1"))
    assert locate_anchor(code, made) == Spot("pay.py", 7, 10, "none")  # nothing is known yet
    code.set_buffer("pay.py", TEXT.replace("return 1", "return 2"))
    assert locate_anchor(code, made) == Spot("pay.py", 7, 10, "changed")
    code.set_buffer("pay.py", TEXT.replace("delay", "wait"))
    assert locate_anchor(code, made) == Spot("pay.py", None, None, "lost")


def test_an_anchor_moves_only_with_its_body(folder, anchor):
    made = anchor("pay")
    code = folder.write({"pay.py": None, "other.py": "def pay(): ...\n"})
    assert locate_anchor(code, made).drift == "lost"
    assert locate_anchor(folder.write({"new.py": TEXT}), made) == Spot("new.py", 1, 3, "none")


@pytest.mark.parametrize("body_hash", PYTHONS.values(), ids=PYTHONS)
@pytest.mark.portable
def test_a_hash_from_another_python_is_not_a_change(folder, body_hash):
    made = {"file": "pay.py", "symbol": "pay", "body_hash": body_hash}
    assert locate_anchor(folder.write({"pay.py": TEXT}), made).drift == "none"


@pytest.mark.parametrize("file", ["../pay.py", "/pay.py", None])
@pytest.mark.portable
def test_an_anchor_outside_the_project_is_ignored(folder, file):
    assert locate_anchor(folder.code, {"file": file, "symbol": "pay", "body_hash": ""}) is None
