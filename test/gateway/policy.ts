/** One policy for the gateway's tests. Each test keeps to sessions, customers and cases of its own. */
export const POLICY = `
name: shop
tools:
  get_order: { class: observe, http: "GET /orders/{order_id}" }
  echo: { class: observe }
  "odd_*": { class: observe }
  elsewhere: { class: observe, upstream: nowhere }
  note: { class: annotate, idempotency: header }
  refund: { class: financial, misuse: Pays twice., idempotency: [args.case_id] }
  cancel: { class: adjust, idempotency: [args.order_id], http: "POST /orders/{order_id}/cancel" }
  pay_out: { class: financial, misuse: Pays a stranger., idempotency: [args.case_id] }
  close_account: { class: adjust, idempotency: [args.account] }
rules:
  - { id: frozen, tool: "*", when: { args.frozen: true }, action: block, reason: The account is frozen. }
  - { id: own-account, tool: close_account, action: escalate, approvers: user }
  - { id: two-people, tool: pay_out, action: escalate, approvers: { count: 2, group: finance } }
  - { id: large, tool: refund, when: { args.amount: { gt: 500 } }, action: escalate }
  - { id: the-rest, tool: "*", action: allow }
limits:
  - { id: customer-day, tool: refund, per: [context.customer], sum: args.amount, max: 1000, window: 24h }
redact: [args.card]
`;

let sessions = 0;

/** The claims of an agent in a session of its own, for a customer of its own unless one is given. */
export function freshAgent(context = {}) {
  const name = `${++sessions}`;
  return { sub: "bot", context: { session: `session-${name}`, customer: `customer-${name}`, ...context } };
}

export async function traceOf(gateway, filter = {}) {
  const { text } = await gateway.operate("audit.records", { limit: 1000, ...filter });
  return text.split("\n").filter(Boolean);
}
