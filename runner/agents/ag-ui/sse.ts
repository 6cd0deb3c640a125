import { createParser } from "eventsource-parser";

/** Yields the data of each server-sent event. A last one with no blank line after it counts, unless the stream broke. */
export async function* eventsIn(
  chunks: AsyncIterable<Uint8Array>,
): AsyncGenerator<{ data: string; open: boolean }> {
  const ready: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => ready.push(data) });
  const decoder = new TextDecoder();
  let endedInCr = false;
  for await (const chunk of chunks) {
    const text = decoder.decode(chunk, { stream: true });
    // The parser would hold back a closing CR until it has seen the next byte, which may never come.
    parser.feed(text.slice(endedInCr && text.startsWith("\n") ? 1 : 0).replace(/\r\n?/g, "\n"));
    if (text) endedInCr = text.endsWith("\r");
    for (const data of ready.splice(0)) yield { data, open: false };
  }
  parser.feed(`${decoder.decode()}\n\n`);
  for (const data of ready) yield { data, open: true };
}
