/** Chooses the program to run: the configured path, then PATH, then the private copy. */
import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";

import { StartFailure } from "./failure";
import type { PrivateCopy } from "./privateCopy";
import { findAll, probe } from "./programs";
import { messageOf } from "./text";

/** Resolves to a program that works, or to nothing when one has yet to be installed. */
export async function locate(
  privateCopy: PrivateCopy,
  needed: string,
  log: vscode.LogOutputChannel,
): Promise<string | undefined> {
  // The setting has machine scope, so VS Code ignores a workspace's value.
  const configured = vscode.workspace.getConfiguration("daimon").get("path", "").trim();
  if (configured) {
    return checkConfigured(configured.replace(/^~(?=[/\\])/, homedir), needed);
  }

  const works = (program: string) =>
    check(program, needed).catch((error: unknown) => {
      log.warn(`Skipping ${program}: ${messageOf(error)}`);
      return undefined;
    });
  for (const program of findAll("daimon-ls")) {
    if (await works(program)) {
      return program;
    }
  }

  const installed = await privateCopy.find();
  if (installed && !installed.current) {
    // The user agreed to a private copy, so it is updated with the extension.
    // If that fails, as it does offline, the old copy is used.
    try {
      return await privateCopy.install();
    } catch (error) {
      log.warn(`Keeping the previous private copy: ${messageOf(error)}`);
    }
  }
  return installed && works(installed.program);
}

async function checkConfigured(program: string, needed: string): Promise<string> {
  if (!path.isAbsolute(program)) {
    throw new StartFailure(`daimon.path is "${program}". Give an absolute path, or clear it.`);
  }
  return check(program, needed).catch((error: unknown) => {
    const advice = `daimon.path is not a working daimon-ls, ${needed} or later. Correct it, or clear it.`;
    throw new StartFailure(advice, error);
  });
}

/** Checks the program's version, since an older server lacks commands that we send. */
async function check(program: string, needed: string): Promise<string> {
  const version = await probe(program, ["--version"]);
  const isOlder = version.localeCompare(`daimon-ls ${needed}`, "en", { numeric: true }) < 0;
  if (!version.startsWith("daimon-ls ") || isOlder) {
    throw new Error(`--version printed ${JSON.stringify(version)}`);
  }
  return program;
}
