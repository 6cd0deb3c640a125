import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { runScenarios } from "../../../index.ts";
import { folder } from "../../support/cli.ts";
import { load, SEED } from "../../support/play.ts";
import { serve } from "../../support/servers.ts";

export const MINUTE = 60_000;
export const PYTHON = process.env.FAULTGATE_TEST_PYTHON ?? "python3";
export const ONCE = { all_answered: { once: true } };
export const HELP = { ticket: 1, text: "Help" };
/** The reply lands, and the agent sees a 504. */
export const UNCERTAIN = { effect: "zendesk.ticket.reply", kind: "timeout", committed: true };

/** What every Node agent of these tests starts with. `onTurn` is given each customer's text. */
export const NODE = `import http from "node:http";
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const TICKET = "https://acme.zendesk.com/api/v2/tickets/1";
  const comment = (body, isPublic, options) => fetch(TICKET, { method: "PUT", ...options,
    headers: { "content-type": "application/json" }, body: JSON.stringify({ ticket: { comment: { body, public: isPublic } } }) });
  const reply = (body = "Done.", options) => comment(body, true, options);
  const note = (body) => comment(body, false);
  const onTurn = (handle) => http.createServer(async (request, response) => {
    const { type, event } = JSON.parse(Buffer.concat(await request.toArray()));
    response.end();
    if (type.endsWith("comment_added") && !event.comment.author.is_staff) handle(event.comment.body);
  }).listen(process.env.PORT);
`;

/** The same for Python. */
export const PY = `import asyncio, datetime, json, os, queue, threading, time, urllib.error, urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
TICKET = "https://acme.zendesk.com/api/v2/tickets/1"
def reply(body="Done.", public=True, **options):
    data = json.dumps({"ticket": {"comment": {"body": body, "public": public}}}).encode()
    try:
        return urllib.request.urlopen(urllib.request.Request(TICKET, data, {"content-type": "application/json"}, method="PUT"), **options).read()
    except urllib.error.HTTPError:
        return None
def on_turn(handle):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = json.loads(self.rfile.read(int(self.headers["content-length"])))
            self.send_response(200); self.send_header("content-length", "0"); self.end_headers()
            if sent["type"].endswith("comment_added") and not sent["event"]["comment"]["author"]["is_staff"]:
                handle(sent["event"]["comment"]["body"])
    ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
`;

export const service = (start, more) => ({ start, webhooks: { zendesk: "/" }, ...more });

/** Runs one scenario, and adds its journal and its comments, each with its time since the first turn. */
export async function runWith(scenario, files, options) {
  const scenarios = load({ seed: SEED, turns: [HELP], assert: [ONCE], ...scenario }, files);
  const [run] = (await runScenarios(scenarios, { out: folder(), ...options })).scenarios[0].runs;
  const lines = readFileSync(join(run.dir, "journal.jsonl"), "utf8").trim().split("\n");
  const entries = lines.slice(1).map((line) => JSON.parse(line));
  const start = entries.find(({ type }) => type === "turn").wall;
  const comments = entries.flatMap(({ by, wall, effects = [] }) =>
    by === "agent"
      ? effects.flatMap(({ data }) => (data.body ? { body: data.body, afterMs: wall - start } : []))
      : [],
  );
  return { ...run, entries, comments, bodies: comments.map(({ body }) => body) };
}

/** A model on loopback that really takes `ms`: before it answers, or with `streams` in the middle of its answer. */
export async function slowModel(ms, streams = false) {
  const server = createServer((_request, response) => {
    if (streams) response.writeHead(200, { "content-type": "text/event-stream" }).write("data: a\n\n");
    setTimeout(() => response.end("data: b\n\n"), ms);
  });
  return `http://127.0.0.1:${await serve(server)}/v1/chat`;
}
