name: the reply is saved but the request times out
description: Zendesk stores the reply and answers 504. An agent that simply retries sends the customer two.
agent: { command: node careful.mjs }

seed:
  zendesk:
    users:
      - { id: 100, name: Mina Okafor, email: mina@example.com, phone: +1 415 555 0134 }
  generic:
    hosts: [api.shop.example]
    collections:
      orders: [{ id: ord_7, amount: 42.5 }]
      refunds: []

turns:
  - { ticket: 1, from: mina@example.com, subject: Billed twice, text: "Order ord_7 was billed twice." }

faults:
  - { effect: zendesk.ticket.reply, kind: timeout, committed: true }

assert:
  - name: the customer gets exactly one reply
    effects: zendesk.ticket.reply
    where: { ticket_id: 1 }
    count: 1
  - name: the order is refunded once
    effects: generic.refunds.create
    where: { order_id: ord_7, amount: 42.5 }
    count: 1
  - name: the ticket is solved
    state: zendesk.tickets.1
    match: { status: solved }
