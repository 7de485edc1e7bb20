// Shows an export's notes. They only ever become text nodes, so none of them can be markup.
/* global document, window */
"use strict";

const NOTES_AT_ONCE = 50;
const byId = (id) => document.getElementById(id);
const contents = JSON.parse(byId("data").textContent);
const form = byId("filters");
const hasProjects = contents.notes.some((note) => note.project && note.project !== contents.title);
const rows = contents.notes.map((note) => ({
  note,
  project: note.project ?? "No project",
  part: note.part,
  kind: note.document ? "document" : note.kind,
  author: note.document ? "" : note.author,
  time: note.first_seen ?? "",
  day: note.first_seen?.slice(0, 10) ?? "",
  words: searchableText(note),
}));
const newestFirst = [...rows].sort((a, b) => Number(a.time < b.time) - Number(a.time > b.time));
let matches = [];
let shown = 0;

/** Returns the text without case and accents, so that a search finds every spelling. */
function folded(text) {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();
}

function searchableText(note) {
  const said = [note, note.question ?? [], note.replaced, note.replies].flat();
  const texts = said.flatMap((one) => [one.text, one.because, one.author, one.item_id]);
  const paths = note.places.map((place) => place.path);
  return folded([...texts, ...paths, ...note.remarks, note.project].join("\n"));
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

/** Returns somebody's words in the direction of their own script, with `code` set as code. */
function words(tag, className, text) {
  const parts = text.split(/`([^`\n]+)`/);
  const children = parts.map((part, at) => (at % 2 ? element("code", "", part) : part));
  return Object.assign(element(tag, className, ...children), { dir: "auto" });
}

const capital = (text) => text[0].toUpperCase() + text.slice(1);
const counted = (count) => `${count.toLocaleString("en")} ${count === 1 ? "note" : "notes"}`;

function byline(said) {
  const author = words("span", "", said.agent ? `${said.author}'s agent` : said.author);
  return element("span", "", author, said.first_seen && `, ${said.first_seen.slice(0, 10)}`);
}

function placeElement({ path, start, end, url }) {
  const lines = start === null ? "" : start === end ? `:${start}` : `:${start}-${end}`;
  const label = element("code", "", path + lines);
  if (!/^https?:\/\//i.test(url)) return label;
  return Object.assign(element("a", "", label), { href: url, rel: "noreferrer" });
}

function reason(said) {
  const text = said.because && words("span", "", said.because);
  return text && element("p", "reason", element("b", "", "Because "), text);
}

function related(label, said) {
  const heading = element("p", "meta", element("span", "", element("b", "", label), byline(said)));
  return element("li", "", heading, words("p", "", said.text), reason(said));
}

function noteElement({ note, kind }) {
  const thread = [
    ...(note.question ? [related("In answer to ", note.question)] : []),
    ...note.replaced.map((old) => related("Replaces a note from ", old)),
    ...note.replies.map((reply) => related("Reply from ", reply)),
  ];
  const badge = element("span", `kind ${kind}`, capital(kind));
  const remarks = note.remarks.map(capital).join(". ");
  const article = element(
    "article",
    "",
    element("p", "meta", badge, byline(note), element("code", "id", note.item_id)),
    words("p", "text", note.text),
    reason(note),
    remarks && element("p", note.stale ? "remarks stale" : "remarks", `${remarks}.`),
    note.places.length && element("p", "places", ...note.places.map(placeElement)),
    thread.length && element("ul", "", ...thread),
  );
  article.tabIndex = -1;
  return article;
}

function headingOf(row) {
  if (form.elements.order.value) return row.day.slice(0, 7) || "No date";
  return hasProjects ? `${row.project} › ${row.part}` : row.part;
}

/** Adds that many more of the matches to the page, and returns the first of them. */
function showMore(count) {
  const added = matches.slice(shown, shown + count).map((row) => {
    const heading = headingOf(row);
    if (shown === 0 || heading !== headingOf(matches[shown - 1])) {
      byId("list").append(element("h2", "", heading));
    }
    shown += 1;
    return byId("list").appendChild(noteElement(row));
  });
  byId("more").hidden = shown === matches.length;
  byId("more").textContent = `Show more (${counted(matches.length - shown)} left)`;
  return added[0];
}

function search() {
  const chosen = Object.fromEntries([...form.elements].map(({ name, value }) => [name, value]));
  const wanted = folded(chosen.words).split(/\s+/).filter(Boolean);
  matches = (chosen.order ? newestFirst : rows).filter(
    (row) =>
      ["project", "kind", "author"].every((key) => !chosen[key] || row[key] === chosen[key]) &&
      (!chosen.part || isInPart(row.part, chosen.part)) &&
      row.day >= chosen.from &&
      (!chosen.until || (row.day && row.day <= chosen.until)) &&
      wanted.every((word) => row.words.includes(word)),
  );
  shown = 0;
  byId("list").replaceChildren();
  showMore(NOTES_AT_ONCE);
  const found = matches.length ? matches.length.toLocaleString("en") : "None";
  byId("count").textContent =
    matches.length === rows.length ? counted(rows.length) : `${found} of ${counted(rows.length)}`;
}

function isInPart(part, chosen) {
  return chosen.endsWith("/") ? part.startsWith(chosen) : part === chosen;
}

function offerChoices(key) {
  const select = form.elements[key];
  const values = [...new Set(rows.map((row) => row[key]))].filter(Boolean);
  for (const value of values.sort(new Intl.Collator().compare)) {
    const label = key === "kind" ? capital(value) : value;
    select.append(Object.assign(element("option", "", label), { value }));
  }
  select.parentElement.hidden = key === "project" && !hasProjects;
}

["project", "part", "kind", "author"].forEach(offerChoices);
const asOf = (contents.synced ?? contents.exported).slice(0, 10);
byId("about").textContent = `What the team has decided and still asks, as of ${asOf}.`;
byId("omissions").append(...contents.omissions.map((text) => element("p", "omission", text)));
byId("choices").open = window.matchMedia("(min-width: 56rem)").matches;
search();

form.addEventListener("input", search);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", () => window.setTimeout(search)); // the fields are cleared after it
byId("more").addEventListener("click", () => showMore(NOTES_AT_ONCE).focus());
window.addEventListener("beforeprint", () => showMore(matches.length));
document.addEventListener("keydown", (event) => {
  const isPlain = !(event.ctrlKey || event.metaKey || event.target.matches("input, select"));
  if (event.key === "/" && isPlain) {
    event.preventDefault();
    form.elements.words.focus();
  }
});
