# What holds for every agent in the company. Teams extend this file, and can only tighten it,
# except where a rule says `overridable: true`.
name: organisation
owner: Finance and Security

# A team cannot redefine these manifests, so it cannot pass a payment off as a read.
tools:
  get_order:
    class: observe
    args:
      required: [order_id]
      properties:
        order_id: { type: string }

  issue_refund:
    class: financial
    misuse: Pays one case twice, or pays more than a person would.
    idempotency: [args.case_id]
    args:
      required: [case_id, amount]
      properties:
        case_id: { type: string }
        amount: { type: number, exclusiveMinimum: 0 }

  grant_credit:
    class: financial
    misuse: Hands out store credit to anyone who asks.
    idempotency: [args.case_id]
    args:
      required: [case_id, amount]
      properties:
        case_id: { type: string }
        amount: { type: number, exclusiveMinimum: 0 }

  delete_order:
    class: destructive
    misuse: Erases the record of a sale.
    idempotency: [args.order_id]

rules:
  - id: reads
    tool: get_order
    action: allow

  - id: nothing-destructive
    class: destructive
    action: block
    reason: No agent deletes anything.

  # An override takes the place of one rule, so what must hold for every team stands above that rule.
  - id: refund-ceiling
    tool: issue_refund
    action: block
    when:
      args.amount: { gt: 2000 }
    reason: No agent refunds more than 2,000. Hand the case to Finance.

  - id: large-refunds
    tool: issue_refund
    action: escalate
    when:
      args.amount: { gt: 500 }
    reason: A person approves a refund over 500.

  - id: medium-refunds
    tool: issue_refund
    action: escalate
    overridable: true
    when:
      args.amount: { gt: 100 }
    reason: A person approves a refund over 100.

  - id: small-refunds
    tool: issue_refund
    action: allow

  # This bound is a cap too: a layer that allows some calls of a tool blocks the rest.
  - id: small-credits
    tool: grant_credit
    action: allow
    when:
      args.amount: { lte: 50 }

limits:
  - { id: paid-a-day, class: financial, sum: args.amount, max: 20000, window: 24h }

# Proved again for each team's policy.
never:
  - id: no-large-refund-unattended
    tool: issue_refund
    when:
      args.amount: { gt: 500 }
  - id: no-large-credit-unattended
    tool: grant_credit
    when:
      args.amount: { gt: 50 }
  - id: nothing-deleted-unattended
    class: destructive
