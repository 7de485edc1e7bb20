/** Shows the server's pages one at a time in a panel beside the code, and keeps them current. */
import * as vscode from "vscode";

import { act } from "./offers";
import { ACT_ON_ENTRY, GO_TO, pageHtml } from "./pageHtml";
import { goTo } from "./project";
import type { Page } from "./protocol";
import type { Server } from "./server";

const VIEW = "daimon-ls.page";
const LAST_PAGE = "lastPage";
const GONE: Page = { title: "Daimon", markdown: "This page is out of date.", entries: [] };

export class Pages implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private uri = "";
  private page = GONE;
  private turn = 0;
  private readonly parts: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly media: vscode.Uri,
    private readonly memory: vscode.Memento,
  ) {
    this.parts = vscode.Disposable.from(
      vscode.window.registerWebviewPanelSerializer(VIEW, {
        deserializeWebviewPanel: (panel) => this.restore(panel),
      }),
      vscode.commands.registerCommand(GO_TO, goTo),
      vscode.commands.registerCommand(ACT_ON_ENTRY, (line: number, name?: string) => {
        const entry = this.page.entries.find((one) => one.line === line);
        return entry && act(server, entry.note, name);
      }),
      server.onNotes(() => this.refresh()),
      server.onHealth(({ state }) => (state === "stopped" ? this.refresh() : undefined)),
    );
  }

  dispose(): void {
    this.parts.dispose();
  }

  /** Shows a page in the panel, or opens any other file as text. */
  async show(uri: string, line?: number): Promise<void> {
    const page = await this.server.call("page", { uri });
    if (!page) {
      await (line === undefined
        ? vscode.window.showTextDocument(vscode.Uri.parse(uri))
        : goTo({ uri, line }));
      return;
    }
    this.turn++;
    if (this.panel && uri !== this.uri) {
      this.panel.webview.html = ""; // or the new page would start scrolled as the last one was
    }
    this.uri = uri;
    void this.memory.update(LAST_PAGE, uri);
    this.panel ??= this.createPanel();
    this.draw(page);
    this.panel.reveal();
  }

  private createPanel(): vscode.WebviewPanel {
    const { Active, Beside } = vscode.ViewColumn;
    const column = vscode.window.tabGroups.activeTabGroup.activeTab ? Beside : Active;
    return this.adopt(
      vscode.window.createWebviewPanel(VIEW, "", column, { enableFindWidget: true }),
    );
  }

  /** Fills the panel that was open before the window was reloaded. */
  private async restore(panel: vscode.WebviewPanel): Promise<void> {
    if (this.panel) {
      panel.dispose();
      return;
    }
    this.uri = this.memory.get(LAST_PAGE, "");
    this.panel = this.adopt(panel);
    await this.refresh();
  }

  private adopt(panel: vscode.WebviewPanel): vscode.WebviewPanel {
    panel.webview.options = {
      enableCommandUris: [GO_TO, ACT_ON_ENTRY],
      localResourceRoots: [this.media],
    };
    panel.onDidDispose(() => (this.panel = undefined));
    return panel;
  }

  private async refresh(): Promise<void> {
    const turn = ++this.turn;
    const page = this.panel && (await this.server.call("page", { uri: this.uri }));
    if (turn === this.turn) {
      this.draw(page ?? GONE);
    }
  }

  private draw(page: Page): void {
    if (this.panel) {
      const { webview } = this.panel;
      const stylesheet = webview.asWebviewUri(vscode.Uri.joinPath(this.media, "page.css"));
      this.page = page;
      this.panel.title = page.title;
      webview.html = pageHtml(page, this.uri, stylesheet.toString(), webview.cspSource);
    }
  }
}
