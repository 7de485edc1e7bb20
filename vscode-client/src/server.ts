/** Installs, starts, restarts and stops the server. All other code reaches it through `call`. */
import * as vscode from "vscode";
import { ExecuteCommandRequest, type LanguageClient } from "vscode-languageclient/node";

import { createClient, type Surfaces } from "./connection";
import { showFailure, StartFailure } from "./failure";
import { locate } from "./locate";
import { PrivateCopy } from "./privateCopy";
import type { Answers, Status } from "./protocol";
import { messageOf } from "./text";

export type Health = Status | { state: "starting" } | { state: "stopped"; advice: string };

const OFFERED = "installOffered";
const CRASH_LIMIT = 3;
const CRASH_WINDOW_MS = 5 * 60_000;

export class Server {
  private readonly healthChanged = new vscode.EventEmitter<Health>();
  private readonly notesChanged = new vscode.EventEmitter<void>();
  readonly onHealth = this.healthChanged.event;
  readonly onNotes = this.notesChanged.event;
  health: Health = { state: "stopped", advice: "No folder is open." };
  /** The program that last started. */
  program: string | undefined;

  private readonly privateCopy: PrivateCopy;
  private client: LanguageClient | undefined;
  private starting = Promise.resolve();
  private crashes: number[] = [];

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
    readonly variables: Record<string, string>,
    private readonly surfaces: Surfaces,
  ) {
    this.privateCopy = new PrivateCopy(context, log);
  }

  private get version(): string {
    return (this.context.extension.packageJSON as { version: string }).version;
  }

  /** Starts, or restarts. Unless the user `asked`, an install is offered once and never again. */
  start({ asked = false, install = false } = {}): Promise<void> {
    this.starting = this.starting.then(async () => {
      await this.stop();
      this.report({ state: "starting" });
      try {
        const program = await (install
          ? this.privateCopy.install()
          : locate(this.privateCopy, this.version, this.log));
        await (program ? this.connect(program) : this.offerInstall(asked));
      } catch (error) {
        this.fail(error);
      }
    });
    return this.starting;
  }

  /** Tries to start a stopped server for a user's command, and explains any failure. */
  async revive(): Promise<boolean> {
    await (this.health.state === "stopped" ? this.start({ asked: true }) : this.starting);
    return this.client !== undefined;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(`The server did not stop cleanly: ${messageOf(error)}`);
    });
  }

  /** Runs a server command. `null` means that it failed, was cancelled, or has no server. */
  async execute(command: string, args: object): Promise<unknown> {
    await this.starting;
    try {
      const params = { command, arguments: [args] };
      return (await this.client?.sendRequest(ExecuteCommandRequest.type, params)) ?? null;
    } catch (error) {
      this.log.error(`${command} failed: ${messageOf(error)}`);
      return null;
    }
  }

  async call<Name extends keyof Answers>(name: Name, args: object): Promise<Answers[Name] | null> {
    return (await this.execute(`daimon.${name}`, args)) as Answers[Name] | null;
  }

  private async connect(program: string): Promise<void> {
    this.log.info(`Starting ${program}`);
    const advice = `${program} keeps stopping. Read the log, or run "daimon-ls doctor".`;
    const client: LanguageClient = createClient(
      program,
      this.variables,
      this.surfaces,
      this.log,
      () => {
        if (this.client === client) {
          this.recover(advice);
        }
      },
    );
    client.onNotification("daimon/status", (status: Status) => {
      this.report(status);
    });
    client.onNotification("daimon/changed", () => {
      this.notesChanged.fire();
    });
    this.program = program;
    this.privateCopy.offerToTerminals(program);
    await client.start().catch((error: unknown) => {
      throw new StartFailure(advice, error);
    });
    this.client = client;
    this.notesChanged.fire();
  }

  private recover(advice: string): void {
    const now = Date.now();
    this.crashes = [...this.crashes.filter((time) => now - time < CRASH_WINDOW_MS), now];
    this.client = undefined;
    if (this.crashes.length < CRASH_LIMIT) {
      void this.start();
    } else {
      this.fail(new StartFailure(advice));
    }
  }

  private async offerInstall(asked: boolean): Promise<void> {
    this.report({ state: "stopped", advice: "The server is not installed." });
    if (!asked && this.context.globalState.get(OFFERED)) {
      return;
    }
    await this.context.globalState.update(OFFERED, true);
    const offer =
      "Daimon needs its server. Install the copy that this extension carries into a private " +
      "Python environment? Its dependencies will be downloaded.";
    // Not awaited: an ignored toast must not hold up later starts.
    void vscode.window.showInformationMessage(offer, "Install", "Not Now").then(async (choice) => {
      if (choice === "Install") {
        await this.start({ install: true });
      }
    });
  }

  private fail(error: unknown): void {
    if (error instanceof vscode.CancellationError) {
      this.report({ state: "stopped", advice: "The install was cancelled." });
      return;
    }
    const known = error instanceof StartFailure;
    const advice = known ? error.message : "Daimon could not start. The log says why.";
    this.log.error(advice, messageOf((known ? error.cause : error) ?? ""));
    this.report({ state: "stopped", advice });
    void showFailure(advice);
  }

  private report(health: Health): void {
    this.health = health;
    void vscode.commands.executeCommand("setContext", "daimon-ls.state", health.state);
    this.healthChanged.fire(health);
  }
}
