import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

export interface RunningProcess {
  pid: number;
  parent: number;
  group: number;
  /** The name of its program. */
  name: string;
  /** Whether any of its threads is running, or waiting for the disk. */
  isRunning(): boolean;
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

/** Gives the fields of /proc/PID/stat from the program's name on. That name may hold spaces and brackets. */
function statOf(pid: string): string[] {
  const stat = readOrEmpty(`/proc/${pid}/stat`);
  const nameEnd = stat.lastIndexOf(")");
  return [stat.slice(stat.indexOf("(") + 1, nameEnd), ...stat.slice(nameEnd + 2).split(" ")];
}

function hasRunningThread(pid: string): boolean {
  try {
    return readdirSync(`/proc/${pid}/task`).some((thread) =>
      /^[RD]$/.test(statOf(`${pid}/task/${thread}`)[1] ?? ""),
    );
  } catch {
    // A process that has just ended has done something too.
    return true;
  }
}

/** The processes that were started before this one. They are remembered because most are, and each costs a read. */
let older = new Set<string>();

function fromProc(): RunningProcess[] {
  const START_TIME = 20;
  const ownStart = Number(statOf("self")[START_TIME]);
  const names = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  older = new Set(names.filter((name) => older.has(name)));
  return names.flatMap((name) => {
    if (older.has(name)) return [];
    const fields = statOf(name);
    const [program = "", state, parent, group] = fields;
    if (Number(fields[START_TIME]) < ownStart) older.add(name);
    if (!(Number(fields[START_TIME]) >= ownStart) || state === "Z") return [];
    const inherited = (text: string): boolean => readOrEmpty(`/proc/${name}/environ`).includes(text);
    return [
      {
        pid: Number(name),
        parent: Number(parent),
        group: Number(group),
        name: program,
        inherited,
        isRunning: () => hasRunningThread(name),
      },
    ];
  });
}

function fromPs(): RunningProcess[] {
  // With -E, macOS adds each process's environment to its command.
  const environments = process.platform === "darwin" ? ["-E", "-ww", "-o", "command="] : [];
  const listing = execFileSync("ps", ["-A", "-o", "pid=,ppid=,pgid=,stat=,ucomm=", ...environments], {
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  return listing.split("\n").flatMap((line) => {
    const [pid, parent, group, state, name = ""] = line.trim().split(/\s+/, 5);
    if (state === undefined || state.startsWith("Z") || !/^ *\d+ +\d+ +\d+ /.test(line)) return [];
    const inherited = (text: string): boolean => line.includes(text);
    return [
      {
        pid: Number(pid),
        parent: Number(parent),
        group: Number(group),
        name,
        inherited,
        isRunning: () => /^[RUD]/.test(state),
      },
    ];
  });
}

/** Lists the processes that could have been started from this one. Windows gives no such list. */
export function runningProcesses(): RunningProcess[] {
  if (process.platform === "win32") return [];
  return process.platform === "linux" ? fromProc() : fromPs();
}
