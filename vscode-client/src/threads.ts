/** Notes as comment threads on their code, one for each note. They open only when asked. */
import * as vscode from "vscode";

import { commentBody } from "./commentBody";
import { act, contextOf } from "./offers";
import type { Discussed, Note, Said, Target } from "./protocol";
import type { Server } from "./server";

const AT_FIRST = 3;
const { Expanded } = vscode.CommentThreadCollapsibleState;

/** The notes of one lens. */
interface Group {
  size: number;
  rest: Note[]; // not shown yet
}

interface Shown {
  note: Discussed;
  first: Note; // what the thread was opened on; `note` may have replaced it since
  rank: number;
  group: Group;
}

export class Threads implements vscode.Disposable {
  private readonly controller = vscode.comments.createCommentController("daimon-ls", "Daimon");
  private readonly shown = new Map<vscode.CommentThread, Shown>();
  private readonly parts: vscode.Disposable;
  private turn = 0;

  constructor(
    private readonly server: Server,
    private readonly media: vscode.Uri,
  ) {
    this.controller.options = { prompt: "Reply…", placeHolder: "Reply…" };
    const send = (name: string, field: string) => (box: vscode.CommentReply) => {
      const note = this.noteOf(box.thread);
      return note && act(server, note, name, { [field]: box.text, typed: true });
    };
    const register = vscode.commands.registerCommand;
    this.parts = vscode.Disposable.from(
      this.controller,
      register("daimon-ls.sendReply", send("reply", "text")),
      register("daimon-ls.sendAnswer", send("answer", "answer")),
      register("daimon-ls.showRest", (thread: vscode.CommentThread) => this.showRest(thread)),
      server.onNotes(() => this.refresh()),
      server.onHealth(({ state }) => (state === "stopped" ? this.refresh() : undefined)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        this.close((thread) => thread.uri.toString() === uri.toString());
      }),
    );
  }

  dispose(): void {
    this.parts.dispose();
  }

  noteOf(thread: unknown): Note | undefined {
    return this.shown.get(thread as vscode.CommentThread)?.note;
  }

  /** Opens the threads of a lens, or closes them if they are open. */
  async toggle(lens: Target): Promise<void> {
    const notes = (await this.server.call("threads", lens)) ?? [];
    const isTheirs = (thread: vscode.CommentThread) =>
      notes.some((note) => isSame(note, this.noteOf(thread))) || isAt(thread, lens);
    const wereOpen = [...this.shown.keys()].some(
      (thread) => isAt(thread, lens) && thread.collapsibleState === Expanded,
    );
    this.close(isTheirs);
    if (!wereOpen) {
      const group = { size: notes.length, rest: notes.slice(AT_FIRST) };
      this.add(notes.slice(0, AT_FIRST), lens, group, 1);
    }
  }

  async open(notes: Note[], place: Target): Promise<void> {
    const now = await this.current(notes);
    const isTheirs = (thread: vscode.CommentThread) =>
      notes.some((note) => isSame(note, this.noteOf(thread))) || isAt(thread, place);
    this.close(isTheirs);
    this.add(now, place, { size: now.length, rest: [] }, 1);
  }

  private async showRest(thread: vscode.CommentThread): Promise<void> {
    const group = this.shown.get(thread)?.group;
    if (group) {
      const rest = await this.current(group.rest.splice(0));
      this.shown.forEach((shown, each) => {
        each.contextValue = contextIn(shown);
      });
      const place = { uri: thread.uri.toString(), line: thread.range.start.line };
      this.add(rest, place, group, AT_FIRST + 1);
    }
  }

  private add(notes: Discussed[], place: Target, group: Group, firstRank: number): void {
    const [uri, range] = [
      vscode.Uri.parse(place.uri),
      new vscode.Range(place.line, 0, place.line, 0),
    ];
    notes.forEach((note, at) => {
      // A thread that starts empty would start with its reply box open.
      const thread = this.controller.createCommentThread(uri, range, this.comments(note));
      this.draw(thread, { note, first: note, rank: firstRank + at, group });
      thread.collapsibleState = Expanded;
    });
  }

  private draw(thread: vscode.CommentThread, shown: Shown): void {
    const { note, rank, group } = shown;
    this.shown.set(thread, shown);
    thread.label = note.heading + (group.size > 1 ? ` (${rank} of ${group.size})` : "");
    thread.contextValue = contextIn(shown);
    thread.canReply = note.offers.some((offer) => offer.name === "reply");
    thread.comments = this.comments(note);
  }

  private comments(note: Discussed): vscode.Comment[] {
    return note.comments.map((said, at) => this.comment(said, at > 0));
  }

  private comment(said: Said, isReply: boolean): vscode.Comment & { note: Note } {
    const iconPath = vscode.Uri.joinPath(this.media, said.agent ? "agent.svg" : "person.svg");
    return {
      note: said,
      author: { name: said.byline, iconPath },
      label: said.label,
      // The server has escaped it. Untrusted Markdown also runs no command and shows no HTML.
      body: commentBody(said.markdown),
      mode: vscode.CommentMode.Preview,
      contextValue: isReply ? contextOf(said) : "",
    };
  }

  /** Fetches the notes again, and leaves out those that are no longer visible. */
  private async current(notes: Note[], follow = false): Promise<Discussed[]> {
    const found = notes.map(async (note) => {
      const ids = [`${note.item_id}@${note.author}`];
      return (await this.server.call("threads", { uri: note.home, ids, follow }))?.[0] ?? [];
    });
    return (await Promise.all(found)).flat();
  }

  /** Updates the threads. A forgotten note goes, a replaced one gives way, a retired one stays. */
  private async refresh(): Promise<void> {
    const turn = ++this.turn;
    const updates = [...this.shown].map(async ([thread, before]) => {
      const [note] = await this.current([before.first], before.first.state === "open");
      const shown = this.shown.get(thread);
      if (turn !== this.turn || !shown) {
        return;
      } else if (!note) {
        this.close((one) => one === thread);
      } else if (JSON.stringify(note) !== JSON.stringify(shown.note)) {
        this.draw(thread, { ...shown, note });
      }
    });
    await Promise.all(updates);
  }

  private close(isChosen: (thread: vscode.CommentThread) => boolean): void {
    for (const thread of [...this.shown.keys()].filter(isChosen)) {
      this.shown.delete(thread);
      thread.dispose();
    }
  }
}

function contextIn({ note, group }: Shown): string {
  return contextOf(note) + (group.rest.length > 0 ? "rest " : "");
}

function isSame(one: Note, other: Note | undefined): boolean {
  return one.item_id === other?.item_id && one.author === other.author;
}

function isAt(thread: vscode.CommentThread, { uri, line }: Target): boolean {
  const isInFile = thread.uri.toString() === vscode.Uri.parse(uri).toString();
  return isInFile && thread.range.start.line === line;
}
