import { expect, test } from "vitest";
import { fieldOf, graphql, ID, linearWorkspace } from "./workspace.ts";

const { linear, effects, kinds, world, state, seed, control, warnings } = await linearWorkspace();
const stateId = async (name, team = "t1") =>
  (await (await linear.team(team)).states()).nodes.find((one) => one.name === name).id;
const create = async (input) =>
  (await linear.createIssue({ teamId: "t1", title: "New thing", ...input })).issue;
const update = async (id, input) => (await linear.updateIssue(id, input)).issue;

test("a new issue leads to each thing that it refers to", async () => {
  const issue = await create({
    assigneeId: "u1",
    labelIds: ["l2"],
    parentId: "ENG-1",
    projectId: "p1",
    projectMilestoneId: "m1",
    cycleId: "y1",
  });
  expect(issue).toMatchObject({
    identifier: "ENG-3",
    priorityLabel: "No priority",
    url: "https://linear.app/example/issue/ENG-3/new-thing",
  });
  const { state, team, assignee, creator, parent, project, projectMilestone, cycle } = issue;
  expect(
    await Promise.all([state, team, assignee, creator, parent, project, projectMilestone, cycle]),
  ).toMatchObject([
    { name: "Todo" },
    { key: "ENG" },
    { name: "Ana", isMe: false },
    { isMe: true },
    { identifier: "ENG-1" },
    { name: "Launch" },
    { name: "Beta" },
    { number: 1 },
  ]);
  expect(await fieldOf(issue.subscribers(), "name")).toEqual(["Ana", "Agent"]);
  expect(await fieldOf((await parent).children(), "identifier")).toEqual(["ENG-3"]);
  const named = {
    team: "ENG",
    title: "New thing",
    assignee: "Ana",
    labels: ["ux"],
    parent: "ENG-1",
    project: "Launch",
    milestone: "Beta",
    cycle: "Cycle 1",
  };
  expect(world.calls[0].input).toEqual(named);
  expect(effects()).toMatchObject([
    { kind: "linear.issue.create", identifier: "ENG-3", description: null, priority: 0, ...named },
  ]);
  expect(await warnings()).toEqual([]);
});

test("a bare issue lands in Backlog, a sub-issue in its parent's project, and an outsider's in triage", async () => {
  expect((await (await create({})).state).name).toBe("Backlog");
  expect((await create({ parentId: "ENG-2" })).projectId).toBe("p1");
  await seed({ teams: [{ id: "t1", key: "ENG", triage: true, members: ["Ana"] }, { key: "OPS" }] });
  expect(await create({})).toMatchObject({ startedTriageAt: expect.any(Date), triagedAt: undefined });
  expect((await update("ENG-3", { stateId: await stateId("Todo") })).triagedAt).toBeInstanceOf(Date);
});

test("a repeated id is a conflict, and a retry without one files again", async () => {
  expect((await create({ id: ID })).id).toBe(ID);
  await expect(create({ id: ID })).rejects.toThrow(
    `Conflict on insert of Issue - Entity Issue with id ${ID} already exists.`,
  );
  expect((await create({})).identifier).toBe("ENG-4");
});

test("an import keeps its times", async () => {
  const times = { createdAt: new Date("2024-01-01"), completedAt: new Date("2024-02-01") };
  expect(await create({ ...times, stateId: await stateId("Done") })).toMatchObject(times);
  await expect(create(times)).rejects.toThrow("a completed state");
  await expect(create({ createdAt: new Date("2999-01-01") })).rejects.toThrow("in the past");
});

test("an update reports its changes by name, and one that changes nothing has no effect", async () => {
  const input = {
    stateId: await stateId("Done"),
    assigneeId: null,
    addedLabelIds: ["l2"],
    description: null,
  };
  const { updatedAt } = await update("ENG-1", input);
  expect((await update("ENG-1", input)).updatedAt).toEqual(updatedAt);
  await update("ENG-1", { labelIds: ["l2", "l1"] });
  const changes = {
    state: { from: "Todo", to: "Done" },
    labels: { from: ["bug"], to: ["bug", "ux"] },
    assignee: { from: "Ana", to: null },
  };
  expect(effects()).toEqual([{ kind: "linear.issue.update", identifier: "ENG-1", state: "Done", changes }]);
  expect(state().issues["ENG-1"]).toMatchObject({
    state: { name: "Done" },
    labels: ["bug", "ux"],
    comments: [{ body: "Seen twice" }],
  });
  expect((await (await linear.issue("ENG-1")).history()).nodes).toMatchObject([
    { toStateId: input.stateId, fromAssigneeId: "u1", addedLabelIds: ["l2"], actors: [{ name: "Agent" }] },
  ]);
});

