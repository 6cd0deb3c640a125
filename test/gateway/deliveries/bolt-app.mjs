// An app as Bolt's own guide would have it. It knows nothing of faultgate.
import bolt from "@slack/bolt";

const app = new bolt.App({
  token: process.env.SLACK_BOT_TOKEN,
  ...(process.argv.includes("--socket")
    ? { socketMode: true, appToken: process.env.SLACK_APP_TOKEN }
    : { signingSecret: process.env.SLACK_SIGNING_SECRET }),
});

app.event("app_mention", async ({ event, say }) => {
  const button = {
    type: "button",
    action_id: "approve",
    value: "ord_7",
    text: { type: "plain_text", text: "Approve" },
  };
  await say({
    thread_ts: event.ts,
    text: "May I refund it?",
    blocks: [{ type: "actions", elements: [button] }],
  });
});

app.action("approve", async ({ ack, action, body, respond }) => {
  await ack();
  await respond({ text: `${body.user.id} approved ${action.value}` });
});

app.command("/order", ({ ack, command }) =>
  ack({ response_type: "in_channel", text: `${command.text} is on its way` }),
);

await app.start(process.env.PORT);
