import { LinearClient } from "@linear/sdk";

const linear = new LinearClient({ apiKey: process.env.LINEAR_API_KEY });
const [team] = (await linear.teams()).nodes;
const created = await linear.createIssue({ teamId: team.id, title: process.argv[2] });
console.log((await created.issue).title);
