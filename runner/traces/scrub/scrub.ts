// Credentials and personal data are taken out of a trace here, before anything is made from it.
import { isDeepStrictEqual } from "node:util";
import { decodeJson } from "../../../fakes/models/traces/values.ts";
import { fieldsIn } from "../../../fakes/shared/request-fields.ts";
import { createPiiDetector } from "../../../rules/checks/pii.ts";
import { isRecord } from "../../../rules/match/values.ts";
import type { HttpCall, Outcome, Step, Trace } from "../trace.ts";
import { mapDeep } from "../values.ts";
import { isCredentialName, REDACTED, redactCredentials, secretPartsOf } from "./credentials.ts";
import { PersonalData } from "./personal-data.ts";

const LETTER = "[\\p{Script=Latin}\\p{Script=Cyrillic}\\p{Script=Greek}\\d]";

/** The replacer works in one pass, so that a pseudonym is never taken for an original. */
function createReplacer(table: ReadonlyMap<string, string>, asWords: boolean): (text: string) => string {
  if (table.size === 0) return (text) => text;
  const alternatives = [...table.keys()]
    .sort((a, b) => b.length - a.length)
    .map((one) => one.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"))
    .join("|");
  // A word may also begin after an escape, such as %20 or \n.
  const source = asWords
    ? `(?:(?<!${LETTER})|(?<=%[\\dA-F]{2}|\\\\[nt]))(?:${alternatives})(?!${LETTER})`
    : alternatives;
  const pattern = new RegExp(source, "gu");
  return (text) => text.replace(pattern, (found) => table.get(found) ?? found);
}

export interface ScrubbedTrace extends Trace {
  /** Scrubs other text that came from the trace, such as a note. */
  scrubText(text: string): string;
}

class Scrubber {
  private readonly secrets = new Map<string, string>();
  private readonly replacers: ((text: string) => string)[];

  constructor(
    content: unknown,
    private readonly people?: PersonalData,
  ) {
    const seenTexts = new Set<string>();
    const learnText = (text: string, key = ""): string => {
      if (!seenTexts.has(text)) people?.learnFromText(redactCredentials(text), key);
      seenTexts.add(text);
      return text;
    };
    const learn = (part: unknown, key: string): undefined => {
      if (isRecord(part)) people?.learnFromRecord(part, key);
      if (typeof part !== "string") return;
      if (isCredentialName(key)) for (const secret of secretPartsOf(part)) this.secrets.set(secret, REDACTED);
      else learnText(part, key);
    };
    mapDeep(content, learn, learnText);
    this.replacers = [
      redactCredentials,
      createReplacer(this.secrets, false),
      createReplacer(people?.replacements ?? new Map(), true),
    ];
  }

  text = (text: string): string => this.replacers.reduce((rest, replace) => replace(rest), text);

  value(value: unknown, field = ""): unknown {
    const replace = (part: unknown, key: string): unknown => {
      if (part && part !== true && isCredentialName(key)) return REDACTED;
      return this.people?.replaceField(part, key) ?? (typeof part === "string" ? this.text(part) : undefined);
    };
    return mapDeep(value, replace, this.text, field);
  }

  step(step: Step): Step {
    if (step.type === "user") return { ...step, text: this.message(step.text) };
    if (step.type === "http") return this.request(step);
    const requests = step.requests?.map((request) => this.request(request));
    return { ...step, args: this.value(step.args), outcome: this.outcome(step.outcome), requests };
  }

  private message(text: string): string {
    const value = decodeJson(text);
    const scrubbed = this.value(value);
    if (typeof scrubbed === "string") return scrubbed;
    return isDeepStrictEqual(scrubbed, value) ? text : JSON.stringify(scrubbed);
  }

  private outcome(outcome: Outcome): Outcome {
    const { answer, error } = outcome;
    return { ...outcome, answer: this.value(answer), error: error && this.text(error) };
  }

  private request(call: HttpCall): HttpCall {
    const url = new URL(call.url);
    // The path is scrubbed with its host in front, because a webhook's secret path is recognised by its host.
    url.pathname = this.text(`//${url.host}${url.pathname}`).replace(/^\/\/[^/]*/, "");
    const query = new URLSearchParams();
    for (const [name, value] of url.searchParams) query.append(name, String(this.value(value, name)));
    url.search = query.toString();
    const headers = Object.entries(call.headers).filter(([name]) => !isCredentialName(name));
    return {
      ...call,
      url: url.href,
      headers: Object.fromEntries(headers),
      body: this.value(call.body),
      outcome: this.outcome(call.outcome),
    };
  }
}

/** Gives the parts of a step that came from the trace, each under the name that it had there. */
function contentOf(step: Step): unknown {
  if (step.type === "user") return decodeJson(step.text);
  const { answer, error } = step.outcome;
  if (step.type === "tool") return [step.args, answer, error, step.requests?.map(contentOf)];
  const { pathname, searchParams } = new URL(step.url);
  const secretHeaders = Object.entries(step.headers).filter(([name]) => isCredentialName(name));
  return [pathname, Object.fromEntries([...searchParams, ...secretHeaders]), step.body, answer, error];
}

export async function scrub({ steps, tools }: Trace, redact: boolean): Promise<ScrubbedTrace> {
  const distinct = [...new Map(tools.map((tool) => [tool.name, tool])).values()];
  const content = [steps.map(contentOf), distinct.map((tool) => [tool.description, tool.inputSchema])];
  const scrubber = new Scrubber(content, redact ? new PersonalData(await createPiiDetector([])) : undefined);
  // A schema's keys name arguments, so one that is called "password" holds no secret.
  const inSchema = (part: unknown): unknown => (typeof part === "string" ? scrubber.text(part) : undefined);
  return {
    steps: steps.map((step) => scrubber.step(step)),
    tools: distinct.map(({ name, description, inputSchema }) => ({
      name,
      description: description && scrubber.text(description),
      inputSchema: inputSchema && fieldsIn(mapDeep(inputSchema, inSchema)),
    })),
    scrubText: scrubber.text,
  };
}
