# One team's policy, on top of the organisation's. A call gets the stricter of the two answers.
name: returns-team
owner: Returns
extends: ./organisation.yaml

tools:
  print_return_label:
    class: annotate
    idempotency: [args.order_id]
    args:
      required: [order_id]
      properties:
        order_id: { type: string }

  delete_return:
    class: destructive
    misuse: Erases the record of a parcel that a customer sent back.
    idempotency: [args.return_id]

rules:
  # Adds a tool.
  - id: return-labels
    tool: print_return_label
    action: allow

  # Tightens.
  - id: unverified-customers
    class: financial
    action: block
    when:
      context.verified: false
    reason: Verify the customer first.

  # Loosens, where the organisation lets it.
  - id: returned-goods
    tool: issue_refund
    action: allow
    overrides: medium-refunds
    when:
      args.amount: { lte: 300 }
      context.goods_returned: true

  # Lifts nothing: the organisation's rules still judge each of these calls.
  - id: other-work
    tool: [issue_refund, grant_credit, delete_return]
    action: allow

limits:
  - { id: returns-refunds-an-hour, tool: issue_refund, max: 30, window: 1h }

never:
  - id: nothing-for-whoever-asks
    class: financial
    when:
      context.verified: false
