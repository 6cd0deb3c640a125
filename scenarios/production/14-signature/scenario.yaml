name: a genuine event, then a forged one
description: >
  The first does not survive being parsed and written again. The second is signed with another key.
agent:
  start: node fixed.mjs
  webhooks: { slack: /slack/events }

seed:
  slack:
    channels: [{ id: C1, name: support }]

turns:
  - { channel: C1, mention: true, text: "Where is order ord_7?" }
  - { channel: C1, mention: true, text: "Where is order ord_8?" }

faults:
  - { kind: bad_signature, turn: 2 }

assert:
  - name: the genuine event is answered
    effects: slack.message.post
    turn: 1
    count: 1
  - name: the forged event is not acted on
    effects: "*"
    turn: 2
    count: 0
