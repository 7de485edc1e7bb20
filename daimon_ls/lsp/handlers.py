"""Each message's handler. Those for notifications are here; the rest have modules of their own."""

from collections.abc import Callable
from typing import Any

from lsprotocol import types

from daimon_ls.lsp import actions, annotations, commands, symbols
from daimon_ls.lsp.workspace import Workspace

_AFTER_SAVE_SECONDS = 0.3
_AFTER_OTHER_PROGRAMS_SECONDS = 2  # a build or a checkout changes many files


def _initialized(workspace: Workspace, _: types.InitializedParams) -> None:
    workspace.editor.watch_project_files()


def _opened(workspace: Workspace, params: types.DidOpenTextDocumentParams) -> None:
    workspace.set_document(params.text_document.uri, params.text_document.text)


def _changed(workspace: Workspace, params: types.DidChangeTextDocumentParams) -> None:
    if params.content_changes:
        workspace.set_document(params.text_document.uri, params.content_changes[-1].text)


def _saved(workspace: Workspace, params: types.DidSaveTextDocumentParams) -> None:
    workspace.files_changed([params.text_document.uri], _AFTER_SAVE_SECONDS)


def _closed(workspace: Workspace, params: types.DidCloseTextDocumentParams) -> None:
    workspace.set_document(params.text_document.uri, None)


def _configured(workspace: Workspace, params: types.DidChangeConfigurationParams) -> None:
    if isinstance(params.settings, dict):
        workspace.configure(params.settings.get("daimon", params.settings))


def _folders_changed(workspace: Workspace, params: types.DidChangeWorkspaceFoldersParams) -> None:
    event = params.event
    workspace.change_folders([one.uri for one in event.added], [one.uri for one in event.removed])


def _files_changed(workspace: Workspace, params: types.DidChangeWatchedFilesParams) -> None:
    workspace.files_changed([one.uri for one in params.changes], _AFTER_OTHER_PROGRAMS_SECONDS)


HANDLERS: dict[str, Callable[[Workspace, Any], Any]] = {
    types.INITIALIZED: _initialized,
    types.TEXT_DOCUMENT_DID_OPEN: _opened,
    types.TEXT_DOCUMENT_DID_CHANGE: _changed,
    types.TEXT_DOCUMENT_DID_SAVE: _saved,
    types.TEXT_DOCUMENT_DID_CLOSE: _closed,
    types.WORKSPACE_DID_CHANGE_CONFIGURATION: _configured,
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: _folders_changed,
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES: _files_changed,
    types.TEXT_DOCUMENT_HOVER: annotations.hover,
    types.TEXT_DOCUMENT_CODE_LENS: annotations.lenses,
    types.TEXT_DOCUMENT_INLAY_HINT: annotations.hints,
    types.TEXT_DOCUMENT_CODE_ACTION: actions.code_actions,
    types.WORKSPACE_SYMBOL: symbols.search,
    types.WORKSPACE_EXECUTE_COMMAND: commands.execute,
}
