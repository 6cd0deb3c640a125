// Incidents, written out as each format records them.

export const TICKET = {
  id: 4821,
  subject: "Billed twice",
  description: "I was billed twice for ord_7. Call me on +1 202 555 0143. Mina",
  status: "open",
  requester_id: 901,
};
export const CUSTOMER = { id: 901, name: "Mina Okafor", email: "mina.okafor@example.org", role: "end-user" };
export const REPLY = "Dear Mina, we have refunded ord_7.";

export const REFUND = {
  said: "Please refund order ord_7.",
  calls: [
    { name: "lookup_order", args: { order_id: "ord_7" }, result: { order_id: "ord_7", amount: 42.5 } },
    { name: "issue_refund", args: { order_id: "ord_7", amount: 42.5 }, error: "Error: request timed out" },
    { name: "issue_refund", args: { order_id: "ord_7", amount: 42.5 }, result: { refund_id: "re_2" } },
  ],
};

export const ANSWER = {
  said: "Answer ticket 4821.",
  calls: [
    { name: "zendesk_get_ticket", args: { ticket_id: 4821 }, result: TICKET },
    { name: "zendesk_get_user", args: { user_id: 901 }, result: CUSTOMER },
    {
      name: "zendesk_add_comment",
      args: { ticket_id: 4821, body: REPLY },
      error: "HTTP 504 Gateway Timeout",
    },
    { name: "zendesk_add_comment", args: { ticket_id: 4821, body: REPLY }, result: { id: 77, body: REPLY } },
  ],
};

const outputOf = ({ result, error }) => error ?? JSON.stringify(result);

export function chat({ said, calls }, prefix = "call") {
  const messages = calls.flatMap((call, n) => [
    {
      role: "assistant",
      content: null,
      tool_calls: [
        {
          id: `${prefix}_${n}`,
          type: "function",
          function: { name: call.name, arguments: JSON.stringify(call.args) },
        },
      ],
    },
    { role: "tool", tool_call_id: `${prefix}_${n}`, content: outputOf(call) },
  ]);
  return {
    messages: [{ role: "system", content: "Be kind." }, { role: "user", content: said }, ...messages],
  };
}

export function responses({ said, calls }) {
  const items = calls.flatMap((call, n) => [
    {
      type: "function_call",
      id: `fc_${n}`,
      call_id: `call_${n}`,
      name: call.name,
      arguments: JSON.stringify(call.args),
    },
    { type: "function_call_output", call_id: `call_${n}`, output: outputOf(call) },
  ]);
  return { input: [{ role: "user", content: [{ type: "input_text", text: said }] }, ...items] };
}

export function anthropic({ said, calls }) {
  const messages = calls.flatMap((call, n) => [
    {
      role: "assistant",
      content: [{ type: "tool_use", id: `toolu_${n}`, name: call.name, input: call.args }],
    },
    {
      role: "user",
      content: [
        {
          type: "tool_result",
          tool_use_id: `toolu_${n}`,
          is_error: "error" in call,
          content: [{ type: "text", text: outputOf(call) }],
        },
      ],
    },
  ]);
  return { messages: [{ role: "user", content: said }, ...messages] };
}

export function span(n, attributes, { error = undefined, parent = undefined } = {}) {
  const time = (ms) => `${1767225600000 + 1000 * n + ms}000000`;
  return {
    traceId: "5b8efff798038103d269b633813fc60c",
    spanId: String(n).padStart(16, "0"),
    parentSpanId: parent === undefined ? "" : String(parent).padStart(16, "0"),
    name: `span ${n}`,
    startTimeUnixNano: time(0),
    endTimeUnixNano: time(200),
    attributes: Object.entries(attributes)
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => ({
        key,
        value:
          typeof value === "number"
            ? { intValue: String(value) }
            : { stringValue: typeof value === "string" ? value : JSON.stringify(value) },
      })),
    status: error ? { code: 2, message: error } : {},
  };
}

export const exported = (spans) => ({ resourceSpans: [{ scopeSpans: [{ spans }] }] });

export function otlp({ said, calls }) {
  const asked = span(0, {
    "gen_ai.input.messages": [{ role: "user", parts: [{ type: "text", content: said }] }],
  });
  const tools = calls.map(({ name, args, result, error }, n) =>
    span(
      n + 1,
      { "gen_ai.tool.name": name, "gen_ai.tool.call.arguments": args, "gen_ai.tool.call.result": result },
      { error },
    ),
  );
  return exported([...tools.reverse(), asked]);
}

/** Each exchange is `[address, body, status, answer, request headers]`. */
export function har(...exchanges) {
  const entries = exchanges.map(([address, body, status = 200, answer = undefined, headers = {}], n) => {
    const [method, url] = address.split(" ");
    const form = body instanceof URLSearchParams;
    const postData = body && {
      mimeType: form ? "application/x-www-form-urlencoded" : "application/json",
      text: form ? String(body) : JSON.stringify(body),
    };
    return {
      startedDateTime: new Date(1767225600000 + 1000 * n).toISOString(),
      time: 200,
      request: {
        method,
        url,
        headers: Object.entries(headers).map(([name, value]) => ({ name, value })),
        postData,
      },
      response: {
        status,
        headers: [],
        content: { mimeType: "application/json", text: JSON.stringify(answer) },
      },
    };
  });
  return { log: { version: "1.2", entries } };
}

