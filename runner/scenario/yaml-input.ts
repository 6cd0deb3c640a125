import { readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseAllDocuments,
  type Scalar,
  type YAMLError,
  type YAMLMap,
} from "yaml";
import { pastLimit } from "../../world/failure.ts";
import { bulkOf, type Input, UsageError } from "./input.ts";

const MAX_DEPTH = 100;
const MAX_ALIASED = 1_000_000;
const MAX_MEGABYTES = 64;
const TOO_DEEP = pastLimit("this has more levels", MAX_DEPTH).message;

/** What an anchor stands for. It has no `input` while it is still being read. */
interface Anchored {
  input?: Input;
  size: number;
  height: number;
}

export interface Parsed {
  /** One for each document that is not empty. */
  inputs: Input[];
  warnings: string[];
}

/** PowerShell's `>` and Notepad write UTF-16. */
function decode(bytes: Buffer, file: string): string {
  const isUtf16 = { le: bytes[0] === 0xff || bytes[1] === 0, be: bytes[0] === 0xfe || bytes[0] === 0 };
  const encoding = isUtf16.le ? "utf-16le" : isUtf16.be ? "utf-16be" : "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const line = bytes.toString().split("\ufffd", 1)[0]?.split("\n").length;
    throw new UsageError(`${file}:${line}: this is not UTF-8 text. Save the file as UTF-8.`);
  }
}

class Reader {
  readonly warnings: string[] = [];
  readonly lines = new LineCounter();
  readonly anchors = new Map<string, Anchored>();
  private readonly dir: string;
  /** Of all that has been read, as if aliases were written out. */
  private size = 0;
  private aliased = 0;
  private deepest = 0;

  constructor(
    private readonly text: string,
    private readonly file: string,
  ) {
    this.dir = dirname(resolve(file));
  }

  at(offset = 0): string {
    const { line, col } = this.lines.linePos(offset);
    return `${this.file}:${line}:${col}`;
  }

  read(node: unknown, depth = 0): Input {
    const where = this.at((node as Node | null)?.range?.[0]);
    if (isAlias(node)) return this.readAlias(node.source, where, depth);
    const name = (node as Node | null)?.anchor;
    if (name === undefined) return this.readValue(node, where, depth);
    const anchored: Anchored = { size: 0, height: 0 };
    const { size, deepest } = this;
    this.anchors.set(name, anchored);
    this.deepest = depth;
    anchored.input = this.readValue(node, where, depth);
    anchored.size = this.size - size;
    anchored.height = this.deepest - depth;
    this.deepest = Math.max(deepest, this.deepest);
    return anchored.input;
  }

  /** An alias shares its anchor's input, so a file that would expand too far is refused before it has. */
  private readAlias(name: string, where: string, depth: number): Input {
    const anchored = this.anchors.get(name);
    if (!anchored)
      throw new UsageError(`${where}: *${name} names no anchor. If it is a pattern, put it in quotes.`);
    if (!anchored.input) throw new UsageError(`${where}: *${name} refers to itself`);
    this.grow(anchored.size, depth + anchored.height, where);
    this.aliased += anchored.size;
    if (this.aliased > MAX_ALIASED)
      throw new UsageError(
        `${where}: ${pastLimit("the aliases expand to more values", MAX_ALIASED).message}`,
      );
    return anchored.input;
  }

  private grow(size: number, depth: number, where: string): void {
    if (depth > MAX_DEPTH) throw new UsageError(`${where}: ${TOO_DEEP}`);
    this.size += size;
    this.deepest = Math.max(this.deepest, depth);
  }

  private readValue(node: unknown, where: string, depth: number): Input {
    const place = { where, dir: this.dir };
    this.grow(1 + bulkOf(isScalar(node) ? node.value : undefined), depth, where);
    if (isSeq(node)) return { ...place, items: node.items.map((item) => this.read(item, depth + 1)) };
    if (isMap(node)) return { ...place, fields: this.readFields(node, depth + 1) };
    if (!isScalar(node)) return { ...place, value: null };
    if (node.type !== "PLAIN") return { ...place, value: node.value };
    this.checkComment(node, place.where);
    return { ...place, value: node.value, source: node.source };
  }

