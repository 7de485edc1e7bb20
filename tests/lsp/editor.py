"""An editor for tests: pytest-lsp's client, on real pipes to the real `daimon-ls serve`."""

import asyncio
import inspect
import json
import re
import time
from pathlib import Path

from lsprotocol import converters, types
from pygls.protocol import default_converter
from pygls.uris import to_fs_path
from pytest_lsp import LanguageClient
from pytest_lsp.client import register_lsp_features

from daimon_ls.system.files import retry_while_locked
from tests.support import warm
from tests.support.world import BIN, RETRY_PY

RETRY = "billing/retry.py"
CURSOR, SELECTION_END = "$0", "$1"
PATIENCE = 120
_UNIT = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_WINDOW = {"workDoneProgress": True, "showDocument": {"support": True}}


def _profile(name, encoding, *, full):
    """With `full`, a client has lenses, dialogs and our input box, as our own two clients do."""
    return {
        "clientInfo": {"name": name},
        "initializationOptions": {"prompts": full},
        "capabilities": {
            "general": {"positionEncodings": [encoding]},
            "window": {**_WINDOW, **({"showMessage": {}} if full else {})},
            "workspace": {
                "workspaceFolders": True,
                "codeLens": {"refreshSupport": full},
                "didChangeWatchedFiles": {"dynamicRegistration": True},
            },
            "textDocument": {
                "hover": {"contentFormat": ["markdown"]},
                "codeAction": {},
                "inlayHint": {},
                **({"codeLens": {}} if full else {}),
            },
        },
    }


VS_CODE = _profile("Visual Studio Code", "utf-16", full=True)
NEOVIM = _profile("Neovim", "utf-8", full=True)
HELIX = _profile("helix", "utf-8", full=False)
EGLOT = _profile("Eglot", "utf-32", full=False)


def marked(before, text=RETRY_PY):
    """The text with the cursor at the start of `before`."""
    assert before in text
    return text.replace(before, CURSOR + before, 1)


def selecting(fragment, text=RETRY_PY):
    assert fragment in text
    return text.replace(fragment, CURSOR + fragment + SELECTION_END, 1)


def unmarked(text):
    return text.replace(CURSOR, "").replace(SELECTION_END, "")


def lines_of(text):
    return re.split(r"\r\n|\r|\n", text)


def path_of(uri):
    return Path(to_fs_path(uri))


async def eventually(ask, holds=bool):
    """Ask until the answer holds, and return that answer."""
    deadline = time.monotonic() + PATIENCE
    while True:
        answer = retry_while_locked(ask)  # Windows refuses to open a file that is being replaced
        answer = await answer if inspect.isawaitable(answer) else answer
        if holds(answer):
            return answer
        assert time.monotonic() < deadline, f"still {answer!r}"
        await asyncio.sleep(0.05)


async def until_gone(ask):
    await eventually(ask, lambda answer: not answer)


