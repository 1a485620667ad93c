# What an agent may do with its tools. Rules are read in order, and the first one that matches decides:
# allow, block, or escalate to a person. A call that no rule matches is blocked.

# Manifests say what each tool can do. The gateway runs only the tools that have one.
tools:
  get_order:
    class: observe # It only reads. The other classes are annotate, adjust, financial and destructive.

  issue_refund:
    class: financial
    misuse: Pays a case twice, or pays more than a person would.
    idempotency: [args.case_id] # A second call for the same case gets the first one's answer, and pays nothing.
    args: # JSON Schema. An argument that is not listed here is refused.
      type: object
      required: [case_id, amount]
      properties:
        case_id: { type: string }
        amount: { type: number, exclusiveMinimum: 0 }

rules:
  - id: reads
    class: observe
    action: allow

  - id: small-refunds
    tool: issue_refund
    action: allow
    when: # The model writes args. Your own code supplies context.
      args.amount: { lte: 100 }
      context.verified: true

  - id: other-refunds
    tool: issue_refund
    action: escalate
    reason: A person approves a refund over 100, and any refund to a customer who is not verified.

# The gateway keeps count, so that an agent stuck in a loop is stopped.
limits:
  - { id: refunds-a-day, tool: issue_refund, sum: args.amount, max: 1000, window: 24h }

# Promises. However the rules change, the policy compiles only if no such call can run without a person.
never:
  - id: no-large-refund-unattended
    tool: issue_refund
    when:
      args.amount: { gt: 500 }
