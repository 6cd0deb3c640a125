import { describe, expect, test } from "vitest";
import { has } from "../../support/cli.ts";
import { HELP, MINUTE, PY, PYTHON, runWith, service, slowModel, UNCERTAIN } from "./support.ts";

const hasLibraries = has(PYTHON, "-c", "import aiohttp, httpx, requests");
const asCommand = (source, scenario) =>
  runWith({ agent: `${PYTHON} a.py`, ...scenario }, { "a.py": PY + source });
const asService = (source, scenario) =>
  runWith({ agent: service(`${PYTHON} a.py`), ...scenario }, { "a.py": PY + source });

const AIOHTTP = `import aiohttp
from aiohttp import web
def serve(handle):
    tasks = set()
    async def receive(request):
        sent = await request.json()
        if sent["type"].endswith("comment_added") and not sent["event"]["comment"]["author"]["is_staff"]:
            tasks.add(asyncio.create_task(handle()))
        return web.Response()
    app = web.Application()
    app.router.add_post("/", receive)
    web.run_app(app, port=int(os.environ["PORT"]))
`;

function expectCaught({ verdict, comments, timing, warnings }) {
  expect({ verdict, warnings, clock: timing.clock }).toEqual({
    verdict: "failed",
    warnings: [],
    clock: "shared",
  });
  expect(comments[1].afterMs).toBeGreaterThanOrEqual(10 * MINUTE);
}

