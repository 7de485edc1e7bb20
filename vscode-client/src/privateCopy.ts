/**
 * The wheel that the extension carries, installed in an environment of its own.
 *
 * Each install gets a new folder, marked last with the wheel's digest. A cancelled install is so
 * never used, and no install disturbs a server that another window is running. The newest one's
 * launcher is copied to `bin`, a path that terminals and agents' hooks can keep.
 */
import { createHash } from "node:crypto";
import * as fs from "node:fs/promises";
import path from "node:path";
import * as vscode from "vscode";

import { StartFailure } from "./failure";
import { executable, mac, run, windows } from "./programs";
import { findInstaller, type Installer, whatToInstall } from "./python";

const MARKER = "wheel.sha256";
const DAY_MS = 86_400_000;

interface Install {
  folder: string;
  digest: string;
  time: number;
}

export class PrivateCopy {
  private readonly root: string;
  private readonly launcher: string;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.root = context.globalStorageUri.fsPath;
    this.launcher = executable(path.join(this.root, "bin"), "daimon-ls");
  }

  /** Returns the newest install's program, and whether it came from the current wheel. */
  async find(): Promise<{ program: string; current: boolean } | undefined> {
    const [newest] = await this.installs();
    if (!newest) {
      return undefined;
    }
    const current = newest.digest === (await this.wheel()).digest;
    return { program: await this.publish(newest.folder), current };
  }

  /** Puts `daimon-ls` on the PATH of the editor's terminals, if `program` is this copy. */
  offerToTerminals(program: string): void {
    const variables = this.context.environmentVariableCollection;
    if (program === this.launcher) {
      variables.description = "Daimon's private copy of daimon-ls";
      variables.prepend("PATH", path.dirname(program) + path.delimiter);
    } else {
      variables.delete("PATH");
    }
  }

  /** Copies the launcher to `bin`. It names its Python in full, so a copy works anywhere. */
  private async publish(folder: string): Promise<string> {
    const wanted = await fs.readFile(programIn(folder, "daimon-ls"));
    const present = await fs.readFile(this.launcher).catch(() => undefined);
    if (!present?.equals(wanted)) {
      const staging = await fs.mkdtemp(path.join(this.root, "launcher-"));
      await fs.writeFile(path.join(staging, "new"), wanted, { mode: 0o755 });
      await fs.mkdir(path.dirname(this.launcher), { recursive: true });
      // Windows lets a running program be moved, but not replaced.
      if (present && windows) {
        await fs.rename(this.launcher, path.join(staging, "old"));
      }
      await fs.rename(path.join(staging, "new"), this.launcher);
    }
    return this.launcher;
  }

  /** Installs the wheel in a new environment, and resolves to the installed program. */
  async install(): Promise<string> {
    const installer = await findInstaller((line) => {
      this.log.info(line);
    });
    if (!installer) {
      throw new StartFailure(whatToInstall());
    }
    const [previous] = await this.installs();
    await fs.mkdir(this.root, { recursive: true });
    const folder = await fs.mkdtemp(path.join(this.root, "server-"));
    try {
      await withProgress((signal) => this.fill(folder, installer, signal));
    } catch (error) {
      await this.remove(folder);
      throw error;
    }
    await this.prune(previous?.folder);
    return this.publish(folder);
  }

  private async fill(folder: string, installer: Installer, signal: AbortSignal): Promise<void> {
    const step = async (program: string, args: string[], advice: string) => {
      this.log.info(`Running ${program} ${args.join(" ")}`);
      await run(program, args, signal).catch((error: unknown) => {
        throw signal.aborted ? new vscode.CancellationError() : new StartFailure(advice, error);
      });
    };
    const wheel = await this.wheel();
    const [python, uv] = [programIn(folder, "python"), installer.kind === "uv"];
    // On a Mac, uv's own search would run Apple's stub.
    const newEnough = ["--python", ">=3.11", ...(mac ? ["--python-preference=only-managed"] : [])];
    await step(
      installer.program,
      uv ? ["venv", "--no-project", ...newEnough, folder] : ["-I", "-m", "venv", folder],
      `${installer.program} could not create an environment. Check ${uv ? "your network, and " : ""}that ${this.root} has room and is writable.`,
    );
    const pip = ["-I", "-m", "pip", "install", "--no-input", "--disable-pip-version-check"];
    const tool = uv ? "uv" : "pip";
    // By path, never by name: on the registries that name is not ours.
    await step(
      uv ? installer.program : python,
      [...(uv ? ["pip", "install", "--python", python] : pip), "--quiet", wheel.file],
      `${tool} could not install the server's dependencies. Check your network and ${tool}'s settings.`,
    );
    await fs.writeFile(path.join(folder, MARKER), wheel.digest);
  }

  private async wheel(): Promise<{ file: string; digest: string }> {
    const folder = this.context.asAbsolutePath("dist");
    const name = (await fs.readdir(folder)).find((entry) => entry.endsWith(".whl"));
    if (!name) {
      throw new StartFailure("This build of Daimon carries no server. Build it with `make vsix`.");
    }
    const file = path.join(folder, name);
    const bytes = await fs.readFile(file);
    return { file, digest: createHash("sha256").update(bytes).digest("hex") };
  }

  /** Lists the finished installs, newest first. */
  private async installs(): Promise<Install[]> {
    const names = await fs.readdir(this.root).catch(() => []);
    const results = await Promise.allSettled(
      names.map(async (name) => {
        const folder = path.join(this.root, name);
        const marker = path.join(folder, MARKER);
        const digest = await fs.readFile(marker, "utf8");
        return { folder, digest, time: (await fs.stat(marker)).mtimeMs };
      }),
    );
    return results
      .flatMap((result) => (result.status === "fulfilled" ? [result.value] : []))
      .sort((a, b) => b.time - a.time);
  }

  /** Removes old and interrupted installs. Another window may be filling a recent folder. */
  private async prune(inUse: string | undefined): Promise<void> {
    for (const name of await fs.readdir(this.root)) {
      const folder = path.join(this.root, name);
      const stats = await fs.stat(folder).catch(() => undefined);
      const isKept = folder === inUse || folder === path.dirname(this.launcher);
      if (stats && !isKept && Date.now() - stats.mtimeMs > DAY_MS) {
        await this.remove(folder);
      }
    }
  }

  private async remove(folder: string): Promise<void> {
    await fs.rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {
      this.log.warn(`Could not remove ${folder}`);
    });
  }
}

function programIn(folder: string, name: string): string {
  return executable(path.join(folder, windows ? "Scripts" : "bin"), name);
}

async function withProgress(task: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const location = vscode.ProgressLocation.Notification;
  const options = { location, title: "Installing Daimon's server…", cancellable: true };
  await vscode.window.withProgress(options, (_, token) => {
    const controller = new AbortController();
    token.onCancellationRequested(() => {
      controller.abort();
    });
    return task(controller.signal);
  });
}
