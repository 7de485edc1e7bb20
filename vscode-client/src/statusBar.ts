/** The status bar item, and the menu behind a click on it. */
import * as vscode from "vscode";

import type { Health, Server } from "./server";
import { count, oneLine } from "./text";

const LOOKS: Record<Health["state"], { text: string; summary: string }> = {
  starting: { text: "$(loading~spin) Daimon", summary: "Starting" },
  stopped: { text: "$(circle-slash) Daimon: not running", summary: "Not running" },
  off: { text: "$(note) Daimon", summary: "No team: notes stay on this machine" },
  syncing: { text: "$(sync~spin) Daimon", summary: "Syncing" },
  fresh: { text: "$(check) Daimon", summary: "Up to date" },
  offline: { text: "$(debug-disconnect) Daimon: offline", summary: "Offline: sync will try again" },
  attention: { text: "$(warning) Daimon", summary: "Needs attention" },
};
const WARNINGS_SHOWN = 5;

const JOIN = { label: "$(organization) Join Team", command: "daimon-ls.join" };
const SYNC = { label: "$(sync) Sync Now", command: "daimon-ls.sync" };
const BRIEF = { label: "$(book) Team Brief", command: "daimon-ls.teamBrief" };
const STATUS = { label: "$(info) Team Status", command: "daimon-ls.status" };
const START = { label: "$(play) Start the Server", command: "daimon-ls.restart" };
const LOG = { label: "$(output) Show Log", command: "daimon-ls.showLog" };

export function createStatusBar(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "Daimon";
  item.command = "daimon-ls.menu";
  const render = (health: Health) => {
    const unpushed = "unpushed" in health && health.unpushed > 0 ? ` ${health.unpushed}↑` : "";
    item.text = LOOKS[health.state].text + unpushed;
    item.tooltip = describe(health);
    item.accessibilityInformation = { label: item.tooltip, role: "button" };
    item.backgroundColor =
      health.state === "attention"
        ? new vscode.ThemeColor("statusBarItem.warningBackground")
        : undefined;
    item.show();
  };
  return vscode.Disposable.from(
    item,
    server.onHealth(render),
    vscode.commands.registerCommand(item.command, () => showMenu(server.health)),
  );
}

/** A string, not Markdown: warnings quote teammates' file names. */
function describe(health: Health): string {
  const lines = [`Daimon — ${LOOKS[health.state].summary}`];
  if (health.state === "stopped") {
    lines.push(health.advice);
  } else if (health.state !== "starting") {
    if (health.state !== "off") {
      const lastSync = health.lastSync ? localTime(health.lastSync) : "never";
      lines.push(`Last sync: ${lastSync}`, `Unpushed: ${count(health.unpushed, "checkpoint")}`);
    }
    lines.push(...health.warnings.slice(0, WARNINGS_SHOWN).map((line) => `⚠ ${oneLine(line)}`));
    if (health.warnings.length > WARNINGS_SHOWN) {
      lines.push(`Team Status lists all ${health.warnings.length} warnings.`);
    }
  }
  return lines.join("\n");
}

function localTime(iso: string): string {
  return new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

async function showMenu({ state }: Health): Promise<void> {
  const entries =
    state === "stopped" ? [START, LOG] : [state === "off" ? JOIN : SYNC, BRIEF, STATUS, LOG];
  const title = `Daimon — ${LOOKS[state].summary}`;
  const chosen = await vscode.window.showQuickPick(entries, { title });
  if (chosen) {
    await vscode.commands.executeCommand(chosen.command);
  }
}