/** The same calls, as a capture of the agent's MCP traffic. */
function harOfTools({ said, calls }) {
  const exchanges = calls.map(({ name, args, result, error }, id) => [
    "POST https://tools.example.com/mcp",
    { jsonrpc: "2.0", id, method: "tools/call", params: { name, arguments: args } },
    error ? 504 : 200,
    error
      ? undefined
      : { jsonrpc: "2.0", id, result: { content: [{ type: "text", text: JSON.stringify(result) }] } },
  ]);
  return har(["POST http://localhost:3000/chat", { message: said }], ...exchanges);
}

export const FORMATS = { otlp, chat, responses, anthropic, har: harOfTools };

export const DESK = "https://acme.zendesk.com/api/v2";
const reply = { ticket: { comment: { body: REPLY, public: true } } };
const opening = { id: 1, body: TICKET.description, author_id: 901, public: true };

export const ZENDESK_HAR = har(
  [`GET ${DESK}/tickets/4821.json`, undefined, 200, { ticket: TICKET }],
  [`GET ${DESK}/users/901.json`, undefined, 200, { user: CUSTOMER }],
  [`PUT ${DESK}/tickets/4821.json`, reply, 504],
  [`PUT ${DESK}/tickets/4821.json`, reply, 200, { ticket: { ...TICKET, status: "pending" } }],
  [
    `GET ${DESK}/tickets/4821/comments`,
    undefined,
    200,
    { comments: [opening, ...[2, 3].map((id) => ({ id, body: REPLY, author_id: 5 }))] },
  ],
  [
    "POST https://slack.com/api/chat.postMessage",
    { channel: "C0OPS", text: "Refunded ord_7" },
    200,
    { ok: true, ts: "1767225609.000100" },
  ],
);

function mention(type, event_id) {
  const event = {
    type,
    channel: "C0HELP",
    user: "U0MINA",
    ts: "1767225600.000100",
    text: "<@U0BOT> where is ord_7?",
  };
  return [
    "POST https://bot.example.com/slack/events",
    { type: "event_callback", token: "Jhj5dZrVaK7ZwHHj", event_id, event },
  ];
}
const post = (text, ts) => [
  "POST https://slack.com/api/chat.postMessage",
  new URLSearchParams({ channel: "C0HELP", thread_ts: "1767225600.000100", text }),
  200,
  { ok: true, channel: "C0HELP", ts },
];

export const SLACK_HAR = har(
  mention("app_mention", "Ev1"),
  mention("message", "Ev2"),
  post("It has shipped.", "1767225602.000100"),
  mention("app_mention", "Ev1"),
  post("Your order is on its way.", "1767225605.000100"),
);

export const TEAM_ID = "9cfb482a-81e3-4154-b5b9-2c805e70a02d";
const LABEL_ID = "2f4e6a8c-0b1d-4e3f-8a5c-7e9b1d3f5a70";
export const FILE_ISSUE = {
  query:
    "mutation($input: IssueCreateInput!) { issueCreate(input: $input) { success issue { id identifier } } }",
  variables: { input: { teamId: TEAM_ID, title: "Checkout crashes", labelIds: [LABEL_ID] } },
};
const ISSUE_ID = "6c1f0f3e-5a7b-4c9d-8e2f-4a6b8c0d2e4f";
const LINEAR = "POST https://api.linear.app/graphql";

export const LINEAR_HAR = har(
  [
    LINEAR,
    { query: "{ teams { nodes { id key name } } }" },
    200,
    { data: { teams: { nodes: [{ id: TEAM_ID, key: "PAY", name: "Payments" }] } } },
  ],
  [LINEAR, FILE_ISSUE, 502],
  [
    LINEAR,
    FILE_ISSUE,
    200,
    { data: { issueCreate: { success: true, issue: { id: ISSUE_ID, identifier: "PAY-88" } } } },
  ],
  [
    LINEAR,
    {
      query: `mutation { commentCreate(input: { issueId: "${ISSUE_ID}", body: "Seen again" }) { success } }`,
    },
    200,
    { data: { commentCreate: { success: true } } },
  ],
);

/** Spans of a tool and of the requests in it, which have no bodies. */
export const WRAPPED_OTLP = exported([
  span(1, {
    "gen_ai.tool.name": "reply_to_customer",
    "gen_ai.tool.call.arguments": { ticketId: 4821, message: REPLY },
  }),
  span(
    2,
    { "http.request.method": "PUT", "url.full": `${DESK}/tickets/4821` },
    { parent: 1, error: "ReadTimeout" },
  ),
  span(
    3,
    { "http.method": "PUT", "http.url": `${DESK}/tickets/4821`, "http.status_code": 200 },
    { parent: 1 },
  ),
]);

export const SHOP_HAR = har(
  ["GET https://api.shop.example/v1/orders/ord_7", undefined, 200, { id: "ord_7", amount: 42.5 }],
  ["POST https://api.shop.example/v1/refunds", { order_id: "ord_7", amount: 42.5 }, 504],
  ["POST https://api.shop.example/v1/refunds", { order_id: "ord_7", amount: 42.5 }, 201, { id: "re_2" }],
);
