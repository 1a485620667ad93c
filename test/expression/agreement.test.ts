import { Environment } from "@marcbachmann/cel-js";
import { expect, test } from "vitest";
import { runs } from "../support/fuzz.js";
import { generateArgs, generateExpression, randomFrom } from "./generate.js";
import { evaluatorsFor } from "./support.js";

const BATCHES = runs(15);
const TYPES = ["boolean", "boolean", "boolean", "number", "text", "numbers", "texts"];

const peer = new Environment({ unlistedVariablesAreDyn: true, homogeneousAggregateLiterals: false });

function peerValue(program, args) {
  try {
    return JSON.stringify(program({ args }));
  } catch (error) {
    if (error.name !== "EvaluationError") throw error;
    return undefined;
  }
}

test("generated expressions have the value that cel-js gives, and are unknown where it fails", () => {
  const disagreements = [];
  const counts = { known: 0, unknown: 0 };
  for (let seed = 1; seed <= BATCHES; seed++) {
    const random = randomFrom(seed);
    const sources = Array.from({ length: 100 }, () =>
      generateExpression(random, random.pick(TYPES), 1 + random.below(4)),
    );
    const calls = Array.from({ length: 12 }, () => generateArgs(random));
    for (const [index, evaluator] of evaluatorsFor(sources).entries()) {
      const program = peer.parse(sources[index]);
      for (const args of calls) {
        const [ours, theirs] = [evaluator({ args }), peerValue(program, args)];
        counts[theirs === undefined ? "unknown" : "known"]++;
        if (ours !== theirs) disagreements.push({ source: sources[index], args: JSON.stringify(args), ours, theirs });
      }
    }
  }
  expect(disagreements.sort((left, right) => left.source.length - right.source.length).slice(0, 8)).toEqual([]);
  expect(counts.known).toBeGreaterThan(counts.unknown);
  expect(counts.unknown).toBeGreaterThan(counts.known / 20);
});
