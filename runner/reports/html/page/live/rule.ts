const COMMITTED: Record<string, boolean> = { yes: true, no: false };

function parseOtherKeys(text: string): object {
  if (text === "") return {};
  const invalid = new Error('Other keys are a JSON object, such as {"status": 503}.');
  if (!text.startsWith("{")) throw invalid;
  try {
    return JSON.parse(text);
  } catch {
    throw invalid;
  }
}

/** Reads the fault that the form describes. The gateway validates it, as it does one from a file. */
export function readRule(form: HTMLFormElement): object {
  const filled = [...new FormData(form)]
    .map(([name, value]): [string, string] => [name, String(value).trim()])
    .filter(([, value]) => value !== "");
  const { committed = "", other = "", ...rule } = Object.fromEntries(filled);
  return { ...rule, committed: COMMITTED[committed], ...parseOtherKeys(other) };
}
