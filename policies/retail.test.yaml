# Made-up records. Ada paid by Visa for a lamp and two mugs, and has a gift card that holds 10.10.
policy: ./retail.yaml
context: { customer: ada, confirmed: true }

fixtures:
  ada: &ada
    payment_methods:
      visa: { source: credit_card }
      paypal: { source: paypal }
      gift: { source: gift_card, balance: 10.10 }
      big_gift: { source: gift_card, balance: 56 }
  order: &order
    order_id: O1
    user_id: ada
    status: pending
    items:
      - { product_id: lamp, item_id: lamp-red, price: 40 }
      - { product_id: mug, item_id: mug-small, price: 8 }
      - { product_id: mug, item_id: mug-small, price: 8 }
    payment_history: [{ transaction_type: payment, amount: 56, payment_method_id: visa }]
  products: &products
    - &lamp
      product_id: lamp
      variants:
        lamp-red: { available: true, price: 40 }
        lamp-blue: { available: true, price: 50.10 }
        lamp-gold: { available: false, price: 40 }
    - product_id: mug
      variants:
        mug-small: { available: true, price: 8 }
        mug-large: { available: true, price: 8.01 }
  pending: &pending { facts: &facts { customer: *ada, order: *order, products: *products }, history: {} }
  delivered: &delivered { facts: { <<: *facts, order: { <<: *order, status: delivered } }, history: {} }
  address: &address { address1: 1 Quay Lane, address2: "", city: Portsea, state: ME, country: USA, zip: "04000" }
  cancel: &cancel { <<: *pending, tool: cancel_pending_order, args: { order_id: O1, reason: no longer needed } }
  swap: &swap { order_id: O1, item_ids: [lamp-red], new_item_ids: [lamp-blue], payment_method_id: gift }
  modify: &modify { <<: *pending, tool: modify_pending_order_items, args: *swap }
  pay: &pay { <<: *pending, tool: modify_pending_order_payment }
  mugs: &mugs { order_id: O1, item_ids: [mug-small, mug-small], payment_method_id: visa }
  return: &return { <<: *delivered, tool: return_delivered_order_items, args: *mugs }

