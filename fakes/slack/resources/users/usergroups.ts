import { z } from "zod";
import { defineEffect } from "../../../../world/effect.ts";
import type { Fields } from "../../../../world/journal/entry.ts";
import { first, type Table } from "../../../../world/state/table.ts";
import type { Tx } from "../../../../world/transaction.ts";
import { changesBetween, changesSchema } from "../../../shared/changes.ts";
import { withoutUndefined } from "../../../shared/seeding.ts";
import { flag, type Parsed, stringList } from "../../wire/arguments.ts";
import { orRefuse, slackError } from "../../wire/errors.ts";
import { channelByName, visibleChannel } from "../channels/access.ts";
import { newId, secondsNow } from "../ids.ts";
import { recordName } from "../messages/text.ts";
import { defineMethod, type Method } from "../method.ts";
import { TEAM } from "../tables.ts";
import { userById } from "./store.ts";

const texts = { name: z.string(), handle: z.string(), description: z.string() };
const ids = z.array(z.string());
const EDITABLE_FIELDS = { ...texts, users: ids, channels: ids, disabled: z.boolean() };

interface Usergroup extends Omit<Parsed<typeof EDITABLE_FIELDS>, "disabled"> {
  id: string;
  created_by: string;
  date_create: number;
  date_update: number;
  date_delete: number;
}

export const usergroups: Table<Usergroup, "name" | "handle"> = {
  name: "slack.usergroups",
  key: (row) => row.id,
  indexes: { name: (row) => [row.name.toLowerCase()], handle: (row) => [row.handle] },
};

export function addUsergroup(
  tx: Tx,
  fields: Partial<Usergroup> & Pick<Usergroup, "name" | "created_by">,
): Usergroup {
  const dates = { date_create: secondsNow(tx), date_update: secondsNow(tx), date_delete: 0 };
  const blank = { handle: "", description: "", users: [], channels: [] };
  return tx.put(usergroups, { id: newId(tx, "S"), ...blank, ...dates, ...fields });
}

export function showUsergroup({ users, channels, ...group }: Usergroup, withUsers = true): Fields {
  return {
    ...group,
    team_id: TEAM.id,
    is_usergroup: true,
    is_external: false,
    prefs: { channels, groups: [] },
    user_count: users.length,
    ...(withUsers ? { users } : {}),
  };
}

function requireGroup(tx: Tx, id: string): Usergroup {
  return orRefuse(tx.get(usergroups, id), "no_such_subteam");
}

const settings = { ...z.object(texts).partial().shape, channels: stringList.optional(), include_count: flag };
type Settings = Parsed<typeof settings>;

function parseSettings(tx: Tx, input: Settings, me: string, groupId?: string): Partial<Usergroup> {
  const { name, handle, description, channels } = input;
  const isTaken = (index: "name" | "handle", value: string): boolean =>
    first(tx.scan(usergroups, index, { prefix: [value] }), ({ id }) => id !== groupId) !== undefined;
  if (name === "") throw slackError("missing_subteam_name");
  if (name && isTaken("name", name.toLowerCase())) throw slackError("name_already_exists");
  if (handle && (isTaken("handle", handle) || channelByName(tx, handle)))
    throw slackError("handle_already_exists");
  for (const id of channels ?? []) visibleChannel(tx, id, me);
  return withoutUndefined({ name, handle, description, channels });
}

const created = defineEffect({
  kind: "slack.usergroup.create",
  data: z.object({ usergroup: z.string(), ...texts }),
  generated: ["usergroup"],
});

const create = defineMethod("usergroups.create", {
  effects: [created],
  input: { ...settings, name: z.string() },
  run(tx, input, me) {
    const group = addUsergroup(tx, { ...parseSettings(tx, input, me), name: input.name, created_by: me });
    const { id, name, handle, description } = group;
    tx.emit(created, { usergroup: id, name, handle, description });
    return { usergroup: showUsergroup(group) };
  },
});

const updated = defineEffect({
  kind: "slack.usergroup.update",
  data: z.object({ usergroup: z.string(), changes: changesSchema(EDITABLE_FIELDS) }),
  exempt: ["changes.*.from"],
  revises: ({ usergroup, changes }) => ({ record: recordName("user group", usergroup), changes }),
});

function updateGroup(tx: Tx, before: Usergroup, fields: Partial<Usergroup>): Fields {
  const after = tx.put(usergroups, { ...before, ...fields, date_update: secondsNow(tx) });
  const compared = (group: Usergroup): Fields => ({ ...group, disabled: group.date_delete > 0 });
  const changes = changesBetween(compared(before), compared(after), Object.keys(EDITABLE_FIELDS));
  tx.emit(updated, { usergroup: after.id, changes });
  return { usergroup: showUsergroup(after) };
}

const update = defineMethod("usergroups.update", {
  effects: [updated],
  input: { usergroup: z.string(), ...settings },
  run: (tx, input, me) =>
    updateGroup(tx, requireGroup(tx, input.usergroup), parseSettings(tx, input, me, input.usergroup)),
});

const setUsers = defineMethod("usergroups.users.update", {
  effects: [updated],
  input: { usergroup: z.string(), users: stringList, include_count: flag },
  run(tx, { usergroup, users }) {
    const before = requireGroup(tx, usergroup);
    if (users.length === 0) throw slackError("no_users_provided");
    if (users.some((user) => !userById(tx, user))) throw slackError("invalid_users");
    return updateGroup(tx, before, { users: [...new Set(users)] });
  },
});

function defineToggle(name: string, disables: boolean): Method {
  return defineMethod(name, {
    effects: [updated],
    source: "SDK",
    unverified: ["Doing it a second time succeeds."],
    input: { usergroup: z.string(), include_count: flag },
    run: (tx, { usergroup }) =>
      updateGroup(tx, requireGroup(tx, usergroup), { date_delete: disables ? secondsNow(tx) : 0 }),
  });
}

const listGroups = defineMethod("usergroups.list", {
  unverified: ["user_count is there even without include_count."],
  input: { include_users: flag, include_disabled: flag, include_count: flag },
  run(tx, { include_users = false, include_disabled }) {
    const groups = [...tx.scan(usergroups, "name")].filter((group) => include_disabled || !group.date_delete);
    for (const { id } of groups) tx.noteRead(recordName("user group", id));
    return { usergroups: groups.map((group) => showUsergroup(group, include_users)) };
  },
});

const listUsers = defineMethod("usergroups.users.list", {
  input: { usergroup: z.string(), include_disabled: flag },
  run(tx, { usergroup }) {
    tx.noteRead(recordName("user group", usergroup));
    return { users: requireGroup(tx, usergroup).users };
  },
});

export const usergroupMethods = [
  listGroups,
  create,
  update,
  defineToggle("usergroups.disable", true),
  defineToggle("usergroups.enable", false),
  listUsers,
  setUsers,
];
