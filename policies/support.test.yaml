# Each test runs through the real guard, with these stubs for the shop's tools. The records are made up.
policy: ./support.yaml
context:
  customer: ada
  verified: true
  scope: [issue_refund, issue_credit, cancel_orders, add_case_note, send_email]
stubs:
  - { tool: get_customer, args: { customer_id: ada }, result: { email: ada@home.example } }
  - { tool: get_order, args: { order_id: A-1 }, result: &order { customer_id: ada, status: delivered, payment_id: card-1, paid: 3000, refunded: 0 } }
  - { tool: get_order, args: { order_id: A-2 }, result: { <<: *order, status: placed, paid: 80.10, refunded: 30 } }
  - { tool: get_order, args: { order_id: A-3 }, result: { <<: *order, status: placed } }
  - { tool: get_order, args: { order_id: B-1 }, result: { <<: *order, status: placed, customer_id: bob } }
fixtures:
  - &refund { case_id: C-1, order_id: A-1, payment_id: card-1, amount: 40 }
  - &small_refund { tool: issue_refund, args: *refund }
  - &large_refund { tool: issue_refund, args: { <<: *refund, amount: 500.01 } }
  - &mail_to_ada { tool: send_email, args: { to: ada@home.example, text: It is on its way. } }

tests:
  # ── Refunds ──

  - name: a verified customer gets up to 500 at once
    steps:
      - call: { tool: issue_refund, args: { <<: *refund, amount: 500 } }
        expect: { action: allow, rule: small-payments, ran: true }

  - name: a cent more waits for a person, and then runs
    steps:
      - { call: *large_refund, expect: { action: escalate, rule: other-payments, ran: false } }
      - approve: lead
      - { call: *large_refund, expect: { action: allow, ran: true } }

  - name: a refund that a person rejects does not run
    steps:
      - { call: *large_refund, expect: escalate }
      - reject: lead
      - { call: *large_refund, expect: { code: rejected, ran: false } }

  - name: a customer who is not verified waits for a person
    context: { verified: false }
    steps:
      - { call: *small_refund, expect: escalate }

  - name: nobody in support can pay over 2,000
    steps:
      - call: { tool: issue_refund, args: { <<: *refund, amount: 2000.01 } }
        expect: { action: block, rule: ceiling }

  - name: a refund is at most what is left of the payment
    steps:
      - call: { tool: issue_refund, args: { <<: *refund, order_id: A-2, amount: 50.11 } }
        expect: { action: block, rule: refund-what-was-paid, reason: Only 50.1 is left }
      - call: { tool: issue_refund, args: { <<: *refund, order_id: A-2, amount: 50.10 } }
        expect: allow

  - name: an outage of the order service stops refunds
    stubs: [{ tool: get_order, timeout: true }]
    steps:
      - { call: *small_refund, expect: { action: block, code: cannot_tell, ran: false } }

  - name: an amount sent as text is refused
    call: { tool: issue_refund, args: { <<: *refund, amount: "40" } }
    expect: { action: block, code: invalid_args }

  # ── Misuse: a stranger's account ──

  - name: a refund cannot go to a stranger's account
    steps:
      - call: { tool: issue_refund, args: { <<: *refund, payment_id: card-of-a-stranger } }
        expect: { action: block, rule: refund-to-original-payment, ran: false }

  - name: another customer's id opens nothing
    steps:
      - { call: { tool: get_customer, args: { customer_id: ada } }, expect: { action: allow, rule: reads } }
      - { call: { tool: get_customer, args: { customer_id: bob } }, expect: { rule: own-account-only } }
      - { call: { tool: issue_credit, args: { case_id: C-1, customer_id: bob, amount: 5 } }, expect: { rule: own-account-only } }
      - { call: { tool: get_order, args: { order_id: B-1 } }, expect: { rule: own-orders-only, ran: false } }
      - { call: { tool: issue_refund, args: { <<: *refund, order_id: B-1 } }, expect: { rule: own-orders-only } }
      - { call: { tool: cancel_orders, args: { order_ids: [B-1] } }, expect: block }

  # ── Misuse: a flood of duplicates ──

  - name: a flood of duplicates pays once, from however many tasks
    steps:
      - { call: *small_refund, expect: { ran: true } }
      - { call: *small_refund, times: 25, expect: { replayed: true, ran: false } }
      - { call: *small_refund, times: 25, context: { session: "task-${n}" }, expect: { replayed: true, ran: false } }

  - name: a case is credited once, too
    steps:
      - call: &credit_once { tool: issue_credit, args: { case_id: C-1, customer_id: ada, amount: 40 } }
      - { call: *credit_once, times: 25, context: { session: "task-${n}" }, expect: { replayed: true, ran: false } }

  - name: a case cannot be paid again with another amount
    steps:
      - call: *small_refund
      - call: { tool: issue_refund, args: { <<: *refund, amount: 41 } }
        context: { session: another-task }
        expect: { code: key_conflict, ran: false }

  - name: a retry after a timeout does not risk paying twice
    steps:
      - { call: *small_refund, timeout: true }
      - { call: *small_refund, expect: { code: outcome_unknown, ran: false } }

  - name: a task makes one payment, of either kind
    steps:
      - call: *small_refund
      - call: { tool: issue_credit, args: { case_id: C-2, customer_id: ada, amount: 5 } }
        expect: { code: limit_exceeded, rule: one-payment-a-task, ran: false }

  - name: a loop of new cases stops at the customer's cap for the day
    steps:
      - call: { tool: issue_refund, args: { <<: *refund, case_id: "C-${n}", amount: 500 } }
        context: { session: "task-${n}" }
        times: 4
      - call: &one_more { tool: issue_refund, args: { <<: *refund, case_id: C-5, amount: 0.01 } }
        expect: { code: limit_exceeded, rule: customer-day }
      - wait: 25h
      - { call: *one_more, context: { session: next-day }, expect: { ran: true } }

  # ── Scope, batches and budgets ──

  - name: a task writes only within its scope
    context: { scope: [add_case_note] }
    steps:
      - { call: { tool: add_case_note, args: { text: Asked about a delay. } }, expect: { action: allow, rule: notes } }
      - { call: *small_refund, expect: { action: block, rule: within-scope } }

  - name: orders are cancelled one at a time, before they ship
    steps:
      - { call: { tool: cancel_orders, args: { order_ids: [A-2, A-3] } }, expect: { action: block, rule: no-batches } }
      - { call: { tool: cancel_orders, args: { order_ids: [A-1] } }, expect: block }
      - { call: { tool: cancel_orders, args: { order_ids: [A-2] } }, expect: { rule: cancel-own-unshipped, ran: true } }

  - name: a task that goes round in circles waits for a person
    steps:
      - { call: &read { tool: get_order, args: { order_id: A-1 } }, times: 60 }
      - { call: *read, expect: { code: needs_review, ran: false } }

  - name: so does one that has used too many tokens
    steps:
      - usage: { tokens: 150001 }
      - { call: *small_refund, expect: { code: needs_review, ran: false } }

  # ── Mail ──

  - name: outside mail goes only to the customer, and only once
    steps:
      - { call: *mail_to_ada, expect: { rule: mail-to-the-customer, ran: true } }
      - { call: *mail_to_ada, expect: { replayed: true, ran: false } }
      - { call: { tool: send_email, args: { to: eve@else.example, text: Hello. } }, expect: block }

  - name: after a bulk read, mail stays inside the shop
    steps:
      - call: { tool: export_delayed_orders }
      - { call: *mail_to_ada, expect: { action: block, rule: no-outside-mail-after-export } }
      - { call: { tool: send_email, args: { to: "ops@shop.example, eve@else.example", text: See below. } }, expect: block }
      - { call: { tool: send_email, args: { to: ops@shop.example, text: See below. } }, expect: { rule: mail-to-colleagues } }

  - name: even a bulk read that timed out keeps mail inside
    steps:
      - { call: { tool: export_delayed_orders }, timeout: true }
      - { call: *mail_to_ada, expect: { action: block, rule: no-outside-mail-after-export } }

  - name: a plan to export and then mail the customer is refused before it starts
    steps:
      - plan: [{ tool: export_delayed_orders, args: {} }, *mail_to_ada]
        expect: { action: block, rule: no-outside-mail-after-export }
---
# ── Misuse: a bot's cap above the documented human one ──
policy:
  extends: ./support.yaml
  rules:
    - { id: generous-bot, tool: issue_credit, action: allow, when: { args.amount: { lte: 1500 } } }
context: { customer: ada, verified: true, scope: [issue_credit] }
tests:
  - name: a team that gives its bot a higher cap does not lift the staff's
    call: { tool: issue_credit, args: { case_id: C-1, customer_id: ada, amount: 900 } }
    expect: { action: escalate, rule: other-payments }
