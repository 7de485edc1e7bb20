/** Where the user is working: the workspace folder, and the code. */
import * as vscode from "vscode";

import type { Target } from "./protocol";

let lastUsed: vscode.Uri | undefined;

/** Returns the folder of the last file edited, even while a page is in front of it. */
export function currentFolder(): string | undefined {
  const folderOf = (uri?: vscode.Uri) => uri && vscode.workspace.getWorkspaceFolder(uri)?.uri;
  lastUsed =
    folderOf(vscode.window.activeTextEditor?.document.uri) ??
    folderOf(lastUsed) ??
    vscode.workspace.workspaceFolders?.[0]?.uri;
  return lastUsed?.toString();
}

/** Returns the user's code editor, even while a page or a comment beside it has the focus. */
export function codeEditor(): vscode.TextEditor | undefined {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  return [activeTextEditor, ...visibleTextEditors].find(
    (editor) => editor?.document.uri.scheme === "file",
  );
}

export function currentSelection(editor = codeEditor()): object | undefined {
  if (!editor || editor.selection.isEmpty) {
    return undefined;
  }
  const plain = ({ line, character }: vscode.Position) => ({ line, character });
  const range = { start: plain(editor.selection.start), end: plain(editor.selection.end) };
  return { uri: editor.document.uri.toString(), range };
}

/** Returns where a new note goes: on the selection if there is one, or else on the project. */
export function currentPlace(): object {
  const isInCode = codeEditor() === vscode.window.activeTextEditor;
  return (isInCode ? currentSelection() : undefined) ?? { uri: currentFolder() };
}

/** Opens a line in the column that has code, so that a page beside it stays open. */
export async function goTo({ uri, line }: Target): Promise<vscode.TextEditor> {
  const selection = new vscode.Range(line, 0, line, 0);
  const viewColumn = codeEditor()?.viewColumn ?? vscode.ViewColumn.One;
  return vscode.window.showTextDocument(vscode.Uri.parse(uri), { selection, viewColumn });
}
