// What assertions see under `slack.`. Text is as it was sent, as it is in effects.
import type { Fields } from "../../world/journal/entry.ts";
import type { Tables } from "../../world/state/table.ts";
import type { Fake } from "../contract/fake.ts";
import { keyedBy } from "../shared/seeding.ts";
import { textOfFile } from "../shared/text.ts";
import { listedMembers } from "./access.ts";
import { bookmarksIn, showBookmark } from "./bookmarks.ts";
import { showChannel } from "./channels.ts";
import { canvases, drafts } from "./drafts.ts";
import { bytesOf, files, showFile } from "./file-rows.ts";
import { showUser } from "./people.ts";
import { scheduled, showScheduled } from "./scheduling.ts";
import { showAsSent } from "./show-message.ts";
import { assistantThreads, botId, type Channel, channels, messages, usergroups, users } from "./tables.ts";
import { showUsergroup } from "./usergroups.ts";
import { showView, views } from "./view-rows.ts";

function channelState(tables: Tables, channel: Channel, everyone: string[]): Fields {
  const { id, absent } = channel;
  const here = { prefix: [id] };
  const all = [...tables.scan(messages, "all", here)];
  return {
    ...showChannel(tables, channel, botId(tables)),
    members:
      listedMembers(tables, channel) ?? (absent ? everyone.filter((one) => !absent.includes(one)) : everyone),
    messages: all
      .filter((one) => !one.hidden && one.origin !== "slack")
      .map((one) => showAsSent(tables, one)),
    ephemeral: all.filter((one) => one.hidden === "ephemeral").map((one) => showAsSent(tables, one)),
    scheduled: [...tables.scan(scheduled, "time", here)].map(showScheduled),
    drafts: [...tables.scan(drafts, "channel", here)],
    bookmarks: bookmarksIn(tables, id).map(showBookmark),
    assistant_threads: [...tables.scan(assistantThreads, "channel", here)],
  };
}

function byId(rows: Fields[]): Fields {
  return keyedBy(rows, ({ id }) => String(id));
}

export const state: Fake["state"] = {
  channels(tables) {
    const everyone = [...tables.scan(users, "id")].map(({ id }) => id);
    return byId(
      [...tables.scan(channels, "position")].map((channel) => channelState(tables, channel, everyone)),
    );
  },
  users: (tables) => byId([...tables.scan(users, "id")].map((user) => showUser(user))),
  usergroups: (tables) => byId([...tables.scan(usergroups, "name")].map((group) => showUsergroup(group))),
  files: (tables) =>
    [...tables.scan(files, "complete")].map((file) => ({
      ...showFile(tables, file),
      content: textOfFile(bytesOf(tables, file.id)) ?? null,
    })),
  canvases: (tables) => [...tables.scan(canvases, "title")],
  views: (tables) => [...tables.scan(views, "user")].map((view) => ({ ...showView(view), user: view.user })),
};
