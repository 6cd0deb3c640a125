// Takes credentials and personal data out of a trace, before anything is made from it.
import { isDeepStrictEqual } from "node:util";
import { fieldsIn } from "../../../fakes/shared/request-fields.ts";
import { isRecord } from "../../../rules/match/values.ts";
import { DROPPED, isCredentialName, secretsIn, withoutCredentials } from "./credentials.ts";
import { PersonalData } from "./personal-data.ts";
import type { Ending, HttpCall, Step, Trace } from "../trace.ts";
import { decoded, rewritten } from "../../../fakes/models/traces/values.ts";

const LETTER = "[\\p{Script=Latin}\\p{Script=Cyrillic}\\p{Script=Greek}\\d]";

/** In one pass, so that a stand-in is never taken for an original. */
function replacer(table: ReadonlyMap<string, string>, asWords: boolean): (text: string) => string {
  if (table.size === 0) return (text) => text;
  const options = [...table.keys()]
    .sort((a, b) => b.length - a.length)
    .map((one) => one.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"))
    .join("|");
  // A word may also begin after an escape, such as %20 or \n.
  const source = asWords
    ? `(?:(?<!${LETTER})|(?<=%[\\dA-F]{2}|\\\\[nt]))(?:${options})(?!${LETTER})`
    : options;
  const pattern = new RegExp(source, "gu");
  return (text) => text.replace(pattern, (found) => table.get(found) ?? found);
}

export interface Scrubbed extends Trace {
  /** For other text that came from the trace. */
  scrubText(text: string): string;
}

class Scrubber {
  private readonly secrets = new Map<string, string>();
  private readonly replacers: ((text: string) => string)[];

  constructor(
    everything: unknown,
    private readonly people?: PersonalData,
  ) {
    const read = new Set<string>();
    const learnText = (text: string, key = ""): string => {
      if (!read.has(text)) people?.learnFromText(withoutCredentials(text), key);
      read.add(text);
      return text;
    };
    const learn = (part: unknown, key: string): undefined => {
      if (isRecord(part)) people?.learnFromRecord(part, key);
      if (typeof part !== "string") return;
      if (isCredentialName(key)) for (const secret of secretsIn(part)) this.secrets.set(secret, DROPPED);
      else learnText(part, key);
    };
    rewritten(everything, learn, learnText);
    this.replacers = [
      withoutCredentials,
      replacer(this.secrets, false),
      replacer(people?.inText ?? new Map(), true),
    ];
  }

  text = (text: string): string => this.replacers.reduce((rest, replace) => replace(rest), text);

  value(value: unknown, under = ""): unknown {
    const change = (part: unknown, key: string): unknown => {
      if (part && part !== true && isCredentialName(key)) return DROPPED;
      return this.people?.inField(part, key) ?? (typeof part === "string" ? this.text(part) : undefined);
    };
    return rewritten(value, change, this.text, under);
  }

  step(step: Step): Step {
    if (step.type === "said") return { ...step, text: this.said(step.text) };
    if (step.type === "http") return this.request(step);
    const requests = step.requests?.map((request) => this.request(request));
    return { ...step, args: this.value(step.args), ending: this.ending(step.ending), requests };
  }

  private said(text: string): string {
    const value = decoded(text);
    const scrubbed = this.value(value);
    if (typeof scrubbed === "string") return scrubbed;
    return isDeepStrictEqual(scrubbed, value) ? text : JSON.stringify(scrubbed);
  }

  private ending(ending: Ending): Ending {
    return { ...ending, answer: this.value(ending.answer), error: ending.error && this.text(ending.error) };
  }

  private request(call: HttpCall): HttpCall {
    const url = new URL(call.url);
    const query = [...url.searchParams].map(([name, value]): [string, string] => [
      name,
      String(this.value(value, name)),
    ]);
    // With its host, by which a hook's secret path is known.
    url.pathname = this.text(`//${url.host}${url.pathname}`).replace(/^\/\/[^/]*/, "");
    url.search = new URLSearchParams(query).toString();
    const headers = Object.entries(call.headers).filter(([name]) => !isCredentialName(name));
    return {
      ...call,
      url: url.href,
      headers: Object.fromEntries(headers),
      body: this.value(call.body),
      ending: this.ending(call.ending),
    };
  }
}

/** The parts of a step that came from the trace, each under the name that it had there. */
function contentOf(step: Step): unknown {
  if (step.type === "said") return decoded(step.text);
  const { answer, error } = step.ending;
  if (step.type === "tool") return [step.args, answer, error, step.requests?.map(contentOf)];
  const { pathname, searchParams } = new URL(step.url);
  const secretHeaders = Object.entries(step.headers).filter(([name]) => isCredentialName(name));
  return [pathname, Object.fromEntries([...searchParams, ...secretHeaders]), step.body, answer, error];
}

export async function scrub({ steps, tools }: Trace, redact: boolean): Promise<Scrubbed> {
  const distinct = [...new Map(tools.map((tool) => [tool.name, tool])).values()];
  const content = [steps.map(contentOf), distinct.map((tool) => [tool.description, tool.inputSchema])];
  const scrubber = new Scrubber(content, redact ? await PersonalData.open() : undefined);
  // A schema's keys name arguments, so one that is called "password" holds no secret.
  const inSchema = (part: unknown): unknown => (typeof part === "string" ? scrubber.text(part) : undefined);
  return {
    steps: steps.map((step) => scrubber.step(step)),
    tools: distinct.map(({ name, description, inputSchema }) => ({
      name,
      description: description && scrubber.text(description),
      inputSchema: inputSchema && fieldsIn(rewritten(inputSchema, inSchema)),
    })),
    scrubText: scrubber.text,
  };
}
