"""Decides which of a file's text is indexed."""

from pathlib import Path

from daimon_ls.code.syntax.languages import grammar_for
from daimon_ls.code.text.generated import is_generated
from daimon_ls.code.text.lines import read_text

_MAX_DATA_CHARACTERS = 256 * 1024  # a larger file without a grammar is data; only its name counts


def indexed_text(root: Path, path: str) -> str | None:
    """Return the text to index: None for a file to skip, and "" for a large data file."""
    text = read_text(root, path)
    if text is None or (root / path).is_symlink() or is_generated(path, text):
        return None
    return "" if len(text) > _MAX_DATA_CHARACTERS and grammar_for(path) is None else text
