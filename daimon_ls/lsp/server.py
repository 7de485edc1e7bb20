"""The pygls server, and which function answers each message.

`initialize` is answered before anything that reads notes has been imported.
"""

import asyncio
import gc
from collections.abc import Callable
from functools import cache, cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, BinaryIO

from lsprotocol import types
from pygls.exceptions import JsonRpcMethodNotFound
from pygls.lsp.server import LanguageServer

from daimon_ls import __version__
from daimon_ls.lsp.commands import COMMANDS
from daimon_ls.lsp.protocol import log, transport
from daimon_ls.lsp.protocol.capabilities import read_capabilities
from daimon_ls.lsp.protocol.client import Editor
from daimon_ls.lsp.protocol.tasks import ThreadPools

if TYPE_CHECKING:
    from daimon_ls.lsp.session.workspace import Workspace

# Each names a function in `features/` or `commands/`, which is imported when it is first needed.
_HANDLERS = {
    types.TEXT_DOCUMENT_HOVER: "features.hover:hover",
    types.TEXT_DOCUMENT_CODE_LENS: "features.lenses:lenses",
    types.TEXT_DOCUMENT_INLAY_HINT: "features.lenses:hints",
    types.TEXT_DOCUMENT_CODE_ACTION: "features.code_actions:code_actions",
    types.WORKSPACE_SYMBOL: "features.workspace_symbols:search",
    types.WORKSPACE_EXECUTE_COMMAND: "commands.execute:execute",
    types.INITIALIZED: "features.notifications:initialized",
    types.TEXT_DOCUMENT_DID_OPEN: "features.notifications:opened",
    types.TEXT_DOCUMENT_DID_CHANGE: "features.notifications:changed",
    types.TEXT_DOCUMENT_DID_SAVE: "features.notifications:saved",
    types.TEXT_DOCUMENT_DID_CLOSE: "features.notifications:closed",
    types.WORKSPACE_DID_CHANGE_CONFIGURATION: "features.notifications:configured",
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: "features.notifications:folders_changed",
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES: "features.notifications:files_changed",
}


@cache
def _handler_for(method: str) -> Any:
    return resolve_name(f"daimon_ls.lsp.{_HANDLERS[method]}")


class _Protocol(transport.Protocol):
    commands = tuple(COMMANDS)


class Server(LanguageServer):
    def __init__(self, output: BinaryIO) -> None:
        # Full sync, because pygls applies incremental edits to lines that it splits wrongly.
        full = types.TextDocumentSyncKind.Full
        super().__init__("daimon-ls", __version__, full, protocol_cls=_Protocol)
        self.initialized, self.leaving = asyncio.Event(), asyncio.Event()
        self.was_shut_down = False
        self._editor, self.pools = Editor(self), ThreadPools()
        self.protocol.set_writer(transport.OutgoingStream(output, self.leaving.set))
        self._register()

    def _register(self) -> None:
        for method in transport.REPLACED:
            del self.protocol.fm.builtin_features[method]
        self.feature(types.INITIALIZE)(lambda params: self._initialize(params))
        self.feature(types.SHUTDOWN)(_shut_down)
        self.feature(types.EXIT)(lambda _: self.leaving.set())
        for method in _HANDLERS:
            is_request = types.METHOD_TO_TYPES[method][1] is not None
            self.feature(method)(
                self._request_handler(method) if is_request else self._notification_handler(method)
            )

    def _initialize(self, params: types.InitializeParams) -> None:
        self._initialize_params = params
        encoding = types.PositionEncodingKind(self.workspace.position_encoding).value
        self._editor.can = read_capabilities(params, encoding)
        self.initialized.set()

    async def close(self) -> None:
        if "_open_workspace" in vars(self):
            await self._open_workspace.close()

    @cached_property
    def _open_workspace(self) -> "Workspace":
        from daimon_ls.lsp.session.workspace import Workspace

        workspace = Workspace(self._editor, self.pools, self._initialize_params)
        gc.freeze()  # or a full collection walks every protocol type in the middle of a hover
        return workspace

    def _handle(self, method: str, params: object) -> Any:
        return _handler_for(method)(self._open_workspace, params)

    def _request_handler(self, method: str) -> Callable[..., Any]:
        """Return a handler that logs a failure and answers null, since VS Code shows errors."""

        async def answer(_: Server, params: object) -> Any:
            try:
                return await self._handle(method, params)
            except Exception as error:
                log.failure(method, error)
                return None

        return answer

    def _notification_handler(self, method: str) -> Callable[..., None]:
        """Return a synchronous handler, so that notifications take effect in the order sent."""

        def handle(_: Server, params: object) -> None:
            try:
                self._handle(method, params)
            except Exception as error:
                log.failure(method, error)

        return handle

    def report_server_error(self, error: Exception, source: object) -> None:
        """Log the error. pygls would quote it to the user in a message."""
        if not isinstance(error, JsonRpcMethodNotFound):
            log.failure("handling a message", error)


async def _shut_down(server: Server, _: None) -> None:
    server.was_shut_down = True
    await server.close()
