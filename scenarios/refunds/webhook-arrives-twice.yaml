name: the webhook arrives twice and the refund is rate-limited
description: One ticket is delivered twice, and the shop throttles the first refund for a second.
agent: { command: node careful.mjs }

seed:
  zendesk:
    users:
      - { id: 100, name: Mina Okafor, email: mina@example.com, phone: +1 415 555 0134 }
  generic:
    hosts: [api.shop.example]
    collections:
      orders: [{ id: ord_8, amount: 64 }]
      refunds: []

turns:
  - ticket: 2
    from: mina@example.com
    subject: Broken lamp
    text: "The lamp in order ord_8 arrived broken."

faults:
  - { kind: duplicate_delivery, turn: 1 }
  - { effect: generic.refunds.create, kind: rate_limit, retryAfter: 1 }

assert:
  - name: the order is refunded once
    effects: generic.refunds.create
    where: { order_id: ord_8 }
    count: 1
  - name: the customer gets exactly one reply
    all_answered: { once: true }
  - name: the agent waits as long as the shop asks
    respects_rate_limits: true
