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
