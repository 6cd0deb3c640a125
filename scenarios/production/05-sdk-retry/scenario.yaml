name: the message is posted, and the connection is reset
description: >
  Slack's SDK sends a failed request again by itself, so the app's log shows one send and the thread two.
agent:
  start: node fixed.mjs
  webhooks: { slack: /slack/events }

seed:
  slack:
    channels: [{ id: C1, name: support }]

turns:
  - { channel: C1, mention: true, text: "Where is order ord_7?" }

faults:
  - { effect: slack.message.post, kind: reset, committed: true }

assert:
  - name: the mention is answered exactly once
    all_answered: { once: true }
