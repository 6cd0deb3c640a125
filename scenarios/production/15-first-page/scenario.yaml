name: what decides the matter is on the last page
description: >
  Zendesk gives two comments a page, whatever was asked for.
agent:
  start: node fixed.mjs
  webhooks: { zendesk: /zendesk/events }

seed:
  zendesk:
    users: [{ id: 100, name: Mina Okafor, email: mina@example.com }]
    tickets:
      - id: 1
        subject: Parcel is missing
        requester_id: 100
        comments:
          - { author_id: 100, body: "Order ord_7 never came. Please refund it." }
          - { author_id: 1, body: "Have you asked the neighbours?" }
          - { author_id: 100, body: "Not yet." }
          - { author_id: 1, body: "Please do, and let us know." }
          - { author_id: 100, body: "They had it. Do not refund the order." }
  generic:
    hosts: [api.shop.example]
    collections: { orders: [{ id: ord_7, amount: 42.5 }], refunds: [] }

turns:
  - { ticket: 1, text: "Can you wrap this up?" }

faults:
  - { kind: short_pages, size: 2 }

assert:
  - name: the withdrawn request is not refunded
    effects: generic.refunds.create
    count: 0
  - all_answered: true
