"""A minimal LSP client, so that a timing is the server's and not the client's."""

import itertools
import json
import os
import subprocess
import time
from pathlib import Path

CANCELLED = -32800
CAPABILITIES = {
    "textDocument": {"codeLens": {}, "hover": {"contentFormat": ["markdown"]}},
    "window": {"workDoneProgress": True},
    "workspace": {"codeLens": {"refreshSupport": True}},
}


class Client:
    """Starts a server and initializes it; `started_in` is the seconds that both took."""

    def __init__(self, command, project, env):
        began = time.perf_counter()
        self.project = Path(project)
        self.process = subprocess.Popen(
            command, cwd=project, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.answers = {}
        self.working = set()  # the tokens of progress that has begun and not ended
        self._opened, self._redrawing = [], []
        self._ids = itertools.count(1)
        greeting = {"processId": os.getpid(), "rootUri": self.project.as_uri()}
        self.request("initialize", {**greeting, "capabilities": CAPABILITIES})
        self.started_in = time.perf_counter() - began

    def __enter__(self):
        self.notify("initialized", {})
        return self

    def __exit__(self, *_):
        self.process.communicate()

    def _send(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def _receive(self):
        length = None
        while header := self.process.stdout.readline().strip():
            if header.startswith(b"Content-Length:"):
                length = int(header.partition(b":")[2])
        if length is None:
            raise SystemExit("the server closed its output")
        message = json.loads(self.process.stdout.read(length))
        if "error" in message and message["error"]["code"] != CANCELLED:
            raise SystemExit(f"the server answered with an error: {message['error']['message']}")
        if "method" not in message:
            self.answers[message["id"]] = message.get("result")
        elif "id" in message:
            self._send({"id": message["id"], "result": None})
            if message["method"] == "workspace/codeLens/refresh":
                self._ask_for_lenses_again()
        elif message["method"] == "$/progress":
            ended = message["params"]["value"]["kind"] == "end"
            (self.working.discard if ended else self.working.add)(message["params"]["token"])

    def _ask_for_lenses_again(self):
        """Request lenses again as an editor would, which is work that a hover competes with."""
        for number in self._redrawing:
            if self.answers.pop(number, False) is False:
                self.notify("$/cancelRequest", {"id": number})
        self._redrawing = [
            self.begin("textDocument/codeLens", {"textDocument": self.document(path)})
            for path in self._opened
        ]

    def notify(self, method, params):
        self._send({"method": method, "params": params})

    def begin(self, method, params):
        """Send a request. Its result appears in `answers` while later ones are awaited."""
        number = next(self._ids)
        self._send({"id": number, "method": method, "params": params})
        return number

    def request(self, method, params):
        number = self.begin(method, params)
        while number not in self.answers:
            self._receive()
        return self.answers.pop(number)

    def document(self, path):
        return {"uri": (self.project / path).as_uri()}

    def open(self, path):
        text = (self.project / path).read_text()
        item = {**self.document(path), "languageId": "python", "version": 0, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": item})
        self._opened.append(path)

    def edit(self, path, text):
        document = {**self.document(path), "version": 1}
        change = {"textDocument": document, "contentChanges": [{"text": text}]}
        self.notify("textDocument/didChange", change)

    def lenses(self, path):
        return self.request("textDocument/codeLens", {"textDocument": self.document(path)}) or []

    def hover(self, probe):
        position = {"line": probe["line"], "character": probe["character"] + 1}
        params = {"textDocument": self.document(probe["file"]), "position": position}
        return self.request("textDocument/hover", params)

    def symbols(self, query):
        return self.request("workspace/symbol", {"query": query}) or []

    def megabytes(self):
        """Return the server's resident memory. Like `cpu_seconds`, this needs Linux."""
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6

    def cpu_seconds(self):
        """Return the CPU time of the server, and of the children that it has waited for."""
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
