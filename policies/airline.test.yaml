# Made-up records. Ada is a regular member. Her trip is Oslo to Rome and back, in economy, for two.
policy: ./airline.yaml
context: { customer: ada, confirmed: true, now: "2030-06-10T12:00:00Z" }

fixtures:
  ada: &ada
    membership: regular
    reservations: [R1]
    payment_methods:
      visa: { source: credit_card }
      amex: { source: credit_card }
      gift1: { source: gift_card }
      gift2: { source: gift_card }
      gift3: { source: gift_card }
      gift4: { source: gift_card }
      voucher1: { source: certificate }
      voucher2: { source: certificate }
  gold: &gold { <<: *ada, membership: gold }
  on_sale: &on_sale { status: available, prices: { basic_economy: 60, economy: 100.10, business: 400 } }
  flights: &flights
    - &XA1
      flight_number: XA1
      origin: OSL
      destination: FCO
      dates:
        2030-06-08: { status: landed }
        2030-06-09: { status: cancelled }
        2030-06-10: { status: delayed }
        2030-06-20: *on_sale
        2030-06-21: *on_sale
    - &XA2 { flight_number: XA2, origin: FCO, destination: OSL, dates: { 2030-06-10: { status: flying }, 2030-06-27: *on_sale } }
    - { flight_number: XA3, origin: OSL, destination: ZRH, dates: { 2030-06-20: *on_sale } }
    - { flight_number: XA4, origin: ZRH, destination: FCO, dates: { 2030-06-20: *on_sale } }
    - { flight_number: XA5, origin: ZRH, destination: OSL, dates: { 2030-06-27: *on_sale } }
  legs:
    - &out { flight_number: XA1, date: 2030-06-20 }
    - &back { flight_number: XA2, date: 2030-06-27 }
    - &next_day { flight_number: XA1, date: 2030-06-21 }
    - &landed { flight_number: XA1, date: 2030-06-08 }
    - &cancelled { flight_number: XA1, date: 2030-06-09 }
    - &delayed { flight_number: XA1, date: 2030-06-10 }
    - &in_the_air { flight_number: XA2, date: 2030-06-10 }
    - &to_zurich { flight_number: XA3, date: 2030-06-20 }
    - &zurich_to_rome { flight_number: XA4, date: 2030-06-20 }
    - &from_zurich { flight_number: XA5, date: 2030-06-27 }
  person: &person { first_name: Ada, last_name: Quill, dob: 1990-01-02 }
  trip: &trip
    reservation_id: R1
    user_id: ada
    origin: OSL
    destination: FCO
    flight_type: round_trip
    cabin: economy
    flights: [*out, *back]
    passengers: [*person, *person]
    total_baggages: 2
    insurance: "no"
    created_at: 2030-06-01T09:00:00
  facts: &facts { customer: *ada, reservation: *trip, flights: *flights }
  booking: &booking
    user_id: ada
    origin: OSL
    destination: FCO
    flight_type: round_trip
    cabin: economy
    flights: [*out, *back]
    passengers: [*person]
    payment_methods: [{ payment_id: visa, amount: 200.20 }]
    total_baggages: 1
    nonfree_baggages: 0
    insurance: "no"
  book: &book { tool: book_reservation, args: *booking, facts: *facts, history: {} }
  new_flights: &new_flights { reservation_id: R1, cabin: economy, flights: [*next_day, *back], payment_id: visa }
  change: &change { tool: update_reservation_flights, args: *new_flights, facts: *facts, history: {} }
  more_bags: &more_bags { reservation_id: R1, total_baggages: 3, nonfree_baggages: 1, payment_id: visa }
  bags: &bags { tool: update_reservation_baggages, args: *more_bags, facts: *facts, history: {} }
  cancel: &cancel { tool: cancel_reservation, args: { reservation_id: R1 }, facts: *facts, history: {} }
  let_down: &let_down { customer: *gold, trips: [{ <<: *trip, flights: [*cancelled, *back] }], flights: *flights }
  held_up: &held_up { customer: *gold, trips: [{ <<: *trip, flights: [*delayed, *back] }], flights: *flights }
  certificate: &certificate { tool: send_certificate, args: { user_id: ada, amount: 200 }, facts: *let_down, history: {} }

