name: the work takes longer than Slack waits
description: >
  Slack sends an event again if it is not acknowledged in 3 s, and sometimes even if it is. Here the first
  answer takes 3.5 s to post, and the second mention comes twice.
agent:
  start: node fixed.mjs
  webhooks: { slack: /slack/events }

seed:
  slack:
    channels: [{ id: C1, name: support }]

turns:
  - { channel: C1, mention: true, text: "Where is order ord_7?" }
  - { channel: C1, mention: true, text: "And order ord_8?", deliver: 2 }

faults:
  - { effect: slack.message.post, kind: latency, delayMs: 3500 }

assert:
  - name: every event is acknowledged within 3 s
    acks_within: 3s
  - name: each mention is answered exactly once
    all_answered: { once: true }
