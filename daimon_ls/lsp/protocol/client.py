"""What the server says to the editor, and asks of it."""

import asyncio
import os
from collections.abc import Awaitable, Sequence
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from daimon_ls.lsp.protocol.capabilities import Capabilities
from daimon_ls.lsp.protocol.documents import span
from daimon_ls.lsp.protocol.form import Form, Typed
from daimon_ls.lsp.protocol.tasks import spawn
from daimon_ls.model.errors import Refused
from daimon_ls.model.notes import Json
from daimon_ls.model.printable import message_line, visible

_CANCEL = "Cancel"


def _without_links(message: str) -> str:
    """Break up `[label](target)`, which VS Code would turn into a live link."""
    return visible(message).replace("](", "] (")


class Editor:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self.can = Capabilities()
        self.hides_lenses = False  # the user's setting, which overrides the client's capabilities

    @property
    def gets_hints(self) -> bool:
        return self.hides_lenses or not self.can.lenses

    def notify(self, method: str, params: object) -> None:
        self._server.protocol.notify(method, params)

    async def request(self, method: str, params: object = None) -> Any:
        """Send a request. Return None if the client declines it or does not know the method."""
        try:
            return await self._send(method, params)
        except JsonRpcException:
            return None

    def _send(self, method: str, params: object) -> Awaitable[Any]:
        return asyncio.wrap_future(self._server.protocol.send_request(method, params))

    def say(
        self,
        message: str,
        actions: Sequence[Json] = (),
        level: types.MessageType = types.MessageType.Info,
    ) -> None:
        message = _without_links(message_line(message))
        if actions and self.can.message_actions:
            sent = {"type": level.value, "message": message, "offers": list(actions)}
            self.notify("daimon/message", sent)
        else:
            self._server.window_show_message(types.ShowMessageParams(type=level, message=message))

    def warn(self, message: str, actions: Sequence[Json] = ()) -> None:
        self.say(message, actions, types.MessageType.Warning)

    def show_error(self, message: str, actions: Sequence[Json] = ()) -> None:
        self.say(message, actions, types.MessageType.Error)

    def log(self, line: str, failed: bool) -> None:
        level = types.MessageType.Error if failed else types.MessageType.Info
        self._server.window_log_message(types.LogMessageParams(type=level, message=line))

    async def confirm(self, headline: str, detail: str, action: str, *, instead: str) -> bool:
        return await self.choose(headline, detail, [action], instead=instead) == action

    async def choose(
        self, headline: str, detail: str, actions: list[str], *, instead: str
    ) -> str | None:
        """Return the chosen button. Without dialogs, recommend the `instead` command."""
        params = types.ShowMessageRequestParams(
            type=types.MessageType.Warning,
            message=_without_links(f"{message_line(headline)}\n{detail}"),
            actions=[types.MessageActionItem(title=title) for title in (*actions, _CANCEL)],
        )
        try:
            chosen = await self._send(types.WINDOW_SHOW_MESSAGE_REQUEST, params)
        except JsonRpcException:
            cause = f"this editor cannot ask you to confirm. In a terminal, run `{instead}`"
            raise Refused(cause) from None
        return next((title for title in actions if title == getattr(chosen, "title", None)), None)

    async def prompt(self, form: Form) -> Typed | None:
        asked = form.as_json()
        answer = await self.request(
            "daimon/input", asked | {"prompt": _without_links(asked["prompt"])}
        )
        typed = form.filled(*(getattr(answer, key, None) for key in ("text", "because", "private")))
        if answer is not None and not typed:
            self.warn(f"{form.title}: nothing was done, because you left it empty.")
        return typed

    def show(self, path: Path, line: int | None = None) -> asyncio.Task[bool]:
        """Ask the editor to open a file, or else name it. Helix can, but does not announce it."""
        cursor = None if line is None else span(line)
        params = types.ShowDocumentParams(uri=path.as_uri(), take_focus=True, selection=cursor)
        answer = self._send(types.WINDOW_SHOW_DOCUMENT, params)

        async def name_it_unless_shown() -> bool:
            try:
                shown = bool((await answer).success)
            except JsonRpcException:
                shown = False
            if not shown:
                self.say(f"Open {path}")
            return shown

        return spawn("showing a document", name_it_unless_shown())

    def redraw(self, *, had_hints: bool = False) -> None:
        """Make the editor request lenses again, and the hints that stand in for them."""
        if self.can.lens_refresh:
            spawn("refreshing lenses", self.request(types.WORKSPACE_CODE_LENS_REFRESH))
        if self.can.hint_refresh and (self.gets_hints or had_hints):
            spawn("refreshing hints", self.request(types.WORKSPACE_INLAY_HINT_REFRESH))

    def watch_project_files(self) -> None:
        if not self.can.watches_files:
            return
        method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
        watch = types.Registration(
            id=method, method=method, register_options={"watchers": [{"globPattern": "**/*"}]}
        )
        params = types.RegistrationParams(registrations=[watch])
        spawn("watching the project", self.request(types.CLIENT_REGISTER_CAPABILITY, params))


class ProgressBar:
    """A progress bar that appears only if the work lasts, from the first report on."""

    _QUIET_SECONDS = 0.5

    def __init__(self, editor: Editor, title: str) -> None:
        self._editor, self._title = editor, title
        self._token = f"daimon-ls-{os.urandom(4).hex()}"
        self._opening: asyncio.Task[None] | None = None
        self._visible = False
        self._percentage: int | None = None

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *_: object) -> None:
        if self._visible:
            self._send(types.WorkDoneProgressEnd())
        elif self._opening:
            self._opening.cancel()
        self._visible = False

    def report(self, done: int = 0, total: int = 0) -> None:
        """Update the bar. With no total, it only shows that work goes on."""
        before = self._percentage
        self._percentage = min(100, 100 * done // total) if total else None
        if self._visible and self._percentage != before:
            self._send(types.WorkDoneProgressReport(percentage=self._percentage))
        elif not self._opening and self._editor.can.progress:
            self._opening = spawn("showing progress", self._open())

    async def _open(self) -> None:
        await asyncio.sleep(self._QUIET_SECONDS)
        params = types.WorkDoneProgressCreateParams(token=self._token)
        await self._editor.request(types.WINDOW_WORK_DONE_PROGRESS_CREATE, params)
        self._send(types.WorkDoneProgressBegin(title=self._title, percentage=self._percentage))
        self._visible = True

    def _send(self, value: object) -> None:
        self._editor.notify(types.PROGRESS, types.ProgressParams(token=self._token, value=value))
