import { readFileSync } from "node:fs";
import { LinearDocument } from "@linear/sdk";
import { buildSchema, parse, validate } from "graphql";
import { LinearClient as OlderClient } from "linear-sdk-88";
import { beforeEach, expect, test } from "vitest";
import { behindGateway, send } from "../support/behind.ts";

const { reset, effects, report, world, control, linear } = await behindGateway();
const graphql = (query, variables) => send("POST", "https://api.linear.app/graphql", { query, variables });
const ID = "3f1c2a9e-5b7d-4c1a-9e2f-0a1b2c3d4e5f";

beforeEach(() =>
  reset({
    linear: {
      teams: [{ id: "t1", key: "ENG" }, { key: "OPS" }],
      users: [{ id: "u1", name: "Ana", email: "ana@example.com" }],
      labels: [
        { id: "l1", name: "bug" },
        { id: "l2", name: "ux" },
      ],
      issues: [
        {
          title: "Crash on save",
          state: "Todo",
          priority: 1,
          labels: ["bug"],
          assignee: "Ana",
          comments: ["Seen twice"],
          createdAt: "2025-01-01T00:00:00Z",
        },
        { title: "Slow search", state: "Done" },
        { identifier: "OPS-7", title: "Rotate keys" },
      ],
    },
  }),
);

test("every operation that the SDK exports is valid against the derived schema", () => {
  const schema = buildSchema(
    readFileSync(new URL("../../dist/fakes/linear/schema.graphql", import.meta.url), "utf8"),
  );
  const documents = Object.entries(LinearDocument).filter(([name]) => /^[A-Z]\w+Document$/.test(name));
  expect(documents.length).toBeGreaterThan(600);
  expect(
    documents.flatMap(([name, document]) =>
      validate(schema, parse(String(document))).map(({ message }) => `${name}: ${message}`),
    ),
  ).toEqual([]);
});

test.each([
  ["today's SDK", linear],
  ["an older SDK", new OlderClient({ apiKey: "lin_api_dummy" })],
])("%s creates an issue and follows each of its relations", async (_name, client) => {
  const issue = await (
    await client.createIssue({
      teamId: "t1",
      title: "New thing",
      assigneeId: "u1",
      labelIds: ["l2"],
      parentId: "ENG-1",
    })
  ).issue;
  expect(issue).toMatchObject({
    identifier: "ENG-3",
    priorityLabel: "No priority",
    url: "https://linear.app/example/issue/ENG-3/new-thing",
  });
  const related = await Promise.all([
    issue.state,
    issue.team,
    issue.assignee,
    issue.creator,
    issue.parent,
    issue.labels(),
    client.viewer,
    client.organization,
  ]);
  expect(related).toMatchObject([
    { name: "Backlog" },
    { key: "ENG" },
    { name: "Ana", isMe: false },
    { isMe: true },
    { identifier: "ENG-1" },
    { nodes: [{ name: "ux" }] },
    { active: true },
    { urlKey: "example" },
  ]);
  expect(effects()).toMatchObject([
    {
      kind: "linear.issue.create",
      identifier: "ENG-3",
      team: "ENG",
      title: "New thing",
      description: null,
      priority: 0,
      state: "Backlog",
      labels: ["ux"],
    },
  ]);
  expect(world.calls[0].input).toEqual({
    team: "ENG",
    title: "New thing",
    assignee: "Ana",
    labels: ["ux"],
    parent: "ENG-1",
  });
  expect((await report()).warnings).toEqual([]);
});

test("an update moves the state's timestamps and reports its changes by name", async () => {
  const done = (await (await linear.team("t1")).states()).nodes.find(({ name }) => name === "Done");
  await linear.updateIssue("ENG-1", {
    stateId: done.id,
    assigneeId: null,
    addedLabelIds: ["l2"],
    description: null,
  });
  expect((await linear.issue("ENG-1")).completedAt).toBeInstanceOf(Date);
  const changes = {
    state: { from: "Todo", to: "Done" },
    labels: { from: ["bug"], to: ["bug", "ux"] },
    assignee: { from: "Ana", to: null },
  };
  expect(effects()).toEqual([{ kind: "linear.issue.update", identifier: "ENG-1", state: "Done", changes }]);
  expect(world.snapshot().linear.issues["ENG-1"]).toMatchObject({
    state: { name: "Done" },
    labels: ["bug", "ux"],
    comments: [{ body: "Seen twice" }],
  });
});

test("comments come back newest first, and a repeated id is a conflict", async () => {
  const comment = () => linear.createComment({ id: ID, issueId: "ENG-1", body: "Fixed" });
  expect(await (await comment()).comment).toMatchObject({ id: ID, body: "Fixed" });
  await expect(comment()).rejects.toMatchObject({
    type: "InvalidInput",
    message: expect.stringContaining("Conflict on insert of Comment"),
  });
  expect((await (await linear.issue("ENG-1")).comments()).nodes.map(({ body }) => body)).toEqual([
    "Fixed",
    "Seen twice",
  ]);
  expect(effects()).toEqual([{ kind: "linear.comment.create", identifier: "ENG-1", body: "Fixed" }]);
});

