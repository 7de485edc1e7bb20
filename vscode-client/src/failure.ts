/** Why the server is not running, and what the user can do about it. */
import * as vscode from "vscode";

import { withoutLinks } from "./text";

export class StartFailure extends Error {
  /** `advice` is for the user; `cause` goes to the log. */
  constructor(advice: string, cause?: unknown) {
    super(advice, { cause });
  }
}

export async function showFailure(advice: string): Promise<void> {
  const actions = [
    { title: "Try Again", command: "daimon-ls.restart", args: [] },
    { title: "Open Settings", command: "workbench.action.openSettings", args: ["daimon.path"] },
    { title: "Show Log", command: "daimon-ls.showLog", args: [] },
  ];
  const chosen = await vscode.window.showErrorMessage(withoutLinks(advice), ...actions);
  if (chosen) {
    await vscode.commands.executeCommand(chosen.command, ...chosen.args);
  }
}
