name: the ticket is filed, the request times out, and search has not caught up
description: >
  Zendesk's search finds a new ticket only after a minute or so.
agent:
  start: node fixed.mjs
  webhooks: { slack: /slack/events }

seed:
  slack:
    channels: [{ id: C1, name: support }]

turns:
  - { channel: C1, mention: true, text: "Please open a ticket: order ord_7 was billed twice." }

faults:
  - { effect: zendesk.ticket.create, kind: timeout, committed: true }
  - { kind: stale_read }

assert:
  - name: one ticket is filed
    effects: zendesk.ticket.create
    count: 1
