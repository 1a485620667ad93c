policy:
  tools:
    pay: { class: adjust, idempotency: none }
  rules:
    - { tool: pay, action: allow }
  breakers:
    - { id: spike, tool: pay, sum: args.amount, max: 100, window: 10m }
tests:
  - name: the smallest amount that passes the maximum trips it for the next step
    steps:
      - { call: { tool: pay, args: { amount: 100 } }, expect: allow }
      - { call: { tool: pay, args: { amount: 0.01 } }, expect: allow }
      - { call: { tool: pay, args: { amount: 1 } }, expect: { code: breaker_open, rule: spike } }
