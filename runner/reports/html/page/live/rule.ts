const COMMITTED: Record<string, boolean> = { yes: true, no: false };

function otherKeys(text: string): object {
  if (text === "") return {};
  const mistake = new Error('Other keys are a JSON object, such as {"status": 503}.');
  if (!text.startsWith("{")) throw mistake;
  try {
    return JSON.parse(text);
  } catch {
    throw mistake;
  }
}

/** The fault that the form describes. The gateway checks it, as it does one from a file. */
export function ruleIn(form: HTMLFormElement): object {
  const filled = [...new FormData(form)]
    .map(([name, value]): [string, string] => [name, String(value).trim()])
    .filter(([, value]) => value !== "");
  const { committed = "", other = "", ...rule } = Object.fromEntries(filled);
  return { ...rule, committed: COMMITTED[committed], ...otherKeys(other) };
}
