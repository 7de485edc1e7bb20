import * as vscode from "vscode";

import { registerCommands } from "./commands";
import { Composer } from "./composer";
import { DiffNotes } from "./diffNotes";
import { enterDemo } from "./firstRun";
import { registerMcp } from "./mcp";
import { tell } from "./offers";
import { Pages } from "./pages";
import { Server } from "./server";
import { createStatusBar } from "./statusBar";
import { createTeamView } from "./teamView";
import { Threads } from "./threads";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Daimon", { log: true });
  const server: Server = (running = new Server(context, log, enterDemo(context), {
    ask: (request) => composer.ask(request),
    tell: (message) => void tell(server, message),
    show: (uri, line) => pages.show(uri, line),
    toggleThreads: (lens) => threads.toggle(lens),
  }));
  const media = vscode.Uri.joinPath(context.extensionUri, "media");
  const composer = new Composer();
  const pages = new Pages(server, media, context.workspaceState);
  const threads = new Threads(server, media);
  context.subscriptions.push(
    log,
    composer,
    pages,
    threads,
    new DiffNotes(server, threads, media),
    createStatusBar(server),
    createTeamView(server),
    registerCommands(server, threads, log, context.globalState),
    registerMcp(server, log),
    vscode.workspace.onDidChangeConfiguration((change) =>
      change.affectsConfiguration("daimon.path") ? server.start({ asked: true }) : undefined,
    ),
    vscode.window.onDidChangeWindowState(({ focused }) =>
      focused ? server.execute("daimon.focus", {}) : undefined,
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
