name: only the retry arrives
description: >
  The first attempt is lost, as during a restart. Run this beside the slow acknowledgement: an agent that drops
  every retry looks cured of that one.
agent:
  start: node fixed.mjs
  webhooks: { slack: /slack/events }

seed:
  slack:
    channels: [{ id: C1, name: support }]

turns:
  - { channel: C1, mention: true, text: "Where is order ord_7?" }

faults:
  - { kind: lost_delivery }

assert:
  - name: the mention is answered, though it came as a retry
    all_answered: { once: true }
