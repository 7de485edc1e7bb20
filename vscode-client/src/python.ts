/** Finds what can create the server's environment: a Python that is new enough, or else uv. */
import { readdirSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";

import { findAll, mac, probe, windows } from "./programs";

const NAMES = [
  "python3",
  "python",
  "py",
  ...[15, 14, 13, 12, 11].map((n) => `python3.${String(n)}`),
];
// The check prints JSON, which is ASCII, since on Windows Python would use the code page.
const CHECK =
  "import ensurepip, json, sys; assert sys.version_info >= (3, 11); print(json.dumps(sys.executable))";
// Apple's Python is 3.9, and without the command-line tools it only opens a dialog.
const APPLES_PYTHON = /^\/usr\/bin\//;

export interface Installer {
  kind: "python" | "uv";
  program: string;
}

export async function findInstaller(log: (line: string) => void): Promise<Installer | undefined> {
  const pythons = NAMES.flatMap((name) => findAll(name, pythonFolders()));
  for (const candidate of pythons.filter((file) => !(mac && APPLES_PYTHON.test(file)))) {
    try {
      const program = JSON.parse(await probe(candidate, ["-I", "-c", CHECK])) as string;
      return { kind: "python", program };
    } catch {
      log(`${candidate} is not Python 3.11 or later with venv`);
    }
  }
  const [program] = findAll("uv", [path.join(homedir(), ".cargo", "bin")]);
  return program ? { kind: "uv", program } : undefined;
}

export function whatToInstall(): string {
  const linux = 'your system\'s python3 (on Debian and Ubuntu, "apt install python3-venv")';
  const python = windows
    ? 'it with "winget install Python.Python.3.13" or from python.org'
    : mac
      ? 'it with "brew install python" or from python.org'
      : linux;
  return `Daimon needs Python 3.11 or later. Install ${python}, or install uv, and try again.`;
}

/** Returns the folders where the usual installers put Python. They often leave PATH alone. */
function pythonFolders(): string[] {
  if (windows) {
    const { LOCALAPPDATA: local = "", ProgramFiles: shared = "", SystemRoot = "" } = process.env;
    return [
      ...subfolders(path.join(local, "Programs", "Python"), /^(Python3|Launcher)/),
      ...subfolders(shared, /^Python3/),
      path.join(local, "Python", "bin"),
      path.join(local, "Microsoft", "WindowsApps"),
      SystemRoot,
    ];
  }
  const versions = subfolders("/Library/Frameworks/Python.framework/Versions", /^3\./);
  return [...versions.map((top) => path.join(top, "bin")), path.join(homedir(), ".pyenv", "shims")];
}

function subfolders(parent: string, wanted: RegExp): string[] {
  try {
    const names = readdirSync(parent).filter((name) => wanted.test(name));
    return names.reverse().map((name) => path.join(parent, name));
  } catch {
    return [];
  }
}
