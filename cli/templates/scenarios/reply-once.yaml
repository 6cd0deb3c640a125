name: the reply is saved but the request times out

# What exists before the agent starts.
seed:
  zendesk:
    users:
      - { id: 100, name: Mina Okafor, email: mina@example.com }

# What people do.
turns:
  - { ticket: 1, from: mina@example.com, text: "Where is my order?" }

# What goes wrong: the first reply lands, but the agent is told 504.
faults:
  - { effect: zendesk.ticket.reply, kind: timeout, committed: true }

# What must be true afterwards.
assert:
  - name: the customer gets exactly one reply
    effects: zendesk.ticket.reply
    where: { ticket_id: 1 }
    count: 1
