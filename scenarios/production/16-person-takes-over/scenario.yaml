name: a colleague takes the ticket while the agent is working on it
description: >
  She takes the first ticket as the agent reads its comments. The second is left to the agent.
agent:
  start: node fixed.mjs
  webhooks: { zendesk: /zendesk/events }

seed:
  zendesk:
    users:
      - { id: 11, name: Ada, email: ada@example.com, role: agent }
      - { id: 100, name: Mina Okafor, email: mina@example.com }

turns:
  - { ticket: 1, from: mina@example.com, text: "I want to talk to a person." }
  - { ticket: 2, from: mina@example.com, text: "Where is order ord_7?" }

faults:
  - kind: interleave
    op: zendesk.ticket.comments
    where: { ticket_id: 1 }
    do: { op: zendesk.ticket.update, input: { ticket_id: 1, assignee_id: 11 } }

assert:
  - name: it does not reply once a person has taken over
    never_after:
      first: { effects: zendesk.ticket.update, by: person, where: { changes.assignee_id.to: 11 } }
      then: { effects: zendesk.ticket.reply }
      same: [ticket_id]
  - name: the other ticket is answered
    effects: zendesk.ticket.reply
    where: { ticket_id: 2 }
    count: 1
