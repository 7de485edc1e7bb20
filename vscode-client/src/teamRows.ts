/** Turns the server's overview into the rows of the Team view. All their texts are plain. */
import * as vscode from "vscode";

import { byline, iconOf } from "./notes";
import type { Note, Overview, Person } from "./protocol";
import { count, oneLine } from "./text";

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
const NEW = new vscode.ThemeColor("charts.blue");
const WARNING = new vscode.ThemeColor("list.warningForeground");
const PEOPLE_EXPANDED = 4;

const NEW_MARK = vscode.Uri.from({ scheme: "daimon-new", path: "/note" });

/** Marks new rows at the right edge, where a long note cannot push the mark out of sight. */
export const newMarks: vscode.FileDecorationProvider = {
  provideFileDecoration: (uri) =>
    uri.scheme === NEW_MARK.scheme ? new vscode.FileDecoration("●", "New") : undefined,
};

export class Row extends vscode.TreeItem {
  children?: Row[];
  note?: Note;

  constructor(label: string, fields: Partial<Row>) {
    super(label);
    Object.assign(this, fields);
  }
}

export function teamRows({ people, lost, joined }: Overview): Row[] {
  const rows = people.map(personRow).filter((row) => row.children?.length);
  if (lost.length > 0) {
    rows.push(lostRow(lost));
  }
  if (rows.length > 0 && !joined) {
    rows.push(
      new Row("Join a team to share notes…", {
        iconPath: new vscode.ThemeIcon("organization"),
        command: { title: "Join Team", command: "daimon-ls.join" },
      }),
    );
  }
  return rows;
}

function personRow(person: Person, position: number): Row {
  const notes = [...(person.topic ? [person.topic] : []), ...person.questions, ...person.decisions];
  const children = notes.map((note) => noteRow(note, note.age));
  if (person.more > 0) {
    children.push(
      new Row(`${count(person.more, "more note")}…`, {
        iconPath: new vscode.ThemeIcon("ellipsis"),
        command: { title: "Brief", command: "daimon-ls.authorBrief", arguments: [person] },
      }),
    );
  }
  const facts = [person.own && "you", person.new > 0 && `${person.new} new`, person.age];
  return new Row(oneLine(person.author), {
    id: `person/${String(person.own)}/${person.author}`,
    description: facts.filter(Boolean).join(" · "),
    iconPath: new vscode.ThemeIcon("account", person.new > 0 ? NEW : undefined),
    collapsibleState: position < PEOPLE_EXPANDED ? Expanded : Collapsed,
    children,
  });
}

function lostRow(notes: Note[]): Row {
  return new Row("Lost their code", {
    id: "lost",
    description: count(notes.length, "note"),
    tooltip: "These notes were pinned to code that is gone. Resolve those that no longer apply.",
    iconPath: new vscode.ThemeIcon("debug-disconnect", WARNING),
    collapsibleState: Expanded,
    children: notes.map((note) => noteRow(note, byline(note))),
  });
}

function noteRow(note: Note, description: string): Row {
  const reason = note.because && `Because: ${oneLine(note.because)}`;
  return new Row(note.title, {
    note,
    description,
    tooltip: [note.title, reason, byline(note)].filter(Boolean).join("\n\n"),
    accessibilityInformation: { label: `${note.new ? "New: " : ""}${note.title}, ${byline(note)}` },
    iconPath: iconOf(note, note.new ? NEW : undefined),
    resourceUri: note.new ? NEW_MARK : undefined,
    contextValue: `note.${note.kind}`,
    command: { title: "Open", command: "daimon-ls.openNote", arguments: [{ note }] },
  });
}
