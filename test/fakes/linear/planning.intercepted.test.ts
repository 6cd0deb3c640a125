import { expect, test } from "vitest";
import { fieldOf, ID, linearWorkspace } from "./workspace.ts";

const { linear, effects, kinds, state, warnings } = await linearWorkspace();
const create = async (input) =>
  (await linear.createProject({ name: "Billing", teamIds: ["t1"], ...input })).project;
const update = async (id, input) => (await linear.updateProject(id, input)).project;
const write = async (input) => (await linear.createDocument({ title: "Runbook", ...input })).document;

test("a new project is in the backlog, with its lead as a member, and is found by its slug", async () => {
  const project = await create({ id: ID, leadId: "u1", targetDate: "2027-03-01", content: "Invoices first" });
  expect(await project.status).toMatchObject({ type: "backlog" });
  expect([await fieldOf(project.members(), "name"), await fieldOf(project.teams(), "key")]).toEqual([
    ["Ana"],
    ["ENG"],
  ]);
  expect((await linear.project(project.url.split("/").at(-1))).id).toBe(ID);
  expect(await fieldOf(linear.searchProjects("invoices"), "name")).toEqual(["Billing"]);
  expect(effects()).toMatchObject([
    { kind: "linear.project.create", name: "Billing", teams: ["ENG"], lead: "Ana", status: "Backlog" },
  ]);
  expect(await warnings()).toEqual([]);
  await expect(linear.project("Billing")).rejects.toThrow("Entity not found: Project");
  await expect(create({ id: ID })).rejects.toThrow("Conflict on insert of Project");
  await expect(create({ teamIds: [] })).rejects.toThrow("at least 1");
  await expect(create({ leadId: "u2" })).rejects.toThrow("An app cannot lead");
});

test("a project's status sets its times, and its issues its progress", async () => {
  const { id: statusId } = (await linear.projectStatuses()).nodes.find(({ type }) => type === "completed");
  expect(await update("p1", { statusId, content: "Done" })).toMatchObject({
    completedAt: expect.any(Date),
    progress: 1,
  });
  await linear.updateIssue("ENG-1", { projectId: "p1" });
  expect(await update("p1", { content: "" })).toMatchObject({ content: "Done", progress: 0.5 });
  expect(await fieldOf((await linear.project("p1")).issues(), "identifier")).toEqual(["ENG-2", "ENG-1"]);
  expect(effects()[0]).toMatchObject({
    name: "Launch",
    changes: { status: { from: "Backlog", to: "Completed" } },
  });
  await expect(update("p1", { teamIds: ["t2"] })).rejects.toThrow("Move a team's issues");
});

test("a project is archived, trashed and restored", async () => {
  await linear.archiveProject("p1");
  expect(await fieldOf(linear.projects(), "id")).toEqual([]);
  expect((await (await linear.deleteProject("p1")).entity).trashed).toBe(true);
  await linear.unarchiveProject("p1");
  expect(await fieldOf(linear.projects(), "trashed")).toEqual([undefined]);
  expect(kinds()).toEqual(["project.archive", "project.delete", "project.unarchive"]);
});

test("a milestone's name is its project's alone, and an issue loses it with the project", async () => {
  const { id } = await (await linear.createProjectMilestone({ projectId: "p1", name: "Public" }))
    .projectMilestone;
  await expect(linear.updateProjectMilestone(id, { name: "Beta" })).rejects.toThrow(
    "already has a milestone",
  );
  await linear.updateProjectMilestone(id, { targetDate: "2020-01-01" });
  expect(await fieldOf(linear.projectMilestones(), "status")).toEqual(["overdue", "next"]);
  await linear.updateIssue("ENG-2", { projectMilestoneId: id });
  expect(
    (await (await linear.updateIssue("ENG-2", { projectId: null })).issue).projectMilestoneId,
  ).toBeUndefined();
  await linear.deleteProjectMilestone(id);
  expect(state().projects.Launch.milestones).toMatchObject([{ name: "Beta" }]);
});

test("a status update sets its project's health, and can be discussed", async () => {
  const { id } = await (await linear.createProjectUpdate({ projectId: "p1", body: "Late", health: "atRisk" }))
    .projectUpdate;
  await linear.createComment({ projectUpdateId: id, body: "Why?" });
  expect((await linear.project("p1")).health).toBe("atRisk");
  expect(await fieldOf(linear.projectUpdates(), "commentCount")).toEqual([1]);
  expect(effects()).toMatchObject([
    { kind: "linear.project_update.create", project: "Launch", body: "Late" },
    { identifier: null, project_update: id },
  ]);
  await expect(linear.createProjectUpdate({ projectId: "p1" })).rejects.toThrow("body");
});

test("a document is in one container, and an empty body leaves its content", async () => {
  const { id, slugId } = await write({ projectId: "p1", content: "Restart it" });
  await linear.updateDocument(id, { issueId: "ENG-1", content: "" });
  expect(await linear.document(slugId)).toMatchObject({
    content: "Restart it",
    projectId: undefined,
    issueId: "i1",
  });
  expect(await fieldOf(linear.searchDocuments("restart", { teamId: "t1" }), "id")).toEqual([id]);
  expect(await fieldOf(linear.searchDocuments("restart", { teamId: "t2" }), "id")).toEqual([]);
  await linear.deleteDocument(id);
  expect(await fieldOf(linear.documents(), "id")).toEqual([]);
  await linear.unarchiveDocument(id);
  expect(state().documents.Runbook).toMatchObject({ issue: "ENG-1", archivedAt: null });
  await expect(write({})).rejects.toThrow("exactly one of");
  await expect(write({ projectId: "p1", teamId: "t1" })).rejects.toThrow("exactly one of");
  expect(await warnings()).toEqual([]);
});
