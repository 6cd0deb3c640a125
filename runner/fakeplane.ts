// Scenarios, configs and agents that were written for fakeplane 0.1 run as they are. This is all that it takes.

/** The stem of fakeplane's config file, which is read when faultgate's own is absent. */
export const FAKEPLANE_CONFIG = "fakeplane.config";

/** Gives the base URLs under fakeplane's names for them. */
export function fakeplaneVariables(urls: Record<string, string>): Record<string, string> {
  const named = Object.entries(urls).map(([name, url]) => [`FAKEPLANE_${name.toUpperCase()}_URL`, url]);
  // fakeplane reports every fault as a tool's error, so its agents do not expect a call to throw.
  return { ...Object.fromEntries(named), FAKEPLANE_MCP_URL: `${urls.mcp}?errors=result` };
}