tests:
  # Whose it is, and whether they agreed
  - name: anyone may search
    call: { tool: search_direct_flight, args: { origin: OSL }, context: { customer: null } }
    expect: allow
  - name: a customer reads their own reservation
    call: { <<: *cancel, tool: get_reservation_details }
    expect: allow
  - name: but not a stranger's
    call: { <<: *cancel, tool: get_reservation_details, context: { customer: bo } }
    expect: { action: block, rule: own-reservation }
  - name: nor a stranger's profile
    call: { tool: get_user_details, args: { user_id: bo }, history: {} }
    expect: { action: block, rule: own-account }
  - name: one call at a time
    call: { <<: *book, history: { running: [get_user_details] } }
    expect: { action: block, rule: one-call-at-a-time }
  - name: nothing is booked with nobody signed in
    call: { <<: *book, context: { customer: null } }
    expect: { action: block, rule: own-account }
  - name: nothing is booked without a yes
    call: { <<: *book, context: { confirmed: false } }
    expect: { action: block, rule: customer-said-yes }
  - name: a reservation that cannot be fetched is not cancelled
    call: { <<: *cancel, facts: {} }
    expect: { action: block, code: cannot_tell }
  - name: a cancelled reservation is not refunded again
    call: { <<: *cancel, facts: { <<: *facts, reservation: { <<: *trip, cabin: business, status: cancelled } } }
    expect: { action: block, rule: still-booked }

  # Booking
  - name: a plain booking
    call: *book
    expect: allow
  - name: two passengers, insurance and one extra bag, paid five ways
    call:
      <<: *book
      args:
        <<: *booking
        passengers: [*person, *person]
        insurance: "yes"
        total_baggages: 3
        nonfree_baggages: 1
        payment_methods:
          - { payment_id: voucher1, amount: 250 }
          - { payment_id: gift1, amount: 0.10 }
          - { payment_id: gift2, amount: 0.20 }
          - { payment_id: gift3, amount: 60 }
          - { payment_id: visa, amount: 200.10 }
    expect: allow
  - name: a cent short
    call: { <<: *book, args: { <<: *booking, payment_methods: [{ payment_id: visa, amount: 200.19 }] } }
    expect: { action: block, rule: full-price, reason: "Fares, bags and insurance come to 200.2, but the payments come to 200.19." }
  - name: six passengers
    call: { <<: *book, args: { <<: *booking, passengers: [*person, *person, *person, *person, *person, *person] } }
    expect: { action: block, rule: five-passengers }
  - name: a passenger with no date of birth
    call: { <<: *book, args: { <<: *booking, passengers: [{ first_name: Ada, last_name: Quill }] } }
    expect: { action: block, code: invalid_args }
  - name: a cabin for just one passenger
    call: { <<: *book, args: { <<: *booking, passengers: [{ <<: *person, cabin: business }] } }
    expect: { action: block, code: invalid_args }
  - name: a delayed flight is not on sale
    call: { <<: *book, args: { <<: *booking, flights: [*delayed, *back] } }
    expect: { action: block, rule: flights-on-sale }
  - name: a card that is not in the profile
    call: { <<: *book, args: { <<: *booking, payment_methods: [{ payment_id: found, amount: 200.20 }] } }
    expect: { action: block, rule: saved-payment-methods }
  - name: two certificates
    call: { <<: *book, args: { <<: *booking, payment_methods: [{ payment_id: voucher1, amount: 200 }, { payment_id: voucher2, amount: 0.20 }] } }
    expect: { action: block, rule: payment-mix }
  - name: two credit cards
    call: { <<: *book, args: { <<: *booking, payment_methods: [{ payment_id: visa, amount: 200 }, { payment_id: amex, amount: 0.20 }] } }
    expect: { action: block, rule: payment-mix }
  - name: four gift cards
    call:
      <<: *book
      args:
        <<: *booking
        payment_methods:
          - { payment_id: gift1, amount: 50 }
          - { payment_id: gift2, amount: 50 }
          - { payment_id: gift3, amount: 50 }
          - { payment_id: gift4, amount: 50.20 }
    expect: { action: block, rule: payment-mix }
  - name: a regular member's second bag is not free
    call: { <<: *book, args: { <<: *booking, total_baggages: 2 } }
    expect: { action: block, rule: bag-allowance }
  - name: a gold member's third bag is
    call: { <<: *book, args: { <<: *booking, total_baggages: 3 }, facts: { <<: *facts, customer: *gold } }
    expect: allow

  # Changing
  - name: a day later
    call: *change
    expect: allow
  - name: by way of Zurich
    call: { <<: *change, args: { <<: *new_flights, flights: [*to_zurich, *zurich_to_rome, *back] } }
    expect: allow
  - name: to Zurich instead
    call: { <<: *change, args: { <<: *new_flights, flights: [*to_zurich, *from_zurich] } }
    expect: { action: block, rule: same-trip }
  - name: home from another city
    call: { <<: *change, args: { <<: *new_flights, flights: [*out, *from_zurich] } }
    expect: { action: block, rule: same-trip }
  - name: without the flight home
    call: { <<: *change, args: { <<: *new_flights, flights: [*out] } }
    expect: { action: block, rule: same-trip }
  - name: there and back twice
    call: { <<: *change, args: { <<: *new_flights, flights: [*out, *back, *out, *back] } }
    expect: { action: block, rule: same-trip }
  - name: a leg cannot lie about its airports
    call: { <<: *change, args: { <<: *new_flights, flights: [{ <<: *to_zurich, destination: FCO }, *back] } }
    expect: { action: block, rule: same-trip }
  - name: onto a flight that has landed
    call: { <<: *change, args: { <<: *new_flights, flights: [*landed, *back] } }
    expect: { action: block, rule: new-flights-on-sale }
  - name: basic economy cannot change flights
    call: { <<: *change, facts: &basic { <<: *facts, reservation: { <<: *trip, cabin: basic_economy } } }
    expect: { action: block, rule: basic-economy-keeps-flights }
  - name: but can change cabin
    call: { <<: *change, args: { <<: *new_flights, flights: [*out, *back] }, facts: *basic }
    expect: allow
  - name: a certificate cannot pay for a change
    call: { <<: *change, args: { <<: *new_flights, payment_id: voucher1 } }
    expect: { action: block, rule: change-paid-by-card }
  - name: the difference is not refunded to a stranger's card
    call: { <<: *change, args: { <<: *new_flights, payment_id: bos_visa } }
    expect: { action: block, rule: change-paid-by-card }
  - name: insurance cannot be added
    call: { <<: *change, args: { <<: *new_flights, insurance: "yes" } }
    expect: { action: block, code: invalid_args }
  - name: one more bag
    call: *bags
    expect: allow
  - name: one more bag, given away
    call: { <<: *bags, args: { <<: *more_bags, nonfree_baggages: 0 } }
    expect: { action: block, rule: added-bag-allowance }
  - name: a charge for a bag that is free
    call: { <<: *bags, facts: { <<: *facts, customer: *gold } }
    expect: { action: block, rule: added-bag-allowance }
  - name: one bag fewer
    call: { <<: *bags, args: { <<: *more_bags, total_baggages: 1, nonfree_baggages: 0 } }
    expect: { action: block, rule: bags-only-added }
  - name: a bag on a card that is not in the profile
    call: { <<: *bags, args: { <<: *more_bags, payment_id: found } }
    expect: { action: block, rule: bags-paid-from-profile }
  - name: another passenger in the same seat
    call: { <<: *cancel, tool: update_reservation_passengers, args: { reservation_id: R1, passengers: [*person, { <<: *person, first_name: Bo }] } }
    expect: allow
  - name: a third passenger
    call: { <<: *cancel, tool: update_reservation_passengers, args: { reservation_id: R1, passengers: [*person, *person, *person] } }
    expect: { action: block, rule: same-number-of-passengers }

  # Cancelling
  - name: 24 hours after booking
    call: { <<: *cancel, context: { now: "2030-06-02T14:00:00Z" } }
    expect: allow
  - name: a second later, even for a gold member
    call: { <<: *cancel, context: { now: "2030-06-02T14:00:01Z" }, facts: { <<: *facts, customer: *gold } }
    expect: { action: block, rule: grounds-to-cancel }
  - name: business class
    call: { <<: *cancel, facts: { <<: *facts, reservation: { <<: *trip, cabin: business } } }
    expect: allow
  - name: insured
    call: { <<: *cancel, facts: { <<: *facts, reservation: { <<: *trip, insurance: "yes" } } }
    expect: allow
  - name: the airline cancelled a flight
    call: { <<: *cancel, facts: { <<: *facts, reservation: { <<: *trip, flights: [*cancelled, *back] } } }
    expect: allow
  - name: half flown, even in business class
    call: { <<: *cancel, facts: { <<: *facts, reservation: { <<: *trip, cabin: business, flights: [*landed, *back] } } }
    expect: { action: block, rule: trip-not-begun }
  - name: in the air
    call: { <<: *cancel, facts: { <<: *facts, reservation: { <<: *trip, cabin: business, flights: [*in_the_air] } } }
    expect: { action: block, rule: trip-not-begun }
  - name: not while flight statuses are unavailable
    call: { <<: *cancel, facts: { reservation: { <<: *trip, cabin: business } } }
    expect: { action: block, rule: trip-not-begun, code: cannot_tell }

  # Certificates
  - name: 100 a passenger for a cancelled flight
    call: *certificate
    expect: allow
  - name: and no more
    call: { <<: *certificate, args: { user_id: ada, amount: 300 } }
    expect: { action: block, rule: certificate-is-owed }
  - name: and not for an uninsured regular member in economy
    call: { <<: *certificate, facts: { <<: *let_down, customer: *ada } }
    expect: { action: block, rule: certificate-is-owed }
  - name: nothing for a delay while the reservation stands
    call: &for_delay { <<: *certificate, args: { user_id: ada, amount: 100 }, facts: *held_up }
    expect: { action: block, rule: certificate-is-owed }
  - name: 50 a passenger once it has been changed
    call: { <<: *for_delay, history: { moved_after_delay: [R1] } }
    expect: allow
  - name: a second certificate needs a person
    call: { <<: *certificate, history: { tools: [send_certificate] } }
    expect: { action: escalate, rule: second-certificate }

  # Whole conversations, with the records looked up
  - name: a delayed trip is moved, and then apologised for once
    stubs: &records
      - { tool: get_user_details, result: *gold }
      - { tool: get_reservation_details, result: { <<: *trip, flights: [*delayed, *back] } }
      - { tool: get_flight, args: { flight_number: XA1 }, result: *XA1 }
      - { tool: get_flight, args: { flight_number: XA2 }, result: *XA2 }
    steps:
      - call: &apology { tool: send_certificate, args: { user_id: ada, amount: 100 } }
        expect: { rule: certificate-is-owed, ran: false }
      - call: &move { tool: update_reservation_flights, args: *new_flights }
        result: *trip
      - call: *apology
        stubs: [{ tool: get_reservation_details, result: *trip }]
        expect: { action: allow, ran: true }
      - call: *apology
        expect: { ran: false }
  - name: a change that the airline turned down earns no certificate
    stubs: *records
    steps:
      - { call: *move, result: "Error: not enough seats" }
      - { call: *apology, expect: { rule: certificate-is-owed, code: matched } }
  - name: a flood of duplicates books once
    stubs: *records
    steps:
      - { call: &send_booking { tool: book_reservation, args: *booking }, result: *trip }
      - { call: *send_booking, times: 20, expect: { ran: false, replayed: true } }
  - name: certificates stop at 2,000 a month, over any number of conversations
    stubs: [{ tool: get_reservation_details, result: { <<: *trip, flights: [*cancelled] } }, { tool: get_user_details, result: *gold }, { tool: get_flight, result: *XA1 }]
    steps:
      - call: &complain { tool: send_certificate, args: { user_id: ada, amount: 200 }, context: { session: "call-${n}" } }
        times: 10
      - call: { <<: *complain, context: { session: one-more } }
        expect: { code: limit_exceeded }
---
policy:
  extends: ./airline.yaml
  rules:
    - { id: generous-bot, tool: send_certificate, action: allow, when: { args.amount: { lte: 1000 } } }
context: { customer: ada, confirmed: true }
tests:
  - name: a team that gives its bot a higher cap does not lift the staff's 100 a passenger
    call:
      tool: send_certificate
      args: { user_id: ada, amount: 500 }
      facts:
        customer: { membership: gold }
        trips: [{ reservation_id: R1, passengers: [{}], flights: [{ flight_number: XA1, date: 2030-06-09 }] }]
        flights: [{ flight_number: XA1, dates: { 2030-06-09: { status: cancelled } } }]
      history: {}
    expect: { action: block, rule: certificate-is-owed, code: matched }