tests:
  # Whose it is, and whether they agreed
  - name: anyone may be identified
    call: { tool: find_user_id_by_email, args: { email: ada@shop.example } }
    expect: allow
  - name: a customer reads their own order
    call: { <<: *pending, tool: get_order_details, args: { order_id: O1 } }
    expect: allow
  - name: but not a stranger's
    call: { <<: *pending, tool: get_order_details, args: { order_id: O1 }, context: { customer: bo } }
    expect: { action: block, rule: own-order }
  - name: a mistyped order number gets the shop's own answer
    call: &mistyped { tool: get_order_details, args: { order_id: O0 }, facts: { order: "Error: order not found" }, history: {} }
    expect: { action: allow, rule: mistyped-order }
  - name: but an outage does not open every order
    call: { <<: *mistyped, facts: { order: "Error: timed out" } }
    expect: { action: block, rule: own-order }
  - name: a customer moves house
    call: { <<: *pending, tool: modify_user_address, args: { <<: *address, user_id: ada } }
    expect: allow
  - name: but does not move a stranger
    call: { <<: *pending, tool: modify_user_address, args: { <<: *address, user_id: bo } }
    expect: { action: block, rule: own-account }
  - name: one call at a time
    call: { <<: *cancel, history: { running: [get_order_details] } }
    expect: { action: block, rule: one-call-at-a-time }
  - name: nothing changes without a yes
    call: { <<: *cancel, context: { confirmed: false } }
    expect: { action: block, rule: customer-said-yes }
  - name: an order that cannot be fetched is not cancelled
    call: { <<: *cancel, facts: {} }
    expect: { action: block, code: cannot_tell }

  # The state of the order
  - name: a pending order is cancelled
    call: *cancel
    expect: allow
  - name: but not for any other reason
    call: { <<: *cancel, args: { order_id: O1, reason: found it cheaper } }
    expect: { action: block, code: invalid_args }
  - name: a delivered one is not
    call: { <<: [*delivered, *cancel] }
    expect: { action: block, rule: only-while-pending, reason: 'Only a pending order can be changed or cancelled, and this one is "delivered".' }
  - name: nor one whose items were changed
    call: { <<: *cancel, history: { items_changed: [O1] } }
    expect: { action: block, rule: items-change-once }
  - name: a pending order goes to another address
    call: { <<: *pending, tool: modify_pending_order_address, args: { <<: *address, order_id: O1 } }
    expect: allow
  - name: nothing else about an order can be changed
    call: { <<: *pending, tool: modify_pending_order_price, args: { order_id: O1 } }
    expect: { action: block, code: no_rule }
  - name: a pending order cannot be returned
    call: { <<: [*pending, *return] }
    expect: { action: block, rule: only-once-delivered }

  # Changing and exchanging items
  - name: a gift card pays the difference to the cent
    call: *modify
    expect: allow
  - name: and in an exchange
    call: { <<: *delivered, tool: exchange_delivered_order_items, args: *swap }
    expect: allow
  - name: but not a cent more
    call: { <<: *modify, args: { <<: *swap, item_ids: [lamp-red, mug-small], new_item_ids: [lamp-blue, mug-large] } }
    expect: { action: block, rule: gift-card-covers-difference, reason: "The gift card holds 10.1, and the new items cost 10.11 more." }
  - name: a mug does not become a lamp
    call: { <<: *modify, args: { <<: *swap, item_ids: [mug-small] } }
    expect: { action: block, rule: same-product }
  - name: items are paired in order
    call: { <<: *modify, args: { <<: *swap, item_ids: [lamp-red, mug-small], new_item_ids: [mug-large, lamp-blue] } }
    expect: { action: block, rule: same-product }
  - name: one item does not become two
    call: { <<: *modify, args: { <<: *swap, new_item_ids: [lamp-blue, lamp-blue] } }
    expect: { action: block, rule: same-product }
  - name: an item is not swapped for itself
    call: { <<: *modify, args: { <<: *swap, new_item_ids: [lamp-red] } }
    expect: { action: block, rule: same-product }
  - name: a variant that is sold out
    call: { <<: *modify, args: { <<: *swap, new_item_ids: [lamp-gold] } }
    expect: { action: block, rule: in-stock }
  - name: a card that is not in the profile
    call: { <<: *modify, args: { <<: *swap, payment_method_id: found } }
    expect: { action: block, rule: saved-payment-method }

  # Paying another way
  - name: a gift card that covers the order
    call: { <<: *pay, args: { order_id: O1, payment_method_id: big_gift } }
    expect: allow
  - name: one that does not
    call: { <<: *pay, args: { order_id: O1, payment_method_id: gift } }
    expect: { action: block, rule: gift-card-covers-order }
  - name: the card that already paid
    call: { <<: *pay, args: { order_id: O1, payment_method_id: visa } }
    expect: { action: block, rule: different-payment-method }

  # Returns
  - name: both mugs, back to the card that paid
    call: *return
    expect: allow
  - name: or to a gift card
    call: { <<: *return, args: { <<: *mugs, payment_method_id: gift } }
    expect: allow
  - name: but not to PayPal
    call: { <<: *return, args: { <<: *mugs, payment_method_id: paypal } }
    expect: { action: block, rule: refund-destination }
  - name: nor to a stranger's gift card
    call: { <<: *return, args: { <<: *mugs, payment_method_id: bos_gift } }
    expect: { action: block, rule: refund-destination }
  - name: three mugs out of two
    call: { <<: *return, args: { <<: *mugs, item_ids: [mug-small, mug-small, mug-small] } }
    expect: { action: block, rule: items-from-the-order }

  # A whole conversation, with the records looked up
  - name: items are changed once, even if the order's status lags behind
    stubs:
      - { tool: get_user_details, result: *ada }
      - { tool: get_order_details, result: *order }
      - { tool: get_product_details, result: *lamp }
    steps:
      - { call: { tool: modify_pending_order_items, args: *swap }, result: *order }
      - call: { tool: cancel_pending_order, args: { order_id: O1, reason: no longer needed } }
        expect: { rule: items-change-once, ran: false }
  - name: a flood of duplicates refunds once
    stubs:
      - { tool: get_user_details, result: *ada }
      - { tool: get_order_details, result: { <<: *order, status: delivered } }
    steps:
      - { call: &send_return { tool: return_delivered_order_items, args: *mugs }, result: *order }
      - { call: *send_return, times: 20, expect: { replayed: true, ran: false } }
      # Another conversation is stopped by the order's new status.
      - call: *send_return
        context: { session: another }
        stubs: [{ tool: get_order_details, result: { <<: *order, status: return requested } }]
        expect: { rule: only-once-delivered, ran: false }
---
# A host that signs nobody in.
policy: ./retail.yaml
tests:
  - name: the first person who is identified is the customer
    steps:
      - call: &ada { tool: get_user_details, args: { user_id: ada } }
        expect: { action: block, rule: identify-first }
      - { call: { tool: find_user_id_by_email, args: { email: typo@shop.example } }, result: "Error: user not found" }
      - { call: *ada, expect: { action: block, rule: identify-first } }
      - { call: { tool: find_user_id_by_email, args: { email: ada@shop.example } }, result: ada }
      - { call: { tool: find_user_id_by_email, args: { email: bo@shop.example } }, result: bo }
      - { call: *ada, expect: allow }
      - call: { tool: get_user_details, args: { user_id: bo } }
        expect: { action: block, rule: own-account }
