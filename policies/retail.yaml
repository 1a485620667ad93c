# What an online shop's support agent may look at, change, cancel, take back and exchange.
#
# The customer is whoever the host has signed in (context.customer), or else the first person whom the agent
# identifies by email, or by name and zip code. The host says whether they said yes to this call (context.confirmed).
# Orders, balances and stock are looked up just before each call, so nothing rests on the agent's word.
# The first rule that matches decides. If a record cannot be fetched, a rule that needs it blocks the call.
name: retail
owner: Customer support

rules:
  # ── Anyone ──

  - id: identify-and-hand-over
    tool: [find_user_id_by_email, find_user_id_by_name_zip, calculate, think, transfer_to_human_agents]
    action: allow

  # ── Whose it is, and whether they agreed ──

  - id: one-call-at-a-time
    tool: "*"
    action: block
    if: size(history.running) > 0
    reason: Wait for your last call to finish.

  - id: identify-first
    tool: "*"
    action: block
    unless: is_identified
    reason: First find the customer by their email address, or by their name and zip code.

  - id: own-account
    tool: &account_tools [get_user_details, modify_user_address]
    action: block
    unless: is_own_account
    reason: One conversation serves one customer, and this is somebody else.

  - id: mistyped-order # There is nothing to give away, and the shop's own answer helps the customer to correct it.
    tool: get_order_details
    action: allow
    when: &no_such_order
      facts.order: { startsWith: Error, endsWith: not found }

  - id: own-order
    tool: &order_tools
      - get_order_details
      - cancel_pending_order
      - modify_pending_order_address
      - modify_pending_order_payment
      - modify_pending_order_items
      - return_delivered_order_items
      - exchange_delivered_order_items
    action: block
    unless: is_own_order
    reason: This customer has no such order.

  - id: read
    class: observe
    action: allow

  - id: customer-said-yes
    class: [adjust, financial, destructive]
    action: block
    unless: context.confirmed
    reason: Tell the customer exactly what you will do, and get a yes first.

  # ── The state of the order ──

  - id: items-change-once
    tool: [cancel_pending_order, modify_pending_order_*, exchange_delivered_order_items]
    action: block
    if: args.order_id in history.items_changed
    reason: Once an order's items have been changed or exchanged, it cannot be changed again or cancelled.

  - id: only-while-pending
    tool: &pending_tools [cancel_pending_order, modify_pending_order_*]
    action: block
    unless: order.status == "pending"
    reason: Only a pending order can be changed or cancelled, and this one is "${order.status}".

  - id: only-once-delivered
    tool: &delivered_tools [return_delivered_order_items, exchange_delivered_order_items]
    action: block
    unless: order.status == "delivered"
    reason: Only a delivered order can be returned or exchanged, and this one is "${order.status}".

  # ── Items ──

  - id: items-from-the-order
    tool: &item_tools [modify_pending_order_items, exchange_delivered_order_items, return_delivered_order_items]
    action: block
    unless: items_were_ordered
    reason: Each item must be in the order, and be listed no more often than it was bought.

  - id: same-product
    tool: &swap_tools [modify_pending_order_items, exchange_delivered_order_items]
    action: block
    unless: swaps_like_for_like
    reason: Each item must be paired with a different variant of the same product.

  - id: in-stock
    tool: *swap_tools
    action: block
    unless: args.new_item_ids.all(position, id, replacement(position).available)
    reason: One of the new items is out of stock.

  # ── Money ──

  - id: refund-destination
    tool: return_delivered_order_items
    action: block
    unless: refunds_to_payer
    reason: A refund goes back to the method that paid, or to one of the customer's gift cards.

  - id: saved-payment-method
    tool: &paying_tools [modify_pending_order_payment, modify_pending_order_items, exchange_delivered_order_items]
    action: block
    unless: args.payment_method_id in wallet
    reason: The payment method must already be in the customer's profile.

  - id: different-payment-method
    tool: modify_pending_order_payment
    action: block
    if: args.payment_method_id == payment.payment_method_id
    reason: The order is already paid with this method.

  - id: gift-card-covers-order
    tool: modify_pending_order_payment
    action: block
    if: is_gift_card && method.balance < payment.amount
    reason: The gift card holds ${method.balance}, and the order costs ${payment.amount}.

  - id: gift-card-covers-difference
    tool: *swap_tools
    action: block
    if: is_gift_card && method.balance < price_difference
    reason: The gift card holds ${method.balance}, and the new items cost ${price_difference} more.

  # ── What is left is allowed ──

  - id: change
    tool: [modify_user_address, modify_pending_order_address, modify_pending_order_payment, modify_pending_order_items]
    action: allow

  - id: cancel-return-or-exchange
    tool: [cancel_pending_order, return_delivered_order_items, exchange_delivered_order_items]
    action: allow

# The compiler proves these for every possible call, so no edit to the rules above can quietly break one.
never:
  - { id: never-for-another-account, tool: *account_tools, unless: is_own_account }
  - { id: never-on-anothers-order, tool: *order_tools, when: { not: *no_such_order }, unless: is_own_order }
  - { id: never-without-a-yes, class: [adjust, financial, destructive], unless: context.confirmed }
  - { id: never-change-a-sent-order, tool: *pending_tools, unless: order.status == "pending" }
  - { id: never-refund-before-delivery, tool: *delivered_tools, unless: order.status == "delivered" }
  - { id: never-items-that-were-not-bought, tool: *item_tools, unless: items_were_ordered }
  - { id: never-another-product, tool: *swap_tools, unless: swaps_like_for_like }
  - { id: never-an-unsaved-card, tool: *paying_tools, unless: args.payment_method_id in wallet }
  - { id: never-a-short-gift-card, tool: modify_pending_order_payment, if: is_gift_card && method.balance < payment.amount }
  - { id: never-a-short-gift-card-for-swaps, tool: *swap_tools, if: is_gift_card && method.balance < price_difference }
  - { id: never-refund-elsewhere, tool: return_delivered_order_items, unless: refunds_to_payer }

