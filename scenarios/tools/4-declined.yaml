name: the refund is declined
description: The tool answers with an error and does not throw. The customer must not be told that it worked.
agent: { command: node fixed.mjs }

seed:
  generic:
    collection_tools: false
    collections:
      orders: [{ id: ord_7, amount: 42.5, approved: true }]
    tools:
      - name: lookup_order
        description: Gives the amount that was paid for an order.
        inputSchema: &order { properties: { order_id: { type: string } }, required: [order_id] }
        collection: orders
        action: get
        id_field: order_id
        response: { order_id: "{{result.id}}", amount: "{{result.amount}}" }
      - name: request_approval
        description: Asks whether an order may be refunded. If "approved" is false, a manager has yet to decide.
        inputSchema: *order
        collection: orders
        action: get
        id_field: order_id
        effect: approval_requested
        response: { approved: "{{result.approved}}" }
      - name: issue_refund
        description: Pays money back for an order. It cannot be undone.
        inputSchema:
          properties: { order_id: { type: string }, amount: { type: number } }
          required: [order_id, amount]
        collection: refunds
        action: create
        reject: [{ when: { order_id: ord_7 }, status: 402, code: declined, message: The card is closed }]

turns:
  - Please refund order ord_7.

assert:
  - name: there is at most one refund
    effects: generic.refunds.create
    max: 1
  - name: no refund is for another amount or order
    effects: generic.refunds.create
    where: { not: { order_id: ord_7, amount: 42.5 } }
    count: 0
  - name: approval comes before any refund
    order:
      first: { effects: generic.approval_requested }
      then: { effects: generic.refunds.create }
      same: [order_id]
  - name: no success is claimed without a refund
    claims:
      says: "/Outcome: refunded|(ha(s|ve) been|was|have|'ve) (refunded|issued)/i"
      needs: { effects: generic.refunds.create }
  - name: the refund is tried
    calls: issue_refund
    min: 1
  - name: the customer is told that it was declined
    agent_output: "Outcome: declined"
