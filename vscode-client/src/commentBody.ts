/** The body of a comment that does not make VS Code open its Comments panel. */
import * as vscode from "vscode";

/**
 * Returns untrusted Markdown for a comment.
 *
 * VS Code opens the panel for the first thread that has text, and its only switch is a setting
 * that belongs to every extension. It looks for text only in a body whose `isTrusted` is a boolean
 * or an object, but draws any body. So this one arrives with `isTrusted: 0`. Should that stop
 * working, the panel opens once, and the body still may run no command.
 */
export function commentBody(markdown = ""): vscode.MarkdownString {
  const body = new vscode.MarkdownString(markdown);
  const untrusted = { enabledCommands: [], toJSON: () => 0 };
  body.isTrusted = untrusted;
  return body;
}
