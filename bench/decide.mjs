// Decisions in Node, beside other engines. CHART=FILE also draws the chart.

import { writeFileSync } from "node:fs";
import { load } from "../dist/index.js";
import { opa, opaModule } from "./peers/opa.mjs";
import { chartOf } from "./support/chart.mjs";
import { contest, EVERY_ENGINE, lead, remitModule, remitPolicy } from "./support/contest.mjs";
import { median, microsecondsEach, printTable } from "./support/measure.mjs";
import { LARGE_CALLS, OTHER_SHAPES } from "./support/shapes.mjs";
import { atLeast, atMost, runAsScript } from "./support/targets.mjs";
import { makeWorkload } from "./support/workload.mjs";

const JAVASCRIPT_ENGINES = ["Remit", "json-logic", "cel-js"];
const PEER = "x the fastest peer";
const STARTS = 15;

/** @returns {Promise<import("./support/targets.mjs").Row[]>} */
export async function measure() {
  return [...(await usualCalls()), await manyRules(), ...(await otherShapes()), ...(await startUp())];
}

async function usualCalls() {
  const small = await contest(makeWorkload({ rules: 100 }), EVERY_ENGINE);
  const large = await contest(makeWorkload({ rules: 1000 }), EVERY_ENGINE);
  printTable(
    ["µs a decision", "Bytes, 100 rules", "Bytes, 1,000 rules", "Objects, 100 rules", "Objects, 1,000 rules"],
    EVERY_ENGINE.map((name) => [name, small.bytes[name], large.bytes[name], small.objects[name], large.objects[name]]),
  );
  const title = "Decisions a second, from 250 bytes of JSON under 100 rules";
  if (process.env.CHART) writeFileSync(process.env.CHART, chartOf(title, small.bytes));
  return [
    atLeast("250-byte calls from bytes, 100 rules", lead(small.bytes), 4, PEER),
    atLeast("250-byte calls from bytes, 100 rules", small.bytes.OPA / small.bytes.Remit, 20, "x OPA's WASM"),
    atLeast("The same from objects, 100 rules", lead(small.objects), 1, PEER),
    atLeast("The same from objects, 1,000 rules", lead(large.objects), 3, PEER),
  ];
}

async function manyRules() {
  const contenders = {};
  for (const rules of [100, 1000, 10_000]) {
    const workload = makeWorkload({ rules });
    const { evaluate } = await remitPolicy(workload);
    contenders[rules] = { inputs: workload.calls.map((call) => Buffer.from(JSON.stringify(call))), run: evaluate };
  }
  const times = microsecondsEach(contenders);
  printTable(["Rules", "µs a decision from bytes"], Object.entries(times));
  return atMost("10,000 rules", times[10_000] / times[100], 3, "x the time for 100");
}

async function otherShapes() {
  const rows = [];
  for (const [shape, makeShape] of Object.entries({ ...LARGE_CALLS, ...OTHER_SHAPES })) {
    const { bytes, objects } = await contest(makeShape(), JAVASCRIPT_ENGINES);
    rows.push([shape, bytes.Remit, lead(bytes), objects.Remit, lead(objects)]);
  }
  printTable(["Shape", "µs from bytes", "Times the fastest peer", "µs from objects", "Times the fastest peer"], rows);
  return rows.filter(([shape]) => shape in LARGE_CALLS).map(([shape, , ratio]) => atLeast(shape, ratio, 5, PEER));
}

async function startUp() {
  const workload = makeWorkload({ rules: 100 });
  const call = new TextEncoder().encode(JSON.stringify(workload.calls[0]));
  const engines = {
    Remit: { wasm: await remitModule(workload), first: async (wasm) => (await load(wasm)).evaluate(call) },
    OPA: { wasm: opaModule(workload), first: async (wasm) => (await opa(wasm)).fromBytes(call) },
  };
  const times = { Remit: [], OPA: [] };
  for (let start = 0; start < STARTS; start++) {
    for (const [name, { wasm, first }] of Object.entries(engines)) {
      // V8 keeps compiled modules by their bytes, so each start gets a custom section of its own.
      const fresh = Buffer.concat([wasm, Buffer.of(0, 3, 1, 0x78, start)]);
      const began = performance.now();
      await first(fresh);
      times[name].push(performance.now() - began);
    }
  }
  const row = (name) => [name, engines[name].wasm.length / 1000, median(times[name])];
  printTable(["Module for 100 rules", "KB", "ms to the first decision"], [row("Remit"), row("OPA")]);
  return [
    atMost("The module at 100 rules", engines.Remit.wasm.length / 1000, 120, " KB"),
    atMost("Its first decision", median(times.Remit) / median(times.OPA), 1, "x OPA's time"),
  ];
}

await runAsScript(import.meta.url, measure);
