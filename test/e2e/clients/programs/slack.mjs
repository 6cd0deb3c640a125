const { WebClient } = await import(process.argv[3]);
const slack = new WebClient(process.env.SLACK_BOT_TOKEN);
const { channel } = await slack.chat.postMessage({ channel: "#support", text: process.argv[2] });
console.log((await slack.conversations.history({ channel })).messages[0].text);
