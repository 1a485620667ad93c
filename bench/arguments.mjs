// What a tool's schema, and the tests that read SQL, URLs and addresses, add to a decision.

import { loadPolicy } from "../dist/compiler.js";
import { microsecondsEach, printTable } from "./support/measure.mjs";
import { atMost, runAsScript } from "./support/targets.mjs";

const text = { type: "string" };
const objectOf = (properties) => ({ type: "object", required: Object.keys(properties), properties });
const line = objectOf({ sku: text, quantity: { type: "integer", minimum: 1 }, size: { enum: ["s", "m", "l"] } });
const payment = (kind) => objectOf({ kind: { const: kind }, id: text });
const linesOf = (length) => Array.from({ length }, (_, index) => ({ sku: `A-${index}`, quantity: 2, size: "m" }));

const SCHEMAS = {
  "a refund": [
    objectOf({ case_id: text, order_id: text, amount: { type: "number", exclusiveMinimum: 0 }, reason: text }),
    { case_id: "C-20417", order_id: "W7731904", amount: 129.5, reason: "The parcel arrived with a cracked lid." },
  ],
  "an order with alternatives": [
    objectOf({
      day: { format: "date" },
      note: { anyOf: [text, { type: "null" }] },
      payment: { oneOf: ["card", "bank", "voucher"].map(payment) },
      lines: { items: line },
    }),
    { day: "2027-01-02", note: "Ring twice.", payment: { kind: "bank", id: "P-17" }, lines: linesOf(3) },
  ],
  "500 lines": [objectOf({ lines: { items: line } }), { lines: linesOf(500) }],
};

const REPORT = `WITH recent AS (SELECT customer_id, sum(total) AS spent FROM orders WHERE placed > '2027-01-01' GROUP BY 1)
SELECT c.name, r.spent, rank() OVER (ORDER BY r.spent DESC) FROM customers c JOIN recent r ON r.customer_id = c.id`;

const TESTS = {
  "sql, a look-up": [{ sql: "read" }, "SELECT id, status FROM orders WHERE customer_id = 20417 LIMIT 10"],
  "sql, a report": [{ sql: "read" }, REPORT],
  "sql, with quoted names": [{ sql: "read" }, REPORT.replace("orders", "`orders`")],
  "sql, 500 reports": [{ sql: "read" }, `${REPORT};`.repeat(500)],
  host: [{ host: ["acme.example", "*.acme.example"] }, "https://docs.acme.example/guide/install?lang=en"],
  url: [{ url: "https://shop.example/catalog/**" }, "https://shop.example/catalog/kitchen/pans?page=2"],
  emailDomain: [{ emailDomain: "acme.example" }, '"Lee, Ann" <ann@acme.example>, desk@acme.example'],
};

const policyOf = (policy) => loadPolicy({ name: "bench.yaml", text: JSON.stringify(policy) });

async function time(policy, args) {
  const [full, bare] = await Promise.all([policy, { rules: [{ tool: "t", action: "allow" }] }].map(policyOf));
  const call = { tool: "t", args, context: { agent: "support", session: "s-1" } };
  if (full.evaluate(call).action !== "allow") throw new Error(full.evaluate(call).reason);
  const inputs = Array(20).fill(Buffer.from(JSON.stringify(call)));
  const decoder = new TextDecoder();
  return microsecondsEach({
    bare: { inputs, run: (bytes) => bare.evaluate(bytes) },
    full: { inputs, run: (bytes) => full.evaluate(bytes) },
    object: { inputs: inputs.map(() => call), run: (object) => full.evaluate(object) },
    parse: { inputs, run: (bytes) => JSON.parse(decoder.decode(bytes)) },
  });
}

export async function measure() {
  const times = new Map();
  for (const [name, [schema, args]] of Object.entries(SCHEMAS)) {
    const policy = { tools: { t: { class: "observe", args: schema } }, rules: [{ tool: "t", action: "allow" }] };
    times.set(`schema, ${name}`, await time(policy, args));
  }
  for (const [name, [tests, value]] of Object.entries(TESTS)) {
    times.set(name, await time({ rules: [{ tool: "t", action: "allow", when: { "args.value": tests } }] }, { value }));
  }
  printTable(
    ["µs a call", "From bytes, without", "From bytes, with", "From an object, with", "JSON.parse alone"],
    [...times].map(([name, { bare, full, object, parse }]) => [name, bare, full, object, parse]),
  );
  const ratio = (name) => times.get(name).full / times.get(name).parse;
  return [
    atMost("A refund checked against its schema, from bytes", ratio("schema, a refund"), 1, "x JSON.parse"),
    atMost("A short SQL query, from bytes", ratio("sql, a look-up"), 2, "x JSON.parse"),
  ];
}

await runAsScript(import.meta.url, measure);
