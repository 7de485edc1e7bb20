"""The rows of `names.jsonl`, which say that two names are one person."""

from collections.abc import Iterable

from daimon_ls.model.formats.ledger_folds import order_of, string
from daimon_ls.model.notes import Json
from daimon_ls.model.people import Rename, is_filed_under


def is_usable(row: Json) -> bool:
    return bool(string(row, "was").strip() and string(row, "author").strip()) and order_of(row) > 0


def agreed(rows: Iterable[tuple[str, Json]]) -> list[Rename]:
    """Return the renames that the folders of both names state. Each row comes with its folder.

    A row in the new name's folder alone would let anybody claim another person's notes.
    """
    by_old, by_new = set(), set()
    for folder, row in rows:
        rename = Rename(order_of(row), row["was"], row["author"])
        if is_filed_under(rename.was, folder):
            by_old.add(rename)
        if is_filed_under(rename.now, folder):
            by_new.add(rename)
    return sorted(by_old & by_new)
