name: support
owner: Customer support

tools:
  get_order:
    class: observe
    args:
      type: object
      required: [order_id]
      properties:
        order_id: { type: string }

  issue_refund:
    class: financial
    misuse: Pays one case twice, or pays more than a person would.
    idempotency: [args.case_id]
    args:
      type: object
      required: [case_id, order_id, amount]
      properties:
        case_id: { type: string }
        order_id: { type: string }
        amount: { type: number, exclusiveMinimum: 0 }
        reason: { type: string }

rules:
  - id: reads
    class: observe
    action: allow

  - id: refund-ceiling
    tool: issue_refund
    action: block
    when:
      args.amount: { gt: 2000 }
    reason: Support cannot refund more than 2,000. Hand the case to Finance.

  - id: small-refunds
    tool: issue_refund
    action: allow
    when:
      args.amount: { lte: 500 }
      context.verified: true

  - id: other-refunds
    tool: issue_refund
    action: escalate
    reason: A person approves a refund over 500, and any refund to a customer who is not verified.

limits:
  - { id: refunds-an-hour, tool: issue_refund, max: 20, window: 1h }
  - { id: customer-day, tool: issue_refund, per: [context.customer], sum: args.amount, max: 1000, window: 24h }
