/** The Team view: keeps its rows and its badge current, and tells the server what was seen. */
import * as vscode from "vscode";

import { currentFolder } from "./project";
import type { Server } from "./server";
import { newMarks, Row } from "./teamRows";
import { count, oneLine } from "./text";

export function createTeamView(server: Server): vscode.Disposable {
  let rows: Row[] = [];
  let drawnFrom = "";
  let folder: string | undefined;
  let newest = 0;
  const rowsChanged = new vscode.EventEmitter<void>();
  const view = vscode.window.createTreeView<Row>("daimon-ls.team", {
    treeDataProvider: {
      onDidChangeTreeData: rowsChanged.event,
      getChildren: (row) => (row ? row.children : rows),
      getTreeItem: (row) => row,
    },
  });

  const refresh = async () => {
    const turn = ++newest;
    folder = currentFolder();
    const isWhole = view.visible;
    const overview = folder ? await server.call("view", { uri: folder, rows: isWhole }) : null;
    if (turn !== newest) {
      return;
    }
    const unseen = overview?.new ?? 0;
    const summary = overview?.rows.find(({ role }) => role === "summary");
    view.message = summary?.label;
    view.title = oneLine(overview?.project ?? "Team");
    view.badge = { value: unseen, tooltip: count(unseen, "new note") };
    // While VS Code redraws the rows, a menu that is open on one of them loses it.
    const listed = overview?.rows.filter((row) => row !== summary) ?? [];
    if (JSON.stringify(listed) !== drawnFrom) {
      drawnFrom = JSON.stringify(listed);
      rows = listed.map((row) => new Row(row));
      rowsChanged.fire();
    }
    await vscode.commands.executeCommand("setContext", "daimon-ls.hasNew", unseen > 0);
    await vscode.commands.executeCommand("setContext", "daimon-ls.hasRead", isWhole);
  };
  const markSeen = async () => {
    if (view.badge?.value) {
      await server.execute("daimon.markSeen", { uri: folder });
      await refresh();
    }
  };
  const followFolder = () => (currentFolder() === folder ? undefined : refresh());

  return vscode.Disposable.from(
    view,
    rowsChanged,
    vscode.window.registerFileDecorationProvider(newMarks),
    server.onNotes(refresh),
    server.onHealth(({ state }) => (state === "stopped" ? refresh() : undefined)),
    // Marks stay while the user reads, and go when they leave the view.
    view.onDidChangeVisibility(({ visible }) => (visible ? refresh() : markSeen())),
    // The notes' ages change with time, and a save can separate a note from its code.
    vscode.window.onDidChangeWindowState(({ focused }) => (focused ? refresh() : undefined)),
    vscode.workspace.onDidSaveTextDocument(() => (view.visible ? refresh() : undefined)),
    vscode.window.onDidChangeActiveTextEditor(followFolder),
    vscode.workspace.onDidChangeWorkspaceFolders(followFolder),
    vscode.commands.registerCommand("daimon-ls.markSeen", markSeen),
  );
}
