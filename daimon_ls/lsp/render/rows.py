"""The shapes of the Team view's rows. All their texts are plain, and on one line."""

from daimon_ls.model.notes import Json
from daimon_ls.model.printable import one_line


def row(role: str, label: str, description: str = "", **more: object) -> Json:
    texts = {"label": one_line(label, 500), "description": one_line(description)}
    return {"role": role, **texts, **more}


def group(
    role: str, label: str, rows: list[Json], count: int | str, *, is_open: bool = True
) -> list[Json]:
    """Return a list of one row that holds those rows, or an empty list if there are none."""
    return [row(role, label, str(count), open=is_open, rows=rows)] if rows else []


def count_with_above(here: int, above: int) -> str:
    """Return a part's count, which also says how many of its notes an earlier part lists."""
    return f"{here}, and {above} above" if above else str(here)
