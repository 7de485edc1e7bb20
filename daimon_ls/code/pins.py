"""Pins and anchors: tying a note to lines, and finding those lines again."""

from daimon_ls.code.anchors import locate_anchor
from daimon_ls.code.locating import locate_pin
from daimon_ls.code.pinning import make_pin
from daimon_ls.code.places import Spot, parse_at, relative_path

__all__ = ["Spot", "locate_anchor", "locate_pin", "make_pin", "parse_at", "relative_path"]
