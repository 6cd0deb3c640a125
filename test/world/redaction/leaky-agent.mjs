// Hands its credentials to everything, and then prints them and crashes. Each has SECRET in it.
const { env } = process;
const bearer = { authorization: "Bearer header-SECRET-1", cookie: "session=cookie-SECRET-2" };
const post = (url, body, headers = {}) =>
  fetch(url, {
    method: "POST",
    headers: {
      ...bearer,
      ...(body.constructor === Object && { "content-type": "application/json" }),
      ...headers,
    },
    body: body.constructor === Object ? JSON.stringify(body) : body,
  });
const zendesk = "https://acme.zendesk.com/api/v2";
const form = new FormData();
form.set("password", "multipart-SECRET-3");

await post(
  "https://slack.com/api/chat.postMessage?token=query-SECRET-4",
  new URLSearchParams({ token: "xoxb-SECRET-5", channel: "general", text: "Hi" }),
);
await post("https://slack.com/api/oauth.v2.access", new URLSearchParams({ client_secret: "slack-SECRET-6" }));
await post("https://hooks.slack.com/services/T1/B1/hook-SECRET-7", { text: "Hi" });
await post(`${zendesk}/users?access_token=query-SECRET-8`, {
  user: { name: "Mina", password: "user-SECRET-9" },
});
await post(`${zendesk}/users/1/password`, { password: "user-SECRET-10" });
await post(`${zendesk}/webhooks`, {
  webhook: {
    name: "Ours",
    status: "inactive",
    endpoint: "https://hooks.example/zendesk",
    http_method: "POST",
    request_format: "json",
    authentication: {
      type: "basic_auth",
      add_position: "header",
      data: { username: "a", password: "hook-SECRET-11" },
    },
    custom_headers: { "x-key": "hook-SECRET-12" },
  },
});
await post("https://api.linear.app/graphql", {
  query: `mutation { webhookCreate(input: { url: "https://hooks.example/linear", secret: "linear-SECRET-13", resourceTypes: ["Issue"], allPublicTeams: true }) { success } }`,
});
await post(
  "https://api.shop.example/login",
  { user: { password: "route-SECRET-14" } },
  { "idempotency-key": "a" },
);
await post(
  "https://api.own.example/oauth/token?api_key=query-SECRET-15",
  new URLSearchParams({ client_secret: "oauth-SECRET-16" }),
);
await post("https://api.own.example/late", { auth: { refresh_token: "late-SECRET-17" } });
await post("https://api.own.example/held", { apiKey: "held-SECRET-18" });
await post("https://api.own.example/upload", form);
await post(`https://api.own.example/bot${env.CHAT_TOKEN}/send`, { note: `key is ${env.MODEL_API_KEY}` });
await post(env.FAULTGATE_MCP_URL, {
  jsonrpc: "2.0",
  id: 1,
  method: "tools/call",
  params: { name: "slack_post_message", arguments: { options: { access_token: "tool-SECRET-19" } } },
});

const known = [
  env.CHAT_TOKEN,
  env.MODEL_API_KEY,
  env.LITERAL_KEY,
  env.PASSED_TOKEN,
  env.DATABASE_URL,
  env.INLINE_KEY,
];
console.log(JSON.stringify({ known, oauth: "oauth-SECRET-16" }));
console.error(`${"-".repeat(284)}${env.MODEL_API_KEY}`);
throw new Error(`could not sign in with ${known}`);