describe.runIf(has(PYTHON, "--version"))("in Python", () => {
  test.each([
    ["time.sleep", "reply() or (time.sleep(600), reply())"],
    ["threading.Timer", "reply() or threading.Timer(600, reply).start()"],
    [
      "an Event's wait",
      "reply() or threading.Thread(target=lambda: (threading.Event().wait(600), reply()), daemon=True).start()",
    ],
    ["a thread pool", "reply() or pool.submit(lambda: (time.sleep(600), reply()))"],
    ["asyncio.sleep", "reply() or (asyncio.run(asyncio.sleep(600)), reply())"],
  ])("a reply that a service repeats 10 minutes later by %s is caught", async (_how, handle) => {
    const source = `from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor()\non_turn(lambda text: ${handle})`;
    expectCaught(await asService(source, { faults: [UNCERTAIN] }));
  });

  const start = (name) => `threading.Thread(target=${name}, daemon=True).start()`;
  test.each([
    [
      "while another thread waits for its lock",
      `lock = threading.Lock()
def flush():
    with lock:
        pass
def handle(text):
    with lock:
        ${start("flush")}
        reply() or (time.sleep(600), reply())`,
    ],
    [
      "through the helper that its poller sleeps in",
      `jobs = []; handle = jobs.append
def pause(seconds): time.sleep(seconds)
def work():
    while True:
        pause(1)
        if jobs and jobs.pop() and not reply():
            pause(600)
            reply()
${start("work")}`,
    ],
    [
      "after the output of a child",
      `import subprocess, sys
def handle(text):
    reply()
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600); print()"], stdout=subprocess.PIPE)
    for line in child.stdout:
        reply()`,
    ],
    ...["queue.SimpleQueue", "multiprocessing.Queue"].map((kind) => [
      `after a timed wait on a ${kind}`,
      `import multiprocessing
def handle(text):
    threading.Thread(target=${kind}().get, daemon=True).start()
    reply()
    try:
        ${kind}().get(timeout=600)
    except queue.Empty:
        reply()`,
    ]),
  ])("a reply that a service repeats 10 minutes later %s is caught", async (_how, source) => {
    expectCaught(await asService(`${source}\non_turn(handle)`, { faults: [UNCERTAIN] }));
  });

  test("the patched functions can still be pickled", async () => {
    const source = `import pickle
clocks = [datetime.datetime.now, datetime.datetime.utcnow, datetime.date.today, time.time]
reply(" ".join(type(pickle.loads(pickle.dumps(one))()).__name__ for one in clocks))`;
    expect((await asCommand(source)).bodies).toEqual(["datetime datetime date float"]);
  });

  test.each([
    ["a thread", "reply() or threading.Timer(600, reply).start()"],
    [
      "asyncio",
      "async def main():\n    if not await asyncio.to_thread(reply):\n        await asyncio.sleep(600)\n        reply()\nasyncio.run(main())",
    ],
    ["a forked child", "if not reply() and os.fork() == 0:\n    time.sleep(600)\n    reply()"],
  ])("a reply that a command repeats 10 minutes later in %s is caught", async (_how, source) => {
    expectCaught(await asCommand(source, { faults: [UNCERTAIN] }));
  });

  test.runIf(hasLibraries)("a reply that an aiohttp service repeats 10 minutes later is caught", async () => {
    const source = `${AIOHTTP}async def handle():
    async with aiohttp.ClientSession() as session:
        for _ in range(2):
            async with session.put(TICKET, json={"ticket": {"comment": {"body": "Done."}}}) as response:
                if response.ok: return
            await asyncio.sleep(600)
serve(handle)`;
    expectCaught(await asService(source, { faults: [UNCERTAIN] }));
  });

  test.runIf(hasLibraries).each([
    ["requests", "import requests\nrequests.post(URL, timeout=20).text"],
    [
      "httpx",
      "import httpx\nasync def ask():\n    async with httpx.AsyncClient(timeout=20).stream('POST', URL) as response:\n        async for line in response.aiter_lines(): pass\nasyncio.run(ask())",
    ],
    [
      "aiohttp",
      "import aiohttp\nasync def ask():\n    async with aiohttp.ClientSession() as session, session.post(URL) as response:\n        async for line in response.content: pass\nasyncio.run(asyncio.wait_for(ask(), 20))",
    ],
  ])("the clock does not jump while %s reads a slow model's stream", async (_client, ask) => {
    const guard = 'guard = threading.Timer(20, reply, ["timed out"])\nguard.start()';
    const run = await asCommand(
      `URL = "${await slowModel(1500, true)}"\n${guard}\n${ask}\nguard.cancel()\nreply()`,
    );
    expect([run.verdict, run.bodies]).toEqual(["passed", ["Done."]]);
  });

  test("under a hang, the clock jumps to the client's own timeout and no further", async () => {
    const run = await asCommand('try: reply("first", timeout=20)\nexcept TimeoutError: reply()', {
      faults: [{ kind: "hang", delayMs: "5m" }],
    });
    expect([run.verdict, run.bodies]).toEqual(["passed", ["Done."]]);
    expect(run.timing.skippedMs).toSatisfy((ms) => ms > 10_000 && ms < 30_000);
  });

  test("all clocks move together, and waits still end when they are notified", async () => {
    const run = await asCommand(`import logging, pickle
read = lambda: [time.time(), time.time_ns() / 1e9, time.monotonic(), time.perf_counter(), time.mktime(time.localtime()),
    datetime.datetime.now().timestamp(), datetime.datetime.now(datetime.timezone.utc).timestamp(), logging.makeLogRecord({}).created]
before, jobs = read(), queue.Queue()
worker = threading.Timer(600, jobs.put, ["job"])
worker.start()
worker.join(60)
results = [worker.is_alive(), jobs.get(timeout=800), threading.Event().wait(1), pickle.loads(pickle.dumps(time.sleep)) is time.sleep]
logging.Formatter("%(asctime)s").format(logging.makeLogRecord({}))
reply(json.dumps([[round((now - then) / 60) for now, then in zip(read(), before)], results]))`);
    expect(JSON.parse(run.bodies[0])).toEqual([Array(8).fill(10), [true, "job", false, true]]);
  });

  test("a digest's thread is no turn's work, and an approval outlives the turn that asked for it", async () => {
    const source = `approvals = set()
def digest():
    while True:
        time.sleep(3600); reply("digest", False)
def handle(text):
    if text == "Help":
        approvals.add(1); threading.Timer(120, approvals.clear).start(); reply("Approve?")
    else:
        reply("Refunded." if approvals else "Expired.")
threading.Thread(target=digest, daemon=True).start()
on_turn(handle)`;
    const run = await asService(source, { turns: [HELP, { ticket: 1, text: "Yes" }] });
    expect([run.verdict, run.warnings, run.bodies]).toEqual(["passed", [], ["Approve?", "Refunded."]]);
  });
});
