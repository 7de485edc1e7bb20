/** Lets the user write a note's text and then its reason, in a comment box on the code. */
import * as vscode from "vscode";

import { commentBody } from "./commentBody";
import { goTo } from "./project";
import type { InputRequest, NoteForm, Target, Typed } from "./protocol";
import { withoutLinks } from "./text";

const BLANK = "daimon-blank";
const PRIVATE = "Only you will read this: it is private.";
const BUTTONS = ["next", "save", "back", "keepPrivate", "share", "cancel"] as const;

type Button = (typeof BUTTONS)[number];

/** An input box. VS Code puts the typed text in `body`, and gives it to the button's command. */
interface Box extends vscode.Comment {
  press(button: Button): void;
}

export class Composer implements vscode.Disposable {
  private readonly controller = vscode.comments.createCommentController(
    "daimon-ls.composer",
    "Daimon",
  );
  private readonly parts = vscode.Disposable.from(
    this.controller,
    vscode.workspace.registerTextDocumentContentProvider(BLANK, {
      provideTextDocumentContent: () => "",
    }),
    ...BUTTONS.map((button) =>
      vscode.commands.registerCommand(`daimon-ls.${button}Draft`, (box: Box) => {
        box.press(button);
      }),
    ),
  );

  dispose(): void {
    this.parts.dispose();
  }

  async ask({ title, prompt, value = "", note }: InputRequest): Promise<Typed | null> {
    if (!note) {
      const options = { title, prompt: withoutLinks(prompt), value, ignoreFocusOut: true };
      const text = await vscode.window.showInputBox(options);
      return text === undefined ? null : { text };
    }
    const [uri, line] = await placeFor(title, note.target);
    const thread = this.controller.createCommentThread(uri, new vscode.Range(line, 0, line, 0), []);
    thread.canReply = false;
    try {
      return await fill(thread, title, value, note);
    } finally {
      thread.dispose();
      await leave(uri, line);
    }
  }
}

async function fill(
  thread: vscode.CommentThread,
  title: string,
  value: string,
  form: NoteForm,
): Promise<Typed | null> {
  const typed = { text: value, because: form.because ?? "", private: form.private ?? false };
  let field: "text" | "because" = "text";
  for (;;) {
    const onward = field === "because" ? "save back" : form.because === null ? "save" : "next";
    const privacy = form.private === null ? "" : typed.private ? "share" : "keepPrivate";
    const heading = { author: { name: title }, label: form.about };
    const asking = { author: { name: "Why?" }, label: "Optional. It is shown with the note." };
    const written = { ...heading, body: commentBody().appendText(typed.text) };
    thread.label = typed.private ? PRIVATE : form.readers;
    const [button, words] = await edit(thread, field === "text" ? [] : [written], {
      ...(field === "text" ? heading : asking),
      body: editable(typed[field]),
      contextValue: ` ${onward} ${privacy} `,
    });
    typed[field] = words;
    if (button === "cancel") {
      return null;
    } else if (button === "save" && typed.text.trim()) {
      return typed;
    } else if (button === "next" && typed.text.trim()) {
      field = "because";
    } else if (button === "back") {
      field = "text";
    } else if (button === "keepPrivate" || button === "share") {
      typed.private = button === "keepPrivate";
    }
  }
}

/** Returns a text to edit. VS Code also draws it, unseen, so an image must not be Markdown. */
function editable(text: string): string | vscode.MarkdownString {
  return text.includes("![") ? text : commentBody(text);
}

type Unmoded = Omit<vscode.Comment, "mode">;

/** Shows an input box as a comment in editing mode, since a reply box would not take the focus. */
function edit(
  thread: vscode.CommentThread,
  above: Unmoded[],
  comment: Unmoded,
): Promise<[Button, string]> {
  const { Editing, Preview } = vscode.CommentMode;
  return new Promise((resolve) => {
    const box: Box = {
      ...comment,
      mode: Editing,
      press: (button) => {
        resolve([button, typeof box.body === "string" ? box.body : box.body.value]);
      },
    };
    thread.comments = [...above.map((one) => ({ ...one, mode: Preview })), box];
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
  });
}

/** Returns where the box goes: at the note's code, at the cursor, or in an empty document. */
async function placeFor(title: string, target: Target | null): Promise<[vscode.Uri, number]> {
  const active = vscode.window.activeTextEditor;
  if (target) {
    const isHere = active?.document.uri.toString() === vscode.Uri.parse(target.uri).toString();
    const editor = isHere ? active : await goTo(target);
    return revealed(editor, target.line);
  }
  if (active?.document.uri.scheme === "file") {
    return revealed(active, active.selection.active.line);
  }
  const uri = vscode.Uri.from({ scheme: BLANK, path: `/${title}`, query: String(Date.now()) });
  await vscode.window.showTextDocument(uri, { preview: false });
  return [uri, 0];
}

function revealed(editor: vscode.TextEditor, line: number): [vscode.Uri, number] {
  const withRoom = new vscode.Range(line, 0, line + 12, 0);
  editor.revealRange(withRoom, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  return [editor.document.uri, line];
}

/** Closes the empty document, or goes back to the line, which the box may have scrolled away. */
async function leave(uri: vscode.Uri, line: number): Promise<void> {
  const isOurs = ({ input }: vscode.Tab) =>
    input instanceof vscode.TabInputText && input.uri.toString() === uri.toString();
  if (uri.scheme === BLANK) {
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    await vscode.window.tabGroups.close(tabs.filter(isOurs));
  } else {
    await vscode.commands.executeCommand("workbench.action.focusActiveEditorGroup");
    const editor = vscode.window.activeTextEditor;
    if (editor?.document.uri.toString() === uri.toString()) {
      editor.revealRange(new vscode.Range(Math.max(line - 1, 0), 0, line, 0));
    }
  }
}
