/** A shorter secret would turn up in ordinary text by chance. */
export const SHORTEST_SECRET = 8;
/** Up to this many prefixes, one search for each is quicker than one look-up at each position. */
const FEW_PREFIXES = 200;

type Span = [start: number, end: number];

/** How much of a secret stands at `at`: all of it, or its start where the text was cut short. */
function lengthAt(text: string, at: number, secret: string): number {
  let length = SHORTEST_SECRET;
  while (length < secret.length && text[at + length] === secret[length]) length++;
  return length === secret.length || /^[…\n]?$/.test(text.charAt(at + length)) ? length : 0;
}

/** A set of secrets that can be searched for in a text. A gateway that runs for days may hold thousands. */
export class SecretIndex {
  private readonly byPrefix = new Map<string, Set<string>>();

  add(secret: string): void {
    const prefix = secret.slice(0, SHORTEST_SECRET);
    this.byPrefix.set(prefix, (this.byPrefix.get(prefix) ?? new Set()).add(secret));
  }

  /** The spans that hold a secret, from left to right and the longest first. They may overlap. */
  find(text: string): Span[] {
    const spans: Span[] = [];
    const match = (at: number, secrets: Iterable<string> = []): void => {
      for (const secret of secrets) {
        const length = lengthAt(text, at, secret);
        if (length > 0) spans.push([at, at + length]);
      }
    };
    if (this.byPrefix.size > FEW_PREFIXES) {
      for (let at = 0; at + SHORTEST_SECRET <= text.length; at++)
        match(at, this.byPrefix.get(text.slice(at, at + SHORTEST_SECRET)));
    } else {
      for (const [prefix, secrets] of this.byPrefix)
        for (let at = text.indexOf(prefix); at >= 0; at = text.indexOf(prefix, at + 1)) match(at, secrets);
    }
    return spans.sort((a, b) => a[0] - b[0] || b[1] - a[1]);
  }
}
