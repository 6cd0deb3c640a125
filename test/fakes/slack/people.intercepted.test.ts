// Users, user groups and the workspace.
import { expect, test } from "vitest";
import { AS_USER, slackWorkspace } from "./workspace.ts";

const { slack, effects, reseed, state, refusal, testRefusals } = await slackWorkspace();
const { users, usergroups } = slack;

test("an app learns who and where it is", async () => {
  await reseed({ emoji: { shipit: "https://example.com/shipit.png" } });
  const me = await slack.auth.test();
  expect((await slack.bots.info({ bot: me.bot_id })).bot).toMatchObject({ user_id: "UBOT", deleted: false });
  expect((await slack.team.info()).team).toMatchObject({ id: me.team_id, domain: "example" });
  expect((await slack.emoji.list()).emoji).toEqual({ shipit: "https://example.com/shipit.png" });
  expect((await slack.api.test({ foo: "bar" })).args).toEqual({ foo: "bar" });
  const person = await slack.auth.test(AS_USER);
  expect([person.user_id, person.bot_id]).toEqual(["U1", undefined]);
});

test("users are listed with Slackbot, and found by email in any case", async () => {
  expect((await users.list({})).members.map(({ id, is_bot }) => [id, is_bot])).toEqual([
    ["USLACKBOT", false],
    ["U1", false],
    ["U2", false],
    ["UBOT", true],
  ]);
  expect((await users.lookupByEmail({ email: "Mina@example.com" })).user.id).toBe("U1");
});

test("an email is shown only with its scope", async () => {
  await reseed({ scopes: ["users:read"] });
  expect((await users.info({ user: "U1" })).user.profile).not.toHaveProperty("email");
});

test("a user token sets its owner's profile", async () => {
  await users.profile.set({ ...AS_USER, profile: { status_text: "Away", first_name: "Min" } });
  await users.profile.set({ ...AS_USER, name: "title", value: "Lead" });
  expect((await users.profile.get({ user: "U1" })).profile).toMatchObject({
    status_text: "Away",
    real_name: "Min Okafor",
    title: "Lead",
  });
  expect(effects()[1].changes).toEqual({ title: { from: "", to: "Lead" } });
});

test("presence is set and read", async () => {
  await users.setPresence({ presence: "away" });
  expect([
    (await users.getPresence({})).presence,
    (await users.getPresence({ user: "U1" })).presence,
  ]).toEqual(["away", "active"]);
});

test("a user group is created, filled, renamed, disabled and enabled", async () => {
  await reseed({ usergroups: [{ id: "S1", name: "Admins", handle: "admins", users: ["mina"] }] });
  expect(await refusal(usergroups.create({ name: "admins" }))).toBe("name_already_exists");
  const usergroup = (await usergroups.create({ name: "On call", handle: "oncall" })).usergroup.id;
  expect(await refusal(usergroups.update({ usergroup, handle: "admins" }))).toBe("handle_already_exists");
  expect(await refusal(usergroups.users.update({ usergroup, users: "U9" }))).toBe("invalid_users");
  await usergroups.users.update({ usergroup, users: "U1,U2" });
  await usergroups.update({ usergroup, name: "Pager" });
  await usergroups.disable({ usergroup: "S1" });
  expect((await usergroups.list({ include_users: true })).usergroups).toMatchObject([
    { name: "Pager", handle: "oncall", users: ["U1", "U2"] },
  ]);
  await usergroups.enable({ usergroup: "S1" });
  expect((await usergroups.users.list({ usergroup: "S1" })).users).toEqual(["U1"]);
  expect(state().usergroups.S1.date_delete).toBe(0);
});

testRefusals([
  ["api.test", { error: "my_error" }, "my_error"],
  ["auth.test", { token: "xapp-dummy" }, "not_allowed_token_type"],
  ["bots.info", { bot: "B9" }, "bot_not_found"],
  ["team.info", { team: "T9" }, "team_not_found"],
  ["users.info", { user: "U9" }, "user_not_found"],
  ["users.list", { cursor: "x" }, "invalid_cursor"],
  ["users.lookupByEmail", { email: "nobody@example.com" }, "users_not_found"],
  ["users.profile.get", { user: "U9" }, "user_not_found"],
  ["users.profile.set", { name: "title", value: "a" }, "not_allowed_token_type"],
  ["users.profile.set", { profile: "not json", ...AS_USER }, "invalid_profile"],
  ["users.setPresence", { presence: "busy" }, "invalid_presence"],
  ["usergroups.users.list", { usergroup: "S9" }, "no_such_subteam"],
]);
