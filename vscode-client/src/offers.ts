/** Runs the server's actions, from a notification's buttons, a menu or a picker. */
import * as vscode from "vscode";

import { currentSelection } from "./project";
import type { Message, Offer } from "./protocol";
import type { Server } from "./server";
import { oneLine, withoutIcons, withoutLinks } from "./text";

/** The actions on a note, with their icons. Each has a command, `daimon-ls.<name>Note`. */
export const ACTS: Record<string, string> = {
  answer: "comment",
  resolve: "pass",
  confirm: "check",
  accept: "thumbsup",
  reply: "reply",
  edit: "edit",
  replace: "replace",
  pin: "pin",
  adopt: "person-add",
  keep: "check",
  keepAll: "check-all",
  reopen: "issue-reopened",
  release: "unlock",
  takeBack: "discard",
  retire: "archive",
  quarantine: "shield",
  forget: "trash",
};

/** A note, or anything else that can be acted on. */
export interface Subject {
  title: string;
  offers: Offer[];
}

/** Returns the names of the available actions, between spaces, for `when` clauses to match. */
export function contextOf({ offers }: Pick<Subject, "offers">): string {
  return ["", ...offers.map((offer) => offer.name), ""].join(" ");
}

export async function run(server: Server, offer: Offer, more: object = {}): Promise<void> {
  const selection = offer.needsSelection ? currentSelection() : {};
  if (!selection) {
    void vscode.window.showInformationMessage("Select the code for it first, then pin it.");
    return;
  }
  await server.execute(offer.command, { ...offer.arguments, ...selection, ...more });
}

/** Runs the named action, or lets the user pick one if no name is given. */
export async function act(
  server: Server,
  subject: Subject,
  name?: string,
  more?: object,
): Promise<void> {
  const offer = name ? subject.offers.find((one) => one.name === name) : await pick(subject);
  if (offer) {
    await run(server, offer, more);
  }
}

async function pick({ title, offers }: Subject): Promise<Offer | undefined> {
  const rows = offers.map((offer) => ({
    offer,
    label: `$(${ACTS[offer.name] ?? "blank"}) ${offer.title}`,
  }));
  return (await vscode.window.showQuickPick(rows, { title: oneLine(title, 80) }))?.offer;
}

/** Lets the user pick one of the server's choices, and runs it. */
export async function choose(server: Server, title: string, offers: Offer[] | null): Promise<void> {
  const rows = (offers ?? []).map((offer) => ({
    offer,
    label: withoutIcons(offer.title),
    description: withoutIcons(offer.description ?? ""),
  }));
  const chosen = rows.length > 0 && (await vscode.window.showQuickPick(rows, { title }));
  if (chosen) {
    await run(server, chosen.offer);
  }
}

export async function tell(server: Server, { type, message, offers = [] }: Message): Promise<void> {
  const { showErrorMessage, showWarningMessage, showInformationMessage } = vscode.window;
  const show = [showErrorMessage, showWarningMessage][type - 1] ?? showInformationMessage;
  const chosen = await show(withoutLinks(message), ...offers);
  if (chosen) {
    await run(server, chosen);
  }
}
