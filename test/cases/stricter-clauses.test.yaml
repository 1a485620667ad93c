# A layer on the airline policy, which uses its definitions: no change of cabin once the trip has begun.
policy:
  extends: ../../policies/airline.yaml
  rules:
    - id: cabin-fixed-once-flown
      tool: update_reservation_flights
      action: block
      if: has_flown && args.cabin != reservation.cabin
context: { customer: ada, confirmed: true }
fixtures:
  legs: &legs [{ flight_number: XA1, date: 2030-06-08 }]
  facts: &facts
    customer: { payment_methods: { visa: { source: credit_card } } }
    reservation: { user_id: ada, cabin: economy, flights: *legs }
    flights: [{ flight_number: XA1, dates: { 2030-06-08: { status: landed } } }]
  args: &args { reservation_id: R1, cabin: economy, flights: *legs, payment_id: visa }
tests:
  - name: the same cabin
    call: { tool: update_reservation_flights, args: *args, facts: *facts, history: {} }
    expect: allow
  - name: another cabin
    call: { tool: update_reservation_flights, args: { <<: *args, cabin: business }, facts: *facts, history: {} }
    expect: { action: block, rule: cabin-fixed-once-flown }
---
# The retail policy looks an order's status up itself. This one makes the agent read it first.
policy:
  tools:
    get_order: { class: observe, remember: { orders_read: result.order_id } }
  rules:
    - { id: read-first, tool: cancel_order, action: block, unless: args.order_id in history.orders_read }
    - { tool: [get_order, cancel_order], action: allow }
tests:
  - name: the order was read
    call: { tool: cancel_order, args: { order_id: O1 }, history: { orders_read: [O1] } }
    expect: allow
  - name: another order was read
    call: { tool: cancel_order, args: { order_id: O2 }, history: { orders_read: [O1] } }
    expect: { action: block, rule: read-first }
