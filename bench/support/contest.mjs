// Puts Remit and its peers on one workload, and checks that they agree before anything is timed.

import { compile, loadPolicy } from "../../dist/compiler.js";
import { cedar } from "../peers/cedar.mjs";
import { cel } from "../peers/cel.mjs";
import { jsonLogic } from "../peers/json-logic.mjs";
import { opa, opaModule } from "../peers/opa.mjs";
import { microsecondsEach } from "./measure.mjs";
import { policyYaml } from "./workload.mjs";

const encoder = new TextEncoder();

/** @type {Record<string, (workload: import("./workload.mjs").Workload) => unknown>} */
const ENGINES = {
  Remit: async (workload) => {
    const policy = await remitPolicy(workload);
    return { fromBytes: (bytes) => policy.evaluate(bytes).rule, fromObject: (call) => policy.evaluate(call).rule };
  },
  "json-logic": jsonLogic,
  "cel-js": cel,
  OPA: (workload) => opa(opaModule(workload)),
  Cedar: cedar,
};

export const EVERY_ENGINE = Object.keys(ENGINES);

/**
 * @param {import("./workload.mjs").Workload} workload
 * @returns {Promise<Uint8Array>}
 */
export async function remitModule(workload) {
  return (await compile({ name: "bench.yaml", text: policyYaml(workload) })).wasm;
}

/**
 * The same code and tables as in `remitModule`, without the wait for `asc`.
 * @param {import("./workload.mjs").Workload} workload
 */
export function remitPolicy(workload) {
  return loadPolicy({ name: "bench.yaml", text: policyYaml(workload) });
}

/**
 * Microseconds a decision, for each engine, from bytes and from objects.
 * @param {import("./workload.mjs").Workload} workload
 * @param {string[]} names
 * @returns {Promise<{ bytes: Record<string, number>, objects: Record<string, number> }>}
 */
export async function contest(workload, names) {
  const texts = workload.calls.map((call) => JSON.stringify(call));
  const bytes = texts.map((text) => encoder.encode(text));
  // As a host has them: freshly parsed, with flat strings.
  const objects = texts.map((text) => JSON.parse(text));
  const engines = [];
  for (const name of names) engines.push({ name, ...(await ENGINES[name](workload)) });

  const expected = bytes.map((call) => engines[0].fromBytes(call));
  if (new Set(expected).size < 3) throw new Error("The workload's outcomes are not mixed.");
  for (const { name, fromBytes, fromObject } of engines) {
    const differs = (rule, index) => fromBytes(bytes[index]) !== rule || fromObject(objects[index]) !== rule;
    if (expected.some(differs)) throw new Error(`${name} disagrees on ${texts[expected.findIndex(differs)]}`);
  }

  const time = (inputs, form) =>
    microsecondsEach(Object.fromEntries(engines.map((engine) => [engine.name, { inputs, run: engine[form] }])));
  return { bytes: time(bytes, "fromBytes"), objects: time(objects, "fromObject") };
}

/**
 * How many times as fast as the fastest of the others Remit is.
 * @param {Record<string, number>} microseconds
 * @returns {number}
 */
export function lead({ Remit, ...peers }) {
  return Math.min(...Object.values(peers)) / Remit;
}
