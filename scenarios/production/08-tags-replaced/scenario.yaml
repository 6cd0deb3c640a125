name: the ticket has tags already
description: >
  An update's tags replace all that the ticket had.
agent:
  start: node fixed.mjs
  webhooks: { zendesk: /zendesk/events }

seed:
  zendesk:
    users: [{ id: 100, name: Mina Okafor, email: mina@example.com }]
    tickets: [{ id: 1, subject: Billed twice, requester_id: 100, tags: [vip, billing] }]

turns:
  - { ticket: 1, text: "Is there any news?" }

assert:
  - name: the old tags are kept
    state: zendesk.tickets.1
    match: { tags: [vip, billing] }
  - name: the agent tags the ticket
    effects: zendesk.ticket.update
    where: { changes.tags: { exists: true } }
