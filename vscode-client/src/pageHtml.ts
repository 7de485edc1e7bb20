/** Renders a page as HTML that loads and runs nothing, with each note's actions as links. */
import MarkdownIt, { type Token } from "markdown-it";

import type { Note, Page } from "./protocol";

export const GO_TO = "daimon-ls.goTo";
export const ACT_ON_ENTRY = "daimon-ls.actOnEntry";

const LINKED = ["keep", "keepAll", "open", "answer", "confirm", "reply", "reopen"];

const markdown = new MarkdownIt({ html: false, linkify: false }).disable("image");
markdown.validateLink = () => true; // each becomes a command of ours, and none is followed

export function pageHtml(page: Page, uri: string, stylesheet: string, source: string): string {
  const notes = new Map(page.entries.map(({ line, note }) => [line, note]));
  const tokens = markdown.parse(page.markdown, {});
  for (const { children, map } of tokens) {
    for (const link of children?.filter(({ type }) => type === "link_open") ?? []) {
      link.attrSet("href", linkToCode(String(link.attrGet("href")), uri));
    }
    const note = map && notes.get(map[0]);
    if (note && children) {
      replaceIdWithActions(children, note, map[0]);
    }
  }
  return `<!DOCTYPE html><html><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${source}">
    <link rel="stylesheet" href="${stylesheet}"></head>
    <body>${markdown.renderer.render(tokens, markdown.options, {})}</body></html>`;
}

function commandLink(command: string, ...args: unknown[]): string {
  return `command:${command}?${encodeURIComponent(encodeURIComponent(JSON.stringify(args)))}`;
}

/** Turns one of the server's relative links, which end in `#L<line>`, into a command link. */
function linkToCode(href: string, page: string): string {
  const [uri, line] = new URL(href, page).href.split("#L");
  return commandLink(GO_TO, { uri, line: Number(line) - 1 });
}

/** Replaces a note's id, which only the command line needs, with links to its actions. */
function replaceIdWithActions(tokens: Token[], note: Note, line: number): void {
  const links = note.offers
    .filter(({ name }) => LINKED.includes(name))
    .map(({ name, title }) => ({ title, args: [line, name] }))
    .concat({ title: "More…", args: [line] })
    .map(({ title, args }) => {
      const label = markdown.utils.escapeHtml(title);
      return `<a href="${commandLink(ACT_ON_ENTRY, ...args)}">${label}</a>`;
    });
  const isId = ({ type, content }: Token) => type === "code_inline" && content === note.item_id;
  const at = tokens.findLastIndex(isId);
  const [before, id] = [tokens[at - 1], tokens[at]];
  if (before && id) {
    before.content = before.content.replace(/ · $/, "");
    id.type = "html_inline";
    id.content = `<span class="acts">${links.join(" ")}</span>`;
  }
}
