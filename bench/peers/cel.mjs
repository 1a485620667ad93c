import { parse } from "@marcbachmann/cel-js";
import { rulesByTool } from "../support/workload.mjs";
import { parsingEngine } from "./engine.mjs";

const OPERATORS = { gt: ">", lte: "<=", equals: "==", in: "in" };

/**
 * cel-js, with each rule parsed once.
 * @param {import("../support/workload.mjs").Workload} workload
 * @returns {import("./engine.mjs").Engine}
 */
export function cel(workload) {
  const expression = ({ field, test, operand }) => {
    const literal = typeof operand === "number" ? operand.toFixed(1) : JSON.stringify(operand);
    return test in OPERATORS ? `${field} ${OPERATORS[test]} ${literal}` : `${field}.${test}(${literal})`;
  };
  const parsed = new Map(
    workload.rules.map((rule) => [rule, { id: rule.id, holds: parse(rule.tests.map(expression).join(" && ")) }]),
  );
  const byTool = new Map(
    [...rulesByTool(workload)].map(([tool, rules]) => [tool, rules.map((rule) => parsed.get(rule))]),
  );
  return parsingEngine((call) => {
    for (const { id, holds } of byTool.get(call.tool)) if (holds(call)) return id;
    return null;
  });
}