test.each([
  [{ state: { type: { neq: "completed" } }, team: { key: { eq: "ENG" } } }, ["ENG-1"]],
  [{ assignee: { null: true } }, ["OPS-7", "ENG-2"]],
  [{ or: [{ priority: { eq: 1 } }, { title: { containsIgnoreCase: "SLOW" } }] }, ["ENG-2", "ENG-1"]],
  [{ labels: { name: { eq: "bug" } } }, ["ENG-1"]],
  [{ labels: { every: { name: { neq: "bug" } } } }, ["OPS-7", "ENG-2"]],
  [{ comments: { length: { gt: 0 } } }, ["ENG-1"]],
  [{ createdAt: { lt: "-P7D" } }, ["ENG-1"]],
  [{ id: { in: ["OPS-7", "OPS-9"] } }, ["OPS-7"]],
])("the filter %j finds %j", async (filter, identifiers) => {
  expect((await linear.issues({ filter })).nodes.map(({ identifier }) => identifier)).toEqual(identifiers);
});

test("search finds by words", async () => {
  expect(await linear.searchIssues("save crash")).toMatchObject({
    totalCount: 1,
    nodes: [{ identifier: "ENG-1" }],
  });
});

test("the SDK's pager walks every issue exactly once", async () => {
  const titles = Array.from({ length: 120 }, (_, index) => `t${index}`);
  await reset({ linear: { issues: titles.map((title) => ({ title })) } });
  const page = await linear.issues();
  while (page.pageInfo.hasNextPage) await page.fetchNext();
  expect(page.nodes.map(({ title }) => title)).toEqual(titles.toReversed());
});

test("an earlier mutation stays when a later one fails", async () => {
  const { status, body } = await graphql(`mutation {
    a: issueCreate(input: {teamId: "t1", title: "kept"}) { success }
    b: issueUpdate(id: "ENG-99", input: {title: "x"}) { success }
  }`);
  expect([status, body.data, body.errors[0].path]).toEqual([200, null, ["b"]]);
  expect(effects()).toMatchObject([{ title: "kept" }]);
});

test.each([
  ['{ issue(id: "ENG-9") { id } }', 200, "INPUT_ERROR", "Entity not found: Issue"],
  [
    'mutation { issueUpdate(id: "ENG-1", input: {stateId: "Done"}) { success } }',
    200,
    "INVALID_INPUT",
    "stateId must be a UUID.",
  ],
  [
    'mutation { issueCreate(input: {teamId: "ENG", title: "a"}) { success } }',
    200,
    "INVALID_INPUT",
    "teamId must be a UUID.",
  ],
  [
    'mutation { issueCreate(input: {teamId: "t1"}) { success } }',
    200,
    "INVALID_INPUT",
    "title should not be empty",
  ],
  ["{ issues(first: 251) { nodes { id } } }", 200, "INVALID_INPUT", "first must not be greater than 250"],
  ["{ issues { nodes { titel } } }", 400, "GRAPHQL_VALIDATION_FAILED", "titel"],
  ["{ issues {", 400, "GRAPHQL_PARSE_FAILED", "Syntax Error"],
  ["query($id: String!) { issue(id: $id) { id } }", 400, "BAD_USER_INPUT", "$id"],
])("%s is refused as the vendor would", async (query, status, code, words) => {
  const reply = await graphql(query);
  expect([reply.status, reply.body.errors[0].extensions.code]).toEqual([status, code]);
  expect(JSON.stringify(reply.body)).toContain(words);
  expect(effects()).toEqual([]);
});

test.each([
  [() => linear.projects(), "the Linear query projects"],
  [() => linear.archiveIssue("ENG-1"), "the Linear mutation issueArchive"],
  [
    () => linear.createIssue({ teamId: "t1", title: "a", projectId: ID }),
    '"projectId" in Linear\'s issueCreate',
  ],
  [() => linear.issues({ filter: { cycle: { null: true } } }), 'filtering Linear\'s Issue by "cycle"'],
])("what is not supported is refused by name (%#)", async (call, name) => {
  await expect(call()).rejects.toThrow(name);
  expect((await report()).unsupported).toEqual([`faultgate does not support ${name}`]);
});

test("a connection that is not modelled is never silently empty", async () => {
  expect((await (await linear.issue("ENG-1")).history()).nodes).toEqual([]);
  expect((await report()).warnings).toEqual([
    "Linear's Issue.history is not modelled, so it came back empty",
  ]);
});

test("a turn files an issue or comments, and is sent as the webhook's body", async () => {
  expect((await control("turn", { team: "OPS", title: "Help", text: "please" })).event).toMatchObject({
    action: "create",
    type: "Issue",
    actor: { name: "Ana" },
    data: { identifier: "OPS-8", description: "please", state: { name: "Backlog" } },
  });
  expect((await control("turn", { issue: "OPS-8", text: "more" })).event).toMatchObject({
    type: "Comment",
    data: { body: "more", issue: { identifier: "OPS-8" } },
  });
});
