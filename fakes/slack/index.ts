import type { Fields } from "../../world/entry.ts";
import { unsupported } from "../../world/failure.ts";
import type { Request } from "../http.ts";
import { keyedBy } from "../seeding.ts";
import { defineService, type Operation } from "../service.ts";
import { channelOperations, showChannel } from "./channels.ts";
import { chatOperations } from "./chat.ts";
import { historyOperations } from "./history.ts";
import { showMessage } from "./messages.ts";
import { channelIdFor, plant, slackSeed } from "./seed.ts";
import { channels, messages, users } from "./tables.ts";
import { play, turnFields } from "./turn.ts";
import { showUser, userOperations } from "./users.ts";
import { argumentsOf, refuse, reply } from "./wire.ts";

const operations: Operation<unknown, Fields>[] = [
  ...chatOperations,
  ...historyOperations,
  ...channelOperations,
  ...userOperations,
];
const methods = new Map(operations.map((operation) => [operation.id.replace("slack.", ""), operation]));

const BOT_TOKEN = "xoxb-faultgate-dummy";
const APP_TOKEN = "xapp-faultgate-dummy";
const METHOD_PATH = /^\/api\/([a-z]+(?:\.\w+)+)$/i;

function describeUnknown({ method, host = "", path }: Request): string {
  // The rest of a webhook's path is its secret.
  return `the Slack address ${method} ${host}${path.replace(/^(\/(services|actions|commands|triggers|workflows))\/.*/, "$1/…")}`;
}

export const slack = defineService({
  name: "slack",
  seed: slackSeed,
  basePath: "/api",
  turnFields,
  credentials: {
    SLACK_BOT_TOKEN: BOT_TOKEN,
    SLACK_APP_TOKEN: APP_TOKEN,
    SLACK_SIGNING_SECRET: "faultgate-dummy-slack-signing-secret",
  },
  liveTokens: [
    { shape: /\bxox[a-z](\.xox[a-z])?-[\w-]{10,}/g, dummy: BOT_TOKEN },
    { shape: /\bxapp-[\w-]{10,}/g, dummy: APP_TOKEN },
    { shape: /hooks\.slack\.com\/services\/\w+\/\w+\/\w+/g, dummy: "hooks.slack.com/services/T0/B0/dummy" },
  ],
  open: (seed) => ({
    hosts: ["slack.com", "*.slack.com"],
    operations,
    state: {
      channels: (tables) =>
        keyedBy(
          [...tables.scan(channels, "position")].map((channel) => ({
            ...showChannel(tables, channel),
            id: channel.id,
            messages: [...tables.scan(messages, "all", { prefix: [channel.id] })].map((one) =>
              showMessage(tables, one),
            ),
          })),
          (channel) => channel.id,
        ),
      users: (tables) => keyedBy([...tables.scan(users, "id")].map(showUser), (user) => String(user.id)),
    },
    plant: (tx) => plant(tx, seed),
    answer(request, door) {
      const method = METHOD_PATH.exec(request.path)?.[1];
      const operation = methods.get(method ?? "");
      if (!method || !operation)
        throw unsupported(method ? `the Slack method ${method}` : describeUnknown(request));
      return reply(request, { ok: true, ...door.call(operation, argumentsOf(request, method, door)) });
    },
    refuse,
    ownsPath: (_method, path) => METHOD_PATH.test(path),
    resolve(field, value) {
      if (field === "channel" || field === "channels") return channelIdFor(seed, value);
      return field === "channel_name" ? value.replace(/^#/, "") : value;
    },
    play: (tx, turn, deliveryId) => play(tx, seed, turn, deliveryId),
  }),
});
