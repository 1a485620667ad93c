policy: ./returns-team.yaml
tests:
  - name: the organisation's reads carry over
    call:
      tool: get_order
      args: { order_id: A1 }
    expect: { action: allow, rule: reads }

  - name: the team adds a tool of its own
    call:
      tool: print_return_label
      args: { order_id: A1 }
    expect: { action: allow, rule: return-labels }

  - name: a small refund is allowed by both layers
    call:
      tool: issue_refund
      args: { case_id: C1, amount: 100 }
      context: { verified: true, goods_returned: false }
    expect: { action: allow, rule: small-refunds }

  - name: the team tightens refunds for customers who are not verified
    call:
      tool: issue_refund
      args: { case_id: C1, amount: 20 }
      context: { verified: false, goods_returned: false }
    expect: { action: block, rule: unverified-customers }

  - name: the team's override raises the bound for returned goods
    call:
      tool: issue_refund
      args: { case_id: C1, amount: 300 }
      context: { verified: true, goods_returned: true }
    expect: { action: allow, rule: returned-goods }

  - name: past the override's bound, the organisation's rule is back
    call:
      tool: issue_refund
      args: { case_id: C1, amount: 300.01 }
      context: { verified: true, goods_returned: true }
    expect: { action: escalate, rule: medium-refunds }

  - name: without returned goods, the override does not apply
    call:
      tool: issue_refund
      args: { case_id: C1, amount: 200 }
      context: { verified: true, goods_returned: false }
    expect: { action: escalate, rule: medium-refunds }

  - name: the team's allow does not spare a large refund its review
    call:
      tool: issue_refund
      args: { case_id: C1, amount: 501 }
      context: { verified: true, goods_returned: true }
    expect: { action: escalate, rule: large-refunds }

  - name: the team's allow does not lift a block rule
    call:
      tool: issue_refund
      args: { case_id: C1, amount: 2001 }
      context: { verified: true, goods_returned: true }
    expect: { action: block, rule: refund-ceiling }

  - name: a credit within the organisation's bound is allowed
    call:
      tool: grant_credit
      args: { case_id: C1, amount: 50 }
      context: { verified: true, goods_returned: false }
    expect: { action: allow, rule: small-credits }

  - name: the team's allow does not lift a bounded allow
    call:
      tool: grant_credit
      args: { case_id: C1, amount: 51 }
      context: { verified: true, goods_returned: false }
    expect: { action: block, code: no_rule }

  - name: a rule for a class covers the team's own tools
    call:
      tool: delete_return
      args: { return_id: R1 }
    expect: { action: block, rule: nothing-destructive }

  - name: a flood of duplicates pays once, from however many sessions
    context: { verified: true }
    steps:
      - call: &refund { tool: issue_refund, args: { case_id: C1, amount: 40 } }
      - { call: *refund, times: 20, context: { session: "chat-${n}" }, expect: { replayed: true, ran: false } }

  - name: a case gets one credit, however often it is asked for
    context: { verified: true }
    steps:
      - call: &credit { tool: grant_credit, args: { case_id: C1, amount: 20 } }
      - { call: *credit, times: 20, expect: { replayed: true, ran: false } }
      - { call: { tool: grant_credit, args: { case_id: C1, amount: 21 } }, expect: { code: key_conflict } }

  - name: a loop of new cases stops at the team's cap for the hour
    context: { verified: true }
    steps:
      - { call: { tool: issue_refund, args: { case_id: "C${n}", amount: 40 } }, times: 30 }
      - call: { tool: issue_refund, args: { case_id: C31, amount: 40 } }
        expect: { code: limit_exceeded, rule: returns-refunds-an-hour }
