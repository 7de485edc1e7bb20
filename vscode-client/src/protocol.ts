/** The parts of docs/reference/protocol.md that this client uses. */

export interface Offer {
  name: string;
  title: string;
  command: string;
  arguments: object;
  description?: string;
  needsSelection?: boolean;
}

export interface Unshared {
  project: string;
  label: string;
  message: string;
  offer: Offer;
}

export interface Status {
  state: "off" | "syncing" | "fresh" | "offline" | "attention";
  lastSync: string | null;
  unpushed: number;
  forYou: number;
  suggestions: number;
  warnings: string[];
  unshared: Unshared[];
}

export interface Target {
  uri: string;
  line: number;
}

export interface Note {
  item_id: string;
  kind: string;
  state: string;
  title: string;
  because: string | null;
  author: string;
  agent: boolean;
  age: string;
  own: boolean;
  partial: boolean;
  weak?: boolean;
  location?: { path: string } | null;
  target: Target | null;
  marks: string[];
  home: string;
  offers: Offer[];
}

export interface Said extends Note {
  byline: string;
  label: string;
  markdown: string;
}

export interface Discussed extends Note {
  heading: string;
  comments: Said[];
}

export interface Lens {
  line: number;
  title: string;
  notes: Discussed[];
}

export interface Recalled {
  notes: Note[];
  remarks: string[];
  provisional: boolean;
  filters: { text: string; about: string }[];
}

export interface ViewRow {
  role: string;
  label: string;
  description: string;
  detail?: string;
  note?: Note;
  new?: boolean;
  offer?: Offer;
  offers?: Offer[];
  open?: boolean;
  rows?: ViewRow[];
}

export interface Page {
  title: string;
  markdown: string;
  entries: { line: number; note: Note }[];
}

export interface Message {
  type: number;
  message: string;
  offers?: Offer[];
}

export interface NoteForm {
  readers: string;
  about: string;
  because: string | null;
  private: boolean | null;
  target: Target | null;
}

export interface InputRequest {
  title: string;
  prompt: string;
  value?: string;
  note?: NoteForm;
}

export interface Typed {
  text: string;
  because?: string;
  private?: boolean;
}

/** The server commands whose answers we read, without their `daimon.` prefix. */
export interface Answers {
  recall: Recalled;
  threads: Discussed[];
  page: Page;
  inVersion: Lens[];
  places: Offer[];
  addressees: Offer[];
  adoptable: Offer[];
  view: { project: string; new: number; rows: ViewRow[] };
  team: { lost: Note[] };
}
