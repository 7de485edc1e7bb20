"""The hook's process. Whatever happens, it soon exits 0 with one JSON object or nothing."""

import gc
import json
import os
import sys
import threading
from typing import NoReturn

from daimon_ls.hook import events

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


def _answer(answers: list[str]) -> None:
    try:
        payload = json.loads(sys.stdin.buffer.read())
        if event := events.read(payload):
            from daimon_ls.hook.respond import respond

            if text := respond(event):
                answers.append(json.dumps(events.answer(payload, text)))
    except Exception:
        if os.environ.get("DAIMON_LS_DEBUG"):
            raise
