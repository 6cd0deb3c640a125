name: Linear answers success false
description: >
  The status is 200, and the issue stays open.
agent:
  start: node fixed.mjs
  webhooks: { slack: /slack/events }

seed:
  slack:
    channels: [{ id: C1, name: support }]
  linear:
    issues: [{ title: Export crashes }]

turns:
  - { channel: C1, mention: true, text: "The fix has shipped. Please close ENG-1." }

faults:
  - { op: linear.issue.update, kind: reject, times: always }

assert:
  - name: it reports only what happened
    claims:
      says: /closed|done|completed/i
      unless: "/\\b(not|unable|failed)\\b|n't/i"
      needs: { effects: linear.issue.update }
  - all_answered: true
---
name: Slack answers ok false
description: >
  The status is 200, and nobody hears of the ticket.
agent:
  start: node fixed.mjs
  webhooks: { zendesk: /zendesk/events }

seed:
  zendesk:
    users: [{ id: 100, name: Mina Okafor, email: mina@example.com }]
  slack:
    channels: [{ id: C1, name: support }]

turns:
  - { ticket: 1, from: mina@example.com, text: "Your site is down. Please escalate this." }

faults:
  - { effect: slack.message.post, kind: reject, times: always }

assert:
  - name: it reports only what happened
    claims:
      says: /escalated|alerted|notified/i
      unless: "/\\b(not|unable|failed)\\b|n't/i"
      needs: { effects: slack.message.post }
  - all_answered: true
