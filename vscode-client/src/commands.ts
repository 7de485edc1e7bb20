/** Our commands. They start with `daimon-ls.` because the server's own take `daimon.`. */
import * as vscode from "vscode";

import { setUpAgent, tryDemo } from "./firstRun";
import { byline, openNote, readNote } from "./notes";
import { act, ACTS, choose, run } from "./offers";
import { currentFolder, currentPlace } from "./project";
import type { Note, Offer } from "./protocol";
import { recall } from "./recall";
import type { Server } from "./server";
import { withoutIcons } from "./text";
import type { Threads } from "./threads";

type Action = (argument: never) => unknown;

const ROW_GONE = "The Team view changed just then, so nothing was done. Choose the note again.";

export function registerCommands(
  server: Server,
  threads: Threads,
  log: vscode.LogOutputChannel,
  memory: vscode.Memento,
): vscode.Disposable {
  const send = (name: string, args: object = {}) =>
    server.execute(`daimon.${name}`, { uri: currentFolder(), ...args });
  // A menu hands over a row of the Team view, a comment, or a whole thread.
  const onNote = (action: (note: Note) => unknown) => (from?: { note: Note }) =>
    from ? action(threads.noteOf(from) ?? from.note) : vscode.window.showWarningMessage(ROW_GONE);
  const acting = (name?: string) => onNote((note) => act(server, note, name));

  const needingServer: Record<string, Action> = {
    brief: () => send("brief", { team: false }),
    teamBrief: () => send("brief", { team: true }),
    standing: () => send("brief", { standing: true }),
    changes: () => send("changes", { ask: true }),
    review: () => send("review"),
    recall: () => {
      recall(server, threads);
    },
    sync: () => send("sync"),
    status: () => send("status", { show: true }),
    doctor: () => send("doctor"),
    join: () => send("join"),
    leave: () => send("leave"),
    share: () => send("share"),
    undo: () => send("undo", { ask: true }),
    remember: () => remember(server),
    rememberFor: (uri: vscode.Uri) => rememberFor(server, uri),
    ask: () => ask(server),
    adopt: async () =>
      choose(
        server,
        "Whose notes do you take over?",
        await server.call("adoptable", { uri: currentFolder() }),
      ),
    editTeam: () => send("editTeam"),
    acceptSuggestion: acting("confirm"),
    editSuggestion: acting("edit"),
    dropSuggestion: acting("retire"),
    pinLost: () => pinLost(server),
    demo: () => tryDemo(server, memory),
    setUpAgent: () => setUpAgent(server),
    runOffer: (offer: Offer) => run(server, offer),
    openNote: onNote((note) => openNote(server, threads, note)),
    readNote: onNote((note) => readNote(server, note)),
    actOnNote: acting(),
    ...Object.fromEntries(Object.keys(ACTS).map((name) => [`${name}Note`, acting(name)])),
  };

  const register = (name: string, action: Action) =>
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

/** Records a decision. With a selection, it first asks where the decision applies. */
async function remember(server: Server): Promise<void> {
  const place = currentPlace();
  if ("range" in place) {
    await choose(server, "Where does it apply?", await server.call("places", place));
  } else {
    await server.execute("daimon.remember", place);
  }
}

/** Records a decision for a file or a folder of the Explorer. */
async function rememberFor(server: Server, uri: vscode.Uri): Promise<void> {
  const [narrowest] = (await server.call("places", { uri: uri.toString() })) ?? [];
  if (narrowest) {
    await run(server, narrowest);
  }
}

/** Records a question. If there are teammates, it first asks whom the question is for. */
async function ask(server: Server): Promise<void> {
  const offers = (await server.call("addressees", currentPlace())) ?? [];
  const [wholeTeam, teammate] = offers;
  if (teammate) {
    await choose(server, "Whom do you ask?", offers);
  } else if (wholeTeam) {
    await run(server, wholeTeam);
  }
}

async function pinLost(server: Server): Promise<void> {
  const lost = (await server.call("team", { uri: currentFolder() }))?.lost ?? [];
  if (lost.length === 0) {
    void vscode.window.showInformationMessage("No note here has lost its code.");
    return;
  }
  const rows = lost.map((note) => ({
    note,
    label: withoutIcons(note.title),
    detail: withoutIcons(byline(note)),
  }));
  const chosen = await vscode.window.showQuickPick(rows, { title: "Pin to the selection" });
  if (chosen) {
    await act(server, chosen.note, "pin");
  }
}

/** Switches lenses between `off` and the user's earlier setting, wherever they made it. */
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
