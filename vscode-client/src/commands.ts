/** Our commands. They start with `daimon-ls.` because the server's own take `daimon.`. */
import * as vscode from "vscode";

import { openNote, readNote } from "./notes";
import { currentFolder, currentPlace } from "./project";
import type { Answers, Note, Person } from "./protocol";
import { recall } from "./recall";
import type { Server } from "./server";

export function registerCommands(
  server: Server,
  log: vscode.LogOutputChannel,
  memory: vscode.Memento,
): vscode.Disposable {
  const send = (name: keyof Answers, args: object = {}) =>
    server.call(name, { uri: currentFolder(), ...args });

  const needingServer: Record<string, (argument: never) => unknown> = {
    brief: () => send("brief", { team: false }),
    teamBrief: () => send("brief", { team: true }),
    authorBrief: ({ author, own }: Person) =>
      send("brief", { all: true, ...(own ? { team: false } : { authors: [author] }) }),
    recall: () => {
      recall(server);
    },
    sync: () => send("sync"),
    status: () => send("status", { show: true }),
    doctor: () => send("doctor"),
    join: () => send("join"),
    remember: () => send("remember", { kind: "decision", ...currentPlace() }),
    ask: () => send("remember", { kind: "question", ...currentPlace() }),
    openNote: ({ note }: { note: Note }) => openNote(server, note),
    readNote: ({ note }: { note: Note }) => readNote(server, note),
    answerNote: ({ note }: { note: Note }) => send("resolve", { id: note.item_id, ask: true }),
    resolveNote: ({ note }: { note: Note }) => send("resolve", { id: note.item_id }),
    quarantineNote: ({ note }: { note: Note }) => send("quarantine", { id: note.item_id }),
    forgetNote: ({ note }: { note: Note }) => send("forget", { id: note.item_id }),
  };

  const register = (name: string, action: (argument: never) => unknown) =>
    vscode.commands.registerCommand(`daimon-ls.${name}`, action);
  return vscode.Disposable.from(
    ...Object.entries(needingServer).map(([name, action]) =>
      register(name, async (argument) => ((await server.revive()) ? action(argument) : undefined)),
    ),
    register("restart", () => server.start({ asked: true })),
    register("toggleLenses", () => toggleLenses(memory)),
    register("showLog", () => {
      log.show();
    }),
  );
}

/** Between `off` and whatever the user had before, wherever they set it. */
async function toggleLenses(memory: vscode.Memento): Promise<void> {
  const settings = vscode.workspace.getConfiguration("daimon");
  const current = settings.get<string>("lenses");
  if (current !== "off") {
    await memory.update("lenses", current);
  }
  const next = current === "off" ? memory.get("lenses", "all") : "off";
  const { Global, Workspace } = vscode.ConfigurationTarget;
  await settings.update(
    "lenses",
    next,
    settings.inspect("lenses")?.workspaceValue ? Workspace : Global,
  );
}
