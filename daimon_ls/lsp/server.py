"""The pygls server, and which function answers each message.

`initialize` is answered before anything that reads notes has been imported.
"""

import asyncio
import gc
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, BinaryIO

from lsprotocol import types
from pygls.exceptions import JsonRpcMethodNotFound
from pygls.lsp.server import LanguageServer

from daimon_ls import __version__
from daimon_ls.lsp import log, wire
from daimon_ls.lsp.capabilities import read_capabilities
from daimon_ls.lsp.editor import Editor

if TYPE_CHECKING:
    from daimon_ls.lsp.workspace import Workspace

_REQUESTS = (
    types.TEXT_DOCUMENT_HOVER,
    types.TEXT_DOCUMENT_CODE_LENS,
    types.TEXT_DOCUMENT_INLAY_HINT,
    types.TEXT_DOCUMENT_CODE_ACTION,
    types.WORKSPACE_SYMBOL,
    types.WORKSPACE_EXECUTE_COMMAND,
)
_NOTIFICATIONS = (
    types.INITIALIZED,
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_SAVE,
    types.TEXT_DOCUMENT_DID_CLOSE,
    types.WORKSPACE_DID_CHANGE_CONFIGURATION,
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS,
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
)


class Server(LanguageServer):
    def __init__(self, output: BinaryIO) -> None:
        # Full sync, because pygls applies incremental edits to lines that it splits wrongly.
        full = types.TextDocumentSyncKind.Full
        super().__init__("daimon-ls", __version__, full, protocol_cls=wire.Protocol)
        self.greeted, self.leaving = asyncio.Event(), asyncio.Event()
        self.was_shut_down = False
        self._editor = Editor(self)
        self.protocol.set_writer(wire.Output(output, self.leaving.set))
        self._register()

    def _register(self) -> None:
        for method in wire.REPLACED:
            del self.protocol.fm.builtin_features[method]
        self.feature(types.INITIALIZE)(lambda params: self._greet(params))
        self.feature(types.SHUTDOWN)(_shut_down)
        self.feature(types.EXIT)(lambda _: self.leaving.set())
        for method in _REQUESTS:
            self.feature(method)(self._answering(method))
        for method in _NOTIFICATIONS:
            self.feature(method)(self._heeding(method))

    def _greet(self, params: types.InitializeParams) -> None:
        self._greeting = params
        encoding = types.PositionEncodingKind(self.workspace.position_encoding).value
        self._editor.can = read_capabilities(params, encoding)
        self.greeted.set()

    async def close(self) -> None:
        if "_open_workspace" in vars(self):
            await self._open_workspace.close()

    @cached_property
    def _open_workspace(self) -> "Workspace":
        from daimon_ls.lsp.workspace import Workspace

        workspace = Workspace(self._editor, self._greeting)
        gc.freeze()  # or a full collection walks every protocol type in the middle of a hover
        return workspace

    def _handle(self, method: str, params: object) -> Any:
        from daimon_ls.lsp.handlers import HANDLERS

        return HANDLERS[method](self._open_workspace, params)

    def _answering(self, method: str) -> Callable[..., Any]:
        """A failure is logged and answered as empty: VS Code would show it as a toast."""

        async def answer(_: Server, params: object) -> Any:
            try:
                return await self._handle(method, params)
            except Exception as error:
                log.failure(method, error)
                return None

        return answer

    def _heeding(self, method: str) -> Callable[..., None]:
        """Not a coroutine, so that notifications take effect in the order they were sent."""

        def heed(_: Server, params: object) -> None:
            try:
                self._handle(method, params)
            except Exception as error:
                log.failure(method, error)

        return heed

    def report_server_error(self, error: Exception, source: object) -> None:
        """pygls would show the user a message, and quote the error in it."""
        if not isinstance(error, JsonRpcMethodNotFound):
            log.failure("handling a message", error)


async def _shut_down(server: Server, _: None) -> None:
    server.was_shut_down = True
    await server.close()
