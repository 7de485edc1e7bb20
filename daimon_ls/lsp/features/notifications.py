"""What the editor tells us: documents, settings, folders and changed files."""

from lsprotocol import types

from daimon_ls.lsp.session.workspace import Workspace

_AFTER_SAVE_SECONDS = 0.3
_AFTER_OTHER_PROGRAMS_SECONDS = 2  # a build or a checkout changes many files


def initialized(workspace: Workspace, _: types.InitializedParams) -> None:
    workspace.editor.watch_project_files()


def opened(workspace: Workspace, params: types.DidOpenTextDocumentParams) -> None:
    workspace.set_document(params.text_document.uri, params.text_document.text)
    workspace.syncer.sync_if_due()


def changed(workspace: Workspace, params: types.DidChangeTextDocumentParams) -> None:
    if params.content_changes:
        workspace.set_document(params.text_document.uri, params.content_changes[-1].text)


def saved(workspace: Workspace, params: types.DidSaveTextDocumentParams) -> None:
    workspace.files_changed([params.text_document.uri], _AFTER_SAVE_SECONDS)


def closed(workspace: Workspace, params: types.DidCloseTextDocumentParams) -> None:
    workspace.set_document(params.text_document.uri, None)


def configured(workspace: Workspace, params: types.DidChangeConfigurationParams) -> None:
    if isinstance(params.settings, dict):
        workspace.configure(params.settings.get("daimon", params.settings))


def folders_changed(workspace: Workspace, params: types.DidChangeWorkspaceFoldersParams) -> None:
    event = params.event
    workspace.change_folders([one.uri for one in event.added], [one.uri for one in event.removed])


def files_changed(workspace: Workspace, params: types.DidChangeWatchedFilesParams) -> None:
    workspace.files_changed([one.uri for one in params.changes], _AFTER_OTHER_PROGRAMS_SECONDS)
