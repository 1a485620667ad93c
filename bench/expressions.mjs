// Rules with an `if`, decided from the bytes of a call, against @marcbachmann/cel-js on the same expressions.

import { parse } from "@marcbachmann/cel-js";
import { loadPolicy } from "../dist/compiler.js";
import { microsecondsEach, printTable } from "./support/measure.mjs";
import { atLeast, runAsScript } from "./support/targets.mjs";

const CALLS = 32;

/** Each is true of some calls and false of others. The numbers are doubles, as cel-js needs for JSON. */
const EXPRESSIONS = {
  "two fields": "facts.order.customer == context.customer && args.amount <= facts.order.paid",
  arithmetic: "args.amount * 1.25 + 5.0 <= (facts.order.paid - facts.order.refunded) / 2.0",
  text: 'args.payment_id.startsWith("gift_card_") && args.note.contains("damaged") && args.note.matches("case [0-9]+")',
  table: 'args.amount <= {"gold": 900.0, "silver": 400.0, "regular": 100.0}[context.tier]',
  time: 'timestamp(context.now) - timestamp(facts.order.placed) < duration("720h")',
  "every item": 'facts.order.items.all(item, item.price * item.quantity < 800.0 && item.status != "returned")',
  filter: "size(facts.order.items.filter(item, item.price > 100.0)) * 2 <= size(facts.order.items)",
  subset: "args.items.all(id, id in facts.order.items.map(item, item.id))",
  join: 'args.items.all(id, facts.order.items.exists(item, item.id == id && item.status == "delivered"))',
};

/**
 * @param {number} seed
 * @param {number} itemCount
 * @returns {Uint8Array}
 */
function callBytes(seed, itemCount) {
  const vary = (choices, salt = 0) => choices[(seed * 7 + salt * 3 + (seed >> 2)) % choices.length];
  const items = Array.from({ length: itemCount }, (_, index) => ({
    id: `item_${(seed * 7919 + index * 104729) % 1000003}`,
    price: vary([19.5, 249.75, 75.25, 120, 8.5], index),
    quantity: vary([1, 2, 3], index),
    status: seed % 4 === 0 && index === itemCount - 1 ? "returned" : "delivered",
  }));
  const asked = items.filter((_, index) => (itemCount - 1 - index) % 4 === 0).map(({ id }) => id);
  const call = {
    tool: "issue_refund",
    args: {
      amount: vary([25.5, 120, 480.25, 1500]),
      payment_id: vary(["gift_card_7245904", "credit_card_9513926"]),
      note: vary(["The parcel came damaged, see case 4411.", "Changed their mind.", "damaged in case 17"]),
      items: seed % 5 === 0 ? [...asked, "item_0"] : asked,
    },
    context: { customer: "c_1042", tier: vary(["gold", "silver", "regular"]), now: "2024-05-15T15:00:00Z" },
    facts: {
      order: {
        customer: vary(["c_1042", "c_1042", "c_7"]),
        paid: 999.5,
        refunded: vary([0, 250.25]),
        placed: vary(["2024-05-01T09:30:00Z", "2024-02-11T18:05:41Z"]),
        items,
      },
    },
  };
  return new TextEncoder().encode(JSON.stringify(call));
}

export async function measure() {
  const decoder = new TextDecoder();
  const rows = [];
  for (const [name, expression] of Object.entries(EXPRESSIONS)) {
    const text = JSON.stringify({ rules: [{ tool: "issue_refund", action: "allow", if: expression }] });
    const policy = await loadPolicy({ name: "bench.yaml", text });
    const program = parse(expression);
    const remit = (bytes) => policy.evaluate(bytes).action === "allow";
    const peer = (bytes) => program(JSON.parse(decoder.decode(bytes)));
    for (const itemCount of expression.includes("items") ? [3, 100] : [3]) {
      const inputs = Array.from({ length: CALLS }, (_, seed) => callBytes(seed, itemCount));
      if (inputs.some((bytes) => remit(bytes) !== peer(bytes))) throw new Error(`The engines disagree on "${name}".`);
      const times = microsecondsEach({ remit: { inputs, run: remit }, peer: { inputs, run: peer } });
      rows.push([name, inputs[1].length, times.remit, times.peer, times.peer / times.remit]);
    }
  }
  printTable(["Expression", "Call, bytes", "Remit, µs", "cel-js, µs", "Ratio"], rows);
  return [atLeast("An `if`, from bytes, at worst", Math.min(...rows.map((row) => row[4])), 2, "x cel-js")];
}

await runAsScript(import.meta.url, measure);
