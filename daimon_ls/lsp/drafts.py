"""Text from an editor that has no input box: the user writes in a private file and saves it."""

import asyncio
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from daimon_ls.model.text import one_line

_SCISSORS = "-------- write above this line, then save --------"
_POLL_SECONDS = 0.25
_PATIENCE_SECONDS = 8 * 3600


def create(folder: Path, title: str, prompt: str) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(".md", "draft-", folder)
    with open(descriptor, "w", encoding="utf-8") as file:
        file.write(f"\n\n{_SCISSORS}\n{one_line(title)}\n{one_line(prompt)}\n")
        file.write("To cancel, write nothing.\n")
    return Path(name)


def _written(draft: Path) -> str:
    try:
        return draft.read_text("utf-8-sig", "replace").partition(_SCISSORS)[0].strip()
    except OSError:  # some editors save by renaming
        return ""


async def follow(draft: Path, accept: Callable[[str], Awaitable[bool]]) -> None:
    """Offer each saved text to `accept` until it takes one. Words it refused stay in the file.

    The file is polled: an editor reports saves only for the languages that we are set up for.
    """
    previous = refused = ""
    try:
        for _ in range(int(_PATIENCE_SECONDS / _POLL_SECONDS)):
            await asyncio.sleep(_POLL_SECONDS)
            text = _written(draft)
            if text and text == previous and text != refused:  # read twice, so not half saved
                if await accept(text):
                    _remove(draft)
                    return
                refused = text
            previous = text
    finally:
        if not _written(draft):
            _remove(draft)


def _remove(draft: Path) -> None:
    with suppress(OSError):
        draft.unlink()
