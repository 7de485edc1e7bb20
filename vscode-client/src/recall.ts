/** Searches as the user types, and keeps the server's order. */
import * as vscode from "vscode";

import { byline, iconOf, openNote, readNote } from "./notes";
import { act } from "./offers";
import { currentFolder } from "./project";
import type { Note, Recalled } from "./protocol";
import type { Server } from "./server";
import { withoutIcons } from "./text";
import type { Threads } from "./threads";

const PAUSE_MS = 120;
const MEANING_PAUSE_MS = 300;
const LIMIT = 50;
const READ = { iconPath: new vscode.ThemeIcon("open-preview"), tooltip: "Read Note" };
const ACT = { iconPath: new vscode.ThemeIcon("ellipsis"), tooltip: "Act on Note…" };

interface Row extends vscode.QuickPickItem {
  note?: Note;
  filter?: string;
}

export function recall(server: Server, threads: Threads): void {
  const picker = vscode.window.createQuickPick<Row>();
  picker.title = "Daimon: Recall";
  picker.placeholder = "Search your notes and your team's by words or a folder, or choose a filter";
  // Not in the stable typings. Without it VS Code lifts its own fuzzy matches above the ranking.
  Reflect.set(picker, "sortByLabel", false);

  let timer: NodeJS.Timeout | undefined;
  let newest = 0;
  let drawnFor = "";
  // The answer by words comes at once. The one by meaning follows when the typing has stopped.
  const search = async (turn: number, typing = true) => {
    const query = picker.value.trim();
    const request = { uri: currentFolder(), query, limit: LIMIT, remarks: true, typing };
    const found = await server.call("recall", request);
    if (turn !== newest) {
      return;
    }
    draw(picker, found ? rows(found, query) : [], query === drawnFor);
    drawnFor = query;
    picker.busy = found?.provisional ?? false;
    if (picker.busy) {
      timer = setTimeout(() => void search(turn, false), MEANING_PAUSE_MS);
    }
  };
  const searchSoon = () => {
    const turn = ++newest;
    picker.busy = true;
    clearTimeout(timer);
    timer = setTimeout(() => void search(turn), PAUSE_MS);
  };
  const finish = async (row: Row | undefined, action: (note: Note) => Promise<void>) => {
    if (row?.note) {
      picker.hide();
      await action(row.note);
    }
  };

  const changes = server.onNotes(searchSoon);
  picker.onDidChangeValue(searchSoon);
  picker.onDidAccept(async () => {
    const [row] = picker.selectedItems;
    if (row?.filter) {
      picker.value = `${picker.value} ${row.filter} `.trimStart();
      searchSoon();
    }
    await finish(row, (note) => openNote(server, threads, note));
  });
  picker.onDidTriggerItemButton(({ item, button }) =>
    finish(item, (note) => (button === READ ? readNote : act)(server, note)),
  );
  picker.onDidHide(() => {
    newest++;
    clearTimeout(timer);
    changes.dispose();
    picker.dispose();
  });
  picker.show();
  searchSoon();
}

/** Shows the rows. While the query stays, a sync must neither move the highlight nor lose a click. */
function draw(picker: vscode.QuickPick<Row>, listed: Row[], isSameQuery: boolean): void {
  if (isSameQuery && JSON.stringify(listed) === JSON.stringify(picker.items)) {
    return;
  }
  const [active] = picker.activeItems;
  const isChosen = isSameQuery && active && active !== picker.items[0];
  const chosen = isChosen && listed.find((row) => nameOf(row) === nameOf(active));
  picker.items = listed;
  if (chosen) {
    picker.activeItems = [chosen];
  }
}

function rows({ notes, remarks, filters }: Recalled, query: string): Row[] {
  const said = remarks.map((remark) => ({
    label: `$(info) ${withoutIcons(remark)}`,
    alwaysShow: true,
  }));
  const nothing =
    query && notes.length === 0 ? [{ label: "No notes match", alwaysShow: true }] : [];
  const offered = filters.map(({ text, about }) => ({
    filter: text,
    label: `$(filter) ${withoutIcons(text)}`,
    description: withoutIcons(about),
    alwaysShow: true,
  }));
  return [...notes.map(rowOf), ...nothing, ...said, ...offered];
}

function nameOf({ note, label }: Row): string {
  return note ? `${note.item_id}@${note.author}` : label;
}

function rowOf(note: Note): Row {
  return {
    note,
    label: withoutIcons(note.title),
    description: note.weak ? "weak match" : note.partial ? "has only some of the words" : "",
    detail: withoutIcons(byline(note)),
    iconPath: iconOf(note),
    buttons: [READ, ACT],
    alwaysShow: true,
  };
}
