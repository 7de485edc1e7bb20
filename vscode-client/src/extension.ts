import * as vscode from "vscode";

import { registerCommands } from "./commands";
import { registerMcp } from "./mcp";
import { Server } from "./server";
import { createStatusBar } from "./statusBar";
import { createTeamView } from "./teamView";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Daimon", { log: true });
  const server = (running = new Server(context, log));
  context.subscriptions.push(
    log,
    createStatusBar(server),
    createTeamView(server),
    registerCommands(server, log, context.globalState),
    registerMcp(server, log),
    vscode.workspace.onDidChangeConfiguration((change) =>
      change.affectsConfiguration("daimon.path") ? server.start({ asked: true }) : undefined,
    ),
  );
  // An empty window has no project. VS Code activates us again when it gets a first folder.
  if (vscode.workspace.workspaceFolders?.length) {
    void server.start();
  }
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