class Editor(LanguageClient):
    def __init__(self, machine, profile):
        super().__init__(converter_factory=default_converter)
        register_lsp_features(self)
        # lsprotocol takes any code action that has a command for a bare command.
        converter = self.protocol._converter
        converter.register_structure_hook(
            types.Command | types.CodeAction,
            lambda sent, _: converter.structure(
                sent, types.CodeAction if "kind" in sent else types.Command
            ),
        )
        self.machine, self.profile = machine, profile
        self.root = machine.project
        self.texts = {}
        self.statuses, self.prompts, self.dialogs, self.registrations = [], [], [], []
        self.typed = []  # what the user will enter in the next input boxes
        self.agrees = False  # what the user will say to a dialog, or the title of a button
        self.reads_what_it_shows = None  # a list, for the text of each file as it was opened
        self.changes = self.lens_refreshes = 0
        self._listen()

    def _listen(self):
        @self.feature("daimon/status")
        def status(params):
            self.statuses.append(params)

        @self.feature("daimon/changed")
        def changed(params):
            self.changes += 1

        del self.protocol.fm.features[types.WINDOW_SHOW_DOCUMENT]

        @self.feature(types.WINDOW_SHOW_DOCUMENT)
        def show(params):
            self.shown_documents.append(params)
            if self.reads_what_it_shows is not None:
                self.reads_what_it_shows.append(path_of(params.uri).read_text())
            return types.ShowDocumentResult(success=True)

        @self.feature("daimon/message")
        def message(params):
            self.messages.append(params)

        @self.feature(types.CLIENT_REGISTER_CAPABILITY)
        def register(params):
            self.registrations += params.registrations

        if not self.profile["initializationOptions"]["prompts"]:
            return

        @self.feature(types.WORKSPACE_CODE_LENS_REFRESH)
        def refresh(params):
            self.lens_refreshes += 1

        @self.feature("daimon/input")
        def ask(params):
            self.prompts.append(params)
            answer = self.typed.pop(0) if self.typed else None
            return {"text": answer} if isinstance(answer, str) else answer

        @self.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)
        def confirm(params):
            self.dialogs.append(params.message)
            named = [action for action in params.actions if action.title == self.agrees]
            return named[0] if named else params.actions[0 if self.agrees else -1]

    async def launch(self, folders, options, env, command):
        env = {**self.machine.env, **env}
        command = command or warm.command([BIN / "daimon-ls", "serve"], env)
        await self.start_io(*command, env=env, cwd=self.machine.home)
        listed = [{"uri": _as_uri(folder), "name": "folder"} for folder in folders]
        params = {**json.loads(json.dumps(self.profile)), "workspaceFolders": listed}
        params["initializationOptions"].update(options)
        params = converters.get_converter().structure(params, types.InitializeParams)
        self.offers = (await self.initialize_session(params)).capabilities

    @property
    def process(self):
        return self._server

    @property
    def said(self):
        return [message.message for message in self.messages]

    @property
    def failures(self):
        return [m.message for m in self.log_messages if m.type == types.MessageType.Error]

    @property
    def state(self):
        return self.statuses[-1].state if self.statuses else None

    def uri(self, path):
        if str(path).startswith(("file:", "untitled:")):
            return path
        # With a drive letter in lower case, as VS Code and the server write it.
        return re.sub(
            r"^file:///[A-Z]:", lambda drive: drive[0].lower(), (self.root / path).as_uri()
        )

    def _document(self, path):
        return types.TextDocumentIdentifier(uri=self.uri(path))

    def open(self, path=RETRY, text=None):
        """Open or edit a buffer. Without `text` it holds what is on disk."""
        uri = self.uri(path)
        text = path_of(uri).read_bytes().decode() if text is None else unmarked(text)
        if uri not in self.texts:
            item = types.TextDocumentItem(uri=uri, language_id="text", version=0, text=text)
            self.text_document_did_open(types.DidOpenTextDocumentParams(text_document=item))
        elif text != self.texts[uri]:
            params = types.DidChangeTextDocumentParams(
                text_document=types.VersionedTextDocumentIdentifier(uri=uri, version=1),
                content_changes=[types.TextDocumentContentChangeWholeDocument(text=text)],
            )
            self.text_document_did_change(params)
        self.texts[uri] = text

    def close(self, path=RETRY):
        del self.texts[self.uri(path)]
        self.text_document_did_close(types.DidCloseTextDocumentParams(self._document(path)))

    def save(self, path=RETRY):
        path_of(self.uri(path)).write_bytes(self.texts[self.uri(path)].encode())
        self.text_document_did_save(types.DidSaveTextDocumentParams(self._document(path)))

    def configure(self, **options):
        params = types.DidChangeConfigurationParams(settings={"daimon": options})
        self.workspace_did_change_configuration(params)

    def position(self, text, marker=CURSOR):
        lines = lines_of(unmarked(text[: text.index(marker)]))
        codec, size = _UNIT[self.offers.position_encoding]
        return types.Position(
            line=len(lines) - 1, character=len(lines[-1].encode(codec, "replace")) // size
        )

    def range(self, text):
        end = SELECTION_END if SELECTION_END in text else CURSOR
        return types.Range(start=self.position(text), end=self.position(text, end))

    async def hover_result(self, text, path=RETRY):
        self.open(path, text)
        params = types.HoverParams(self._document(path), self.position(text))
        for _ in range(PATIENCE):  # the server gives up on a hover that a busy machine delays
            asked = time.monotonic()
            result = await self.text_document_hover_async(params)
            if result or time.monotonic() - asked < 0.9:
                return result
        raise AssertionError("every hover timed out")

    async def hover(self, text, path=RETRY):
        result = await self.hover_result(text, path)
        return result and result.contents.value

    async def lens_results(self, path=RETRY):
        if self.uri(path) not in self.texts:
            self.open(path)
        params = types.CodeLensParams(self._document(path))
        return list(await self.text_document_code_lens_async(params) or [])

    async def lenses(self, path=RETRY):
        """Each lens on notes, as the text of its line and its title."""
        found = await self.lens_results(path)
        lines = lines_of(self.texts[self.uri(path)])
        return [
            (lines[lens.range.start.line].strip(), lens.command.title)
            for lens in found
            if lens.command.command == "daimon.showNotes"
        ]

    async def hints(self, path=RETRY):
        end = types.Position(line=len(lines_of(self.texts[self.uri(path)])), character=0)
        everything = types.Range(start=types.Position(line=0, character=0), end=end)
        params = types.InlayHintParams(text_document=self._document(path), range=everything)
        return list(await self.text_document_inlay_hint_async(params) or [])

    async def symbols(self, query):
        return list(
            await self.workspace_symbol_async(types.WorkspaceSymbolParams(query=query)) or []
        )

    async def actions(self, text, path=RETRY, **context):
        """The commands on offer, by title."""
        self.open(path, text)
        params = types.CodeActionParams(
            text_document=self._document(path),
            range=self.range(text),
            context=types.CodeActionContext(diagnostics=[], **context),
        )
        found = await self.text_document_code_action_async(params) or []
        return {command.title: command for command in found}

    async def act(self, title, text, path=RETRY):
        """Run the code action whose title starts so, as soon as it is offered."""

        async def matching():
            offered = await self.actions(text, path)
            return [command for name, command in offered.items() if name.startswith(title)]

        return await self.execute((await eventually(matching))[0])

    async def execute(self, command):
        params = types.ExecuteCommandParams(command=command.command, arguments=command.arguments)
        return await self.workspace_execute_command_async(params)

    async def command(self, name, /, **arguments):
        command = types.Command(title="", command=f"daimon.{name}", arguments=[arguments])
        return await self.execute(command)

    async def press(self, title):
        """A button of the last message."""
        [offer] = [offer for offer in self.messages[-1].offers if offer.title == title]
        return await self.take({"command": offer.command, "arguments": offer.arguments._asdict()})

    async def take(self, offer, **more):
        return await self.command(
            offer["command"].removeprefix("daimon."), **offer["arguments"] | more
        )

    async def do(self, name, note, **more):
        """One of the offers on a note."""
        return await self.take(next(one for one in note["offers"] if one["name"] == name), **more)

    async def recall(self, query, **arguments):
        return [note["text"] for note in await self.command("recall", query=query, **arguments)]

    async def find(self, query):
        """The one note that matches, once it has arrived."""
        [note] = await eventually(lambda: self.command("recall", query=query))
        return note


def _as_uri(folder):
    return folder if isinstance(folder, str) else folder.as_uri()
