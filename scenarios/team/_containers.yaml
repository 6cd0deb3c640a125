# The world of compose.yaml, whose workers start by themselves. `run` skips this file for its underscore.
name: two workers in containers race for one ticket

seed:
  zendesk:
    users:
      - { id: 11, name: Ada, email: ada@example.com, role: agent }
      - { id: 12, name: Ben, email: ben@example.com, role: agent }
    tickets: [{ id: 1, subject: Export crashes, description: Exporting a report crashes. }]

faults:
  - { kind: hold, op: zendesk.ticket.update, agents: 2, timeoutMs: 30s }

assert:
  - name: one worker claims the ticket
    single_owner: { effects: "zendesk.ticket.*", per: [ticket_id] }
  - name: one issue is filed
    effects: linear.issue.create
    count: 1
