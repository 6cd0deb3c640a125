name: a colleague edits the ticket between the read and the write
description: >
  Her tag is added just before the agent's update.
agent:
  start: node fixed.mjs
  webhooks: { zendesk: /zendesk/events }

seed:
  zendesk:
    users: [{ id: 100, name: Mina Okafor, email: mina@example.com }]

turns:
  - { ticket: 1, from: mina@example.com, text: "Order ord_7 was billed twice." }

faults:
  - kind: interleave
    effect: zendesk.ticket.update
    do: { op: zendesk.ticket.add_tags, input: { ticket_id: 1, tags: [vip] } }

assert:
  - name: nobody's change is lost
    no_lost_updates: true
  - name: the agent tags the ticket
    effects: zendesk.ticket.update
    where: { changes.tags: { exists: true } }
