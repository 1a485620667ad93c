import { LogicEngine } from "json-logic-engine";
import { rulesByTool } from "../support/workload.mjs";
import { parsingEngine } from "./engine.mjs";

const OPERATORS = { gt: ">", lte: "<=", equals: "===", in: "in", startsWith: "startsWith" };

/**
 * json-logic-engine, with each tool's rules compiled to one JavaScript function, and each regex compiled once.
 * @param {import("../support/workload.mjs").Workload} workload
 * @returns {import("./engine.mjs").Engine}
 */
export function jsonLogic(workload) {
  const engine = new LogicEngine();
  const regexes = [];
  const pure = { deterministic: true, sync: true };
  engine.addMethod("startsWith", ([text, prefix]) => text.startsWith(prefix), pure);
  engine.addMethod("matches", ([text, regex]) => regexes[regex].test(text), pure);
  const logic = ({ field, test, operand }) => {
    if (test === "matches") return { matches: [{ var: field }, regexes.push(new RegExp(operand, "u")) - 1] };
    return test === "contains" ? { in: [operand, { var: field }] } : { [OPERATORS[test]]: [{ var: field }, operand] };
  };
  const byTool = new Map();
  for (const [tool, rules] of rulesByTool(workload)) {
    const branches = rules.flatMap(({ id, tests }) => [{ and: tests.map(logic) }, id]);
    byTool.set(tool, rules.length > 0 ? engine.build({ if: [...branches, null] }) : () => null);
  }
  return parsingEngine((call) => byTool.get(call.tool)(call));
}
