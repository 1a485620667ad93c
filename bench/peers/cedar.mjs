import { preparsePolicySet, statefulIsAuthorized } from "@cedar-policy/cedar-wasm/nodejs";
import { rulesByTool } from "../support/workload.mjs";
import { parsingEngine } from "./engine.mjs";

const ENTITY = { type: "Any", id: "any" };

/**
 * Cedar, with a policy set parsed in advance for each tool. It has no order of rules, so each rule is a permit and the
 * first that holds is picked afterwards. It has no fractions, so amounts are cents, and no regexes, so `like` stands in.
 * @param {import("../support/workload.mjs").Workload} workload
 * @returns {import("./engine.mjs").Engine}
 */
export function cedar(workload) {
  const expression = ({ field, test, operand, like }) => {
    const value = `context.${field}`;
    if (test === "gt" || test === "lte") return `${value} ${test === "gt" ? ">" : "<="} ${operand * 100}`;
    if (test === "equals") return `${value} == ${JSON.stringify(operand)}`;
    if (test === "in") return `${JSON.stringify(operand)}.contains(${value})`;
    const patterns = like ?? [test === "contains" ? `*${operand}*` : `${operand}*`];
    return `(${patterns.map((pattern) => `${value} like "${pattern}"`).join(" || ")})`;
  };
  const permit = ({ id, tests }) => [
    id,
    `permit(principal, action, resource) when { ${tests.map(expression).join(" && ")} };`,
  ];
  for (const [tool, rules] of rulesByTool(workload)) {
    preparsePolicySet(tool, { staticPolicies: Object.fromEntries(rules.map(permit)) });
  }
  const positions = new Map(workload.rules.map(({ id }, position) => [id, position]));
  return parsingEngine(({ tool, args, context }) => {
    const { response } = statefulIsAuthorized({
      principal: ENTITY,
      action: { type: "Action", id: "call" },
      resource: ENTITY,
      context: { args: { ...args, amount: Math.round(args.amount * 100) }, context },
      preparsedPolicySetId: tool,
      entities: [],
    });
    return response.diagnostics.reason.sort((left, right) => positions.get(left) - positions.get(right))[0] ?? null;
  });
}
