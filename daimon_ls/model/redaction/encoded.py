"""Decodes percent-encoded text, so that a secret found in it can be marked in the original."""

from urllib.parse import unquote

from daimon_ls.model.redaction.finding import compiled

_BYTE = "%[89ABab][0-9A-Fa-f]"
# One character: the bytes of its UTF-8 form, escaped.
_ESCAPE = rf"%[0-7][0-9A-Fa-f]|%[C-Fc-f][0-9A-Fa-f](?:{_BYTE}){{1,3}}"


def decode(text: str) -> tuple[str, list[int]] | None:
    """Return the text decoded once, and where each of its characters and its end were before.

    Return None if it holds no escape.
    """
    pieces: list[str] = []
    offsets: list[int] = []
    done = 0
    for escape in compiled(_ESCAPE).finditer(text):
        pieces += [text[done : escape.start()], unquote(escape[0])[0]]
        offsets += range(done, escape.start() + 1)
        done = escape.end()
    if not pieces:
        return None
    return "".join(pieces) + text[done:], [*offsets, *range(done, len(text) + 1)]