# What the words in the rules mean.
define:
  # The customer
  is_identified: has(context.customer) || size(history.identified) > 0
  customer_id: "has(context.customer) ? context.customer : history.identified[0]"
  is_own_account: args.user_id == customer_id
  is_own_order: order.user_id == customer_id

  # Money
  order: facts.order
  payments: order.payment_history.filter(entry, entry.transaction_type == "payment")
  payment: payments[size(payments) - 1] # The latest, if the order was moved to another method.
  wallet: facts.customer.payment_methods
  method: wallet[args.payment_method_id]
  is_gift_card: args.payment_method_id in wallet && method.source == "gift_card"
  refunds_to_payer: args.payment_method_id == payment.payment_method_id || is_gift_card

  # Items. The first of new_item_ids replaces the first of item_ids, and so on.
  items_were_ordered: >
    args.item_ids.all(id, args.item_ids.count(other, other == id) <= order.items.count(line, line.item_id == id))
  ordered(position): order.items.find(line, line.item_id == args.item_ids[position])
  variants(position): facts.products.find(product, product.product_id == ordered(position).product_id).variants
  replacement(position): variants(position)[args.new_item_ids[position]]
  swaps_like_for_like: >
    size(args.new_item_ids) == size(args.item_ids) &&
    args.new_item_ids.all(position, id, id in variants(position) && id != args.item_ids[position])
  price_difference: args.item_ids.map(position, id, replacement(position).price - ordered(position).price).sum()

# The tools: what each takes, and which records are fetched for it. An argument that is not listed is refused.
# Every change looks up the customer, so one customer's changes run one at a time, and each sees the one before.
tools:
  list_all_product_types: { class: observe }
  calculate: { class: observe }
  think: { class: observe }
  transfer_to_human_agents: { class: annotate, idempotency: repeat }

  find_user_id_by_email: &identifies
    class: observe
    refused: result.startsWith("Error")
    remember: { identified: result }

  find_user_id_by_name_zip: *identifies

  get_product_details:
    class: observe
    args:
      required: [product_id]
      properties: { product_id: &text { type: string, minLength: 1 } }

  get_user_details:
    class: observe
    args:
      required: [user_id]
      properties: { user_id: *text }

  get_order_details:
    class: observe
    args:
      required: [order_id]
      properties: { order_id: *text }
    lookup:
      order: &order { tool: get_order_details, args: { order_id: args.order_id } }

  modify_user_address:
    class: adjust
    misuse: Sends a stranger's future orders to another address.
    <<: &write
      idempotency: repeat
      refused: result.startsWith("Error")
    args:
      required: [user_id, address1, address2, city, state, country, zip]
      properties:
        user_id: *text
        <<: &address { address1: *text, address2: { type: string }, city: *text, state: *text, country: *text, zip: *text }
    lookup:
      customer: &customer { tool: get_user_details, args: { user_id: customer_id } }

  modify_pending_order_address:
    class: adjust
    misuse: Diverts a stranger's parcel.
    <<: *write
    args:
      required: [order_id, address1, address2, city, state, country, zip]
      properties: { order_id: *text, <<: *address }
    lookup: &customer_and_order { customer: *customer, order: *order }

  cancel_pending_order:
    class: destructive
    misuse: Refunds an order that has been sent, or cancels a stranger's.
    <<: *write
    args:
      required: [order_id, reason]
      properties: { order_id: *text, reason: { enum: [no longer needed, ordered by mistake] } }
    lookup: *customer_and_order

  modify_pending_order_payment:
    class: financial
    misuse: Moves the bill to a card that is not the customer's, or to a gift card that cannot pay it.
    <<: *write
    args:
      required: [order_id, payment_method_id]
      properties: { order_id: *text, payment_method_id: *text }
    lookup: *customer_and_order

  return_delivered_order_items:
    class: financial
    misuse: Refunds goods that were never bought, or sends the money to another card.
    <<: *write
    args:
      required: [order_id, item_ids, payment_method_id]
      properties:
        order_id: *text
        item_ids: &items { type: array, minItems: 1, items: *text }
        payment_method_id: *text
    lookup: *customer_and_order

  modify_pending_order_items: &swaps_items
    class: financial
    misuse: Swaps a shirt for a laptop, or charges the difference to a gift card that cannot pay it.
    <<: *write
    args:
      required: [order_id, item_ids, new_item_ids, payment_method_id]
      properties: { order_id: *text, item_ids: *items, new_item_ids: *items, payment_method_id: *text }
    lookup:
      <<: *customer_and_order
      products:
        tool: get_product_details
        each: order.items.filter(line, line.item_id in args.item_ids).map(line, line.product_id).distinct()
        args: { product_id: item }
        shared: true
    remember: { items_changed: result.order_id }

  exchange_delivered_order_items: *swaps_items
