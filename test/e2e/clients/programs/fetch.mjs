const url = "https://acme.zendesk.com/api/v2/tickets/1";
const body = JSON.stringify({ ticket: { comment: { body: process.argv[2] } } });
await fetch(url, { method: "PUT", headers: { "content-type": "application/json" }, body });
console.log((await (await fetch(`${url}/comments`)).json()).comments.at(-1).body);
