/** Finds and runs programs in a way that no file in a workspace can influence. */
import { type ChildProcess, spawn } from "node:child_process";
import { lstatSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";

export const windows = process.platform === "win32";
export const mac = process.platform === "darwin";

/** An editor that was started from the Dock may have none of these on its PATH. */
const MAC_FOLDERS = ["/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin"];

/** Version managers choose a Python by the working directory, so it is never the workspace. */
export const workingDirectory = homedir();

export function executable(directory: string, name: string): string {
  return path.join(directory, windows ? `${name}.exe` : name);
}

/** Finds a program on PATH, then where pipx, uv and Homebrew install, then in `more`. */
export function findAll(name: string, more: string[] = []): string[] {
  const directories = (process.env.PATH ?? "").split(path.delimiter);
  const usual = [path.join(homedir(), ".local", "bin"), ...(mac ? MAC_FOLDERS : [])];
  return [...new Set([...directories, ...usual, ...more])]
    .filter((directory) => path.isAbsolute(directory))
    .map((directory) => executable(directory, name))
    .filter(isFile);
}

/** Tells whether a file exists. Links are not followed, since a Windows app alias cannot be. */
function isFile(file: string): boolean {
  try {
    return !lstatSync(file).isDirectory();
  } catch {
    return false;
  }
}

/**
 * Resolves to the program's output; rejects with whatever it said about its failure.
 * The signal ends the program and all that it started.
 */
export function run(program: string, args: string[], signal: AbortSignal): Promise<string> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const options = { cwd: workingDirectory, windowsHide: true, detached: !windows };
    const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
    const said = { out: "", errors: "" };
    child.stdout.setEncoding("utf8").on("data", (text: string) => (said.out += text));
    child.stderr.setEncoding("utf8").on("data", (text: string) => (said.errors += text));
    const stop = () => {
      endWithChildren(child);
      child.stdout.destroy();
      child.stderr.destroy();
    };
    signal.addEventListener("abort", stop);
    child.on("error", reject).on("close", (code) => {
      signal.removeEventListener("abort", stop);
      if (code === 0) {
        resolve(said.out.trim());
      } else {
        reject(new Error(said.errors.trim() || said.out.trim() || `${program} did not finish`));
      }
    });
  });
}

function endWithChildren(child: ChildProcess): void {
  if (child.pid === undefined) {
    return;
  }
  if (windows) {
    const system = path.join(process.env.SystemRoot ?? "C:\\Windows", "System32");
    const args = ["/pid", String(child.pid), "/t", "/f"];
    spawn(executable(system, "taskkill"), args, { windowsHide: true }).on("error", () =>
      child.kill(),
    );
    return;
  }
  try {
    process.kill(-child.pid, "SIGKILL"); // it leads a process group of its own
  } catch {
    // It has ended already.
  }
}

/** Runs something that should answer at once. */
export function probe(program: string, args: string[]): Promise<string> {
  return run(program, args, AbortSignal.timeout(30_000));
}
