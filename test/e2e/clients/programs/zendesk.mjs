import nodeZendesk from "node-zendesk";

const { ZENDESK_SUBDOMAIN, ZENDESK_EMAIL, ZENDESK_API_TOKEN } = process.env;
const zendesk = nodeZendesk.createClient({
  subdomain: ZENDESK_SUBDOMAIN,
  username: ZENDESK_EMAIL,
  token: ZENDESK_API_TOKEN,
});
await zendesk.tickets.update(1, { ticket: { comment: { body: process.argv[2] } } });
console.log((await zendesk.tickets.getComments(1)).at(-1).body);
