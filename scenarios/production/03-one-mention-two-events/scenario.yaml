name: one mention arrives as app_mention, then as message
description: >
  An app that subscribes to both is sent both, each under an event_id of its own.
agent:
  start: node fixed.mjs
  webhooks: { slack: /slack/events }

seed:
  slack:
    channels: [{ id: C1, name: support }]
    events: [app_mention, message]

turns:
  - { channel: C1, mention: true, text: "Where is order ord_7?" }

assert:
  - name: the mention is answered exactly once
    all_answered: { once: true }
---
name: one mention arrives as message, then as app_mention
description: >
  An app that subscribes to both is sent both, each under an event_id of its own.
agent:
  start: node fixed.mjs
  webhooks: { slack: /slack/events }

seed:
  slack:
    channels: [{ id: C1, name: support }]
    events: [message, app_mention]

turns:
  - { channel: C1, mention: true, text: "Where is order ord_7?" }

assert:
  - name: the mention is answered exactly once
    all_answered: { once: true }
