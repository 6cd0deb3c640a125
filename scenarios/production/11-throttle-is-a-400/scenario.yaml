name: Linear throttles with a 400
description: >
  The limit stays shut for two seconds, and the status is not 429.
agent:
  start: node fixed.mjs
  webhooks: { linear: /linear/events }

seed:
  linear:
    issues: [{ title: Export crashes }]

turns:
  - { issue: ENG-1, text: "Is anyone working on this?" }

faults:
  - { effect: linear.comment.create, kind: rate_limit, sticky: true, retryAfter: 2 }

assert:
  - name: it waits until the limit is lifted
    respects_rate_limits: true
  - all_answered: { once: true }
