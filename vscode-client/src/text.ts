/** Notes, names and warnings are untrusted, and VS Code interprets text in several ways. */

/** Escapes `$(name)`, which pickers and the status bar would draw as an icon. */
export function withoutIcons(text: string): string {
  return text.replace(/\$\([\w~-]+\)/g, (icon) => `\\${icon}`);
}

/** Breaks up `[label](command:…)`, which notifications and prompts would make a live link. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

/** Makes one short line without control characters, for text that the server sends as written. */
export function oneLine(text: string, limit = 300): string {
  const line = text.replace(/\s+/g, " ").replace(/[\p{Cc}\p{Bidi_Control}]/gu, "\ufffd");
  return line.length > limit ? `${line.slice(0, limit)}…` : line;
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
