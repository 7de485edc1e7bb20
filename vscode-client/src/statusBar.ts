/** The status bar item, and the menu behind a click on it. */
import * as vscode from "vscode";

import type { Offer, Unshared } from "./protocol";
import type { Health, Server } from "./server";
import { count, oneLine, withoutIcons } from "./text";

const LOOKS: Record<Health["state"], { text: string; summary: string }> = {
  starting: { text: "$(loading~spin) Daimon", summary: "Starting" },
  stopped: { text: "$(circle-slash) Daimon: not running", summary: "Not running" },
  off: { text: "$(note) Daimon", summary: "No team: notes stay on this machine" },
  syncing: { text: "$(sync~spin) Daimon", summary: "Syncing" },
  fresh: { text: "$(check) Daimon", summary: "Up to date" },
  offline: { text: "$(debug-disconnect) Daimon: offline", summary: "Offline: sync will try again" },
  attention: { text: "$(warning) Daimon", summary: "Needs attention" },
};
const QUEUED = { text: "$(cloud-upload) Daimon", summary: "Notes are queued for the team" };
const WARNINGS_SHOWN = 5;

const JOIN = { label: "$(organization) Join Team", command: "daimon-ls.join" };
const SYNC = { label: "$(sync) Sync Now", command: "daimon-ls.sync" };
const FOR_YOU = { label: "$(inbox) For You", command: "daimon-ls.team.focus" };
const INBOX = { label: "$(lightbulb) Inbox", command: "daimon-ls.team.focus" };
const BRIEF = { label: "$(book) Team Brief", command: "daimon-ls.teamBrief" };
const STATUS = { label: "$(info) Team Status", command: "daimon-ls.status" };
const START = { label: "$(play) Start the Server", command: "daimon-ls.restart" };
const LOG = { label: "$(output) Show Log", command: "daimon-ls.showLog" };

interface Entry extends vscode.QuickPickItem {
  command: string;
  offer?: Offer;
}

export function createStatusBar(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "Daimon";
  item.command = "daimon-ls.menu";
  const render = (health: Health) => {
    const unpushed = "unpushed" in health && health.unpushed > 0 ? ` ${health.unpushed}↑` : "";
    const forYou = "forYou" in health && health.forYou > 0 ? ` $(inbox) ${health.forYou}` : "";
    const waiting = suggestionsIn(health) > 0 ? ` $(lightbulb) ${suggestionsIn(health)}` : "";
    item.text = appearanceOf(health).text + unpushed + forYou + waiting;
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

function suggestionsIn(health: Health): number {
  return "suggestions" in health ? health.suggestions : 0;
}

function unsharedOf(health: Health): Unshared[] {
  return "unshared" in health ? health.unshared : [];
}

/** Returns the item's text and summary. It has no check mark while some notes are unshared. */
function appearanceOf(health: Health): { text: string; summary: string } {
  const [unshared] = unsharedOf(health);
  if (health.state === "fresh" && unshared) {
    return { text: `$(lock) Daimon: ${unshared.label}`, summary: "Not everything is shared" };
  }
  const isQueued = health.state === "fresh" && health.unpushed > 0;
  return isQueued ? QUEUED : LOOKS[health.state];
}

/** Returns the tooltip as plain text, not Markdown, since warnings quote teammates' files. */
function describe(health: Health): string {
  const lines = [`Daimon — ${appearanceOf(health).summary}`];
  if (health.state === "stopped") {
    lines.push(health.advice);
  } else if (health.state !== "starting") {
    lines.push(...health.unshared.map(({ project, message }) => oneLine(`${project}: ${message}`)));
    if (health.forYou > 0) {
      lines.push(`For you: ${health.forYou} new`);
    }
    if (health.suggestions > 0) {
      lines.push(`In your inbox: ${count(health.suggestions, "suggestion")}`);
    }
    if (health.state !== "off") {
      lines.push(`Last sync: ${health.lastSync ? localTime(health.lastSync) : "never"}`);
      lines.push(`Queued for the team: ${health.unpushed}`);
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

async function showMenu(health: Health): Promise<void> {
  const cures = unsharedOf(health).map(({ project, message, offer }) => ({
    label: `$(unlock) ${offer.title}`,
    description: withoutIcons(oneLine(`${project}: ${message}`)),
    command: "daimon-ls.runOffer",
    offer,
  }));
  const news = "forYou" in health && health.forYou > 0 ? [FOR_YOU] : [];
  const inbox = suggestionsIn(health) > 0 ? [INBOX] : [];
  const entries: Entry[] =
    health.state === "stopped"
      ? [START, LOG]
      : [...cures, ...news, ...inbox, health.state === "off" ? JOIN : SYNC, BRIEF, STATUS, LOG];
  const title = `Daimon — ${appearanceOf(health).summary}`;
  const chosen = await vscode.window.showQuickPick(entries, { title });
  if (chosen) {
    await vscode.commands.executeCommand(chosen.command, chosen.offer);
  }
}