test("each state sets and clears its times", async () => {
  const timesAfter = async (name) => {
    const issue = await update("ENG-1", { stateId: await stateId(name) });
    return ["startedAt", "completedAt", "canceledAt"].filter((field) => issue[field]);
  };
  expect(await timesAfter("In Progress")).toEqual(["startedAt"]);
  expect(await timesAfter("Done")).toEqual(["startedAt", "completedAt"]);
  expect(await timesAfter("Canceled")).toEqual(["startedAt", "canceledAt"]);
  expect(await timesAfter("Backlog")).toEqual([]);
  await expect(timesAfter("Duplicate")).rejects.toThrow("duplicate of another issue first");
});

test("Markdown is read back rewritten, while effects and state keep what was sent", async () => {
  const description = "- see https://example.com/a.\n`- https://example.com`";
  expect((await create({ description })).description).toBe(
    "* see [https://example.com/a](<https://example.com/a>).\n`- https://example.com`",
  );
  expect([effects()[0].description, state().issues["ENG-3"].description]).toEqual([description, description]);
  expect((await update("ENG-3", { description: "" })).description).toBeUndefined();
});

test("a move gives a new identifier, keeps the old one working, and never frees its number", async () => {
  const moved = await update("ENG-2", { teamId: "t2" });
  expect(moved).toMatchObject({
    id: "i2",
    identifier: "OPS-8",
    previousIdentifiers: ["ENG-2"],
    projectId: undefined,
    cycleId: undefined,
  });
  expect(moved.stateId).toBe(await stateId("Done", "t2"));
  expect((await linear.issue("ENG-2")).identifier).toBe("OPS-8");
  expect((await create({})).identifier).toBe("ENG-3");
  expect(effects()[0]).toMatchObject({
    identifier: "ENG-2",
    changes: { team: { from: "ENG", to: "OPS" }, identifier: { to: "OPS-8" } },
  });
});

test("labels and subscribers are added and removed one at a time", async () => {
  await linear.issueAddLabel("ENG-1", "l3");
  await linear.issueRemoveLabel("ENG-1", "l1");
  await linear.issueSubscribe("ENG-1");
  await linear.issueUnsubscribe("ENG-1", { userEmail: "ana@example.com" });
  const issue = await linear.issue("ENG-1");
  expect([await fieldOf(issue.labels(), "name"), await fieldOf(issue.subscribers(), "name")]).toEqual([
    ["small"],
    ["Agent"],
  ]);
  expect(kinds()).toEqual(Array(4).fill("issue.update"));
});

test.each([
  ["ENG-1", { labelIds: ["l3", "l4"] }, 'only one label of the group "size"'],
  ["ENG-1", { labelIds: ["l5"] }, "Could not find referenced IssueLabel"],
  ["ENG-1", { labelIds: ["bug"] }, "each value in labelIds must be a UUID"],
  ["ENG-1", { labelIds: [], addedLabelIds: ["l1"] }, "cannot be combined"],
  ["ENG-1", { parentId: "ENG-1" }, "its own ancestor"],
  ["ENG-1", { title: null }, "title should not be empty"],
  ["ENG-1", { priority: 5 }, "priority"],
  ["ENG-1", { assigneeId: ID }, "Could not find referenced User"],
  ["ENG-1", { delegateId: "u1" }, "only to an app"],
  ["ENG-1", { projectMilestoneId: "m1" }, "Could not find referenced ProjectMilestone"],
  ["OPS-7", { projectId: "p1" }, "lacks the issue's team"],
  ["OPS-7", { cycleId: "y1" }, "Could not find referenced Cycle"],
])("updating %s with %j is refused", async (id, input, words) => {
  await expect(update(id, input)).rejects.toMatchObject({
    type: "InvalidInput",
    message: expect.stringContaining(words),
  });
  expect(effects()).toEqual([]);
});

