import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

export interface RunningProcess {
  pid: number;
  parent: number;
  group: number;
  /** Whether the environment that it was started with holds this text. */
  inherited(text: string): boolean;
}

function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, "latin1");
  } catch {
    // The process has just ended, or is another user's.
    return "";
  }
}

/** Gives the fields of /proc/PID/stat after the command's name, which may itself hold spaces and brackets. */
function statOf(pid: string): string[] {
  const stat = readOrEmpty(`/proc/${pid}/stat`);
  return stat.slice(stat.lastIndexOf(")") + 2).split(" ");
}

/** The processes that were started before this one. They are remembered because most are, and each costs a read. */
let older = new Set<string>();

function fromProc(): RunningProcess[] {
  const START_TIME = 19;
  const ownStart = Number(statOf("self")[START_TIME]);
  const names = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  older = new Set(names.filter((name) => older.has(name)));
  return names.flatMap((name) => {
    if (older.has(name)) return [];
    const fields = statOf(name);
    const [state, parent, group] = fields;
    if (Number(fields[START_TIME]) < ownStart) older.add(name);
    if (!(Number(fields[START_TIME]) >= ownStart) || state === "Z") return [];
    const inherited = (text: string): boolean => readOrEmpty(`/proc/${name}/environ`).includes(text);
    return [{ pid: Number(name), parent: Number(parent), group: Number(group), inherited }];
  });
}

function fromPs(): RunningProcess[] {
  // With -E, macOS adds each process's environment to its command.
  const environments = process.platform === "darwin" ? ["-E", "-ww", "-o", "command="] : [];
  const listing = execFileSync("ps", ["-A", "-o", "pid=,ppid=,pgid=,stat=", ...environments], {
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  return listing.split("\n").flatMap((line) => {
    const [pid, parent, group, state] = line.trim().split(/\s+/, 4);
    if (state === undefined || state.startsWith("Z") || !/^ *\d+ +\d+ +\d+ /.test(line)) return [];
    const inherited = (text: string): boolean => line.includes(text);
    return [{ pid: Number(pid), parent: Number(parent), group: Number(group), inherited }];
  });
}

/** Lists the processes that could have been started from this one. It does not work on Windows. */
export function runningProcesses(): RunningProcess[] {
  return process.platform === "linux" ? fromProc() : fromPs();
}
