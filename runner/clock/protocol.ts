// Each Node or Python process of an agent connects to the run's clock channel, and sends one line of JSON at a time.
// The first line is a `Hello`. After that, the runner sends these commands, each on a line:
//
//   report    The process answers with a `Report`.
//   skip MS   The clock is now MS ahead of real time. The process moves its clocks, and answers with `{}`.
//   resume    Every process has moved its clocks, so timers that are now due may fire. There is no answer.

export interface Hello {
  pid: number;
  /** The id of a Node worker thread, or 0. */
  thread: number;
}

export interface ReportedTimer {
  /** The id is unique within the process. */
  id: number;
  /** When the timer fires, on the shared clock. */
  due: number;
  delayMs: number;
  /** The place in the source that set the timer. */
  site: string;
  isInterval?: boolean;
  /** The timer is a timeout or a clean-up of the runtime's or a library's. It fires on time, but is never awaited. */
  isPassive?: boolean;
}

export interface ReportedWork {
  /**
   * A `task` is certainly under way. So is a `request`, unless the gateway is holding it until some time on the
   * clock. A `wait` may or may not end, as with a database connection that has been written to and has not answered.
   */
  kind: "task" | "request" | "wait";
  /** Finishes the sentence "the agent still had…". */
  what: string;
}

export interface Report {
  /** A number that changes whenever the process has done something. */
  activity: number;
  timers: ReportedTimer[];
  work: ReportedWork[];
  /** The ids of the worker threads that should be reporting too. */
  workers?: number[];
  /** The child processes that serve this one over a pipe, and that it is not waiting for. */
  helpers?: number[];
  /** The process has loaded a native addon, whose threads may be waiting for something unseen. */
  hasAddons?: boolean;
}
