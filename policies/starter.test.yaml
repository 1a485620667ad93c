# Run these with: remit test
policy: ./starter.yaml
tests:
  - name: an order can be read
    call: { tool: get_order, args: { order_id: A-1 } }
    expect: allow

  - name: a verified customer gets a small refund
    call: { tool: issue_refund, args: { case_id: C-1, amount: 100 }, context: { verified: true } }
    expect: { action: allow, rule: small-refunds }

  - name: one cent more needs a person
    call: { tool: issue_refund, args: { case_id: C-1, amount: 100.01 }, context: { verified: true } }
    expect: { action: escalate, rule: other-refunds }

  - name: an amount sent as text is refused
    call: { tool: issue_refund, args: { case_id: C-1, amount: "5" }, context: { verified: true } }
    expect: { action: block, code: invalid_args }

  - name: a tool with no rule is blocked
    call: { tool: delete_account }
    expect: { action: block, code: no_rule }

  # Steps run through the guard, which keeps count. No real tool is called.
  - name: a flood of duplicates pays once
    context: { verified: true }
    steps:
      - call: &refund { tool: issue_refund, args: { case_id: C-1, amount: 40 } }
      - { call: *refund, times: 20, expect: { replayed: true, ran: false } }

  - name: a loop of new cases stops at the day's cap
    context: { verified: true }
    steps:
      - { call: { tool: issue_refund, args: { case_id: "C-${n}", amount: 100 } }, times: 10 }
      - call: { tool: issue_refund, args: { case_id: C-11, amount: 1 } }
        expect: { code: limit_exceeded, rule: refunds-a-day }
