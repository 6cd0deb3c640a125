import type { Fields } from "../../world/entry.ts";
import { unsupported } from "../../world/failure.ts";
import type { Tables } from "../../world/table.ts";
import { describeRequest } from "../http.ts";
import { keyedBy } from "../seeding.ts";
import { defineService } from "../service.ts";
import { createComment } from "./comments.ts";
import { directoryOperations } from "./directory.ts";
import { refuse } from "./errors.ts";
import { byName } from "./issue-rules.ts";
import { issueOperations } from "./issues.ts";
import { commentsOn } from "./model.ts";
import { linearSeed, plant, resolveName } from "./seed.ts";
import { type Issue, issues } from "./tables.ts";
import { play, showIssue, turnFields } from "./turn.ts";

const API_KEY = "lin_api_faultgate_dummy";
const PATH = "/graphql";

let graphql: typeof import("./execute.ts") | undefined;

function issueState(tables: Tables, issue: Issue): Fields {
  const comments = commentsOn(tables, issue.id).map(({ serial: _serial, ...comment }) => comment);
  return { ...showIssue(tables, issue), labels: byName(tables, issue).labels, comments };
}

export const linear = defineService({
  name: "linear",
  seed: linearSeed,
  basePath: PATH,
  turnFields,
  credentials: { LINEAR_API_KEY: API_KEY, LINEAR_WEBHOOK_SECRET: "faultgate-dummy-linear-webhook-secret" },
  liveTokens: [{ shape: /\blin_(api|oauth|wh)_\w{10,}/g, dummy: API_KEY }],
  open: (seed) => ({
    hosts: ["linear.app", "*.linear.app"],
    operations: [...issueOperations, createComment, ...directoryOperations],
    state: {
      issues: (tables) =>
        keyedBy(
          [...tables.scan(issues, "createdAt")].map((issue) => issueState(tables, issue)),
          (issue) => String(issue.identifier),
        ),
    },
    plant: (tx) => plant(tx, seed),
    async load() {
      graphql ??= await import("./execute.ts");
    },
    answer(request, door) {
      const isApi = request.method === "POST" && request.path.replace(/\/$/, "") === PATH;
      if (!graphql || !isApi) throw unsupported(`the Linear address ${describeRequest(request)}`);
      return graphql.execute(request, door);
    },
    refuse: (failure, request) => refuse(failure, request.receivedAt),
    ownsPath: (_method, path) => path === PATH,
    resolve: (field, value) => resolveName(seed, field, value),
    play,
  }),
});
