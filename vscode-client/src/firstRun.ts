/** The walkthrough's steps that run the program itself: the demo, and setting up an agent. */
import * as vscode from "vscode";

import { run } from "./programs";
import type { Server } from "./server";
import { messageOf, withoutLinks } from "./text";

const DEMO = "demo";
const HOSTS = [
  { label: "Claude Code", host: "claude" },
  { label: "Codex", host: "codex" },
  { label: "Copilot CLI", host: "copilot" },
  { label: "Cursor", host: "cursor" },
  { label: "Gemini CLI", host: "gemini" },
];

interface Demo {
  workspace: string;
  file: string;
  env: Record<string, string>;
}

/** Opens the demo in a new window, which shows the sample's notes in place of the user's. */
export async function tryDemo(server: Server, memory: vscode.Memento): Promise<void> {
  const options = { location: vscode.ProgressLocation.Notification, title: "Building the demo…" };
  try {
    const printed = await vscode.window.withProgress(options, () =>
      run(server.program ?? "", ["demo", "--json"], AbortSignal.timeout(300_000)),
    );
    const { workspace, file, env } = JSON.parse(printed) as Demo;
    await memory.update(DEMO, { workspace, file, env });
    const folder = vscode.Uri.file(workspace);
    await vscode.commands.executeCommand("vscode.openFolder", folder, { forceNewWindow: true });
  } catch (error) {
    const reason = messageOf(error).split("\n").at(-1) ?? "";
    void vscode.window.showErrorMessage(withoutLinks(`The demo failed. ${reason}`));
  }
}

/** Returns the variables that point the demo's window at the sample, or none in any other. */
export function enterDemo(context: vscode.ExtensionContext): Record<string, string> {
  const demo = context.globalState.get<Demo>(DEMO);
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  if (!demo || folder !== vscode.Uri.file(demo.workspace).fsPath) {
    return {};
  }
  for (const [name, value] of Object.entries(demo.env)) {
    context.environmentVariableCollection.replace(name, value);
  }
  void vscode.window.showTextDocument(vscode.Uri.file(demo.file));
  return demo.env;
}

/** Runs the setup in a terminal, where the program shows what it will write and asks first. */
export async function setUpAgent(server: Server): Promise<void> {
  const chosen = await vscode.window.showQuickPick(HOSTS, { title: "Set up a coding agent" });
  if (chosen && server.program) {
    const execution = new vscode.ProcessExecution(server.program, [
      "agent",
      "install",
      chosen.host,
    ]);
    const scope = vscode.TaskScope.Workspace;
    const task = new vscode.Task({ type: "process" }, scope, chosen.label, "Daimon", execution);
    task.presentationOptions = { focus: true };
    await vscode.tasks.executeTask(task);
  }
}
