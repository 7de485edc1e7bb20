/** Shows notes on both sides of a diff editor, where VS Code hides lenses, at their lines' ends. */
import * as vscode from "vscode";

import type { Lens } from "./protocol";
import type { Server } from "./server";
import type { Threads } from "./threads";

const OPEN = "daimon-ls.openInDiff";
const PAUSE_MS = 500;

export class DiffNotes implements vscode.Disposable {
  private readonly style: vscode.TextEditorDecorationType;
  private readonly shown = new Map<string, Lens[]>(); // by document
  private readonly parts: vscode.Disposable;
  private timer: NodeJS.Timeout | undefined;
  private turn = 0;

  constructor(
    private readonly server: Server,
    threads: Threads,
    media: vscode.Uri,
  ) {
    this.style = vscode.window.createTextEditorDecorationType({
      // A side is narrow, so the end of a long line is out of sight.
      gutterIconPath: vscode.Uri.joinPath(media, "note.svg"),
      gutterIconSize: "contain",
      after: {
        color: new vscode.ThemeColor("editorCodeLens.foreground"),
        fontStyle: "italic",
        margin: "0 0 0 2em",
      },
    });
    const soon = () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => void this.refresh(), PAUSE_MS);
    };
    this.parts = vscode.Disposable.from(
      this.style,
      vscode.commands.registerCommand(OPEN, (uri: string, line: number) => {
        const lens = this.shown.get(uri)?.find((one) => one.line === line);
        return lens && threads.open(lens.notes, { uri, line });
      }),
      server.onNotes(() => this.refresh()),
      server.onHealth(({ state }) => (state === "stopped" ? this.refresh() : undefined)),
      vscode.window.onDidChangeVisibleTextEditors(soon),
      vscode.workspace.onDidChangeConfiguration(soon),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (this.shown.has(document.uri.toString())) {
          soon();
        }
      }),
    );
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.parts.dispose();
  }

  private async refresh(): Promise<void> {
    const turn = ++this.turn;
    const sides = vscode.window.visibleTextEditors.map(async (editor) => {
      const version = versionIn(editor);
      return { editor, lenses: version && (await this.server.call("inVersion", version)) };
    });
    const found = await Promise.all(sides);
    if (turn !== this.turn) {
      return;
    }
    this.shown.clear();
    for (const { editor, lenses } of found) {
      if (lenses) {
        this.shown.set(editor.document.uri.toString(), lenses);
      }
      editor.setDecorations(this.style, lenses?.map((one) => label(editor.document, one)) ?? []);
    }
  }
}

/** Returns what to ask the server about an editor, or nothing if it has lenses or no project. */
function versionIn({ document, viewColumn }: vscode.TextEditor): object | undefined {
  const file = document.uri.with({ scheme: "file", query: "" });
  if (!vscode.workspace.getWorkspaceFolder(file)) {
    return undefined;
  }
  if (document.uri.scheme === "git") {
    const { ref } = JSON.parse(document.uri.query) as { ref: string };
    const revision = /^[~:]/.test(ref) ? undefined : ref; // those name the index
    return { uri: file.toString(), text: document.getText(), revision };
  }
  const isInDiff = document.uri.scheme === "file" && viewColumn === undefined;
  const hasLenses = vscode.workspace.getConfiguration("diffEditor", document).get("codeLens");
  return isInDiff && !hasLenses ? { uri: file.toString() } : undefined;
}

function label(document: vscode.TextDocument, lens: Lens): vscode.DecorationOptions {
  const { range } = document.lineAt(Math.min(lens.line, document.lineCount - 1));
  const notes = lens.notes
    .flatMap((note) => note.comments.slice(0, 1))
    // The server has escaped the Markdown, and it is untrusted, so it runs no command.
    .map((said) =>
      new vscode.MarkdownString(`${said.markdown}\n\n`).appendText(`— ${said.byline}`),
    );
  const place = encodeURIComponent(JSON.stringify([document.uri.toString(), lens.line]));
  const link = new vscode.MarkdownString(
    `[Open the thread](<command:${OPEN}?${encodeURIComponent(place)}>)`,
  );
  link.isTrusted = { enabledCommands: [OPEN] };
  return {
    range,
    hoverMessage: [link, ...notes],
    renderOptions: { after: { contentText: lens.title } },
  };
}
