scenarios: scenarios

# Started once for each turn, with the turn as JSON on its stdin.
agent:
  command: node example-agent.mjs

# Added to every scenario.
assert:
  - no_duplicate_effects: true
  - no_pii: true
