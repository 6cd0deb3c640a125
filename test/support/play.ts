import { join } from "node:path";
import { loadScenarios, runScenarios } from "../../index.ts";
import { folder } from "./cli.ts";
import { send } from "./send.ts";

export const SEED = {
  zendesk: {
    users: [{ id: 100, name: "Mina Okafor", email: "mina@example.com", phone: "+1 415 555 0134" }],
    tickets: [1, 2].map((id) => ({ id, subject: "Help", requester_id: 100, tags: ["vip"] })),
  },
  slack: {
    channels: [
      { id: "C1", name: "support" },
      { id: "C2", name: "billing" },
    ],
  },
  linear: { teams: [{ id: "t1", key: "ENG" }], issues: [{ title: "Crash" }] },
  generic: {
    hosts: ["api.shop.example"],
    collections: { orders: [{ id: "ord_7", amount: 42.5 }], refunds: [], approvals: [] },
  },
};

function actionsOn({ urls }) {
  const update = (id, ticket) => send("PUT", `${urls.zendesk}/api/v2/tickets/${id}`, { ticket });
  return {
    update,
    send: (method, service, path, body) => send(method, urls[service] + path, body),
    read: (id = 1) => send("GET", `${urls.zendesk}/api/v2/tickets/${id}`),
    reply: (body, id = 1) => update(id, { comment: { body, public: true } }),
    note: (body, id = 1) => update(id, { comment: { body, public: false } }),
    post: (text, more = {}) =>
      send("POST", `${urls.slack}/chat.postMessage`, { channel: "C1", text, ...more }),
    create: (collection, record, headers) => send("POST", `${urls.generic}/${collection}`, record, headers),
    graphql: (query) => send("POST", urls.linear, { query }),
  };
}

export function load(scenario, files = {}) {
  return loadScenarios(join(folder({ "s.yaml": scenario, ...files }), "s.yaml"), { config: false });
}

/** Makes a function agent that passes `act` shorthands for common calls. Only a string counts as its output. */
export function agentOf(act) {
  return async (turn, { env }) => {
    const output = await act(actionsOn(turn), turn, env.FAULTGATE_AGENT);
    return typeof output === "string" ? output : undefined;
  };
}

/** Runs one scenario on SEED with a function for its agent, and gives the run. */
export async function play(scenario, act, files = {}) {
  const suite = await runScenarios(load({ seed: SEED, ...scenario }, files), {
    agent: agentOf(act),
    out: folder(),
  });
  return suite.scenarios[0].runs[0];
}
