name: the agent dies after sending, before it records that it sent
description: >
  The message lands, the agent is killed before it hears so, and it is started again.
agent:
  start: node fixed.mjs
  webhooks: { slack: /slack/events }

seed:
  slack:
    channels: [{ id: C1, name: support }]

turns:
  - { channel: C1, mention: true, text: "Where is order ord_7?" }

faults:
  - { effect: slack.message.post, kind: crash, committed: true }

assert:
  - name: the mention is answered exactly once
    all_answered: { once: true }
