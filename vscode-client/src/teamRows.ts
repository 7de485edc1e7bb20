/** The server's rows as items of the Team view. All their texts are plain. */
import * as vscode from "vscode";

import { byline, iconOf } from "./notes";
import { contextOf, type Subject } from "./offers";
import type { Note, ViewRow } from "./protocol";
import { oneLine } from "./text";

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
const NEW = new vscode.ThemeColor("charts.blue");
const WARNING = new vscode.ThemeColor("list.warningForeground");
const ICONS: Record<string, string> = {
  unshared: "warning",
  join: "organization",
  inbox: "lightbulb",
  quote: "quote",
  fact: "info",
  forYou: "inbox",
  review: "checklist",
  duplicate: "copy",
  conflict: "git-merge",
  adopt: "person-add",
  changes: "git-compare",
  branch: "git-branch",
  decisions: "law",
  questions: "comment-unresolved",
  documents: "library",
  kind: "files",
  document: "file-text",
  working: "sparkle",
  closed: "archive",
  quarantined: "shield",
  quarantine: "eye-closed",
  area: "symbol-namespace",
  person: "account",
  act: "comment",
  more: "ellipsis",
};

const NEW_MARK = vscode.Uri.from({ scheme: "daimon-new", path: "/note" });

/** Marks new rows at the right edge, where a long note cannot push the mark out of sight. */
export const newMarks: vscode.FileDecorationProvider = {
  provideFileDecoration: (uri) =>
    uri.scheme === NEW_MARK.scheme ? new vscode.FileDecoration("●", "New") : undefined,
};

/** Returns what tells a group from a neighbour that has the same label. */
function distinction({ role, description, note, rows }: ViewRow): string {
  if (role === "duplicate" || role === "conflict") {
    return rows?.map((row) => `${row.note?.item_id}@${row.note?.author}`).join() ?? "";
  }
  return role === "person" ? description : (note?.item_id ?? "");
}

export class Row extends vscode.TreeItem {
  readonly children: Row[];
  readonly note: Note | Subject | undefined;

  /** `parent` gives a group an id, under which VS Code remembers whether it is open. */
  constructor(row: ViewRow, parent = "") {
    super(row.label, row.rows ? (row.open ? Expanded : Collapsed) : None);
    const { label, note, offer, offers } = row;
    const color = row.role === "unshared" ? WARNING : row.new ? NEW : undefined;
    const icon = ICONS[row.role];
    this.id = row.rows && `${parent}/${row.role}/${label}/${distinction(row)}`;
    this.children = row.rows?.map((child) => new Row(child, this.id)) ?? [];
    this.description = row.description;
    this.iconPath =
      note && !icon ? iconOf(note, color) : new vscode.ThemeIcon(icon ?? "note", color);
    this.resourceUri = row.new ? NEW_MARK : undefined;
    this.note = note ?? (offers && { title: label, offers });
    const acts = this.note && contextOf(this.note) + (note ? "read " : "");
    this.contextValue = row.role === "suggestion" ? " suggestion " : acts;
    this.tooltip = [label, row.detail].filter(Boolean).join("\n\n");
    if (note) {
      const reason = note.because && `Because: ${oneLine(note.because)}`;
      this.tooltip = [label, reason, row.detail ?? byline(note)].filter(Boolean).join("\n\n");
      this.accessibilityInformation = {
        label: `${row.new ? "New: " : ""}${label}, ${byline(note)}`,
      };
      this.command = { title: "Open", command: "daimon-ls.openNote", arguments: [{ note }] };
    }
    if (offer) {
      this.command = { title: offer.title, command: "daimon-ls.runOffer", arguments: [offer] };
    }
  }
}
