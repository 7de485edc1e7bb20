"""Text from an editor that has no input box: the user writes in a private file and saves it."""

import asyncio
import tempfile
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

from daimon_ls.lsp.protocol.client import Editor
from daimon_ls.lsp.protocol.form import Form, Typed
from daimon_ls.lsp.protocol.tasks import spawn, wait_at_most
from daimon_ls.model.printable import capital, one_line
from daimon_ls.system.files import as_text, private_dir

Accept = Callable[[Typed], Awaitable[bool]]

_REASON = "-------- the reason goes below, if you have one --------"
_END_OF_TEXT = "-------- write above this line, then save --------"
_POLL_SECONDS = 0.25
_LAST_CHANCE_SECONDS = 10


class Drafts:
    """The open drafts. They are polled, since editors report saves only for some languages."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._closing = asyncio.Event()
        self._followers: set[asyncio.Task[None]] = set()
        self._watchers: dict[Path, asyncio.Task[None]] = {}

    def begin(self, folder: Path, form: Form, accept: Accept) -> Path:
        """Create and open a draft. Each saved text is passed to `accept` until it takes one."""
        descriptor, name = tempfile.mkstemp(".md", "draft-", private_dir(folder))
        with open(descriptor, "w", encoding="utf-8", errors="replace") as file:
            file.write(_blank(form))
        shown = self._editor.show(Path(name))
        follower = spawn("following a draft", self._follow(Path(name), form, accept, shown))
        self._followers.add(follower)
        follower.add_done_callback(self._followers.discard)
        return Path(name)

    def on_each_save(self, file: Path, use: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Run `use` whenever a draft that was made elsewhere is saved, until it is deleted."""
        if earlier := self._watchers.get(file):
            earlier.cancel()
        self._watchers[file] = spawn("watching a draft", self._watch(file, _contents(file), use))

    async def _watch(
        self, file: Path, used: bytes | None, use: Callable[[], Coroutine[Any, Any, None]]
    ) -> None:
        saved = used
        while used is not None and not await wait_at_most(_POLL_SECONDS, self._closing):
            previous, saved = saved, _contents(file)
            if saved == previous != used:  # not caught half saved
                used = saved
                if saved is not None:
                    await asyncio.shield(spawn("using a draft", use()))

    async def finish(self) -> None:
        """Read each draft a last time, since many editors save and quit in one command."""
        self._closing.set()
        if self._followers:
            await asyncio.wait(self._followers, timeout=_LAST_CHANCE_SECONDS)

    async def _follow(
        self, draft: Path, form: Form, accept: Accept, shown: asyncio.Task[bool]
    ) -> None:
        """Poll a draft until its text is accepted. A refused text stays in the file."""
        typed: Typed | None = None
        refused = None
        unchanged, is_last = _written(draft, form), False
        while not is_last:
            is_last = await wait_at_most(_POLL_SECONDS, self._closing)
            previous, typed = typed, _written(draft, form)
            is_whole = is_last or typed == previous  # not caught half saved
            if typed and typed == unchanged and shown.done() and shown.result():
                _remove(draft)  # the editor has the note's words, and no forget would reach them
            elif typed and is_whole and typed not in (refused, unchanged):
                if await accept(typed):
                    break
                refused = typed
        if not typed or typed != refused:
            _remove(draft)


def _blank(form: Form) -> str:
    reason = [] if form.because is None else [_REASON, form.because, ""]
    hints = (form.title, form.readers, form.about, "To cancel, close this without saving.")
    about = [capital(one_line(line)) for line in hints if line]
    return "\n".join([form.value, "", *reason, _END_OF_TEXT, *about, ""])


def _written(draft: Path, form: Form) -> Typed | None:
    try:
        written = as_text(draft.read_bytes()).partition(_END_OF_TEXT)[0].replace("\r\n", "\n")
    except OSError:  # some editors save by renaming
        return None
    text, has_reason, because = written.partition(_REASON)
    return form.filled(text, because if has_reason else None)


def _contents(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except OSError:
        return None


def _remove(draft: Path) -> None:
    with suppress(OSError):
        draft.unlink()
