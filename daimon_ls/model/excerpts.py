"""Finds the sentences of a document that say why it was found."""

import re
from collections.abc import Collection, Iterator

from daimon_ls.model.notes import Note
from daimon_ls.model.search.terms import fold

_BREAK = r"(?<=[.!?])\s+(?=[A-Z`*\[])|\n\s*\n|\n(?=\s*(?:[-*+#|]|\d+\.) )"
_MARKUP = (
    r"^(?:[-*+#|>]+|\d+\.) +|\*\*|\]\([^)\s]*\)|\[(?=[^\[\]]*\]\()| <[^<>\s]*>(?=`_)|(?<=>`)__?"
)
_BLOCK_OF_CODE = re.compile(r"```|----|\[source\b")  # in Markdown and in AsciiDoc
_SHOWN_CHARS = 300


def sentences_with(pieces: Collection[str], text: str) -> Iterator[str]:
    """Yield each sentence or list item with one of the folded pieces. A long one is cut to it."""
    for sentence in re.split(_BREAK, text):
        folded = fold(sentence)
        if any(piece in folded for piece in pieces):
            line = re.sub(_MARKUP, "", " ".join(sentence.split()))
            at = min((at for at in map(fold(line).find, pieces) if at >= 0), default=0)
            start = max(0, min(at - _SHOWN_CHARS // 2, len(line) - _SHOWN_CHARS))
            end = start + _SHOWN_CHARS
            yield ("…" if start else "") + line[start:end] + ("…" if line[end:] else "")


def naming_its_code(note: Note, shown: str) -> str | None:
    """Return the sentence in which a placed document names its code, unless `shown` names it."""
    if not (note.document and note.location and note.location.via == "mention"):
        return None
    where = note.location
    name = where.symbol.rpartition(".")[2] if where.symbol else where.path.rpartition("/")[2]
    is_named = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])").search
    if is_named(shown):
        return None
    found = list(filter(is_named, sentences_with([fold(name)], note.document.body)))
    prose = (one for one in found if not _BLOCK_OF_CODE.search(one) and len(one.split()) > 3)
    return next(prose, found[0] if found else None)
