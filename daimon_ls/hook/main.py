"""The hook's process. Whatever happens, it soon exits 0 with one JSON object or nothing."""

import gc
import json
import os
import sys
import threading
from contextlib import suppress
from typing import Any, NoReturn

from daimon_ls.hook import events

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_SECONDS = 8  # `agent install` gives hosts a longer timeout, after which they show an error


def run() -> NoReturn:
    """Read one event from standard input, print the answer if it is ready in time, and exit."""
    gc.disable()
    answers: list[str] = []
    work = threading.Thread(target=_answer, args=[answers], daemon=True)
    try:
        work.start()
        work.join(_SECONDS)
        if answers:
            print(answers[0], flush=True)
    finally:
        os._exit(0)


def _read_payload() -> Any:
    """Read until the event is whole, since a host may leave standard input open."""
    data = bytearray()
    while chunk := os.read(sys.stdin.fileno(), 2**20):
        data += chunk
        while data.startswith(_BYTE_ORDER_MARK):  # PowerShell adds one to the host's own
            del data[: len(_BYTE_ORDER_MARK)]
        if chunk.rstrip(b" \t\r\n\0").endswith(b"}"):
            with suppress(ValueError):
                return json.loads(data)
    return json.loads(data)


def _answer(answers: list[str]) -> None:
    try:
        payload = _read_payload()
        if event := events.read(payload):
            from daimon_ls.hook.respond import respond

            lines, for_person = respond(event)
            if text := "\n".join(filter(None, lines)):
                answers.append(json.dumps(events.answer(payload, text, for_person)))
    except Exception:
        if os.environ.get("DAIMON_LS_DEBUG"):
            raise
