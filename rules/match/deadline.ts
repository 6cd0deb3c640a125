import { type Context, createContext, Script } from "node:vm";

let sandbox: { script: Script; context: Context } | undefined;

/**
 * Runs synchronous work, or gives nothing if it outlasts `ms`. Only `vm` can interrupt a regular expression.
 * The work is cut off at any point, so it must change nothing.
 */
export function runWithDeadline<Result>(ms: number, work: () => Result): Result | undefined {
  sandbox ??= { script: new Script("work()"), context: createContext({}) };
  const { script, context } = sandbox;
  context.work = work;
  try {
    return script.runInContext(context, { timeout: Math.max(1, Math.ceil(ms)) });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  } finally {
    context.work = undefined;
  }
}