test("the archive takes sub-issues along, and hides them from lists but not from a get", async () => {
  await update("ENG-2", { parentId: "ENG-1" });
  expect((await (await linear.archiveIssue("ENG-1")).entity).archivedAt).toBeInstanceOf(Date);
  await linear.archiveIssue("ENG-1");
  expect(await fieldOf(linear.issues(), "identifier")).toEqual(["OPS-7"]);
  expect(await fieldOf(linear.issues({ includeArchived: true }), "identifier")).toHaveLength(3);
  expect((await linear.team("t1")).issueCount).toBe(0);
  expect((await update("ENG-2", { trashed: true })).trashed).toBe(true);
  await linear.unarchiveIssue("ENG-1");
  expect(await fieldOf(linear.issues(), "trashed")).toEqual([undefined, undefined, undefined]);
  expect(kinds().slice(1)).toEqual([
    "issue.archive",
    "issue.archive",
    "issue.delete",
    "issue.unarchive",
    "issue.unarchive",
  ]);
});

test("a delete goes to the trash, and a permanent one leaves nothing but a used number", async () => {
  await linear.deleteIssue("ENG-1");
  expect(await linear.issue("ENG-1")).toMatchObject({ trashed: true, archivedAt: expect.any(Date) });
  expect((await linear.deleteIssue("ENG-2", { permanentlyDelete: true })).success).toBe(true);
  await expect(linear.issue("ENG-2")).rejects.toThrow("Entity not found");
  expect(effects()).toMatchObject([{ permanent: false }, { identifier: "ENG-2", permanent: true }]);
  expect((await create({})).identifier).toBe("ENG-3");
});

test("a batch has the effects of single writes, and lands whole or not at all", async () => {
  const { issues } = await linear.createIssueBatch({
    issues: [
      { id: ID, teamId: "t1", title: "a" },
      { teamId: "t1", title: "b", parentId: ID },
    ],
  });
  expect(issues).toMatchObject([{ identifier: "ENG-3" }, { identifier: "ENG-4", parentId: ID }]);
  const ids = issues.map(({ id }) => id);
  expect((await linear.updateIssueBatch(ids, { priority: 2 })).issues).toMatchObject([
    { priority: 2 },
    { priority: 2 },
  ]);

  await expect(
    linear.createIssueBatch({ issues: [{ teamId: "t1", title: "c" }, { teamId: "t1" }] }),
  ).rejects.toThrow("title");
  await expect(
    linear.createIssueBatch({ issues: Array(51).fill({ teamId: "t1", title: "c" }) }),
  ).rejects.toThrow("50");
  await expect(linear.updateIssueBatch(ids, { parentId: "ENG-4", priority: 3 })).rejects.toThrow("ancestor");
  await expect(linear.updateIssueBatch(["ENG-3"], { priority: 3 })).rejects.toThrow("UUID");
  expect(kinds()).toEqual(["issue.create", "issue.create", "issue.update", "issue.update"]);
});

test("a search finds by words, in comments if asked", async () => {
  expect(await linear.searchIssues("save crash")).toMatchObject({
    totalCount: 1,
    nodes: [{ identifier: "ENG-1" }],
  });
  expect(await fieldOf(linear.searchIssues("twice"), "identifier")).toEqual([]);
  expect(await fieldOf(linear.searchIssues("twice", { includeComments: true }), "identifier")).toEqual([
    "ENG-1",
  ]);
  expect(await fieldOf(linear.issueSearch({ query: "ops-7" }), "title")).toEqual(["Rotate keys"]);
  expect(new Set(world.calls.map(({ op }) => op))).toEqual(new Set(["linear.issue.list"]));
});

test("an earlier mutation stays when a later one fails", async () => {
  const { status, body } = await graphql(`mutation {
    a: issueCreate(input: {teamId: "t1", title: "kept"}) { success }
    b: issueUpdate(id: "ENG-99", input: {title: "x"}) { success }
  }`);
  expect([status, body.data, body.errors[0].path]).toEqual([200, null, ["b"]]);
  expect(effects()).toMatchObject([{ title: "kept" }]);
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
