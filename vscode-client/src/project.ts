/** Which workspace folder the user is working in. */
import * as vscode from "vscode";

let lastUsed: vscode.Uri | undefined;

/** That of the last file edited: a brief or a settings page in front does not change it. */
export function currentFolder(): string | undefined {
  const folderOf = (uri?: vscode.Uri) => uri && vscode.workspace.getWorkspaceFolder(uri)?.uri;
  lastUsed =
    folderOf(vscode.window.activeTextEditor?.document.uri) ??
    folderOf(lastUsed) ??
    vscode.workspace.workspaceFolders?.[0]?.uri;
  return lastUsed?.toString();
}

/** Where a new note goes: on the selection if there is one, else in the project at large. */
export function currentPlace(): object {
  const editor = vscode.window.activeTextEditor;
  if (!editor || editor.selection.isEmpty || editor.document.uri.scheme !== "file") {
    return { uri: currentFolder() };
  }
  const plain = ({ line, character }: vscode.Position) => ({ line, character });
  const range = { start: plain(editor.selection.start), end: plain(editor.selection.end) };
  return { uri: editor.document.uri.toString(), range };
}
