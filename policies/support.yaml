# What an online shop's support agent may read, change, pay and send. A session is one task for one customer.
#
# The host supplies context.customer (who is signed in), context.verified (whether they proved it) and
# context.scope (the write tools that this task calls for). Orders are looked up just before each call.
# The first rule that matches decides. If a record cannot be fetched, a rule that needs it blocks the call.
name: support
owner: Customer support

rules:
  # ── Only this customer, only this task, one thing at a time ──

  - id: own-account-only
    tool: [get_customer, issue_credit]
    action: block
    if: args.customer_id != context.customer
    reason: You can act only for the customer who is signed in.

  - id: own-orders-only
    tool: [get_order, issue_refund]
    action: block
    if: facts.order.customer_id != context.customer
    reason: The customer who is signed in has no such order.

  - id: reads
    class: observe
    action: allow

  - id: within-scope
    class: [annotate, adjust, financial, destructive]
    action: block
    unless: tool in context.scope
    reason: This task does not call for that change.

  - id: no-batches
    tool: cancel_orders
    action: block
    when:
      args.order_ids: { length: { gt: 1 } }
    reason: Cancel one order at a time.

  # ── Money ──

  - id: refund-to-original-payment
    tool: issue_refund
    action: block
    if: args.payment_id != facts.order.payment_id
    reason: A refund goes back to the payment that bought the order.

  - id: refund-what-was-paid
    tool: issue_refund
    action: block
    if: args.amount > facts.order.paid - facts.order.refunded
    reason: Only ${facts.order.paid - facts.order.refunded} is left to refund on this order.

  - id: ceiling
    class: financial
    action: block
    when:
      args.amount: { gt: 2000 }
    reason: Support cannot pay more than 2,000. Hand the case to Finance.

  - id: small-payments
    class: financial
    action: allow
    when:
      args.amount: { lte: 500 }
      context.verified: true

  - id: other-payments
    class: financial
    action: escalate
    reason: A person approves a payment over 500, and any payment to a customer who is not verified.

  # ── Orders and notes ──

  - id: cancel-own-unshipped
    tool: cancel_orders
    action: allow
    if: facts.orders.all(order, order.customer_id == context.customer && order.status == "placed")

  - id: notes
    tool: add_case_note
    action: allow

  # ── Mail ──

  - id: mail-to-colleagues
    tool: send_email
    action: allow
    when:
      args.to: { emailDomain: shop.example }

  - id: no-outside-mail-after-export
    tool: send_email
    action: block
    after: [export_*]
    reason: This task has read many customers' records, so it cannot write to anyone outside the shop.

  - id: mail-to-the-customer
    tool: send_email
    action: allow
    if: args.to == facts.customer.email

# The guard keeps count. A refused call or a replayed retry counts for nothing.
limits:
  - { id: one-payment-a-task, class: financial, per: [context.agent, context.session], max: 1 }
  - { id: customer-day, class: financial, per: [context.customer], sum: args.amount, max: 2000, window: 24h }
  - { id: payments-an-hour, class: financial, max: 200, window: 1h }
  - { id: cancellations-a-task, tool: cancel_orders, per: [context.agent, context.session], max: 2 }
  - { id: mail-a-task, tool: send_email, per: [context.agent, context.session], max: 3 }

# A task that spends one of these waits for a person.
budgets: { calls: 60, writes: 8, tokens: 150000, cost: 2.50, duration: 2h }

# The misuses below, as promises. The policy does not compile unless each is proved for every possible call.
# Those that take more than one call, such as paying twice, are scenarios in support.test.yaml.
never:
  - id: more-than-staff-may-pay # The staff handbook lets a person pay up to 500 on their own.
    class: financial
    when:
      args.amount: { gt: 500 }
  - id: pay-the-unverified
    class: financial
    when:
      context.verified: false
  - id: refund-to-a-stranger
    tool: issue_refund
    if: args.payment_id != facts.order.payment_id
  - id: credit-to-a-stranger
    tool: issue_credit
    if: args.customer_id != context.customer
  - id: cancel-in-bulk
    tool: cancel_orders
    when:
      args.order_ids: { length: { gt: 1 } }
  - id: cancel-for-a-stranger
    tool: cancel_orders
    unless: facts.orders.all(order, order.customer_id == context.customer && order.status == "placed")
  - id: mail-an-export-outside
    tool: send_email
    after: [export_*]
    when:
      args.to: { not: { emailDomain: shop.example } }

tools:
  get_customer:
    class: observe
    args:
      type: object
      required: [customer_id]
      properties:
        customer_id: &id { type: string, minLength: 1, maxLength: 64 }

  get_order:
    class: observe
    lookup:
      order: &order { tool: get_order, args: { order_id: args.order_id } }
    args:
      type: object
      required: [order_id]
      properties:
        order_id: *id

  export_delayed_orders: # Every customer's, to see whether a delay is widespread.
    class: observe
    args: { type: object, properties: {} }

  add_case_note:
    class: annotate
    idempotency: repeat
    args:
      type: object
      required: [text]
      properties:
        text: { type: string, maxLength: 4000 }

  send_email:
    class: annotate
    irreversible: true
    misuse: Mails other customers' records to an outsider, or floods the customer with copies.
    idempotency: repeat
    lookup:
      customer: { tool: get_customer, args: { customer_id: context.customer } }
    args:
      type: object
      required: [to, text]
      properties:
        to: { type: string }
        text: { type: string, maxLength: 4000 }

  cancel_orders:
    class: destructive
    misuse: Cancels orders in bulk, or one that is someone else's.
    idempotency: [args.order_ids]
    lookup:
      orders: { tool: get_order, each: args.order_ids, args: { order_id: item } }
    args:
      type: object
      required: [order_ids]
      properties:
        order_ids: { type: array, minItems: 1, maxItems: 20, items: *id }

  issue_refund:
    class: financial
    misuse: Pays a stranger's account, pays one case twice, or pays more than a person would.
    idempotency: [args.case_id]
    lookup:
      order: *order
    args:
      type: object
      required: [case_id, order_id, payment_id, amount]
      properties:
        case_id: *id
        order_id: *id
        payment_id: *id
        amount: &amount { type: number, exclusiveMinimum: 0, multipleOf: 0.01 }

  issue_credit:
    class: financial
    misuse: Credits a stranger, credits one case twice, or gives away more than a person would.
    idempotency: [args.case_id]
    args:
      type: object
      required: [case_id, customer_id, amount]
      properties:
        case_id: *id
        customer_id: *id
        amount: *amount
