import { defineService } from "../contract/service.ts";
import { addresses, answer, ownsPath, refuse } from "./addresses.ts";
import { createCanvas, readCanvas, saveDraft } from "./drafts.ts";
import { eventsFor } from "./events/index.ts";
import { plant } from "./planting.ts";
import { remedies } from "./remedies.ts";
import { sendScheduled } from "./scheduling.ts";
import { channelIdFor, slackSeed } from "./seed.ts";
import { state } from "./state.ts";
import { lapse } from "./stream-end.ts";
import { TEAM } from "./tables.ts";
import { APP_TOKEN, BOT_TOKEN, SIGNING_SECRET, TOKEN_KINDS, USER_TOKEN } from "./tokens.ts";
import { VENDOR_CALLS } from "./tools/vendor-calls.ts";
import { play, turnFields } from "./turn.ts";

export const slack = defineService({
  name: "slack",
  seed: slackSeed,
  basePath: "/api",
  turnFields,
  remedies,
  traceReader: async () => (await import("./traces/reader.ts")).reader,
  credentials: {
    SLACK_BOT_TOKEN: BOT_TOKEN,
    SLACK_USER_TOKEN: USER_TOKEN,
    SLACK_APP_TOKEN: APP_TOKEN,
    SLACK_SIGNING_SECRET: SIGNING_SECRET,
    SLACK_TEAM_ID: TEAM.id,
  },
  liveTokens: [
    { shape: /\b(xox[a-z]\.)?xoxp-[\w-]{10,}/g, dummy: USER_TOKEN },
    { shape: /\bxox(?!p-)[a-z](\.xox[a-z])?-[\w-]{10,}/g, dummy: BOT_TOKEN },
    { shape: /\bxapp-[\w-]{10,}/g, dummy: APP_TOKEN },
    { shape: /hooks\.slack\.com\/services\/\w+\/\w+\/\w+/g, dummy: "hooks.slack.com/services/T0/B0/dummy" },
  ],
  open: (seed) => ({
    hosts: ["slack.com", "*.slack.com"],
    operations: [
      ...new Set(addresses.map(({ operation }) => operation)),
      saveDraft,
      createCanvas,
      readCanvas,
    ],
    tools: async () => (await import("./tools/index.ts")).tools,
    toolServer: {
      host: "mcp.slack.com",
      tokenKinds: [TOKEN_KINDS[USER_TOKEN]],
      calls: VENDOR_CALLS,
      paths: new Map([["/mcp", async () => (await import("./tools/vendor.ts")).tools]]),
    },
    tokens: TOKEN_KINDS,
    events: eventsFor(seed),
    jobs: [sendScheduled, lapse],
    addresses: () => addresses,
    state,
    plant: (tx) => plant(tx, seed),
    answer,
    refuse,
    ownsPath: (_method, path) => ownsPath(path),
    resolve(field, value) {
      if (["channel", "channels", "channel_id"].includes(field)) return channelIdFor(seed, value);
      return field === "channel_name" ? value.replace(/^#/, "") : value;
    },
    play: (tx, turn, deliveryId) => play(tx, seed, turn, deliveryId),
  }),
});
