"""The connection's input and output, and fixes to how pygls handles them."""

import asyncio
import os
import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future
from contextlib import suppress
from enum import Enum, EnumType
from typing import Any, BinaryIO

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams, JsonRpcInvalidRequest
from pygls.protocol import LanguageServerProtocol, lsp_method

from daimon_ls.model.printable import revealed_json

# pygls's own handlers for these copy documents that we keep ourselves, unpack a command's
# arguments without defaults, and wait for every thread before exiting.
REPLACED = (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_CLOSE,
    types.WORKSPACE_EXECUTE_COMMAND,
    types.EXIT,
)


class OutgoingStream:
    """The output stream. A failed write means that the editor has left, which is no error."""

    def __init__(self, stream: BinaryIO, on_broken: Callable[[], None]) -> None:
        self._stream, self._on_broken = stream, on_broken

    def write(self, data: bytes) -> None:
        try:
            self._stream.write(data)
            self._stream.flush()
        except OSError:
            self._on_broken()

    def close(self) -> None:
        self._stream.close()


def _member_or_value(value: object, kind: type[Enum]) -> object:
    """Return the enum member, or the raw value if a newer editor sent an unknown one."""
    try:
        return kind(value)
    except ValueError:
        return value


class Protocol(LanguageServerProtocol):
    commands: tuple[str, ...] = ()

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        for kind in vars(types).values():
            if isinstance(kind, EnumType):
                self._converter.register_structure_hook(kind, _member_or_value)

    @lsp_method(types.INITIALIZE)
    def lsp_initialize(
        self, params: types.InitializeParams
    ) -> Generator[Any, Any, types.InitializeResult]:
        result = yield from super().lsp_initialize(params)
        capabilities = result.capabilities
        capabilities.execute_command_provider = types.ExecuteCommandOptions(
            commands=list(self.commands)
        )
        capabilities.workspace_symbol_provider = True
        documents = params.capabilities.text_document
        if documents and documents.code_lens:
            capabilities.inlay_hint_provider = None
        return result

    def _serialize_message(self, data: Any) -> Any:
        """Let no invisible text reach the editor, except in values that it only sends back."""
        return revealed_json(super()._serialize_message(data), keep=("id", "arguments"))

    def structure_message(self, data: dict[str, Any]) -> Any:
        """Parse a message. Answer a malformed request, which pygls would leave waiting."""
        try:
            return super().structure_message(data)
        except JsonRpcException:
            if "id" in data and "method" in data:
                self._send_response(data["id"], error=JsonRpcInvalidParams().to_response_error())
            raise

    def handle_message(self, message: Any) -> None:
        """Handle a message. Refuse requests after `shutdown`, which pygls would leave waiting."""
        if self._shutdown and hasattr(message, "method") and hasattr(message, "id"):
            self._send_response(message.id, error=JsonRpcInvalidRequest().to_response_error())
        else:
            super().handle_message(message)

    def _execute_handler(self, msg_id: str | int, *args: Any, **kwargs: Any) -> None:
        """Run a handler and then drop its future, which pygls keeps for a notification."""
        super()._execute_handler(msg_id, *args, **kwargs)
        future: Future[Any] | None = self._request_futures.get(msg_id)
        if future:
            future.add_done_callback(lambda _: self._request_futures.pop(msg_id, None))


def reader(descriptor: int) -> asyncio.StreamReader:
    """Read on a thread of its own: pygls shares a pool with handlers, which can starve input."""
    loop, stream = asyncio.get_running_loop(), asyncio.StreamReader()

    def pump() -> None:
        with suppress(RuntimeError):  # the loop has closed
            with suppress(OSError):
                while chunk := os.read(descriptor, 1 << 18):
                    loop.call_soon_threadsafe(stream.feed_data, chunk)
            loop.call_soon_threadsafe(stream.feed_eof)

    threading.Thread(target=pump, name="input", daemon=True).start()
    return stream
