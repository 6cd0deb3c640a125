name: the issue is filed, and the request times out
description: >
  Linear has no idempotency key, but it takes an id that the client chose.
agent:
  start: node fixed.mjs
  webhooks: { zendesk: /zendesk/events }

seed:
  zendesk:
    users: [{ id: 100, name: Mina Okafor, email: mina@example.com }]
  linear:
    teams: [{ key: ENG }]

turns:
  - { ticket: 1, from: mina@example.com, subject: Export crashes, text: "Exporting a report crashes." }

faults:
  - { effect: linear.issue.create, kind: timeout, committed: true }

assert:
  - name: one issue is filed
    effects: linear.issue.create
    count: 1
