name: its own Slack reply comes back as an event
description: >
  So does the edit that the reply makes to the first message of its thread.
agent:
  start: node fixed.mjs
  webhooks: { slack: /slack/events }

max_effects: 20

seed:
  slack:
    channels: [{ id: C1, name: support }]

turns:
  - { channel: C1, mention: true, text: "Where is order ord_7?" }

assert:
  - name: it answers the person, and not itself
    all_answered: { once: true }
---
name: its own Zendesk reply fires the trigger again
description: >
  The trigger fires on every public comment. Give it the conditions and the body of your own.
agent:
  start: node fixed.mjs
  webhooks: { zendesk: /zendesk/events }

max_effects: 20

seed:
  zendesk:
    users: [{ id: 100, name: Mina Okafor, email: mina@example.com }]
    triggers:
      - conditions: { all: [{ field: comment_is_public, value: true }] }
        body: '{"ticket_id": "{{ticket.id}}"}'

turns:
  - { ticket: 1, from: mina@example.com, text: "Where is order ord_7?" }

assert:
  - name: it answers the person, and not itself
    all_answered: { once: true }
