import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { folder, ROOT } from "../../support/cli.ts";
import { stdioClient } from "../../support/mcp-server.ts";
import { SEED } from "./workspace.ts";

const SERVER = join(ROOT, "node_modules/@tacticlaunch/mcp-linear/dist/index.js");

test("@tacticlaunch/mcp-linear runs unmodified, and its everyday tools work", async () => {
  const cwd = folder({ "s.yaml": { auth: "strict", seed: { linear: SEED } } });
  const args = ["exec", "--scenario", "s.yaml", "--", process.execPath, SERVER];
  const { client, said } = await stdioClient(args, { cwd, env: { MCP_LINEAR_CONFIG_DIR: cwd } });
  onTestFinished(() => client.close());
  async function use(tool, input = {}) {
    const { isError, content } = await client.callTool({ name: `linear_${tool}`, arguments: input });
    expect(isError, `${tool}: ${content[0].text}`).toBeFalsy();
    return JSON.parse(content[0].text);
  }

  for (const [tool, input, words] of [
    ["getViewer", {}, "agent@example.com"],
    ["getOrganization", {}, "example"],
    ["getUsers", {}, "Ana"],
    ["getTeams", {}, "OPS"],
    ["getLabels", {}, "bug"],
    ["getWorkflowStates", { teamId: "t1" }, "In Progress"],
    ["getProjects", {}, "Launch"],
    ["getProjectIssues", { projectId: "p1" }, "Slow search"],
    ["getCycles", {}, "y2"],
    ["getActiveCycle", { teamId: "t1" }, "y1"],
    ["getMilestones", {}, "Beta"],
    ["getIssues", {}, "Rotate keys"],
    ["searchIssues", { query: "Crash", teamId: "t1", states: ["Todo"] }, "Crash on save"],
    ["createProject", { name: "Billing", teamIds: ["t1"] }, "Billing"],
    ["createProjectUpdate", { projectId: "p1", body: "On time" }, "On time"],
    ["createDocument", { projectId: "p1", title: "Runbook" }, "Runbook"],
    ["getDocuments", {}, "Runbook"],
  ])
    expect(JSON.stringify(await use(tool, input)), tool).toContain(words);

  const { id: issueId } = await use("createIssue", { teamId: "t1", title: "Wrong total" });
  await use("updateIssue", { id: issueId, title: "Wrong sum" });
  await use("assignIssue", { issueId, assigneeId: "u1" });
  await use("setIssuePriority", { issueId, priority: 2 });
  await use("addIssueLabel", { issueId, labelId: "l1" });
  await use("addIssueToProject", { issueId, projectId: "p1" });
  await use("addIssueToCycle", { issueId, cycleId: "y1" });
  await use("subscribeToIssue", { issueId });
  await use("createComment", { issueId, body: "On it" });
  await use("createIssueRelation", { issueId, relatedIssueId: "i1", type: "blocks" });
  await use("addAttachment", { issueId, title: "Log", url: "https://example.com/1" });
  expect(await use("getIssueById", { id: "ENG-3" })).toMatchObject({
    title: "Wrong sum",
    priority: 2,
    assignee: { name: "Ana" },
    project: { name: "Launch" },
    labels: [{ name: "bug" }],
    comments: [{ body: "On it" }],
  });
  expect(await use("getComments", { issueId })).toMatchObject([{ body: "On it" }]);
  expect((await use("getIssueHistory", { issueId })).history.length).toBeGreaterThan(4);
  await use("transferIssue", { issueId, teamId: "t2" });
  await use("archiveIssue", { issueId });
  expect(await use("getIssues")).toHaveLength(3);

  await client.close();
  expect(said.stderr).toMatch(/faultgate: \d+ calls, 15 effects/);
  expect(said.stderr).not.toMatch(/not modelled|does not support/);
});