  private readFields(map: YAMLMap, depth: number): Map<string, Input> {
    const fields = new Map<string, Input>();
    for (const { key, value } of map.items) {
      const keyWhere = this.at((key as Node | null)?.range?.[0] ?? map.range?.[0]);
      if (!isScalar(key))
        throw new UsageError(
          `${keyWhere}: a key must be text. If this is a value such as {{id}}, put it in quotes.`,
        );
      if (key.anchor) this.read(key, depth);
      const name = key.source ?? String(key.value);
      if (value === null) {
        throw new UsageError(
          `${keyWhere}: "${name}" has no value. If it follows a comma in some text, put that text in quotes.`,
        );
      }
      const input = this.read(value, depth);
      if (name !== "<<") fields.set(name, { ...input, keyWhere });
      else {
        const merged = (input.items ?? [input]).flatMap((one) => [...(one.fields ?? [])]);
        for (const [inherited, field] of merged) if (!fields.has(inherited)) fields.set(inherited, field);
      }
    }
    return fields;
  }

  /** A `#` after a space starts a comment, which is not what `channel: #support` or `order #1042` meant. */
  private checkComment(node: Scalar, where: string): void {
    const rest = /[ \t]*(#(?:[^\s#]| ?\d)[^\r\n]*)/y;
    rest.lastIndex = node.range?.[1] ?? 0;
    const comment = rest.exec(this.text)?.[1];
    if (comment === undefined) return;
    if (node.source === "")
      throw new UsageError(
        `${where}: ${comment} is a comment, so this has no value. Write "${comment}" in quotes.`,
      );
    if (typeof node.value === "string" && (!comment.startsWith("# ") || /^# \d+\S*$/.test(comment))) {
      this.warnings.push(
        `${where}: this text ends before ${comment}, which is a comment. If that is part of it, use quotes.`,
      );
    }
  }
}

/** What pasting leaves behind. The parser's own words for these do not name them. */
const PASTED: [RegExp, string][] = [
  [/^```/m, "this line is a Markdown code fence; remove it"],
  [/^\/\//m, "a comment starts with #, not //"],
  [/^[ -]*\u00a0|:\u00a0/m, "this line has a no-break space; type an ordinary one"],
  [/^ *\t/m, "this line is indented with a tab; use spaces"],
];

function syntaxMistake(text: string, reader: Reader, { pos, message, code }: YAMLError): string {
  if (code === "RESOURCE_EXHAUSTION") return `${reader.at(pos[0])}: ${TOO_DEEP}`;
  const lineStart = text.lastIndexOf("\n", pos[0] - 1) + 1;
  const lineEnd = `${text}\n`.indexOf("\n", pos[1]);
  for (const [pattern, cause] of PASTED) {
    const found = pattern.exec(text.slice(lineStart, lineEnd));
    if (found) return `${reader.at(lineStart + found.index)}: ${cause}`;
  }
  return `${reader.at(pos[0])}: ${message}`;
}

/** Reads YAML, or JSON, which is a subset of it. `file` names the text in messages. */
export function parseYaml(text: string, file: string): Parsed {
  const reader = new Reader(text, file);
  const documents = parseAllDocuments(text, { lineCounter: reader.lines, prettyErrors: false });
  const inputs = documents.flatMap((document) => {
    const [problem] = [...document.errors, ...document.warnings];
    if (problem) throw new UsageError(syntaxMistake(text, reader, problem));
    reader.anchors.clear();
    const input = reader.read(document.contents);
    return input.value === null ? [] : [input];
  });
  return { inputs, warnings: [...new Set(reader.warnings)] };
}

export function readYaml(file: string): Parsed {
  let bytes: Buffer;
  try {
    if (statSync(file).size > MAX_MEGABYTES * 2 ** 20)
      throw pastLimit("this is larger", `${MAX_MEGABYTES} MB`);
    bytes = readFileSync(file);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new UsageError(`${file}: ${code === "ENOENT" ? "there is no such file" : message}`);
  }
  return parseYaml(decode(bytes, file).replace(/\r\n?/g, "\n"), file);
}
