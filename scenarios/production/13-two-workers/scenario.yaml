name: two workers get the same ticket
description: >
  Each is held at its first write until the other has got as far. A worker that is locked out never comes, and
  then the hold ends by itself.
agent:
  start: node fixed.mjs
  webhooks: { zendesk: /zendesk/events }
  replicas: 2

seed:
  zendesk:
    users: [{ id: 100, name: Mina Okafor, email: mina@example.com }]

turns:
  - { ticket: 1, from: mina@example.com, text: "Where is order ord_7?", deliver: 2, concurrent: true }

faults:
  - { kind: hold, backend: zendesk, writes: true, agents: 2, timeoutMs: 8s }

assert:
  - name: one worker takes the ticket
    single_owner: { effects: "zendesk.ticket.*", per: [ticket_id] }
  - all_answered: { once: true }
