/** What the Team view and the recall picker share about a note. */
import * as vscode from "vscode";

import { currentFolder } from "./project";
import type { Note } from "./protocol";
import type { Server } from "./server";
import { oneLine } from "./text";

const ICONS: Record<string, string> = {
  topic: "target",
  decision: "milestone",
  question: "question",
  belief: "lightbulb",
  uncertainty: "issue-draft",
  contradiction: "git-compare",
};

export function iconOf(note: Note, color?: vscode.ThemeColor): vscode.ThemeIcon {
  return new vscode.ThemeIcon(ICONS[note.kind] ?? "note", color);
}

/** Such as `decision · Ada Lovelace · 3 days ago · billing/retry.py:10`, as plain text. */
export function byline(note: Note): string {
  const kind = note.state === "open" ? note.kind : `${note.state} ${note.kind}`;
  const place = note.target
    ? `${vscode.workspace.asRelativePath(vscode.Uri.parse(note.target.uri))}:${note.target.line + 1}`
    : note.location?.path;
  return oneLine(
    [kind, note.own ? "you" : note.author, note.age, place].filter(Boolean).join(" · "),
  );
}

export async function readNote(server: Server, note: Note): Promise<void> {
  await server.call("showNotes", { uri: currentFolder(), ids: [note.item_id] });
}

/** Goes to the note's code; a note without any opens as a page. */
export async function openNote(server: Server, note: Note): Promise<void> {
  if (note.target) {
    const selection = new vscode.Range(note.target.line, 0, note.target.line, 0);
    await vscode.window.showTextDocument(vscode.Uri.parse(note.target.uri), { selection });
  } else {
    await readNote(server, note);
  }
}
