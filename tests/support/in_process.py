"""The command line inside the test's own process, for tests that run thousands of commands."""

import io
import json
import os
import sys
import time
from contextlib import ExitStack, chdir, redirect_stderr, redirect_stdout
from unittest import mock

from daimon_ls.cli.main import main


def run(machine, *args, cwd=None, stdin=None, env=None, clock=0):
    """Return a command's exit status and JSON. Without `stdin`, a person is at the terminal."""
    printed, now, now_ns = io.StringIO(), time.time, time.time_ns
    given = io.TextIOWrapper(io.BytesIO(json.dumps(stdin).encode()))
    given.isatty = lambda: stdin is None
    with ExitStack() as stack:
        for context in (
            mock.patch.dict(os.environ, machine.env | {"DAIMON_LS_DEBUG": "1"} | (env or {})),
            mock.patch.object(time, "time", lambda: now() + clock),
            mock.patch.object(time, "time_ns", lambda: now_ns() + clock * 10**9),
            mock.patch.object(time, "sleep", lambda _: None),
            mock.patch.object(sys, "stdin", given),
            chdir(cwd or machine.project),
            redirect_stdout(printed),
            redirect_stderr(io.StringIO()),
        ):
            stack.enter_context(context)
        code = main([*map(str, args), "--json"])
    return code, json.loads(printed.getvalue())
