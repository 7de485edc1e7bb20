/** What the Team view and the recall picker share about a note. */
import * as vscode from "vscode";

import { goTo } from "./project";
import type { Note } from "./protocol";
import type { Server } from "./server";
import { oneLine } from "./text";
import type { Threads } from "./threads";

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

/** Returns plain text such as `decision · Ada Lovelace · 3 days ago · billing/retry.py:10`. */
export function byline(note: Note): string {
  const who = note.agent ? `${note.author}'s agent` : note.own ? "you" : note.author;
  const place = note.target
    ? `${vscode.workspace.asRelativePath(vscode.Uri.parse(note.target.uri))}:${note.target.line + 1}`
    : note.location?.path;
  return oneLine([note.kind, ...note.marks, who, note.age, place].filter(Boolean).join(" · "));
}

export async function readNote(server: Server, note: Note): Promise<void> {
  await server.execute("daimon.show", { uri: note.home, id: note.item_id, author: note.author });
}

/** Opens a note as a thread on its code, or as a page if it has no code. */
export async function openNote(server: Server, threads: Threads, note: Note): Promise<void> {
  if (note.target) {
    await goTo(note.target);
    await threads.open([note], note.target);
  } else {
    await readNote(server, note);
  }
}
