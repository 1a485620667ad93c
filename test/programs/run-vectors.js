// Runs in each JavaScript host.

import { load } from "../../dist/index.js";
import { open } from "../../examples/hosts/remit.js";

const bytesOf = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));

/** For each call: the example host's two answers, and the library's. */
export async function runVectors(kernel, text) {
  const answers = [];
  let decide;
  let policy;
  for (const line of text.trim().split("\n")) {
    const { image, call } = JSON.parse(line);
    if (image) [decide, policy] = [await open(kernel, bytesOf(image)), await load(kernel, bytesOf(image))];
    if (call === undefined) continue;
    const { packed, decision } = decide(bytesOf(call));
    answers.push([packed, decision, JSON.stringify(policy.evaluate(bytesOf(call)))]);
  }
  return answers;
}
