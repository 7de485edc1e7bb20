/** The language client, and what the server may ask of the editor. */
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { workingDirectory } from "./programs";
import type { InputRequest, Message, Target, Typed } from "./protocol";

/** The parts of the interface that the server drives. */
export interface Surfaces {
  ask(request: InputRequest): Promise<Typed | null>;
  tell(message: Message): void;
  show(uri: string, line?: number): Promise<void>;
  toggleThreads(lens: Target): Promise<void>;
}

/** A client that only logs its errors, since the standard notifications do not say what to do. */
class QuietClient extends lsp.LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export function createClient(
  program: string,
  variables: Record<string, string>,
  surfaces: Surfaces,
  log: vscode.LogOutputChannel,
  onExit: () => void,
): lsp.LanguageClient {
  const options = { cwd: workingDirectory, env: { ...process.env, ...variables } };
  const server = { command: program, args: ["serve"], options };
  const client = new QuietClient("daimon", "Daimon", server, {
    documentSelector: [{ scheme: "file" }],
    outputChannel: log,
    initializationOptions: () => ({
      ...vscode.workspace.getConfiguration("daimon"),
      prompts: true,
      offers: true,
    }),
    initializationFailedHandler: () => false,
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- the server expects a push
    synchronize: { configurationSection: "daimon" },
    middleware: {
      window: {
        showDocument: ({ uri, selection }) =>
          surfaces.show(uri, selection?.start.line).then(() => ({ success: true })),
      },
      executeCommand: (command, args, next): unknown => {
        const [lens] = args as (Partial<Target> | undefined)[];
        return command === "daimon.showNotes" && lens?.uri && lens.line !== undefined
          ? surfaces.toggleThreads({ uri: lens.uri, line: lens.line })
          : next(command, args);
      },
    },
    errorHandler: {
      error: () => ({ action: lsp.ErrorAction.Continue }),
      closed: () => {
        onExit();
        return { action: lsp.CloseAction.DoNotRestart };
      },
    },
  });
  const tell = (message: Message) => {
    surfaces.tell(message);
  };
  client.onRequest("daimon/input", async (request: InputRequest) => {
    const typed = await surfaces.ask(request);
    if (typed && !client.isRunning()) {
      await openUnsentText(typed);
    }
    return typed;
  });
  client.onRequest(lsp.ShowMessageRequest.type, confirm);
  client.onNotification(lsp.ShowMessageNotification.type, tell);
  client.onNotification("daimon/message", tell);
  return client;
}

/** Opens typed text in a new document, because the server that asked for it has stopped. */
async function openUnsentText({ text, because }: Typed): Promise<void> {
  const content = [text, because].filter(Boolean).join("\n\n");
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ content }));
  void vscode.window.showWarningMessage("Not saved: Daimon restarted. Your words are in this tab.");
}

/** Asks in a dialog, because a notification would cut short what the user is agreeing to. */
async function confirm(
  params: lsp.ShowMessageRequestParams,
): Promise<lsp.MessageActionItem | null> {
  const [headline = "", ...rest] = params.message.split("\n");
  const options = { modal: true, detail: rest.join("\n").trim() };
  const buttons = (params.actions ?? []).map((action) => ({
    action,
    title: action.title,
    isCloseAffordance: action.title === "Cancel",
  }));
  return (await vscode.window.showWarningMessage(headline, options, ...buttons))?.action ?? null;
}
